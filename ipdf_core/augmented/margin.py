"""Maximum-margin training: a linear SVM in the generative score-space of each pair of classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ipdf_core.augmented.spaces import Scores, whitening
from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError

# 1 / C, for whitened derivatives scaled to a mean squared length of 1. Strongest first.
PENALTIES = (100.0, 30.0, 10.0, 3.0, 1.0, 0.1)


@dataclass(frozen=True, eq=False)
class MaxMargin:
    """One boundary for each pair of classes i < j, in order; its positive side is i's."""

    weights: Array  # (pairs, 1 + 2 size), on the generative score-space before whitening
    biases: Array  # (pairs,)

    def alphas(self, pair: int = 0) -> tuple[Array, Array, float]:
        """The two classes' alpha (size,) and the bias, from weights = [1, alpha_1, alpha_2]."""
        scale = self.weights[pair, 0]
        if scale <= 0:
            raise InputError(
                "This boundary gives the log-likelihood ratio no positive weight, so it is no "
                "pair of augmented models. Use a stronger penalty or better base models."
            )
        first, second = np.split(self.weights[pair, 1:] / scale, 2)
        return first, second, float(self.biases[pair] / scale)

    def decide(self, scores: Scores) -> tuple[Array, Array]:
        """The class with the most votes (n,), and each class's worst margin (n, K).

        The worst margin settles a tied vote.
        """
        classes, count = scores.log_likelihoods.shape
        votes, worst = np.zeros((count, classes)), np.full((count, classes), np.inf)
        pairs = combinations(range(classes), 2)
        for (i, j), weights, bias in zip(pairs, self.weights, self.biases, strict=True):
            first, second = np.split(weights[1:].astype(scores.derivatives.dtype), 2)
            margin = weights[0] * (scores.log_likelihoods[i] - scores.log_likelihoods[j]) + bias
            margin += scores.derivatives[i] @ first - scores.derivatives[j] @ second
            for k, own in ((i, margin), (j, -margin)):
                votes[:, k] += own > 0
                worst[:, k] = np.minimum(worst[:, k], own)
        leading = votes == votes.max(axis=1, keepdims=True)
        return np.where(leading, worst, -np.inf).argmax(axis=1), worst


def train_max_margin(scores: Scores, labels: Array, penalties: Sequence[float]) -> list[MaxMargin]:
    """One classifier a penalty. `labels` (n,) count from 0; a pair's kernel is computed once."""
    boundaries = []
    for i, j in combinations(range(len(scores.log_likelihoods)), 2):
        rows = np.flatnonzero((labels == i) | (labels == j))
        boundaries.append(_boundaries(scores.generative(i, j, rows), labels[rows] == i, penalties))
    return [MaxMargin(each[:, :-1], each[:, -1]) for each in np.stack(boundaries, axis=1)]


def _boundaries(vectors: Array, positive: Array, penalties: Sequence[float]) -> Array:
    """[weights, bias] for each penalty, with the whitening folded in."""
    from sklearn.svm import SVC

    centre, factor = whitening(vectors)
    # The ratio counts for as much as all derivatives together.
    factor[1:] /= np.sqrt(np.count_nonzero(factor[1:]) or 1)
    white = (vectors - centre) * factor
    kernel = (white @ white.T).astype(np.float64)
    boundaries = []
    for penalty in penalties:
        svm = SVC(C=1 / penalty, kernel="precomputed").fit(kernel, positive)
        weights = svm.dual_coef_[0] @ white[svm.support_] * factor
        boundaries.append(np.append(weights, svm.intercept_[0] - weights @ centre))
    return np.array(boundaries)
