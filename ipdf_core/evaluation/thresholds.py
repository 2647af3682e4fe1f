"""Choosing a threshold, and the errors that it makes.

Every threshold in the gap between two neighbouring scores makes the same decisions. A chosen one
lies in the middle of its gap, which leaves the most room for scores that have not been seen.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context

import numpy as np

from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.curve import INFINITE, Curve

# Doddington's rule of 30: with 30 independent errors, a rate is within 30% at 90% confidence.
ENOUGH_ERRORS = 30
ROUNDING = 1e-12  # by which a rate may pass the one that was asked for


@dataclass(frozen=True)
class OperatingPoint:
    """The numbers are of trials. The rates follow the trials' weights, if they have any."""

    threshold: float
    misses: int
    false_alarms: int
    miss_rate: float
    false_alarm_rate: float

    def dcf(self, cost: Cost) -> float:
        """The normalised cost of deciding here."""
        return float(cost.actual(np.array(self.miss_rate), np.array(self.false_alarm_rate)))


@dataclass(frozen=True)
class Decision:
    """How the threshold is set: `threshold` is a number, "eer" or "min_dcf"; or else it is the
    one that keeps false alarms at the rate `false_alarm`."""

    threshold: float | str = "eer"
    false_alarm: float | None = None

    @classmethod
    def of(cls, threshold: float | str | None, false_alarm: float | None) -> "Decision | None":
        """From what a user gave, which may be nothing."""
        if threshold is None:
            return None if false_alarm is None else cls(false_alarm=_checked_rate(false_alarm))
        if false_alarm is not None:
            raise InputError("Give either a threshold or a false-alarm rate, not both.")
        name = str(threshold).lower().replace("-", "").replace("_", "")
        if rule := {"eer": "eer", "mindcf": "min_dcf"}.get(name):
            return cls(rule)
        try:
            number = float(threshold)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise InputError(f"The threshold is {threshold!r}. Give a number, eer or min_dcf.")
        return cls(number)

    @property
    def is_given(self) -> bool:
        return not isinstance(self.threshold, str)

    def point(self, curve: Curve, cost: Cost) -> OperatingPoint:
        """With several priors, minDCF has a threshold for each; this is the first one's."""
        if self.false_alarm is not None:
            return at_false_alarm_rate(curve, self.false_alarm)
        if not isinstance(self.threshold, str):
            return at_threshold(curve, self.threshold)
        return at_equal_error(curve) if self.threshold == "eer" else at_least_cost(curve, cost)[0]

    def __str__(self) -> str:
        if self.false_alarm is not None:
            return f"the threshold for at most {100 * self.false_alarm:g}% false alarms"
        names: dict[float | str, str] = {"eer": "the EER point", "min_dcf": "the minDCF point"}
        return names.get(self.threshold) or f"the threshold {self.threshold:g}"


def at_threshold(curve: Curve, threshold: float) -> OperatingPoint:
    misses, false_alarms = map(int, curve.errors_at(threshold))
    miss_rate, false_alarm_rate = map(float, curve.rates_at(threshold))
    return OperatingPoint(float(threshold), misses, false_alarms, miss_rate, false_alarm_rate)


def at_false_alarm_rate(curve: Curve, rate: float) -> OperatingPoint:
    """The fewest misses with false alarms at `rate` or less, and no needless false alarm."""
    most = _checked_rate(rate) + ROUNDING
    first = bisect_left(curve.targets, -most, key=lambda score: -float(curve.rates_at(score)[1]))
    return _accepting_from(curve, curve.targets[first] if first < len(curve.targets) else np.inf)


def at_equal_error(curve: Curve) -> OperatingPoint:
    """The threshold at which the two rates are nearest each other."""

    def gap(threshold: float) -> float:
        return float(np.subtract(*curve.rates_at(threshold)))

    nearest = []
    for scores in (curve.targets, curve.nontargets):
        crossing = bisect_left(scores, True, key=lambda threshold: gap(threshold) >= 0)
        nearest += scores[max(crossing - 1, 0) : crossing + 1].tolist()
    return _accepting_from(curve, min(nearest, key=lambda threshold: abs(gap(threshold))))


def at_least_cost(curve: Curve, cost: Cost) -> list[OperatingPoint]:
    """The point of minDCF for each of the cost's priors."""
    hull = curve.hull
    best = cost.at(hull.miss, hull.false_alarm).argmin(axis=1)
    return [_accepting_from(curve, lowest) for lowest in hull.thresholds[best]]


def shortest(curve: Curve, threshold: float) -> str:
    """The threshold in as few digits as make the same decisions, to be copied elsewhere."""
    errors = curve.errors_at(threshold)
    for digits in range(3, 17):
        rounded = Context(digits, ROUND_FLOOR).create_decimal(repr(float(threshold)))
        if curve.errors_at(float(rounded)) == errors:
            return repr(float(rounded))
    return repr(float(threshold))


def _accepting_from(curve: Curve, lowest: float) -> OperatingPoint:
    """Accept the score `lowest` and all above it; infinity accepts none."""
    classes = (curve.targets, curve.nontargets)
    below = [float(s[rank - 1]) for s in classes if (rank := np.searchsorted(s, lowest))]
    if not below:
        return at_threshold(curve, lowest)
    low, high = max(below), float(lowest)
    if low <= -INFINITE:  # a gap without an end has no middle
        middle = high - max(abs(high), 1) / 100 if high < INFINITE else 0.0
    else:
        middle = (low + high) / 2 if high < INFINITE else low + max(abs(low), 1) / 100
    return at_threshold(curve, middle if low < middle <= high else high)


def _checked_rate(rate: float) -> float:
    if not 0 <= rate <= 1:
        raise InputError(
            f"The false-alarm rate is {rate:g}. Give a fraction from 0 to 1, such as 0.01 for 1%."
        )
    return rate
