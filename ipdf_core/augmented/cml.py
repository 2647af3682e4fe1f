"""Conditional maximum likelihood (CML): all classes at once, and no normaliser needed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from ipdf_core.augmented.spaces import Scores, whitening
from ipdf_core.common.arrays import Array

# On half the squared biases and weights, for whitened derivatives scaled to a mean squared length
# of 1, against the summed log loss. Strongest first.
PENALTIES = (10.0, 1.0, 0.3, 0.1, 0.03, 0.01, 0.001)
_STOP = {"ftol": 1e-6, "maxiter": 300}


@dataclass(frozen=True, eq=False)
class CML:
    """P(k | O) = softmax_k(log p_k(O) + alpha_k' derivatives_k + bias_k)."""

    alphas: Array  # (K, size), on the derivatives before whitening
    biases: Array  # (K,)

    def log_posteriors(self, scores: Scores) -> Array:
        """(n, K)."""
        logits = scores.log_likelihoods + _project(scores.derivatives, self.alphas)
        return log_softmax(logits.T + self.biases, axis=1)


def _project(derivatives: Array, weights: Array) -> Array:
    """(K, n, size) by (K, size) gives (K, n)."""
    return (derivatives @ weights.astype(derivatives.dtype)[..., None])[..., 0]


class Objective:
    """The penalised log loss, convex in each class's [bias, whitened alpha], (K * (1 + size),)."""

    def __init__(self, scores: Scores, labels: Array) -> None:
        self.base = scores.log_likelihoods
        self.truth = np.arange(len(self.base))[:, None] == labels
        self.centres, factors = map(np.array, zip(*map(whitening, scores.derivatives), strict=True))
        self.factors = factors / factors.shape[1] ** 0.5
        self.white = scores.derivatives - self.centres[:, None]
        self.white *= self.factors[:, None]

    def __call__(self, point: Array, penalty: float) -> tuple[float, Array]:
        """The loss and its gradient."""
        rows = point.reshape(len(self.base), -1)
        logs = log_softmax(self.base + rows[:, :1] + _project(self.white, rows[:, 1:]), axis=0)
        misfit = np.exp(np.maximum(logs, -40)) - self.truth  # no denormals in float32
        slopes = (misfit.astype(self.white.dtype)[:, None] @ self.white)[:, 0]
        gradient = np.column_stack([misfit.sum(axis=1), slopes]).ravel()
        return penalty * point @ point / 2 - logs[self.truth].sum(), gradient + penalty * point

    def classifier(self, point: Array) -> CML:
        rows = point.reshape(len(self.base), -1)
        alphas = rows[:, 1:] * self.factors
        return CML(alphas, rows[:, 0] - (alphas * self.centres).sum(axis=1))


def train_cml(scores: Scores, labels: Array, penalties: Sequence[float]) -> list[CML]:
    """One classifier a penalty, each started from the last. `labels` (n,) count from 0."""
    objective = Objective(scores, labels)
    classes, _, size = scores.derivatives.shape
    point, classifiers = np.zeros(classes * (1 + size)), []
    for penalty in penalties:
        point = minimize(objective, point, (penalty,), "L-BFGS-B", jac=True, options=_STOP).x
        classifiers.append(objective.classifier(point))
    return classifiers
