"""How labelled vectors vary within and between speakers: NAP, LDA and two-covariance PLDA.

Everywhere here `vectors` is (n, D), and `speakers` (n,) has codes from 0 with none left out.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.errors import InputError

_BLOCK = 8192
_SHRINKAGE = 0.01  # keeps LDA from the directions in which a small set happens not to vary
_ITERATIONS = 10
_MOST_SHRINKAGE = 0.1


def group_means(vectors: Array, groups: Array, rows: Array | None = None) -> Array:
    """(n_groups, D). Member i of a group is `vectors[rows[i]]`, by default `vectors[i]`."""
    counts = np.bincount(groups)
    rows = np.arange(len(groups)) if rows is None else rows
    shares = (1 / counts).astype(np.result_type(vectors, np.float32))[groups]
    shape = len(counts), len(vectors)
    return scipy.sparse.csr_array((shares, (groups, rows)), shape) @ vectors


def check_repeats(speakers: Array, method: str) -> None:
    """Refuse a training set that cannot show how one speaker's utterances differ."""
    counts = np.bincount(speakers)
    if (repeated := int((counts > 1).sum())) < 2:
        raise InputError(
            f"{method} learns how one speaker's utterances differ, but {repeated} of the "
            f"{len(counts):,} training speakers have more than one utterance. Train it on several "
            "speakers with several utterances each, or use the plain cosine."
        )


def nuisance_directions(vectors: Array, speakers: Array) -> Array:
    """(D, D) orthonormal columns, from the most within-speaker variance to the least.

    NAP of rank r removes the first r of them.
    """
    check_repeats(speakers, "NAP")
    return np.linalg.eigh(_within(vectors, speakers))[1][:, ::-1]


def discriminants(vectors: Array, speakers: Array) -> Array:
    """LDA: (D, D) columns, from the one that best separates speakers to the worst.

    Each is scaled so that the within-speaker variance along it is 1.
    """
    check_repeats(speakers, "LDA")
    counts = np.bincount(speakers)[:, None]
    means = group_means(vectors, speakers) - vectors.mean(axis=0, dtype=np.float64)
    between = means.T @ (counts * means) / len(vectors)
    within = shrunk(_within(vectors, speakers), _SHRINKAGE)
    return scipy.linalg.eigh(between, within)[1][:, ::-1]


def shrunk(covariance: Array, share: float) -> Array:
    """A covariance, (D, D), with a share of it made spherical."""
    sphere = (np.diag(covariance).mean() + 1e-12) * np.eye(len(covariance))
    return (1 - share) * covariance + share * sphere


def _within(vectors: Array, speakers: Array) -> Array:
    means = group_means(vectors, speakers).astype(np.float64)
    residuals = (vectors[part] - means[speakers[part]] for part in blocks(len(vectors), _BLOCK))
    return np.asarray(sum(part.T @ part for part in residuals)) / len(vectors)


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
