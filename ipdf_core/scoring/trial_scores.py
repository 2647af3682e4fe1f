"""Normalised scores of a trial list, in memory that follows the block size."""

from dataclasses import dataclass

import numpy as np

from ipdf_core.arrays import Array, blocks
from ipdf_core.progress import Progress, silent
from ipdf_core.scoring.normalisation import NORMS, Norm
from ipdf_core.scoring.scorer import Scorer, Side

_PANEL_BYTES = 2**30  # enrolment vectors held at once; the test side is mapped again for each
_TEST_BLOCK = 1024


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
    enroll, rows = _only_used(enroll, rows)
    test, columns = _only_used(test, columns)
    normaliser = _Normaliser(scorer, norm, cohort)
    row_bytes = max(scorer.left(enroll.load(slice(0, 1))).nbytes, 1)
    panel_size = max(_PANEL_BYTES // row_bytes, 1)
    panels, test_blocks = blocks(enroll.length, panel_size), blocks(test.length, _TEST_BLOCK)

    tiles = rows // panel_size * len(test_blocks) + columns // _TEST_BLOCK
    tiles = tiles.astype(np.min_scalar_type(len(panels) * len(test_blocks)))  # sorts by radix
    sizes = np.bincount(tiles, minlength=len(panels) * len(test_blocks))
    trials_of_tile = iter(enumerate(np.split(np.argsort(tiles, kind="stable"), sizes.cumsum())))

    scores = np.empty(len(rows))
    test_moments: dict[int, Array] = {}
    for panel in panels:
        left = enroll[panel].mapped(scorer.left)
        enroll_moments = normaliser.of_enroll(left, enroll[panel])
        for block in test_blocks:
            tile, trials = next(trials_of_tile)
            progress("Scoring", tile, len(sizes))
            if not len(trials):
                continue
            right = test[block].mapped(scorer.right)
            if block.start not in test_moments:
                test_moments[block.start] = normaliser.of_test(right, test[block])
            row, column = rows[trials] - panel.start, columns[trials] - block.start
            raw = scorer.pairs(left, right, row, column)
            scores[trials] = norm.apply(raw, enroll_moments[row], test_moments[block.start][column])
            del right
        del left
    progress("Scoring", len(sizes), len(sizes))
    return scores


def _only_used(side: Side, indices: Array) -> tuple[Side, Array]:
    used = np.bincount(indices, minlength=side.length) > 0
    return side[np.flatnonzero(used)], (used.cumsum(dtype=np.int32) - 1)[indices]


class _Normaliser:
    """Finds each side's moments against the cohort, never scoring a speaker against itself."""

    def __init__(self, scorer: Scorer, norm: Norm, cohort: Cohort | None) -> None:
        self._scorer, self._norm = scorer, norm
        self._cohort_moments = None
        if norm.by_enroll or norm.by_test:
            assert cohort is not None
            self._cohort = cohort
        if norm.by_enroll:
            self._right = self._cohort.tests.mapped(scorer.right)
        if norm.by_test:
            self._left = self._cohort.models.mapped(scorer.left)
        if norm.chained:
            self._cohort_moments = self.of_enroll(self._left, self._cohort.models)

    def of_enroll(self, left: Array, side: Side) -> Array:
        if not self._norm.by_enroll:
            return np.zeros((len(left), 2))
        return self._norm.moments(self._others(left, side, self._right, self._cohort.tests))

    def of_test(self, right: Array, side: Side) -> Array:
        if not self._norm.by_test:
            return np.zeros((len(right), 2))
        scores = self._others(self._left, self._cohort.models, right, side)
        return self._norm.test_moments(scores, self._cohort_moments)

    def _others(self, left: Array, models: Side, right: Array, tests: Side) -> Array:
        scores = self._scorer.product(left, right)
        if models.speakers is not None and tests.speakers is not None:
            scores[models.speakers[:, None] == tests.speakers] = np.nan
        return scores
