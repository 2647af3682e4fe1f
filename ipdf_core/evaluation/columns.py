"""Every column of a table of results, each defined once.

An entry of `MEASURES` is all that a column needs. JSON, printed tables, pages, reports and exports
follow from it, as do its interval and its paired test.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.evaluation import spoofing
from ipdf_core.evaluation.bootstrap import cllr_drawn, rates_drawn, resample
from ipdf_core.evaluation.measures import Measure, Role, Setting
from ipdf_core.evaluation.speakers import enrolled_speakers
from ipdf_core.evaluation.trials import ScoredTrials


def _act_dcf_draws(result: ScoredTrials, setting: Setting) -> Array:
    rates = [rates_drawn(result, threshold) for threshold in setting.cost.bayes_thresholds]
    return setting.cost.actual(*np.stack(rates, axis=-1))


def _threshold_draws(result: ScoredTrials, setting: Setting) -> Array:
    draws, own = resample(result), setting.point(result).threshold
    if setting.decision.is_given:
        return np.full(len(draws.miss), own)
    return draws.middles(draws.chosen(setting.decision, setting.cost), own)


def _miss_draws(result: ScoredTrials, setting: Setting) -> Array:
    """The miss rate at a wanted false-alarm rate is that at each draw's own threshold."""
    if setting.decision.false_alarm is None:
        return rates_drawn(result, setting.point(result).threshold)[0]
    draws = resample(result)
    return np.take_along_axis(draws.miss, draws.chosen(setting.decision, setting.cost), 1)[:, 0]


def _against_spoofs(result: ScoredTrials, setting: Setting) -> tuple[ScoredTrials, Setting]:
    return spoofing.against_spoofs(result), setting.fixed(result)


def _against_both(result: ScoredTrials, _: Setting) -> tuple[ScoredTrials, Setting]:
    return spoofing.against_both(result), Setting(spoofing.A_DCF)


