"""Subspaces of supervectors by EM: `offset = basis @ factors`, with standard normal factors.

Training passes over the statistics a batch at a time, so memory does not follow the corpus.

It starts from a weighted PCA, and each iteration includes a minimum-divergence step.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, compress, repeat

import numpy as np

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.parallel import in_threads
from ipdf_core.common.progress import Progress, silent
from ipdf_core.models.normal_equations import component_grams, pack, solve, unpack
from ipdf_core.models.pca import BATCH, Batch, Loader, principal_bases
from ipdf_core.models.reference import Reference
from ipdf_core.models.statistics import RowSource

_ITERATIONS = 4
_CACHED_BYTES = 2**28  # of batches that stay in memory from one pass to the next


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
    for basis, kept in zip(
        principal_bases(reference, loaders, subsets, rank), subsets, strict=True
    ):
        if reference.offsets_are_estimates and basis.size:
            basis = _em_iteration(basis, [*chain(*compress(loaders, kept))])
        yield _in_order(reference, basis)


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
        for block in blocks(len(rows), BATCH):
            for owner, *own in zip(
                owners[block], *reference.whitened(statistics[rows[block]]), strict=True
            ):
                counts[owner] += own[0]
                sums[owner] += own[1]
        return counts, sums

    loaders = [partial(load, speakers[block]) for block in blocks(len(speakers), BATCH)]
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
        for step in [-(-len(rows) // BATCH)]
        for start in range(step)
    ]
    return [partial(load, batch) for batch in _batches(parts)]


def _batches(groups: list[Array]) -> list[list[Array]]:
    """Consecutive groups, gathered until they hold a batch of rows."""
    batches: list[list[Array]] = []
    for rows in groups:
        if not batches or sum(map(len, batches[-1])) >= BATCH:
            batches.append([])
        batches[-1].append(rows)
    return batches


def _cached(reference: Reference, groups: Sequence[Sequence[Loader]]) -> list[list[Loader]]:
    """The first few keep their batches, for EM."""
    room = _CACHED_BYTES // (4 * BATCH * reference.variances.size)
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
    [basis] = principal_bases(reference, [loaders], np.ones((1, 1), bool), rank)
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
