"""Two-covariance PLDA: a vector is its speaker's mean plus noise, both Gaussian."""

from dataclasses import dataclass

import numpy as np
import scipy.linalg

from ipdf_core.common.arrays import Array
from ipdf_core.models.scatter import check_repeats, group_means, shrunk

_ITERATIONS = 10
_MOST_SHRINKAGE = 0.1


@dataclass(frozen=True, eq=False)
class Plda:
    """In the coordinates `(x - mean) @ rotation`, the noise is white and speakers are diagonal."""

    mean: Array  # (D,)
    rotation: Array  # (D, D)
    between: Array  # (D,) the speakers' variances

    def halves(self, vectors: Array) -> tuple[Array, Array]:
        """(n, D) to points (n, D) and own terms (n,). The log-likelihood ratio of a pair is the
        product of its points plus its two own terms."""
        x, b = (vectors - self.mean) @ self.rotation, self.between
        constant = np.log((b + 1) ** 2 / (2 * b + 1)).sum() / 4
        own = constant - x**2 @ (b**2 / ((b + 1) * (2 * b + 1))) / 2
        return x * np.sqrt(b / (2 * b + 1)), own


def train_plda(vectors: Array, speakers: Array, shrinkage: float | None = None) -> Plda:
    """EM on vectors (n, D) with speaker codes (n,) from 0.

    A `shrinkage` share of each covariance is made spherical, as small corpora need. By default it
    is D / n, which follows the error of an estimated covariance, and at most a tenth.
    """
    check_repeats(speakers, "PLDA")
    if shrinkage is None:
        shrinkage = min(vectors.shape[1] / len(vectors), _MOST_SHRINKAGE)
    mean = vectors.mean(axis=0, dtype=np.float64)
    centred = vectors - mean
    counts = np.bincount(speakers)[:, None]
    means = group_means(centred, speakers)
    total = centred.T @ centred
    scatter = total - means.T @ (counts * means)
    within = between = total / (2 * len(vectors))
    for _ in range(_ITERATIONS):
        values, rotation = _diagonalised(between, within, 1e-6)
        back = np.linalg.inv(rotation)
        observed = means @ rotation
        doubt = values / (1 + counts * values)
        expected = counts * doubt * observed
        error = observed - expected
        between = back.T @ (expected.T @ expected + np.diag(doubt.sum(axis=0))) @ back / len(counts)
        unexplained = error.T @ (counts * error) + np.diag((counts * doubt).sum(axis=0))
        within = (scatter + back.T @ unexplained @ back) / len(vectors)
    values, rotation = _diagonalised(between, within, max(shrinkage, 1e-6))
    return Plda(mean, rotation, values)


def _diagonalised(between: Array, within: Array, shrinkage: float) -> tuple[Array, Array]:
    values, rotation = scipy.linalg.eigh(shrunk(between, shrinkage), shrunk(within, shrinkage))
    return values.clip(0), rotation
