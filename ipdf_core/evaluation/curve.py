"""The trade of misses against false alarms. A trial is accepted when score >= threshold."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression
from scipy.special import ndtr, ndtri, xlogy

from ipdf_core.arrays import Array, blocks
from ipdf_core.errors import InputError


@dataclass(frozen=True, eq=False)
class Curve:
    """Sorted scores, and the operating points at which their error rates can change direction.

    Point i rejects the lowest `missed[i]` targets and the lowest `rejected[i]` non-targets. The
    points run from accepting everything to rejecting everything.
    """

    targets: Array
    nontargets: Array
    missed: Array
    rejected: Array

    @classmethod
    def of(cls, target_scores: ArrayLike, nontarget_scores: ArrayLike) -> "Curve":
        targets = _sorted(target_scores, "target")
        nontargets = _sorted(nontarget_scores, "non-target")
        if len(targets) <= len(nontargets):
            missed, rejected = _corners(targets, nontargets)
        else:
            rejected, missed = _corners(nontargets, targets)
        return cls(targets, nontargets, missed, rejected)

    @property
    def miss(self) -> Array:
        return self.missed / len(self.targets)

    @property
    def false_alarm(self) -> Array:
        return (len(self.nontargets) - self.rejected) / len(self.nontargets)

    @property
    def thresholds(self) -> Array:
        """The lowest score that each point accepts; infinity where it accepts none."""
        return np.minimum(
            _score_at(self.targets, self.missed), _score_at(self.nontargets, self.rejected)
        )

    @cached_property
    def hull(self) -> "Curve":
        """The points on the convex hull: isotonic regression on the runs between points."""
        targets = np.diff(self.missed)
        trials = targets + np.diff(self.rejected)
        vertices = isotonic_regression(targets / trials, weights=trials).blocks
        return Curve(self.targets, self.nontargets, self.missed[vertices], self.rejected[vertices])

    @cached_property
    def eer(self) -> float:
        return float(equal_error_rate(self.miss, self.false_alarm))

    @cached_property
    def cllr(self) -> float:
        """The cost in bits of reading the scores as natural-log likelihood ratios."""
        nats = _mean_softplus(-self.targets) + _mean_softplus(self.nontargets)
        return float(nats / (2 * np.log(2)))

    @property
    def min_cllr(self) -> float:
        """Cllr after the best monotonic calibration, which is constant on each edge of the hull."""
        shares = np.stack([np.diff(self.hull.miss), -np.diff(self.hull.false_alarm)])
        return abs(float(xlogy(shares, shares / shares.sum(axis=0)).sum() / (2 * np.log(2))))

    def errors_at(self, thresholds: ArrayLike) -> tuple[Array, Array]:
        """The numbers of misses and of false alarms at any thresholds."""
        at = np.asarray(thresholds, dtype=np.float64)
        accepted = len(self.nontargets) - np.searchsorted(self.nontargets, at)
        return np.searchsorted(self.targets, at), accepted

    def rates_at(self, thresholds: ArrayLike) -> tuple[Array, Array]:
        """The miss and false-alarm rates at any thresholds."""
        misses, false_alarms = self.errors_at(thresholds)
        return misses / len(self.targets), false_alarms / len(self.nontargets)

    def grid(self, size: int) -> Array:
        """Rising thresholds that follow the curve closely on probit axes, hull included."""
        picks = [_probit_sample(scores, size) for scores in (self.targets, self.nontargets)]
        return np.unique(np.concatenate([*picks, self.hull.thresholds]))


def equal_error_rate(miss: Array, false_alarm: Array) -> Array:
    """Where the line through the points crosses miss = false alarm, (..., points) -> (...)."""
    after = np.argmax(miss >= false_alarm, axis=-1, keepdims=True)
    around = np.concatenate([after - 1, after], axis=-1)
    miss, false_alarm = (np.take_along_axis(rate, around, -1) for rate in (miss, false_alarm))
    gap = false_alarm - miss
    share = gap[..., 0] / (gap[..., 0] - gap[..., 1])
    return miss[..., 0] + share * (miss[..., 1] - miss[..., 0])


def softplus(x: Array) -> Array:
    """log(1 + exp(x)), without overflow and with vectorised loops, which np.logaddexp lacks."""
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def _sorted(scores: ArrayLike, kind: str) -> Array:
    try:
        values = np.array(scores, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {kind} scores are not an array of numbers: {error}") from error
    if values.squeeze().ndim > 1:
        raise InputError(
            f"The {kind} scores have shape {values.shape}. Give the one column of scores or, if "
            "all of these are scores, flatten them."
        )
    values = values.ravel()
    if not len(values):
        raise InputError(f"There are no {kind} trials. Error rates need trials of both kinds.")
    values.sort()
    if not np.isfinite(values[[0, -1]]).all():  # NaN sorts last
        raise InputError(
            f"{np.count_nonzero(~np.isfinite(values)):,} of the {kind} scores are NaN or "
            "infinite. Remove those trials or score them again."
        )
    return values


def _corners(few: Array, many: Array) -> tuple[Array, Array]:
    """How many of each sorted class lie below, and then up to, each distinct score of `few`."""
    edges = np.flatnonzero(np.concatenate([[True], few[1:] != few[:-1], [True]]))
    values = few[edges[:-1]]
    below = np.searchsorted(many, values)
    up_to = below.copy()
    tied = many.take(below, mode="clip") == values
    up_to[tied] = np.searchsorted(many, values[tied], side="right")

    of_few = np.repeat(edges, 2)
    of_many = np.empty_like(of_few)
    of_many[0], of_many[1:-1:2], of_many[2::2], of_many[-1] = 0, below, up_to, len(many)
    distinct = np.concatenate([[True], np.diff(of_few + of_many) > 0])
    return of_few[distinct], of_many[distinct]


def _score_at(scores: Array, ranks: Array) -> Array:
    return np.where(ranks < len(scores), scores.take(ranks, mode="clip"), np.inf)


def _probit_sample(scores: Array, size: int) -> Array:
    if len(scores) <= size:
        return scores
    reach = -ndtri(0.5 / len(scores))
    return scores[(ndtr(np.linspace(-reach, reach, size)) * len(scores)).astype(int)]


def _mean_softplus(values: Array) -> float:
    """Divides first: some toolkits mark a failed trial with the largest float."""
    parts = (values[block] for block in blocks(len(values), 1 << 15))
    return sum((softplus(x) / len(values)).sum() for x in parts)
