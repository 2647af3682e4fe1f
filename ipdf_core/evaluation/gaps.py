"""Whether one group of a system's trials really has more errors than another.

Both groups are judged in the same draws of speakers. These give each rate's variance, and the
correlation that comes of sharing speakers. Each rate then gets Wilson's interval for as many
independent trials as would vary so much, and the two are combined into one for the difference.
Unlike percentiles of the draws, that holds for a group without errors, and at any level.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from ipdf_core.common.arrays import Array
from ipdf_core.evaluation.bootstrap import GRID, LEVEL, rates_within, units_within
from ipdf_core.evaluation.curve import Curve
from ipdf_core.evaluation.intervals import FEWEST_UNITS
from ipdf_core.evaluation.points import equal_error_rate
from ipdf_core.evaluation.trials import ScoredTrials, weights_in

# The rates that groups can be compared by, and whether each rests on targets or on non-targets.
# A least cost is not among them, as it falls when a group gets smaller.
RATES = {"eer": (True, False), "p_miss": (True,), "p_fa": (False,)}


@dataclass(frozen=True, eq=False)
class Rate:
    """One group's. `units` and `trials` are counted in the class that has fewer."""

    value: float
    draws: Array  # (draws,), with NaN where a draw has none of the group's trials
    unit: str
    units: int
    trials: int

    @property
    def testable(self) -> bool:
        return self.units >= FEWEST_UNITS

    @property
    def inflation(self) -> float:
        """Its variance over that of independent trials; NaN for a rate of 0 or 1."""
        if not 0 < self.value < 1:
            return np.nan
        variance = np.nanvar(self.draws) * self.units / (self.units - 1)
        return max(float(variance * self.trials / (self.value * (1 - self.value))), 1.0)

    def margins(self, other: "Rate", alpha: float) -> tuple[float, float]:
        """From the value down and up to its interval's ends. `other` lends an unknown inflation."""
        inflation = next((r.inflation for r in (self, other) if not np.isnan(r.inflation)), 1.0)
        independent = max(self.trials / inflation, self.units)
        k, p = stdtrit(self.units - 1, alpha / 2) ** 2 / independent, self.value
        shift, half = k * (0.5 - p), np.sqrt(k * p * (1 - p) + k * k / 4)
        return (half - shift) / (1 + k), (half + shift) / (1 + k)


def rate_of(result: ScoredTrials, rows: Array, key: str, threshold: float) -> Rate | None:
    """One of `RATES` among `rows`, (n,) bool. None if they lack a class that it needs."""
    score, target = (result.table[name].to_numpy() for name in ("score", "target"))
    weights = weights_in(result.table)
    classes = [rows & (target == kind) & (weights > 0) for kind in RATES[key]]
    if not all(own.any() for own in classes):
        return None
    if key == "eer":
        by_class = [] if result.weights is None else [weights[own] for own in classes]
        curve = Curve.of(score[classes[0]], score[classes[1]], *by_class)
        rates = rates_within(result, rows, curve.grid(GRID))
        value, draws = curve.eer, equal_error_rate(*rates)
    else:
        (own,) = classes
        value = np.average((score[own] >= threshold) != target[own], weights=weights[own])
        draws = rates_within(result, own, np.array([threshold, np.inf]))[int(key == "p_fa"), :, 0]
    unit, units = min(units_within(result, own) for own in classes)
    return Rate(float(value), draws, unit, units, min(int(own.sum()) for own in classes))


def gap_interval(a: Rate, b: Rate, alpha: float = 1 - LEVEL) -> tuple[float, float] | None:
    """Of `a` less `b`, wrong with a chance of `alpha`. None if either has too few speakers."""
    if not (a.testable and b.testable):
        return None
    both = ~np.isnan(a.draws + b.draws)
    (own, shared), (_, other) = np.cov(a.draws[both], b.draws[both])
    correlation = shared / np.sqrt(own * other) if own * other else 0.0
    # Where the rates move closely together, their lopsided margins can cancel too far.
    least = ndtri(alpha / 2) ** 2 * max(own + other - 2 * shared, 0)

    def joint(x: float, y: float) -> float:
        return float(np.sqrt(max(x * x + y * y - 2 * correlation * x * y, least)))

    (a_down, a_up), (b_down, b_up) = a.margins(b, alpha), b.margins(a, alpha)
    return a.value - b.value - joint(a_down, b_up), a.value - b.value + joint(a_up, b_down)
