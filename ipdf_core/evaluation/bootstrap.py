"""The error rates that other draws of speakers would have given.

One speaker's trials fail together, so speakers are drawn, not trials. A trial between two speakers
counts as often as the product of their draws, and one within a speaker as often as that speaker.
"""

import zlib
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numba
import numpy as np
from scipy.special import ndtr, stdtrit

from ipdf_core.arrays import Array
from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.points import equal_error_rate
from ipdf_core.evaluation.speakers import Speakers, independent_units
from ipdf_core.evaluation.trials import ScoredTrials

LEVEL = 0.95
_GRID = 200  # thresholds from each class
_DRAWS, _DRAWS_WHEN_LARGE = 1000, 256
_LARGE_TRIALS, _LARGE_UNITS = 2_000_000, 50_000


@dataclass(frozen=True, eq=False)
class Replicates:
    """`miss` and `false_alarm` are (draws, thresholds), from accepting all to rejecting all."""

    unit: str
    units: int
    miss: Array
    false_alarm: Array

    def __str__(self) -> str:
        return f"{self.units:,} {self.unit}"

    @property
    def eer(self) -> Array:
        return equal_error_rate(self.miss, self.false_alarm)

    def min_dcf(self, cost: Cost) -> Array:
        least = cost.at(self.miss, self.false_alarm).min(axis=-1)
        return np.mean(least / cost.normalisers[:, None], axis=0)

    def miss_at(self, false_alarm: Array) -> Array:
        """Each draw's miss rate at given false-alarm rates, (n,) -> (draws, n)."""
        curves = zip(self.false_alarm, self.miss, strict=True)
        return np.array([np.interp(-false_alarm, -x, y) for x, y in curves])

    def interval(self, values: Array) -> Array:
        """Percentiles, (draws, ...) -> (2, ...), widened for few units as a t interval is."""
        n = max(self.units, 2)
        tail = ndtr(np.sqrt(n / (n - 1)) * stdtrit(n - 1, (1 - LEVEL) / 2))
        return np.quantile(values, [tail, 1 - tail], axis=0)


_kept: WeakKeyDictionary[ScoredTrials, Replicates] = WeakKeyDictionary()


def resample(result: ScoredTrials) -> Replicates:
    """Seeded, so systems on the same trials get the same draws. Kept while `result` lives."""
    if result not in _kept:
        _kept[result] = _resample(result)
    return _kept[result]


def _resample(result: ScoredTrials) -> Replicates:
    grid = result.curve.grid(_GRID)
    speakers = independent_units(result)
    counts = _draw_speakers(result, speakers, grid) if speakers else _draw_trials(result, grid)
    below = counts.cumsum(axis=1)
    below = below[..., below[:, -1].all(axis=0)]  # a draw may lack a class
    rejected, miss = (below / below[:, -1:]).transpose(0, 2, 1)
    if speakers:
        return Replicates(speakers.unit, len(speakers.names), miss, 1 - rejected)
    return Replicates("trials", len(result.table), miss, 1 - rejected)


def _draw_speakers(result: ScoredTrials, speakers: Speakers, grid: Array) -> Array:
    """Non-targets and targets just below each threshold in each draw, (2, thresholds, draws)."""
    units = len(speakers.names)
    large = len(result.table) > _LARGE_TRIALS or units > _LARGE_UNITS
    draws = _DRAWS_WHEN_LARGE if large else _DRAWS
    rng = np.random.default_rng(0)
    drawn = np.ones((draws, units + 1), np.uint8)  # the last unit stands for "no second speaker"
    for row in drawn:
        row[:units] = np.bincount(rng.integers(units, size=units), minlength=units)

    test = speakers.enroll if speakers.test is None else speakers.test
    second = np.where(test == speakers.enroll, np.int32(units), test)
    cell = np.searchsorted(grid, result.table["score"].to_numpy(), side="right")
    cell += len(grid) * result.table["target"].to_numpy()
    counts = np.zeros((2 * len(grid), draws), np.int32)
    _count(cell, speakers.enroll.copy(), second, np.ascontiguousarray(drawn.T), counts)
    return counts.reshape(2, len(grid), draws)


@numba.njit(cache=True, nogil=True)
def _count(cell: Array, first: Array, second: Array, drawn: Array, counts: Array) -> None:
    """Add every trial to its cell in all draws at once; the inner loop is vectorised."""
    for trial in range(len(cell)):
        row, a, b = counts[cell[trial]], drawn[first[trial]], drawn[second[trial]]
        for draw in range(len(row)):
            row[draw] += np.int32(a[draw]) * np.int32(b[draw])


def _draw_trials(result: ScoredTrials, grid: Array) -> Array:
    """Without ids no trial can be paired, so each system gets draws of its own."""
    rng = np.random.default_rng(zlib.crc32(grid.tobytes()))
    counts = []
    for scores in (result.curve.nontargets, result.curve.targets):
        cells = np.diff(np.searchsorted(scores, grid), prepend=0)
        counts.append(rng.multinomial(len(scores), cells / len(scores), size=_DRAWS).T)
    return np.stack(counts)
