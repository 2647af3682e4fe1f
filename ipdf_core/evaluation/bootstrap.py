"""The error rates that other draws of speakers would have given.

One speaker's trials fail together, so speakers are drawn, not trials. A trial between two speakers
counts as often as the product of their draws, and one within a speaker as often as that speaker.

Where only the enrolment speakers are known, those are drawn. With ids alone, ids that target trials
join are one person. Without ids, trials are drawn, so intervals are too narrow and tests unpaired.
There are 1,000 seeded draws, or 256 above 2 million trials or 50,000 speakers. Each is evaluated at
up to 400 thresholds, and at the corners of the convex hull.
"""

import zlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.special import ndtr, stdtrit

from ipdf_core.common.arrays import Array
from ipdf_core.common.memo import memoised
from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.curve import softplus
from ipdf_core.evaluation.points import OperatingPoints, equal_error_rate
from ipdf_core.evaluation.speakers import independent_units
from ipdf_core.evaluation.thresholds import ROUNDING, Decision
from ipdf_core.evaluation.trials import ScoredTrials, weights_in

LEVEL = 0.95
GRID = 200  # thresholds from each class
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
        return cost.least(self.miss, self.false_alarm, normalised)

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

    def chosen(self, decision: Decision, cost: Cost) -> Array:
        """Which of the thresholds each draw would choose, (draws, 1)."""
        if (rate := decision.false_alarm) is not None:
            first = np.argmax(self.false_alarm <= rate + ROUNDING, axis=1, keepdims=True)
            as_few = self.miss <= np.take_along_axis(self.miss, first, 1)
            return as_few.sum(axis=1, keepdims=True) - 1
        if decision.threshold == "eer":
            return np.abs(self.miss - self.false_alarm).argmin(axis=1, keepdims=True)
        return cost.at(self.miss, self.false_alarm)[0].argmin(axis=1, keepdims=True)

    def middles(self, chosen: Array, at_least: float) -> Array:
        """The middle of the gap that each draw chose, (draws, 1) -> (draws,).

        The last threshold is infinity, so its gap has none; `at_least` or more stands for it.
        """
        ends = np.append(self.thresholds[0], self.thresholds)
        middles = ends[:-1] / 2 + ends[1:] / 2
        middles[-1] = max(ends[-2], at_least)
        # A draw may have no score between several thresholds, which then make one gap.
        rates = (self.miss, self.false_alarm)
        same = np.all([rate == np.take_along_axis(rate, chosen, 1) for rate in rates], axis=0)
        first = same.argmax(axis=1)
        return middles[first] / 2 + middles[first + same.sum(axis=1) - 1] / 2

    def interval(self, values: Array) -> Array:
        """Percentiles, (draws, ...) -> (2, ...), widened for few units as a t interval is."""
        n = max(self.enrolled, 2)
        tail = ndtr(np.sqrt(n / (n - 1)) * stdtrit(n - 1, (1 - LEVEL) / 2))
        return np.quantile(values, [tail, 1 - tail], axis=0)


@memoised()
def resample(result: ScoredTrials) -> Replicates:
    """Seeded, so systems on the same trials get the same draws."""
    grid, table = result.curve.grid(GRID), result.table
    units = _Units.of(result)
    if units.name == "trials" and result.weights is None:
        counts = _draw_trials(result, grid)
    else:
        counts = _below_each(result, units, grid)
    below = counts.cumsum(axis=1)
    below = below[..., below[:, -1].all(axis=0)]  # a draw may lack a class
    rejected, miss = (below / below[:, -1:]).transpose(0, 2, 1)
    if units.name == "trials":
        return Replicates(units.name, len(table), miss, 1 - rejected, grid, len(table))
    enrolled = int(np.count_nonzero(np.bincount(units.first)))
    return Replicates(units.name, units.size, miss, 1 - rejected, grid, enrolled)


