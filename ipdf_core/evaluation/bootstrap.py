"""The error rates that other draws of speakers would have given.

One speaker's trials fail together, so speakers are drawn, not trials. A trial between two speakers
counts as often as the product of their draws, and one within a speaker as often as that speaker.
"""

import zlib
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import ndtr, stdtrit

from ipdf_core.common.arrays import Array
from ipdf_core.common.compiled import compiled
from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.points import OperatingPoints, equal_error_rate
from ipdf_core.evaluation.speakers import independent_units
from ipdf_core.evaluation.trials import ScoredTrials

LEVEL = 0.95
_GRID = 200  # thresholds from each class
_DRAWS, _DRAWS_WHEN_LARGE = 1000, 256
_LARGE_TRIALS, _LARGE_UNITS = 2_000_000, 50_000
_BATCHES = 1000


@dataclass(frozen=True, eq=False)
class Replicates:
    """`miss` and `false_alarm` are (draws, thresholds), from accepting all to rejecting all."""

    unit: str
    units: int
    miss: Array
    false_alarm: Array
    thresholds: Array
    enrolled: int  # of the units, those on the enrolment side, on whom the misses rest

    def __str__(self) -> str:
        return f"{self.units:,} {self.unit}"

    @property
    def eer(self) -> Array:
        return equal_error_rate(self.miss, self.false_alarm)

    def min_dcf(self, cost: Cost, normalised: bool = True) -> Array:
        least = cost.at(self.miss, self.false_alarm).min(axis=-1)
        return np.mean(least / cost.normalisers[:, None] if normalised else least, axis=0)

    def points(self) -> list[OperatingPoints]:
        """Each draw's operating points."""
        rejected = 1 - self.false_alarm
        moved = np.diff(self.miss + rejected, prepend=-1) > 0
        rows = zip(self.miss, rejected, moved, strict=True)
        return [OperatingPoints(miss[kept], others[kept]) for miss, others, kept in rows]

    def miss_at(self, false_alarm: Array) -> Array:
        """Each draw's miss rate at given false-alarm rates, (n,) -> (draws, n)."""
        curves = zip(self.false_alarm, self.miss, strict=True)
        return np.array([np.interp(-false_alarm, -x, y) for x, y in curves])

    def interval(self, values: Array) -> Array:
        """Percentiles, (draws, ...) -> (2, ...), widened for few units as a t interval is."""
        n = max(self.enrolled, 2)
        tail = ndtr(np.sqrt(n / (n - 1)) * stdtrit(n - 1, (1 - LEVEL) / 2))
        return np.quantile(values, [tail, 1 - tail], axis=0)


_kept: WeakKeyDictionary[ScoredTrials, Replicates] = WeakKeyDictionary()
_sizes: WeakKeyDictionary[ScoredTrials, Array] = WeakKeyDictionary()  # of each class, (2, draws)


def resample(result: ScoredTrials) -> Replicates:
    """Seeded, so systems on the same trials get the same draws. Kept while `result` lives."""
    if result not in _kept:
        _kept[result] = _resample(result)
    return _kept[result]


def class_means(result: ScoredTrials, values: Array) -> tuple[Array, Array]:
    """The mean of `values`, (n,), over the targets and over the non-targets of each draw."""
    units, target = _Units.of(result), result.table["target"].to_numpy().astype(np.intp)
    weights = result.weights
    if result not in _sizes:
        _sizes[result] = units.totals(target, 2, weights)
    sizes = _sizes[result]
    sums = units.totals(target, 2, values * (1.0 if weights is None else weights))
    whole = sizes.all(axis=0)  # a draw may lack a class
    return sums[1, whole] / sizes[1, whole], sums[0, whole] / sizes[0, whole]


