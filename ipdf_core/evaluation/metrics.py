"""The measures by which systems are compared. Rates are fractions."""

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
    """The measures that depend only on the order of the scores."""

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
    cost = as_cost(cost)
    if target_weights is None and nontarget_weights is None:  # then most need no sorting
        points, bits = points_of(*sides), cllr(*sides)
        rates = _unsorted_rates(*sides, cost.bayes_thresholds)
    else:
        points = curve = Curve.of(*sides, target_weights, nontarget_weights)
        bits, rates = curve.cllr, curve.rates_at(cost.bayes_thresholds)
    return Metrics(
        targets=int(points.missed[-1]),
        nontargets=int(points.rejected[-1]),
        **asdict(_rates_of(points, cost)),
        act_dcf=float(cost.actual(*rates)),
        cllr=bits,
        min_cllr=points.min_cllr,
    )


def error_rates(
    target_scores: ArrayLike, nontarget_scores: ArrayLike, cost: Cost | str = DEFAULT_COST
) -> ErrorRates:
    """`evaluate` without the measures of calibration, which need another pass over the scores."""
    return _rates_of(points_of(*checked_scores(target_scores, nontarget_scores)), as_cost(cost))


def _rates_of(points: OperatingPoints, cost: Cost) -> ErrorRates:
    raw = points.min_dcf(cost, normalised=False)
    return ErrorRates(points.eer, points.hull.eer, points.min_dcf(cost), raw)


def _are_labels(scores: Array) -> bool:
    return (scores.min(), scores.max()) == (0, 1) and bool(np.isin(scores, (0, 1)).all())


def _unsorted_rates(targets: Array, nontargets: Array, at: Array) -> tuple[Array, Array]:
    miss = np.array([np.count_nonzero(targets < each) for each in at]) / len(targets)
    return miss, np.array([np.count_nonzero(nontargets >= each) for each in at]) / len(nontargets)
