"""The figures by which systems are compared. Rates are fractions."""

from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import ArrayLike

from ipdf_core.arrays import Array
from ipdf_core.errors import InputError
from ipdf_core.evaluation.costs import DEFAULT_COST, Cost, as_cost
from ipdf_core.evaluation.curve import Curve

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
    target_scores: ArrayLike, nontarget_scores: ArrayLike, cost: Cost | str = DEFAULT_COST
) -> Metrics:
    """Error rates of scores in which higher means more alike.

    `cost` is "sre06", "sre10", "sre18", "voxceleb", "voxsrc" or a `Cost`. `act_dcf` and `cllr`
    read the scores as natural-log likelihood ratios.
    """
    curve = Curve.of(target_scores, nontarget_scores)
    sides = curve.targets, curve.nontargets
    if len(sides[0]) == len(sides[1]) >= _MANY and sum(map(_are_labels, sides)) == 1:
        raise InputError(
            "One argument holds only 0 and 1, like labels. Give the scores of each class: "
            "evaluate(scores[labels == 1], scores[labels == 0])."
        )
    return summarise(curve, cost)


def error_rates(
    target_scores: ArrayLike, nontarget_scores: ArrayLike, cost: Cost | str = DEFAULT_COST
) -> ErrorRates:
    """`evaluate` without the figures of calibration, which need another pass over the scores."""
    return _error_rates(Curve.of(target_scores, nontarget_scores), as_cost(cost))


def summarise(curve: Curve, cost: Cost | str = DEFAULT_COST) -> Metrics:
    """`evaluate` for scores that are sorted already, such as `ScoredTrials.curve`."""
    cost = as_cost(cost)
    actual = np.diagonal(cost.at(*curve.rates_at(cost.bayes_thresholds)))
    return Metrics(
        targets=len(curve.targets),
        nontargets=len(curve.nontargets),
        **asdict(_error_rates(curve, cost)),
        act_dcf=float(np.mean(actual / cost.normalisers)),
        cllr=curve.cllr,
        min_cllr=curve.min_cllr,
    )


def looks_reversed(curve: Curve) -> bool:
    """Whether the EER is further above 50% than a useless system's would be by chance."""
    chance = 0.5 / np.sqrt(min(len(curve.targets), len(curve.nontargets)))
    return curve.eer > 0.5 + np.clip(2 * chance, 0.02, 0.15)


def _are_labels(ordered: Array) -> bool:
    return (ordered[0], ordered[-1]) == (0, 1) and bool(np.isin(ordered, (0, 1)).all())


def _error_rates(curve: Curve, cost: Cost) -> ErrorRates:
    hull = curve.hull  # a linear cost is least at one of its vertices
    least = cost.at(hull.miss, hull.false_alarm).min(axis=1)
    return ErrorRates(
        eer=curve.eer,
        eer_rocch=hull.eer,
        min_dcf=float(np.mean(least / cost.normalisers)),
        min_dcf_raw=float(np.mean(least)),
    )
