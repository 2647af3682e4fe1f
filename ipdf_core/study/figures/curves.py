"""The numbers behind the plots of scores, which the screen and the printed page share."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit, ndtr, ndtri

from ipdf_core.common.arrays import Array
from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.curve import Curve, tamed
from ipdf_core.evaluation.intervals import det_band
from ipdf_core.evaluation.thresholds import at_equal_error, at_least_cost
from ipdf_core.evaluation.trials import ScoredTrials

DET_TICKS = np.array([0.0001, 0.001, 0.01, 0.1, 0.5, 1, 2, 5, 10, 20, 40, 60, 80, 95, 99]) / 100
COST_RANGE = (-0.03, 1.2)  # a normalised cost above 1 is worse than ignoring the scores
_OFF_THE_AXES = 1e-9  # stands for a rate of 0, which probit axes cannot show

Range = tuple[float, float]


def probit(rates: ArrayLike) -> Array:
    return ndtri(np.clip(rates, _OFF_THE_AXES, 1 - _OFF_THE_AXES))


def det_points(curve: Curve) -> Array:
    """Threshold, miss rate and false-alarm rate, (points, 3): thinned, but each one exact."""
    thresholds = curve.grid(200)
    return np.column_stack([thresholds, *curve.rates_at(thresholds)])


def det_marks(curve: Curve, cost: Cost) -> Array:
    """The same at the EER and then at each minDCF, (points, 3)."""
    least = [(p.threshold, p.miss_rate, p.false_alarm_rate) for p in at_least_cost(curve, cost)]
    return np.array([(at_equal_error(curve).threshold, curve.eer, curve.eer), *least])


def det_ranges(curves: Sequence[Curve], marks: Sequence[Array]) -> tuple[Range, Range]:
    """In probits, wide enough for every marked point, and no finer than the trials resolve."""
    points = np.vstack([*marks, (0, 0.05, 0.05)])[:, 1:]
    shown = np.where((points > 0) & (points < 1), points, 0.05)
    low, high = probit(shown.min(axis=0)) - 0.4, probit(shown.max(axis=0)) + 0.3
    sizes = np.max([(len(c.targets), len(c.nontargets)) for c in curves] + [(50, 50)], axis=0)
    low = np.minimum(low, probit(np.maximum(0.8 / sizes, (0.0008, 0.0003))))
    high = np.maximum(high, probit(0.5))
    # Poor systems leave through the right edge, and nothing is drawn below that.
    leaving = (np.interp(-ndtr(high[1]), -c.false_alarm, c.miss) for c in curves)
    low[0] = max(low[0], probit(min([shown[:, 0].min(), *leaving])) - 0.4)
    return (low[1], high[1]), (low[0], high[0])


def det_places(points: Array, ranges: tuple[Range, Range]) -> tuple[Array, Array]:
    """Where marked points are drawn: one at a rate of 0 or 1 lies on the edge."""
    return probit(points[:, 2]).clip(*ranges[0]), probit(points[:, 1]).clip(*ranges[1])


def det_outline(result: ScoredTrials) -> tuple[Array, Array] | None:
    """The way round the pointwise 95% band, in probits; None with too few speakers."""
    band = det_band(result)
    if band is None:
        return None
    false_alarm, low, high = probit(band)
    return np.append(false_alarm, false_alarm[::-1]), np.append(low, high[::-1])


def score_range(*curves: Curve) -> Range:
    """All but the furthest thousandth of each class: one wild score must not flatten a plot."""
    classes = [s for curve in curves for s in (curve.targets, curve.nontargets)]
    ends = np.array([(s[len(s) // 1000], s[-1 - len(s) // 1000]) for s in map(tamed, classes)])
    low, high = float(ends.min()), float(ends.max())
    margin = 0.03 * (high - low) or max(1.0, abs(low))
    return low - margin, high + margin


def histograms(curve: Curve, limits: Range) -> tuple[Array, Array, Array]:
    """Edges, (bins + 1,), and the percentages of targets and of non-targets, (bins,) each."""
    bins = int(np.clip(2 * np.sqrt(min(len(curve.targets), len(curve.nontargets))), 12, 100))
    edges = np.linspace(*limits, bins + 1)
    miss, false_alarm = curve.rates_at(edges)
    return edges, 100 * np.diff(miss), -100 * np.diff(false_alarm)


def tippett(curve: Curve, limits: Range) -> tuple[Array, dict[str, Array]]:
    """Base-10 log-likelihood ratios, (n,), and the percentage of each class at or above them."""
    thresholds = np.union1d(limits, np.linspace(*score_range(curve), 400))
    miss, false_alarm = curve.rates_at(thresholds)
    return thresholds / np.log(10), {"targets": 100 * (1 - miss), "non-targets": 100 * false_alarm}


def bayes_errors(curve: Curve, cost: Cost) -> tuple[Array, dict[str, Array]]:
    """Target priors, (n,), and the actual and the least normalised cost at each."""
    priors = np.union1d(expit(np.linspace(logit(1e-4), logit(0.99), 200)), cost.priors)
    sweep, hull = Cost(tuple(priors), cost.c_miss, cost.c_fa), curve.hull
    at_bayes = curve.rates_at(sweep.bayes_thresholds)
    return priors, {
        "actDCF": np.diagonal(sweep.at(*at_bayes)) / sweep.normalisers,
        "minDCF": sweep.at(hull.miss, hull.false_alarm).min(axis=1) / sweep.normalisers,
    }
