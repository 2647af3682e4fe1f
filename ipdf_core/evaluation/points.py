"""The trade of misses against false alarms, which depends only on the order of the scores."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import scipy

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.evaluation.costs import Cost

_CELLS = 1 << 18  # their counts stay in the cache


@dataclass(frozen=True, eq=False)
class OperatingPoints:
    """The points at which the error rates can change direction.

    Point i rejects the lowest `missed[i]` targets and the lowest `rejected[i]` non-targets. The
    points run from accepting everything to rejecting everything.
    """

    missed: Array
    rejected: Array

    def weigh(self, missed: Array, rejected: Array) -> tuple[Array, Array]:
        """What the lowest so many trials of each class count for. Here each counts once."""
        return missed, rejected

    @property
    def miss(self) -> Array:
        missed, _ = self.weigh(self.missed, self.rejected)
        return missed / missed[-1]

    @property
    def false_alarm(self) -> Array:
        _, rejected = self.weigh(self.missed, self.rejected)
        return (rejected[-1] - rejected) / rejected[-1]

    @cached_property
    def hull(self) -> Self:
        """The points on the convex hull: isotonic regression on the runs between points."""
        targets, nontargets = map(np.diff, self.weigh(self.missed, self.rejected))
        trials = np.maximum(targets + nontargets, 1e-300)  # rounding may swallow a tiny weight
        vertices = scipy.optimize.isotonic_regression(targets / trials, weights=trials).blocks
        return replace(self, missed=self.missed[vertices], rejected=self.rejected[vertices])

    @cached_property
    def eer(self) -> float:
        return float(equal_error_rate(self.miss, self.false_alarm))

    def min_dcf(self, cost: Cost, normalised: bool = True) -> float:
        """A linear cost is least at one of the hull's vertices."""
        return float(cost.least(self.hull.miss, self.hull.false_alarm, normalised))

    @property
    def min_cllr(self) -> float:
        """Cllr after the best monotonic calibration, which is constant on each edge of the hull."""
        shares = np.stack([np.diff(self.hull.miss), -np.diff(self.hull.false_alarm)])
        entropy = scipy.special.xlogy(shares, shares / shares.sum(axis=0)).sum()
        return abs(float(entropy / (2 * np.log(2))))


def equal_error_rate(miss: Array, false_alarm: Array) -> Array:
    """Where the line through the points crosses miss = false alarm, (..., points) -> (...)."""
    after = np.argmax(miss >= false_alarm, axis=-1, keepdims=True)
    around = np.concatenate([after - 1, after], axis=-1)
    miss, false_alarm = (np.take_along_axis(rate, around, -1) for rate in (miss, false_alarm))
    gap = false_alarm - miss
    share = gap[..., 0] / (gap[..., 0] - gap[..., 1])
    return miss[..., 0] + share * (miss[..., 1] - miss[..., 0])


def points_of_sorted(targets: Array, nontargets: Array) -> tuple[Array, Array]:
    """`missed` and `rejected`, from each class's rising scores."""
    if len(targets) <= len(nontargets):
        return _corners(targets, nontargets, len(nontargets))
    rejected, missed = _corners(nontargets, targets, len(targets))
    return missed, rejected


def points_of(targets: Array, nontargets: Array) -> OperatingPoints:
    """From finite scores in any order.

    Where targets are rare, most non-targets need no sorting: it is enough to count them in cells
    of equal width, and to sort those that share a cell with a target.
    """
    targets = np.sort(targets)
    low, span = targets[0], float(targets[-1]) - float(targets[0])
    if len(nontargets) < max(_CELLS, 10 * len(targets)) or not 1e-100 < span < 1e100:
        return OperatingPoints(*points_of_sorted(targets, np.sort(nontargets)))

    def cells_of(scores: Array) -> Array:
        """Never falls as the score rises, which is all that the exact result needs."""
        with np.errstate(over="ignore"):
            cells = (scores - low) * ((_CELLS - 4) / span) + 1
        return cells.clip(0, _CELLS - 1, out=cells).astype(np.intp)

    shared, counts, near = np.zeros(_CELLS, bool), np.zeros(_CELLS, np.intp), []
    shared[cells_of(targets)] = True
    for block in blocks(len(nontargets), 1 << 15):
        cells = cells_of(nontargets[block])
        np.add.at(counts, cells, 1)
        near.append(nontargets[block][shared.take(cells)])
    counted = np.cumsum(np.where(shared, 0, counts))[cells_of(targets)]
    nearby = np.sort(np.concatenate(near))
    return OperatingPoints(*_corners(targets, nearby, len(nontargets), counted))


def _corners(
    few: Array, many: Array, total: int, counted: Array | None = None
) -> tuple[Array, Array]:
    """How many of each sorted class lie below, and then up to, each distinct score of `few`.

    `many` may hold only some of its `total`. Then `counted[i]` of the rest lie below `few[i]`,
    and none equals it.
    """
    edges = np.flatnonzero(np.concatenate([[True], few[1:] != few[:-1], [True]]))
    values = few[edges[:-1]]
    below = np.searchsorted(many, values)
    up_to = below.copy()
    if len(many):
        tied = many.take(below, mode="clip") == values
        up_to[tied] = np.searchsorted(many, values[tied], side="right")

    of_few = np.repeat(edges, 2)
    of_many = np.empty_like(of_few)
    of_many[0], of_many[1:-1:2], of_many[2::2], of_many[-1] = 0, below, up_to, total
    if counted is not None:
        of_many[1:-1] += np.repeat(counted[edges[:-1]], 2)
    distinct = np.concatenate([[True], np.diff(of_few + of_many) > 0])
    return of_few[distinct], of_many[distinct]
