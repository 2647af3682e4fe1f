"""A linear SVM for each enrolment model, collapsed to one weight vector and a bias."""

import numpy as np
import sklearn
from sklearn.svm import SVC

from ipdf_core.common.arrays import Array
from ipdf_core.scoring.ipdf import Ipdf
from ipdf_core.scoring.scorer import LongScorer, Side
from ipdf_core.scoring.supervectors import Supervectors

_PENALTY = 100.0  # on a kernel of mean length 1: a hard margin wherever one exists


class Svm(LongScorer):
    """`kernel` has a comparison that is a kernel, and the same compensation on both sides."""

    def __init__(self, kernel: Ipdf, background: Supervectors) -> None:
        self._kernel, self.width = kernel, kernel.width + 1
        self.left_fits = self.right_fits = kernel.left_fits
        self._background = self.all_right(Side(len(background), background.__getitem__))[:, :-1]
        self._gram = self._background @ self._background.T
        self._scale = 1 / max(float(np.diag(self._gram).mean()), 1e-30)

    def write(self, side: int, vectors: Supervectors, out: Array) -> Array:
        """A test is its point and a 1. An enrolment is its machine's weights and bias."""
        points, out[:, -1] = self._kernel.write(side, vectors, out[:, :-1]), 1
        if side == 0:
            duals, out[:, -1] = self._trained(points)
            points *= duals[:, -1:]
            points += duals[:, :-1] @ self._background
        return out

    def _trained(self, points: Array) -> tuple[Array, Array]:
        """Each one's weights on the background and on itself (n, size + 1), and its bias (n,)."""
        size = len(self._background)
        gram = np.empty((size + 1, size + 1))
        gram[:size, :size] = self._gram * self._scale
        labels = np.arange(size + 1) == size
        duals = np.zeros((len(points), size + 1), np.float32)
        biases = np.empty(len(points), np.float32)
        for row, crossed in enumerate(points @ self._background.T):
            gram[size, :size] = gram[:size, size] = crossed * self._scale
            gram[size, size] = points[row] @ points[row] * self._scale
            with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
                machine = SVC(C=_PENALTY, kernel="precomputed", shrinking=False, random_state=0)
                machine.fit(gram, labels)
            duals[row, machine.support_] = machine.dual_coef_[0] * self._scale
            biases[row] = machine.intercept_[0]
        return duals, biases
