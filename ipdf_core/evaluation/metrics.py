"""The figures by which systems are compared. Rates are fractions."""

from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import ArrayLike

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.costs import DEFAULT_COST, Cost, as_cost
from ipdf_core.evaluation.curve import Curve, checked_scores, cllr
from ipdf_core.evaluation.points import OperatingPoints, points_of

_MANY = 20  # fewer scores may be 0 and 1 by chance


@dataclass(frozen=True)
class ErrorRates:
    """The figures that depend only on the order of the scores."""

    eer: float
    eer_rocch: float
    min_dcf: float
    min_dcf_raw: float


@dataclass(frozen=True)
class Metrics:
    """`min_dcf` and `act_dcf` are normalised; `min_dcf_raw` is not. Cllr is in bits."""

    targets: int
    nontargets: int
    eer: float
    eer_rocch: float
    min_dcf: float
    min_dcf_raw: float
    act_dcf: float
    cllr: float
    min_cllr: float


def evaluate(
    target_scores: ArrayLike,
    nontarget_scores: ArrayLike,
    cost: Cost | str = DEFAULT_COST,
    *,
    target_weights: ArrayLike | None = None,
    nontarget_weights: ArrayLike | None = None,
) -> Metrics:
    """Error rates of scores in which higher means more alike.

    A target trial compares a speaker with themselves, and a non-target trial with someone else.
    Each argument is a sequence of such scores. The result has `eer`, the equal error rate, at
    which misses and false alarms are as frequent; and `min_dcf`, the detection cost at the best
    threshold. `cost` is a preset's name, such as "sre06" or "voxceleb", or a `Cost`. `act_dcf` and
    `cllr` read the scores as natural-log likelihood ratios. Rates are fractions.

        evaluate([1, 3, 4], [0, 2]).eer  # 1/3
    """
    sides = checked_scores(target_scores, nontarget_scores)
    if len(sides[0]) == len(sides[1]) >= _MANY and sum(map(_are_labels, sides)) == 1:
        raise InputError(
            "One argument holds only 0 and 1, like labels. Give the scores of each class: "
            "evaluate(scores[labels == 1], scores[labels == 0])."
        )
    if target_weights is not None or nontarget_weights is not None:
        return summarise(Curve.of(*sides, target_weights, nontarget_weights), cost)
    cost = as_cost(cost)
    actual = actual_dcf(cost, *_unsorted_rates(*sides, cost.bayes_thresholds))
    return _metrics(points_of(*sides), cost, actual, cllr(*sides))


def error_rates(
    target_scores: ArrayLike, nontarget_scores: ArrayLike, cost: Cost | str = DEFAULT_COST
) -> ErrorRates:
    """`evaluate` without the figures of calibration, which need another pass over the scores."""
    return rates_of(points_of(*checked_scores(target_scores, nontarget_scores)), as_cost(cost))


def summarise(curve: Curve, cost: Cost | str = DEFAULT_COST) -> Metrics:
    """`evaluate` for scores that are sorted already, such as `ScoredTrials.curve`."""
    cost = as_cost(cost)
    actual = actual_dcf(cost, *curve.rates_at(cost.bayes_thresholds))
    return _metrics(curve, cost, actual, curve.cllr)


def rates_of(points: OperatingPoints, cost: Cost) -> ErrorRates:
    hull = points.hull  # a linear cost is least at one of its vertices
    least = cost.at(hull.miss, hull.false_alarm).min(axis=1)
    return ErrorRates(
        eer=points.eer,
        eer_rocch=hull.eer,
        min_dcf=float(np.mean(least / cost.normalisers)),
        min_dcf_raw=float(np.mean(least)),
    )


def actual_dcf(cost: Cost, miss: Array, false_alarm: Array) -> float:
    """From the rates at the cost's Bayes thresholds, (priors,)."""
    return float(np.mean(np.diagonal(cost.at(miss, false_alarm)) / cost.normalisers))


def looks_reversed(curve: Curve) -> bool:
    """Whether the EER is further above 50% than a useless system's would be by chance."""
    chance = 0.5 / np.sqrt(min(len(curve.targets), len(curve.nontargets)))
    return curve.eer > 0.5 + np.clip(2 * chance, 0.02, 0.15)


def _are_labels(scores: Array) -> bool:
    return (scores.min(), scores.max()) == (0, 1) and bool(np.isin(scores, (0, 1)).all())


def _unsorted_rates(targets: Array, nontargets: Array, at: Array) -> tuple[Array, Array]:
    miss = np.array([np.count_nonzero(targets < each) for each in at]) / len(targets)
    return miss, np.array([np.count_nonzero(nontargets >= each) for each in at]) / len(nontargets)


def _metrics(points: OperatingPoints, cost: Cost, actual: float, bits: float) -> Metrics:
    return Metrics(
        targets=int(points.missed[-1]),
        nontargets=int(points.rejected[-1]),
        **asdict(rates_of(points, cost)),
        act_dcf=actual,
        cllr=bits,
        min_cllr=points.min_cllr,
    )
