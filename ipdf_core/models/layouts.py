"""Ways to lay long vectors out in two or three dimensions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from ipdf_core.common.arrays import Array
from ipdf_core.models.plda import group_means

_LDA_INPUTS = 100
_SHRINKAGE = 0.1  # of the mean variance, added to the within-speaker covariance


@dataclass(frozen=True, eq=False)
class LinearMap:
    centre: Array  # (K,)
    directions: Array  # (K, axes)

    def __call__(self, points: Array) -> Array:
        return (points - self.centre) @ self.directions


def principal_axes(points: Array, axes: int) -> LinearMap:
    """PCA of (n, K), from the smaller of its two Gram matrices. Empty directions are left out."""
    centre = points.mean(axis=0)
    centred = points - centre
    wide = len(points) < points.shape[1]
    gram = (centred @ centred.T if wide else centred.T @ centred).astype(np.float64)
    values, vectors = eigh(gram, subset_by_index=(max(len(gram) - axes, 0), len(gram) - 1))
    real = np.flatnonzero(values > max(values[-1], 0) * 1e-6)[::-1]
    vectors = vectors[:, real] / (np.sqrt(values[real]) if wide else 1)
    directions = vectors.astype(points.dtype)
    return LinearMap(centre, centred.T @ directions if wide else directions)


def discriminant_axes(points: Array, speakers: Array, axes: int) -> LinearMap:
    """LDA after PCA, since supervectors have far more dimensions than there are utterances."""
    count = len(set(speakers))
    reduce = principal_axes(points, min(_LDA_INPUTS, max(len(points) - count, 1)))
    reduced = reduce(points).astype(np.float64)
    if not reduced.size:
        return reduce
    means = _speaker_means(reduced, speakers)
    within = (reduced - means).T @ (reduced - means) / len(points)
    within += _SHRINKAGE * reduced.var(axis=0).mean() * np.eye(len(within))
    vectors = eigh(means.T @ means, within)[1][:, ::-1][:, : min(axes, count - 1)]
    return LinearMap(reduce.centre, reduce.directions @ vectors.astype(points.dtype))


def neighbour_embedding(points: Array, axes: int) -> Array:
    """Seeded t-SNE: (n, K) to (n, axes)."""
    from sklearn.manifold import TSNE

    exact = principal_axes(points, len(points))(points)  # the same distances, in n dimensions
    if exact.shape[1] <= axes:
        return exact
    perplexity = min(30, (len(points) - 1) / 3)
    return TSNE(axes, perplexity=perplexity, max_iter=500, random_state=0).fit_transform(exact)


def variances(points: Array, speakers: Array) -> tuple[float, float]:
    """Within and between speakers, summed over the axes. Together they are the total."""
    centred = points - points.mean(axis=0)
    means = _speaker_means(centred, speakers)
    within, between = (np.square(part).sum(dtype=np.float64) for part in (centred - means, means))
    return float(within / len(points)), float(between / len(points))


def _speaker_means(points: Array, speakers: Array) -> Array:
    """The mean of each row's speaker, (n, K)."""
    codes = pd.factorize(speakers)[0]
    return group_means(points, codes)[codes]
