"""Subspaces of supervectors by EM: `offset = basis @ factors`, with standard normal factors.

Training passes over the statistics a batch at a time, so memory does not follow the corpus.

It starts from a weighted PCA, and each iteration includes a minimum-divergence step.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, compress, repeat
from operator import call

import numpy as np
import scipy

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.parallel import for_each, in_threads
from ipdf_core.common.progress import Progress, silent
from ipdf_core.models.normal_equations import component_grams, pack, solve, unpack
from ipdf_core.models.reference import Reference
from ipdf_core.models.statistics import RowSource

_ITERATIONS = 4
_BATCH = 128
_PCA_ROWS = 2048
_CACHED_BYTES = 2**28  # of batches that stay in memory from one pass to the next

# A batch is counts (n, C) and centred sums in units of the reference's deviations (n, C, D).
Batch = tuple[Array, Array]
Loader = Callable[[], Batch]


def train_nuisance(
    reference: Reference,
    statistics: RowSource,
    speakers: Sequence[Array],
    rank: int,
    progress: Progress = silent,
) -> Array:
    """U, (C D, rank): how utterances differ from their own speaker. `speakers` lists rows."""
    loaders = _within_speakers(reference, statistics, speakers)
    return _train(reference, loaders, rank, partial(progress, "Nuisance subspace"))


def nuisance_of_subsets(
    reference: Reference,
    statistics: RowSource,
    groups: Sequence[Sequence[Array]],
    subsets: Array,
    rank: int,
) -> Iterator[Array]:
    """A U for each row of `subsets` (n, groups) bool, which says whose speakers it learns from.

    They share one reading and one Gram matrix. Each then has one EM iteration: more take twice as
    long, and give the same cost on held-out speakers.
    """
    loaders = _cached(reference, [_within_speakers(reference, statistics, own) for own in groups])

    def finished(task: tuple[Array, Array]) -> Array:
        basis, own = task[0], [*chain(*compress(loaders, task[1]))]
        if reference.offsets_are_estimates and basis.size:
            basis = _em_iteration(basis, own)
        return _in_order(reference, basis)

    starts = _pca(reference, loaders, subsets, rank)
    yield from in_threads(finished, zip(starts, subsets, strict=True))


def train_speaker(
    reference: Reference,
    statistics: RowSource,
    speakers: Sequence[Array],
    rank: int,
    progress: Progress = silent,
) -> Array:
    """V, (C D, rank): how speakers differ, from each one's pooled statistics."""

    def load(groups: Sequence[Array]) -> Batch:
        counts = np.zeros((len(groups), *reference.weights.shape), np.float32)
        sums = np.zeros((len(groups), *reference.variances.shape), np.float32)
        rows = np.concatenate(groups)
        owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        for block in blocks(len(rows), _BATCH):
            for owner, *own in zip(
                owners[block], *reference.whitened(statistics[rows[block]]), strict=True
            ):
                counts[owner] += own[0]
                sums[owner] += own[1]
        return counts, sums

    loaders = [partial(load, speakers[block]) for block in blocks(len(speakers), _BATCH)]
    return _train(reference, loaders, rank, partial(progress, "Speaker subspace"))


