"""Normalised scores of a trial list, in memory that follows the block size."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.parallel import equal_share, in_threads
from ipdf_core.common.progress import Progress, silent
from ipdf_core.scoring.normalisation import NORMS, Norm
from ipdf_core.scoring.scorer import Scorer, Side

_PANEL_BYTES = 2**30  # enrolment vectors held at once; the test side is mapped again for each
_TEST_BLOCK = 1024
_LONG_ROW, _LONG_BLOCK = 2**15, 288  # a row of more bytes is in a smaller block
_COHORT_SCORES = 2**21  # held at once by each core


@dataclass(frozen=True, eq=False)
class Cohort:
    """Other speakers' utterances, as models and as tests."""

    models: Side
    tests: Side


def score_trials(
    scorer: Scorer,
    enroll: Side,
    test: Side,
    rows: Array,
    columns: Array,
    norm: Norm = NORMS["none"],
    cohort: Cohort | None = None,
    progress: Progress = silent,
) -> Array:
    """The scores, (n_trials,), of enrolment `rows` against test `columns`."""
    normaliser = _Normaliser(scorer, norm, cohort)
    # An utterance on both sides of a list then meets the cohort once, which halves the work.
    shared = enroll is test and normaliser.symmetric
    if shared:
        enroll, both = only_used(enroll, np.concatenate([rows, columns]))
        test, (rows, columns) = enroll, np.split(both, 2)
    else:
        enroll, rows = only_used(enroll, rows)
        test, columns = only_used(test, columns)
    row_bytes = max(scorer.left(enroll.load(slice(0, 1))).nbytes, 1)
    panel_size = max(_PANEL_BYTES // row_bytes, 1)
    block_size = equal_share(test.length, _LONG_BLOCK if row_bytes > _LONG_ROW else _TEST_BLOCK)
    panels, test_blocks = blocks(enroll.length, panel_size), blocks(test.length, block_size)

    tiles = rows // panel_size * len(test_blocks) + columns // block_size
    tiles = tiles.astype(np.min_scalar_type(len(panels) * len(test_blocks)))  # sorts by radix
    sizes = np.bincount(tiles, minlength=len(panels) * len(test_blocks))
    trials_of_tile = np.split(np.argsort(tiles, kind="stable"), sizes.cumsum())

    scores = np.empty(len(rows))
    enroll_moments = np.full((enroll.length, 2), np.nan)
    test_moments = enroll_moments if shared else np.full((test.length, 2), np.nan)

    def score(left: Array, start: int, tile: int) -> int:
        trials, block = trials_of_tile[tile], test_blocks[tile % len(test_blocks)]
        right, moments = scorer.all_right(test[block]), test_moments[block]
        if (unknown := np.isnan(moments)).any():
            np.copyto(moments, normaliser.of_test(right, test[block]), where=unknown)
        row, column = rows[trials], columns[trials]
        first, last = int(row.min()), int(row.max())
        used = left[first - start : last + 1 - start]
        raw = scorer.pairs(used, right, row - first, column - block.start)
        scores[trials] = norm.apply(raw, enroll_moments[row], test_moments[column])
        return tile

    for panel, own in zip(panels, blocks(len(sizes), len(test_blocks) or 1), strict=True):
        left = scorer.all_left(enroll[panel])
        enroll_moments[panel] = normaliser.of_enroll(left, enroll[panel], progress)
        wanted = own.start + np.flatnonzero(sizes[own])
        for tile in in_threads(partial(score, left, panel.start), wanted.tolist()):
            progress("Scoring", tile, len(sizes))
        del left
    progress("Scoring", len(sizes), len(sizes))
    return scores


def only_used(side: Side, indices: Array) -> tuple[Side, Array]:
    """The utterances that `indices` name, and the indices into those."""
    used = np.bincount(indices, minlength=side.length) > 0
    return side[np.flatnonzero(used)], (used.cumsum(dtype=np.int32) - 1)[indices]


def in_groups(
    enroll: Side, test: Side, rows: Array, columns: Array
) -> tuple[Side, Side, Array, Array]:
    """The same trials, with utterances that no chain of trials connects set apart, as by sex.

    A block of tests then needs only a stretch of the enrolments. Unused utterances are left out.
    """
    (enroll, rows), (test, columns) = only_used(enroll, rows), only_used(test, columns)
    shape = (enroll.length + test.length,) * 2
    links = scipy.sparse.coo_array((np.ones(len(rows)), (rows, enroll.length + columns)), shape)
    groups = scipy.sparse.csgraph.connected_components(links, directed=False)[1]
    models, tests = (np.argsort(own, kind="stable") for own in np.split(groups, [enroll.length]))
    return enroll[models], test[tests], np.argsort(models)[rows], np.argsort(tests)[columns]


class _Normaliser:
    """Finds each side's moments against the cohort, never scoring a speaker against itself."""

    def __init__(self, scorer: Scorer, norm: Norm, cohort: Cohort | None) -> None:
        self._scorer, self._norm = scorer, norm
        self._cohort_moments = None
        if norm.by_enroll or norm.by_test:
            assert cohort is not None
            self._cohort = cohort
        if norm.by_enroll:
            self._right = scorer.all_right(self._cohort.tests)
        if norm.by_test:
            alike = norm.by_enroll and scorer.is_kernel and self._mirrored
            self._left = self._right if alike else scorer.all_left(self._cohort.models)
        if norm.chained:
            self._cohort_moments = self._of_cohort()

    @property
    def symmetric(self) -> bool:
        """An utterance has the same moments on either side."""
        return self._norm.symmetric and self._mirrored

    @property
    def _mirrored(self) -> bool:
        return self._scorer.symmetric and self._cohort.models is self._cohort.tests

    def _of_cohort(self) -> Array:
        members = self._cohort.models
        if not self._mirrored or members.length**2 > _COHORT_SCORES:
            return self.of_enroll(self._left, members)
        scores = self._scorer.among(self._left, self._right)
        return self._norm.moments(_others(scores, members, members))

    def of_enroll(self, left: Array, side: Side, progress: Progress = silent) -> Array:
        if not self._norm.by_enroll:
            return np.zeros((len(left), 2))

        def moments(part: slice) -> Array:
            scores = self._scorer.product(left[part], self._right)
            return self._norm.moments(_others(scores, side[part], self._cohort.tests))

        return _in_parts(moments, len(left), len(self._right), progress)

    def of_test(self, right: Array, side: Side) -> Array:
        if not self._norm.by_test:
            return np.zeros((len(right), 2))

        def moments(part: slice) -> Array:
            scores = self._scorer.product(self._left, right[part])
            others = _others(scores, self._cohort.models, side[part])
            return self._norm.test_moments(others, self._cohort_moments)

        return _in_parts(moments, len(right), len(self._left))


def _in_parts(
    moments: Callable[[slice], Array], length: int, cohort_size: int, progress: Progress = silent
) -> Array:
    """(length, 2), without ever holding every score against the cohort."""
    parts = blocks(length, max(_COHORT_SCORES // max(cohort_size, 1), 1))
    result = np.empty((length, 2))
    for part, values in zip(parts, in_threads(moments, parts), strict=True):
        result[part] = values
        if len(parts) > 1:
            progress("Scoring the cohort", part.stop, length)
    return result


def _others(scores: Array, models: Side, tests: Side) -> Array:
    """The scores, with NaN wherever a speaker meets itself."""
    ours, theirs = models.speakers, tests.speakers
    if ours is not None and theirs is not None and np.isin(ours, theirs).any():
        scores[ours[:, None] == theirs] = np.nan
    return scores