def rates_within(result: ScoredTrials, rows: Array, grid: Array) -> Array:
    """The miss and false-alarm rates of some `rows`, (n,) bool, as (2, draws, thresholds).

    The speakers of the whole list are drawn, so two groups that share some vary together. A rate
    is NaN in a draw that lacks its class. The last threshold is infinity.
    """
    below = _below_each(result, _shared_units(result), grid, rows).cumsum(axis=1)
    with np.errstate(invalid="ignore"):
        rejected, miss = (below / below[:, -1:]).transpose(0, 2, 1)
    return np.stack([miss, 1 - rejected])


def units_within(result: ScoredTrials, rows: Array) -> tuple[str, int]:
    """What is drawn, and how many of them these rows have on the side that has fewer."""
    units = _shared_units(result)
    first, second = units.first[rows], units.second[rows]
    sides = first, np.where(second == units.size, first, second)
    return units.name, min(int(np.count_nonzero(np.bincount(side))) for side in sides)


@memoised(size=8)
def rates_drawn(result: ScoredTrials, threshold: float) -> Array:
    """The miss rate and the false-alarm rate of each draw at one threshold, (2, draws)."""
    target = result.table["target"].to_numpy()
    wrong = (result.table["score"].to_numpy() >= threshold) != target
    totals = _Units.of(result).totals(2 * wrong + ~target, 4, result.weights)
    return _means(totals[2:], totals[:2] + totals[2:])


@memoised()
def cllr_drawn(result: ScoredTrials) -> Array:
    """Each draw's Cllr, (draws,)."""
    units, target = _Units.of(result), result.table["target"].to_numpy()
    nats = softplus(np.where(target, -1, 1) * result.table["score"].to_numpy())
    weighted = nats * weights_in(result.table)
    sums, sizes = (units.totals(target.astype(np.intp), 2, w) for w in (weighted, result.weights))
    return _means(sums, sizes).sum(axis=0) / (2 * np.log(2))


@memoised()
def _shared_units(result: ScoredTrials) -> "_Units":
    """Kept, as each of its groups needs them."""
    return _Units.of(result)


def _below_each(result: ScoredTrials, units: "_Units", grid: Array, rows: Any = ...) -> Array:
    """Non-targets and targets just below each threshold, (2, thresholds, draws)."""
    cell = np.searchsorted(grid, result.table["score"].to_numpy()[rows], side="right")
    cell += len(grid) * result.table["target"].to_numpy()[rows]
    return units.totals(cell, 2 * len(grid), result.weights, rows).reshape(2, len(grid), -1)


def _means(sums: Array, sizes: Array) -> Array:
    """Of each class in each draw, (2, draws), without the draws that lack a class."""
    whole = sizes.all(axis=0)
    return sums[:, whole] / sizes[:, whole]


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

    def totals(self, cell: Array, cells: int, weights: Array | None, rows: Any = ...) -> Array:
        """The weight in each cell in each draw, (cells, draws). `cell` has that of each row."""
        from ipdf_core.evaluation.counting import count, weigh

        large = len(self.first) > _LARGE_TRIALS or self.size > _LARGE_UNITS
        drawn = _drawn(self.size, _DRAWS_WHEN_LARGE if large else _DRAWS)
        totals = np.zeros((cells, drawn.shape[1]), np.int32 if weights is None else np.float64)
        sides = self.first[rows], self.second[rows]
        if weights is None:
            count(cell, *sides, drawn, totals)
        else:
            weigh(cell, *sides, drawn, np.array(weights[rows], np.float64), totals)
        return totals


@lru_cache(maxsize=2)
def _drawn(units: int, draws: int) -> Array:
    """How often each unit is drawn, (units + 1, draws). The last is "no second speaker"."""
    rng = np.random.default_rng(0)
    drawn = np.ones((draws, units + 1), np.uint8)
    for row in drawn:
        row[:units] = np.bincount(rng.integers(units, size=units), minlength=units)
    return np.ascontiguousarray(drawn.T)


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