def _within_speakers(
    reference: Reference, statistics: RowSource, speakers: Sequence[Array]
) -> list[Loader]:
    """Of the utterances of speakers who have several, each less its speaker's mean."""

    def load(groups: list[Array]) -> Batch:
        counts, sums = reference.whitened(statistics[np.concatenate(groups)])
        ends = np.cumsum([len(rows) for rows in groups])[:-1]
        for own_counts, own_sums in zip(np.split(counts, ends), np.split(sums, ends), strict=True):
            mean = own_sums.sum(axis=0) / (own_counts.sum(axis=0)[:, None] + 1e-6)
            own_sums -= own_counts[:, :, None] * mean
        return counts, sums

    # A speaker with very many utterances is taken in parts, each spread over all of them.
    parts = [
        rows[start::step]
        for rows in speakers
        if len(rows) > 1
        for step in [-(-len(rows) // _BATCH)]
        for start in range(step)
    ]
    return [partial(load, batch) for batch in _batches(parts)]


def _batches(groups: list[Array]) -> list[list[Array]]:
    """Consecutive groups, gathered until they hold a batch of rows."""
    batches: list[list[Array]] = []
    for rows in groups:
        if not batches or sum(map(len, batches[-1])) >= _BATCH:
            batches.append([])
        batches[-1].append(rows)
    return batches


def _cached(reference: Reference, groups: Sequence[Sequence[Loader]]) -> list[list[Loader]]:
    """The first few keep their batches, for EM."""
    room = _CACHED_BYTES // (4 * _BATCH * reference.variances.size)
    keeps = chain(repeat(True, room * reference.offsets_are_estimates), repeat(False))
    return [[cache(load) if next(keeps) else load for load in own] for own in groups]


def _train(
    reference: Reference, loaders: Sequence[Loader], rank: int, report: Callable[[int, int], None]
) -> Array:
    """The rank is lowered where the data cannot fill it."""
    if not loaders or not rank:
        return np.zeros((reference.variances.size, 0), np.float32)
    # EM allows for each offset's uncertainty. Where there is none, PCA is the answer.
    iterations = _ITERATIONS if reference.offsets_are_estimates else 0
    report(0, iterations + 1)
    [loaders] = _cached(reference, [loaders])
    [basis] = _pca(reference, [loaders], np.ones((1, 1), bool), rank)
    for iteration in range(iterations if basis.size else 0):
        report(iteration + 1, iterations + 1)
        basis = _em_iteration(basis, loaders)
    report(iterations + 1, iterations + 1)
    return _in_order(reference, basis)


def _in_order(reference: Reference, basis: Array) -> Array:
    """(C, D, R) to (C D, R) in feature units, with the most important column first."""
    # A rotation leaves the prior as it is, and makes a lower rank a slice.
    shape = reference.variances.size, basis.shape[2]
    weighted = (basis * np.sqrt(reference.weights)[:, None, None]).reshape(shape)
    rotation = np.linalg.eigh(weighted.T @ weighted)[1][:, ::-1]
    in_feature_units = basis * np.sqrt(reference.variances)[:, :, None]
    return (in_feature_units.reshape(shape) @ rotation).astype(np.float32)


def _pca(
    reference: Reference, groups: Sequence[Sequence[Loader]], subsets: Array, rank: int
) -> list[Array]:
    """A starting basis, (C, D, at most rank), for each row of `subsets` (n, groups) bool."""
    if not rank:
        return [np.zeros((*reference.variances.shape, 0), np.float32)] * len(subsets)
    if not reference.offsets_are_estimates and reference.variances.size <= _PCA_ROWS:
        return [_whole_pca(chain(*compress(groups, kept)), rank) for kept in subsets]
    return _weighted_pca(groups, subsets, rank)


def _weighted_pca(groups: Sequence[Sequence[Loader]], subsets: Array, rank: int) -> list[Array]:
    """From batches spread over the corpus."""
    step = -(-max(subsets @ [*map(len, groups)]) * _BATCH // _PCA_ROWS)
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


def _em_iteration(basis: Array, loaders: Sequence[Loader]) -> Array:
    """One step, (C, D, R) to the same."""
    components, dimensions, rank = basis.shape
    flat = basis.reshape(-1, rank)
    grams = component_grams(basis, basis)

    def expect(load: Loader) -> tuple[Array, Array, Array]:
        counts, sums = load()
        sums = sums.reshape(len(counts), -1)
        seconds = np.zeros((len(counts), grams.shape[1]), np.float32)
        factors = solve(counts @ grams, sums @ flat, np.ones(len(counts)), inverses=seconds)
        seconds += pack(factors[:, :, None] * factors[:, None, :])
        return counts, seconds, sums.T @ factors

    normals, cross = np.zeros_like(grams), np.zeros(flat.shape, np.float32)
    spread, seen = np.zeros(grams.shape[1]), 0
    for counts, seconds, part in in_threads(expect, loaders):
        normals += counts.T @ seconds
        cross += part
        spread += seconds.sum(axis=0)
        seen += len(counts)

    # Minimum divergence: fold the factors' actual spread into the basis.
    whitener = np.linalg.cholesky(unpack(spread[None] / seen, rank)[0])
    targets = cross.reshape(components, dimensions, rank).transpose(0, 2, 1)

    def maximise(block: slice) -> Array:
        matrices = unpack(normals[block], rank) + 1e-3 * np.eye(rank)
        return np.linalg.solve(matrices, targets[block]).transpose(0, 2, 1) @ whitener

    return np.concatenate(list(in_threads(maximise, blocks(components, 16))), dtype=np.float32)