_EER = Measure(
    "eer",
    "EER",
    "The equal error rate: where misses are as frequent as false alarms",
    lambda r, _: r.curve.eer,
    lambda r, _: resample(r).eer,
    Role.MAIN,
    ".2%",
)
_MIN_DCF = Measure(
    "min_dcf",
    "minDCF",
    "The detection cost at the best threshold, over the cost of ignoring the scores",
    lambda r, s: r.curve.min_dcf(s.cost),
    lambda r, s: resample(r).min_dcf(s.cost),
    Role.MAIN,
    costed=True,
)
_FALSE_ALARM = Measure(
    "p_fa",
    "False alarm",
    "The share of non-target trials that score at or above the threshold",
    lambda r, s: s.point(r).false_alarm_rate,
    lambda r, s: rates_drawn(r, s.point(r).threshold)[1],
    Role.AT_THRESHOLD,
    ".2%",
)
_count = partial(Measure, role=Role.TRIALS, format=",")
_ENTRIES = (
    _EER,
    Measure(
        "eer_rocch",
        "Hull EER",
        "The EER on the convex hull of the error curve, as BOSARIS gives it",
        lambda r, _: r.curve.hull.eer,
        lambda r, _: np.array([points.hull.eer for points in resample(r).points()]),
        format=".2%",
    ),
    _MIN_DCF,
    Measure(
        "min_dcf_raw",
        "Raw minDCF",
        "minDCF before normalising, times 100, as the IPDF paper prints it",
        lambda r, s: r.curve.min_dcf(s.cost, normalised=False),
        lambda r, s: resample(r).min_dcf(s.cost, normalised=False),
        Role.EXTRA,
        ".2%",
        title="DCF ×100",
        costed=True,
    ),
    Measure(
        "act_dcf",
        "actDCF",
        "The normalised cost when scores are taken for log-likelihood ratios",
        lambda r, s: s.cost.actual(*r.curve.rates_at(s.cost.bayes_thresholds)),
        _act_dcf_draws,
        costed=True,
    ),
    Measure(
        "cllr",
        "Cllr",
        "The cost in bits of taking scores for log-likelihood ratios; 1 is useless",
        lambda r, _: r.curve.cllr,
        lambda r, _: cllr_drawn(r),
    ),
    Measure(
        "min_cllr",
        "minCllr",
        "Cllr after the best calibration that keeps the order of the scores",
        lambda r, _: r.curve.min_cllr,
        lambda r, _: np.array([points.min_cllr for points in resample(r).points()]),
    ),
    Measure(
        "threshold",
        "Threshold",
        "A trial is accepted if it scores this or more",
        lambda r, s: s.point(r).threshold,
        _threshold_draws,
        Role.AT_THRESHOLD,
    ),
    Measure(
        "p_miss",
        "Miss",
        "The share of target trials that score below the threshold",
        lambda r, s: s.point(r).miss_rate,
        _miss_draws,
        Role.AT_THRESHOLD,
        ".2%",
    ),
    _FALSE_ALARM,
    replace(
        _EER,
        key="spoof_eer",
        label="Spoof EER",
        help="The EER of targets against spoofs",
        role=Role.SUPPORTING,
        spoofs=_against_spoofs,
    ),
    replace(
        _FALSE_ALARM,
        key="p_fa_spoof",
        label="Spoofs accepted",
        help="The share of spoofs that score at or above the threshold",
        spoofs=_against_spoofs,
    ),
    replace(
        _MIN_DCF,
        key="min_a_dcf",
        label="min a-DCF",
        help="The least normalised cost of misses, false alarms and accepted spoofs together",
        costed=False,
        spoofs=_against_both,
    ),
    _count(
        "targets",
        "Targets",
        "How many trials have one speaker on both sides",
        lambda r, _: int(r.table["target"].sum()),
        latex="Trials: Targets",
    ),
    _count(
        "nontargets",
        "Non-targets",
        "How many trials have two different speakers",
        lambda r, _: int((~r.table["target"]).sum()),
        latex="Trials: Non-targets",
    ),
    _count(
        "spoofs",
        "Spoofs",
        "How many trials have synthetic, converted or replayed speech",
        lambda r, _: 0 if r.spoofs is None else len(r.spoofs),
        latex="Trials: Spoofs",
        spoofs=lambda r, s: (r, s),
    ),
    _count(
        "missing",
        "Missing",
        "How many trials of the key have no score. The figures leave them out",
        lambda r, _: r.missing,
        role=Role.CAUTION,
    ),
    _count(
        "speakers",
        "Speakers",
        "How many people are enrolled; an interval needs five",
        lambda r, _: enrolled_speakers(r),
        role=Role.CAUTION,
    ),
)
MEASURES = {measure.key: measure for measure in _ENTRIES}
# A time belongs to a machine, so tables show it but it is no measure of the trials, nor in JSON.
SECONDS = Measure(
    "seconds",
    "Seconds",
    "Compute time on this server, without start-up. JFA can be quickest when trials are many, as "
    "its pairs meet within the small subspace V. Only Table 2 repeats its runs",
    lambda r, _: r.seconds,
    role=Role.EXTRA,
)


def with_role(*roles: Role) -> list[Measure]:
    return [measure for measure in MEASURES.values() if measure.role in roles]


def main_measures(results: Sequence[ScoredTrials], with_costs: bool = False) -> list[Measure]:
    """Those on which these systems get a verdict unasked."""
    spoofs = all(result.spoofs is not None for result in results)
    usable = (m for m in with_role(Role.MAIN) if m.draws and (spoofs or not m.spoofs))
    return [measure for measure in usable if with_costs or not measure.costed]


def measure_named(key: str, with_draws: bool = False) -> Measure:
    known = [name for name, measure in MEASURES.items() if measure.draws or not with_draws]
    if key not in known:
        raise InputError(f"There is no figure named {key!r}. Choose from {', '.join(known)}.")
    return MEASURES[key]


def measure_headed(heading: str) -> Measure | None:
    """The one that a column of any table holds."""
    return next((m for m in (*MEASURES.values(), SECONDS) if m.heading == heading), None)
