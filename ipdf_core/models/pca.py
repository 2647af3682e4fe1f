"""Principal directions of utterances, weighted by their frames. EM for a subspace starts there."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, compress
from operator import call

import numpy as np
import scipy

from ipdf_core.common.arrays import Array
from ipdf_core.common.parallel import for_each, in_threads
from ipdf_core.models.reference import Reference

BATCH = 128
_MOST_ROWS = 2048

# A batch is counts (n, C) and centred sums in units of the reference's deviations (n, C, D).
Batch = tuple[Array, Array]
Loader = Callable[[], Batch]


def principal_bases(
    reference: Reference, groups: Sequence[Sequence[Loader]], subsets: Array, rank: int
) -> list[Array]:
    """One (C, D, at most rank) for each row of `subsets` (n, groups) bool, from those groups."""
    if not rank:
        return [np.zeros((*reference.variances.shape, 0), np.float32)] * len(subsets)
    if not reference.offsets_are_estimates and reference.variances.size <= _MOST_ROWS:
        return [_whole_pca(chain(*compress(groups, kept)), rank) for kept in subsets]
    return _weighted_pca(groups, subsets, rank)


def _weighted_pca(groups: Sequence[Sequence[Loader]], subsets: Array, rank: int) -> list[Array]:
    """From batches spread over the corpus. The subsets share their Gram matrix."""
    step = -(-max(subsets @ [*map(len, groups)]) * BATCH // _MOST_ROWS)
    sampled = [own[::step] for own in groups]
    batches = list(in_threads(call, chain(*sampled)))
    sizes = [len(counts) for counts, _ in batches]
    counts = np.concatenate([counts for counts, _ in batches])
    scaled = np.empty((len(counts), *batches[0][1].shape[1:]), np.float32)

    def fill(task: tuple[Batch, Array]) -> None:
        (counts, sums), room = task
        np.divide(sums, np.sqrt(counts + 1)[:, :, None], out=room)

    for_each(fill, zip(batches, np.split(scaled, np.cumsum(sizes)[:-1]), strict=True))
    rows = scaled.reshape(len(counts), -1)
    gram = rows @ rows.T

    def basis(kept: Array) -> Array:
        own = kept.repeat([*map(len, sampled)]).repeat(sizes)
        leading = _leading(gram[np.ix_(own, own)], rank)[1]
        shares = np.zeros((len(rows), leading.shape[1]), np.float32)
        shares[own] = leading
        scale = np.sqrt(len(leading) * (counts[own].mean(axis=0) + 1))
        return (rows.T @ shares).reshape(*scaled.shape[1:], shares.shape[1]) / scale[:, None, None]

    return list(in_threads(basis, subsets))


def _whole_pca(loaders: Iterable[Loader], rank: int) -> Array:
    """For short vectors, from the scatter of every batch."""
    scatter, weight = np.zeros(()), 0.0
    for counts, sums in (load() for load in loaders):
        rows = sums[:, 0] / np.sqrt(counts + 1)
        scatter, weight = scatter + rows.T @ rows, weight + (counts + 1).sum()
    values, vectors = _leading(scatter, rank)
    return (vectors * np.sqrt(values / weight))[None]


def _leading(gram: Array, rank: int) -> tuple[Array, Array]:
    """Up to `rank` of the largest eigenvalues and their vectors, without the empty ones."""
    wanted = max(len(gram) - rank, 0), len(gram) - 1
    values, vectors = scipy.linalg.eigh(gram, subset_by_index=wanted)
    real = values > max(1e-5 * values[-1], 1e-10)
    return values[real], vectors[:, real]