@dataclass(frozen=True, eq=False)
class _Units:
    """What is drawn. `first` and `second`, (n,), are each trial's; `size` stands for none."""

    name: str
    size: int
    first: Array
    second: Array

    @classmethod
    def of(cls, result: ScoredTrials) -> "_Units":
        """Without ids, the trials are dealt into random batches, which are drawn in their place."""
        if speakers := independent_units(result):
            name, size, first = speakers.unit, len(speakers.names), speakers.enroll.copy()
            test = first if speakers.test is None else speakers.test
        else:
            name, size = "trials", min(len(result.table), _BATCHES)
            order = _own_generator(result.curve.targets).permutation(len(result.table))
            first = test = (order % size).astype(np.int32)
        return cls(name, size, first, np.where(test == first, np.int32(size), test))

    def totals(self, cell: Array, cells: int, weights: Array | None) -> Array:
        """The weight of the trials in each cell in each draw, (n,) -> (cells, draws)."""
        large = len(cell) > _LARGE_TRIALS or self.size > _LARGE_UNITS
        drawn = _drawn(self.size, _DRAWS_WHEN_LARGE if large else _DRAWS)
        totals = np.zeros((cells, drawn.shape[1]), np.int32 if weights is None else np.float64)
        if weights is None:
            _count(cell, self.first, self.second, drawn, totals)
        else:
            _weigh(cell, self.first, self.second, drawn, np.array(weights, np.float64), totals)
        return totals


def _resample(result: ScoredTrials) -> Replicates:
    grid, table = result.curve.grid(_GRID), result.table
    units = _Units.of(result)
    if units.name == "trials" and result.weights is None:
        counts = _draw_trials(result, grid)
    else:  # non-targets and targets just below each threshold, (2, thresholds, draws)
        cell = np.searchsorted(grid, table["score"].to_numpy(), side="right")
        cell += len(grid) * table["target"].to_numpy()
        counts = units.totals(cell, 2 * len(grid), result.weights).reshape(2, len(grid), -1)
        _sizes[result] = counts.sum(axis=1)
    below = counts.cumsum(axis=1)
    below = below[..., below[:, -1].all(axis=0)]  # a draw may lack a class
    rejected, miss = (below / below[:, -1:]).transpose(0, 2, 1)
    if units.name == "trials":
        return Replicates(units.name, len(table), miss, 1 - rejected, grid, len(table))
    enrolled = int(np.count_nonzero(np.bincount(units.first)))
    return Replicates(units.name, units.size, miss, 1 - rejected, grid, enrolled)


@lru_cache(maxsize=2)
def _drawn(units: int, draws: int) -> Array:
    """How often each unit is drawn, (units + 1, draws). The last is "no second speaker"."""
    rng = np.random.default_rng(0)
    drawn = np.ones((draws, units + 1), np.uint8)
    for row in drawn:
        row[:units] = np.bincount(rng.integers(units, size=units), minlength=units)
    return np.ascontiguousarray(drawn.T)


@compiled()
def _count(cell: Array, first: Array, second: Array, drawn: Array, counts: Array) -> None:
    """Add every trial to its cell in all draws at once; the inner loop is vectorised."""
    for trial in range(len(cell)):
        row, a, b = counts[cell[trial]], drawn[first[trial]], drawn[second[trial]]
        for draw in range(len(row)):
            row[draw] += np.int32(a[draw]) * np.int32(b[draw])


@compiled()
def _weigh(
    cell: Array, first: Array, second: Array, drawn: Array, weights: Array, totals: Array
) -> None:
    """`_count` with weights, which is slower for working in floating point."""
    for trial in np.flatnonzero(weights):
        row, a, b = totals[cell[trial]], drawn[first[trial]], drawn[second[trial]]
        weight = weights[trial]
        for draw in range(len(row)):
            row[draw] += weight * np.int32(np.int32(a[draw]) * np.int32(b[draw]))


def _draw_trials(result: ScoredTrials, grid: Array) -> Array:
    """Trials that all weigh the same can be drawn a cell at a time."""
    rng, counts = _own_generator(grid), []
    for scores in (result.curve.nontargets, result.curve.targets):
        cells = np.diff(np.searchsorted(scores, grid), prepend=0)
        counts.append(rng.multinomial(len(scores), cells / len(scores), size=_DRAWS).T)
    return np.stack(counts)


def _own_generator(scores: Array) -> np.random.Generator:
    """Without ids no trial can be paired, so each system gets draws of its own."""
    return np.random.default_rng(zlib.crc32(scores.tobytes()))
