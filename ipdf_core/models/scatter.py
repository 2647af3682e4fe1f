"""How labelled vectors vary within and between speakers, and the projections that follow.

Everywhere here `vectors` is (n, D), and `speakers` (n,) has codes from 0 with none left out.
"""

import numpy as np
import scipy.linalg
from scipy.sparse import csr_array

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.errors import InputError

_BLOCK = 8192
_SHRINKAGE = 0.01  # keeps LDA from the directions in which a small set happens not to vary


def group_means(vectors: Array, groups: Array, rows: Array | None = None) -> Array:
    """(n_groups, D). Member i of a group is `vectors[rows[i]]`, by default `vectors[i]`."""
    counts = np.bincount(groups)
    rows = np.arange(len(groups)) if rows is None else rows
    shares = (1 / counts).astype(np.result_type(vectors, np.float32))[groups]
    return csr_array((shares, (groups, rows)), shape=(len(counts), len(vectors))) @ vectors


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
