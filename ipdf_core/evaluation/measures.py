"""Every figure that can be reported: its value, and its value in each bootstrap draw.

A new figure is one entry of `MEASURES`. It can then be chosen as a column, and has an interval and
a paired test.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.evaluation import spoofing
from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.curve import softplus
from ipdf_core.evaluation.metrics import actual_dcf, rates_of
from ipdf_core.evaluation.thresholds import ROUNDING, Decision
from ipdf_core.evaluation.trials import ScoredTrials

if TYPE_CHECKING:
    from ipdf_core.evaluation.bootstrap import Replicates


@dataclass(frozen=True)
class Setting:
    """What a figure depends on besides the trials."""

    cost: Cost
    decision: Decision = field(default_factory=Decision)

    def threshold(self, result: ScoredTrials) -> float:
        return self.decision.point(result.curve, self.cost).threshold

    def fixed(self, result: ScoredTrials) -> "Setting":
        """With the threshold that these trials give, to be used on others."""
        return replace(self, decision=Decision(self.threshold(result)))


_View = Callable[[ScoredTrials, Setting], tuple[ScoredTrials, Setting]]


@dataclass(frozen=True)
class Measure:
    """`view` gives the two classes that `value` and `draws` judge. Lower values are better."""

    label: str
    value: Callable[[ScoredTrials, Setting], float]
    draws: Callable[[ScoredTrials, Setting], Array]
    percent: bool = False
    costed: bool = False  # whether it depends on the cost
    view: _View | None = None

    def viewed(self, result: ScoredTrials, setting: Setting) -> tuple[ScoredTrials, Setting]:
        return self.view(result, setting) if self.view else (result, setting)

    def of(self, result: ScoredTrials, setting: Setting) -> float:
        return float(self.value(*self.viewed(result, setting)))

    def text(self, value: float) -> str:
        return f"{value:.2%}" if self.percent else f"{value:.3f}"


def _resample(result: ScoredTrials) -> "Replicates":
    from ipdf_core.evaluation.bootstrap import resample  # loads Numba, so only when asked

    return resample(result)


def _mean_draws(
    result: ScoredTrials, of_targets: Array, of_nontargets: Array
) -> tuple[Array, Array]:
    """Each class's mean in each draw, from a value for every trial, (n,), as if of that class."""
    from ipdf_core.evaluation.bootstrap import class_means

    return class_means(result, np.where(result.table["target"], of_targets, of_nontargets))


def _rate_draws(result: ScoredTrials, threshold: float) -> tuple[Array, Array]:
    accepted = result.table["score"].to_numpy() >= threshold
    return _mean_draws(result, ~accepted, accepted)


def _act_dcf_draws(result: ScoredTrials, setting: Setting) -> Array:
    cost = setting.cost
    rates = np.array([_rate_draws(result, threshold) for threshold in cost.bayes_thresholds])
    return np.einsum("pk,pkd->d", cost.weights / cost.normalisers[:, None], rates) / len(rates)


def _cllr_draws(result: ScoredTrials, _: Setting) -> Array:
    score = result.table["score"].to_numpy()
    return np.add(*_mean_draws(result, softplus(-score), softplus(score))) / (2 * np.log(2))


def _chosen(draws: "Replicates", setting: Setting) -> Array:
    """Which of its thresholds each draw would choose, (draws,)."""
    if (rate := setting.decision.false_alarm) is not None:
        first = np.argmax(draws.false_alarm <= rate + ROUNDING, axis=1, keepdims=True)
        return np.sum(draws.miss <= np.take_along_axis(draws.miss, first, 1), axis=1) - 1
    if setting.decision.threshold == "eer":
        return np.abs(draws.miss - draws.false_alarm).argmin(axis=1)
    return setting.cost.at(draws.miss, draws.false_alarm)[0].argmin(axis=1)


