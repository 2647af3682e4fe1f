"""Choosing a threshold, and the errors that it makes."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context

import numpy as np

from ipdf_core.errors import InputError
from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.curve import Curve

# Doddington's rule of 30: with 30 independent errors, a rate is within 30% at 90% confidence.
ENOUGH_ERRORS = 30


@dataclass(frozen=True)
class OperatingPoint:
    threshold: float
    misses: int
    false_alarms: int
    miss_rate: float
    false_alarm_rate: float

    def dcf(self, cost: Cost) -> float:
        """The normalised cost of deciding here."""
        raw = cost.weights @ (self.miss_rate, self.false_alarm_rate)
        return float(np.mean(raw / cost.normalisers))


def at_threshold(curve: Curve, threshold: float) -> OperatingPoint:
    misses, false_alarms = map(int, curve.errors_at(threshold))
    rates = misses / len(curve.targets), false_alarms / len(curve.nontargets)
    return OperatingPoint(float(threshold), misses, false_alarms, *rates)


def at_false_alarm_rate(curve: Curve, rate: float) -> OperatingPoint:
    """The lowest score which, as a threshold, keeps false alarms at `rate` or less."""
    if not 0 <= rate <= 1:
        raise InputError(f"The false-alarm rate is {rate:g}. Give a fraction from 0 to 1.")
    allowed = math.floor(rate * len(curve.nontargets) + 1e-6)  # 0.29 * 100 is just below 29
    barred = curve.nontargets[-allowed - 1] if allowed < len(curve.nontargets) else -np.inf
    above = (
        s[np.searchsorted(s, barred, side="right") :] for s in (curve.targets, curve.nontargets)
    )
    return at_threshold(curve, min((s[0] for s in above if len(s)), default=np.inf))


def at_equal_error(curve: Curve) -> OperatingPoint:
    """The threshold at which the two rates are nearest each other."""

    def gap(threshold: float) -> float:
        return float(np.subtract(*curve.rates_at(threshold)))

    nearest = []
    for scores in (curve.targets, curve.nontargets):
        crossing = bisect_left(scores, True, key=lambda threshold: gap(threshold) >= 0)
        nearest += scores[max(crossing - 1, 0) : crossing + 1].tolist()
    return at_threshold(curve, min(nearest, key=lambda threshold: abs(gap(threshold))))


def shortest(curve: Curve, threshold: float) -> str:
    """The threshold in as few digits as make the same decisions, to be copied elsewhere."""
    errors = curve.errors_at(threshold)
    for digits in range(3, 17):
        rounded = Context(digits, ROUND_FLOOR).create_decimal(repr(float(threshold)))
        if curve.errors_at(float(rounded)) == errors:
            return repr(float(rounded))
    return repr(float(threshold))


def at_least_cost(curve: Curve, cost: Cost) -> list[OperatingPoint]:
    """The point of minDCF for each of the cost's priors."""
    hull = curve.hull
    best = cost.at(hull.miss, hull.false_alarm).argmin(axis=1)
    return [at_threshold(curve, threshold) for threshold in hull.thresholds[best]]
