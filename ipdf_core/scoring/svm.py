"""A linear SVM for each enrolment model, collapsed to one weight vector and a bias."""

import numpy as np
from sklearn.svm import SVC

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.scoring.ipdf import Ipdf
from ipdf_core.scoring.scorer import LongScorer, Side
from ipdf_core.scoring.supervectors import Supervectors

_PENALTY = 100.0  # on a kernel of mean length 1: a hard margin wherever one exists
_BACKGROUND_A_CLASS = 16  # utterances for each enrolment that shares a fit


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
        size, crossed = len(self._background), points @ self._background.T
        squares = np.vecdot(points, points)
        duals = np.zeros((len(points), size + 1), np.float32)
        biases = np.empty(len(points), np.float32)
        # A fit's checks take longer than its work. So several points share one, as a class each,
        # and of its machines for every pair of classes we keep those against the background.
        for part in blocks(len(points), max(size // _BACKGROUND_A_CLASS, 1)):
            count, own = part.stop - part.start, crossed[part]
            gram = np.block([[self._gram, own.T], [own, np.diag(squares[part])]])
            machine = SVC(C=_PENALTY, kernel="precomputed", shrinking=False, random_state=0)
            machine.fit(gram.astype(float) * self._scale, np.arange(1 - size, count + 1).clip(0))
            sign = 1 if count == 1 else -1  # scikit-learn favours the second class only of two
            weights = np.zeros((count, size + count))
            weights[:, machine.support_] = sign * self._scale * machine.dual_coef_
            duals[part, :size], duals[part, size] = weights[:, :size], weights[0, size:]
            biases[part] = sign * machine.intercept_[:count]
        return duals, biases