def _threshold_draws(result: ScoredTrials, setting: Setting) -> Array:
    draws, own = _resample(result), setting.threshold(result)
    if setting.decision.is_given:
        return np.full(len(draws.miss), own)
    ends = np.append(draws.thresholds[0], draws.thresholds)
    middles = ends[:-1] / 2 + ends[1:] / 2
    middles[-1] = max(ends[-2], own)  # the last one, infinity, rejects everything
    chosen = _chosen(draws, setting)[:, None]
    # A draw may have no score between several thresholds, which then make one gap.
    rates = (draws.miss, draws.false_alarm)
    same = np.all([rate == np.take_along_axis(rate, chosen, 1) for rate in rates], axis=0)
    first = same.argmax(axis=1)
    return middles[first] / 2 + middles[first + same.sum(axis=1) - 1] / 2


def _miss_draws(result: ScoredTrials, setting: Setting) -> Array:
    """The miss rate at a wanted false-alarm rate is that at each draw's own threshold."""
    if setting.decision.false_alarm is None:
        return _rate_draws(result, setting.threshold(result))[0]
    draws = _resample(result)
    return draws.miss[np.arange(len(draws.miss)), _chosen(draws, setting)]


def _against_spoofs(result: ScoredTrials, setting: Setting) -> tuple[ScoredTrials, Setting]:
    return spoofing.against_spoofs(result), setting.fixed(result)


def _against_both(result: ScoredTrials, _: Setting) -> tuple[ScoredTrials, Setting]:
    return spoofing.against_both(result), Setting(spoofing.A_DCF)


_EER = Measure("EER", lambda r, _: r.curve.eer, lambda r, _: _resample(r).eer, percent=True)
_MIN_DCF = Measure(
    "minDCF",
    lambda r, s: rates_of(r.curve, s.cost).min_dcf,
    lambda r, s: _resample(r).min_dcf(s.cost),
    costed=True,
)
_FALSE_ALARM = Measure(
    "False alarm",
    lambda r, s: s.decision.point(r.curve, s.cost).false_alarm_rate,
    lambda r, s: _rate_draws(r, s.threshold(r))[1],
    percent=True,
)
MEASURES = {
    "eer": _EER,
    "eer_rocch": Measure(
        "Hull EER",
        lambda r, _: r.curve.hull.eer,
        lambda r, _: np.array([points.hull.eer for points in _resample(r).points()]),
        percent=True,
    ),
    "min_dcf": _MIN_DCF,
    "min_dcf_raw": Measure(
        "Raw minDCF",
        lambda r, s: rates_of(r.curve, s.cost).min_dcf_raw,
        lambda r, s: _resample(r).min_dcf(s.cost, normalised=False),
        percent=True,
        costed=True,
    ),
    "act_dcf": Measure(
        "actDCF",
        lambda r, s: actual_dcf(s.cost, *r.curve.rates_at(s.cost.bayes_thresholds)),
        _act_dcf_draws,
        costed=True,
    ),
    "cllr": Measure("Cllr", lambda r, _: r.curve.cllr, _cllr_draws),
    "min_cllr": Measure(
        "minCllr",
        lambda r, _: r.curve.min_cllr,
        lambda r, _: np.array([points.min_cllr for points in _resample(r).points()]),
    ),
    "threshold": Measure("Threshold", lambda r, s: s.threshold(r), _threshold_draws),
    "p_miss": Measure(
        "Miss", lambda r, s: s.decision.point(r.curve, s.cost).miss_rate, _miss_draws, percent=True
    ),
    "p_fa": _FALSE_ALARM,
    "spoof_eer": replace(_EER, label="Spoof EER", view=_against_spoofs),
    "p_fa_spoof": replace(_FALSE_ALARM, label="Spoofs accepted", view=_against_spoofs),
    "min_a_dcf": replace(_MIN_DCF, label="min a-DCF", costed=False, view=_against_both),
}


def measure_named(key: str) -> Measure:
    if key not in MEASURES:
        raise InputError(f"There is no figure named {key!r}. Choose from {', '.join(MEASURES)}.")
    return MEASURES[key]
