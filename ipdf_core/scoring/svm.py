"""A linear SVM for each enrolment model, collapsed to one weight vector and a bias."""

import numpy as np
import sklearn
from sklearn.svm import SVC

from ipdf_core.common.arrays import Array
from ipdf_core.scoring.ipdf import Ipdf
from ipdf_core.scoring.scorer import Scorer, Side
from ipdf_core.scoring.supervectors import Supervectors

_PENALTY = 100.0  # on a kernel of mean length 1: a hard margin wherever one exists


class Svm(Scorer):
    """`kernel` has a comparison that is a kernel, and the same compensation on both sides."""

    def __init__(self, kernel: Ipdf, background: Supervectors) -> None:
        self._kernel = kernel
        self._background = Side(len(background), background.__getitem__).mapped(self._points)
        self._gram = self._background @ self._background.T
        self._scale = 1 / max(float(np.diag(self._gram).mean()), 1e-30)

    def left(self, enroll: Supervectors) -> Array:
        points = self._points(enroll)
        size = len(self._background)
        gram = np.empty((size + 1, size + 1))
        gram[:size, :size] = self._gram * self._scale
        labels = np.arange(size + 1) == size
        duals = np.zeros((len(points), size + 1), np.float32)
        biases = np.empty((len(points), 1), np.float32)
        for row, crossed in enumerate(points @ self._background.T):
            gram[size, :size] = gram[:size, size] = crossed * self._scale
            gram[size, size] = points[row] @ points[row] * self._scale
            with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
                machine = SVC(C=_PENALTY, kernel="precomputed", shrinking=False, random_state=0)
                machine.fit(gram, labels)
            duals[row, machine.support_] = machine.dual_coef_[0] * self._scale
            biases[row] = machine.intercept_
        return np.hstack([duals[:, :size] @ self._background + duals[:, size:] * points, biases])

    def right(self, test: Supervectors) -> Array:
        return np.hstack([self._points(test), np.ones((len(test), 1), np.float32)])

    def _points(self, vectors: Supervectors) -> Array:
        return self._kernel.points(self._kernel.compensate_test(vectors))
