"""Confidence intervals, and whether one system is really better than another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.alignment import common_trials, has_ids
from ipdf_core.evaluation.bootstrap import LEVEL, Replicates, resample
from ipdf_core.evaluation.costs import DEFAULT_COST, Cost, as_cost
from ipdf_core.evaluation.measures import Measure, Setting, measure_named
from ipdf_core.evaluation.trials import ScoredTrials

FEWEST_UNITS = 5  # with fewer, even a clean sweep has a chance of 1 in 8 or more


@dataclass(frozen=True)
class Intervals:
    eer: tuple[float, float]
    min_dcf: tuple[float, float]
    resampled: str  # such as "73 speakers"


@dataclass(frozen=True)
class PairedTest:
    """`difference` is the first system's figure less the second's."""

    difference: float
    interval: tuple[float, float]
    winner: str | None
    sentence: str


def intervals(result: ScoredTrials, cost: Cost | str = DEFAULT_COST) -> Intervals | None:
    """95% intervals, or None where there are too few speakers to draw from."""
    draws = resample(result)
    if draws.units < FEWEST_UNITS:
        return None
    eer, min_dcf = draws.interval(draws.eer), draws.interval(draws.min_dcf(as_cost(cost)))
    return Intervals(_pair(eer), _pair(min_dcf), str(draws))


def det_band(result: ScoredTrials) -> Array | None:
    """False-alarm rates, and the low and high ends of the miss rate at each, (3, points)."""
    draws = resample(result)
    if draws.units < FEWEST_UNITS:
        return None
    rarest = min(1 / len(result.curve.nontargets), 0.5)
    false_alarm = ndtr(np.linspace(ndtri(rarest), ndtri(0.99), 120))
    return np.vstack([false_alarm, draws.interval(draws.miss_at(false_alarm))])


def interval(result: ScoredTrials, key: str, setting: Setting) -> tuple[float, float] | None:
    """The 95% interval of any figure of `MEASURES`; None where there are too few speakers."""
    measure = measure_named(key)
    result, setting = measure.viewed(result, setting)
    draws = resample(result)
    if draws.enrolled < FEWEST_UNITS:
        return None
    return _pair(draws.interval(measure.draws(result, setting)))


def paired_test(a: ScoredTrials, b: ScoredTrials, cost: Cost | str | None = None) -> PairedTest:
    """Compare EERs, or minDCFs if given a cost."""
    return compare(a, b, "min_dcf" if cost else "eer", Setting(as_cost(cost or DEFAULT_COST)))


def compare(a: ScoredTrials, b: ScoredTrials, key: str, setting: Setting) -> PairedTest:
    """Compare any figure of `MEASURES` on the common trials and the same draws."""
    measure = measure_named(key)
    if key == "threshold":
        raise InputError("A lower threshold is not a better one. Compare p_miss or p_fa instead.")
    (a, setting_a), (b, setting_b) = measure.viewed(a, setting), measure.viewed(b, setting)
    paired, sizes = has_ids(a) and has_ids(b), {len(a.table), len(b.table)}
    if paired:
        a, b = common_trials([a, b])
    figure_a, figure_b = measure.value(a, setting_a), measure.value(b, setting_b)
    if not np.isfinite([figure_a, figure_b]).all():
        raise InputError(f"{a.name} or {b.name} has an infinite {measure.label}. Compare another.")
    draws_a, draws_b = measure.draws(a, setting_a), measure.draws(b, setting_b)
    if not paired:  # any order is a fair match of unrelated draws
        count = min(len(draws_a), len(draws_b))
        draws_a, draws_b = draws_a[:count], draws_b[:count][::-1]
    source = min(resample(a), resample(b), key=lambda draws: draws.units)
    low, high = _pair(source.interval(draws_a - draws_b))

    # Word it with the better system first.
    sign = 1 if figure_a <= figure_b else -1
    (better, worse), figures = (a.name, b.name)[::sign], (figure_a, figure_b)[::sign]
    lead = (-sign * low, -sign * high)[::-sign]
    real = source.units >= FEWEST_UNITS and figure_a != figure_b and lead[0] > 0
    sentence = f"{_verdict(better, worse, real)}: {_evidence(figures, lead, source, measure)}"
    if not paired:
        sentence += " The test is unpaired, because the trials have no ids to match."
    elif sizes != {len(a.table)}:
        sentence += f" Only the {len(a.table):,} trials that both have were used."
    return PairedTest(figure_a - figure_b, (low, high), better if real else None, sentence)


def ranked(results: Sequence[ScoredTrials]) -> list[ScoredTrials]:
    """The lowest EER first."""
    return sorted(results, key=lambda result: result.curve.eer)


def _verdict(better: str, worse: str, real: bool) -> str:
    if real:
        return f"{better} is better than {worse}"
    return f"These trials cannot tell {better} from {worse}"


def _evidence(
    figures: tuple[float, ...], lead: tuple[float, ...], draws: Replicates, measure: Measure
) -> str:
    gaps = (figures[1] - figures[0], *lead)
    gap, low, high = (measure.text(value + 0).removesuffix("%") for value in gaps)
    first, second = map(measure.text, figures)
    text = f"{measure.label} {first} against {second}, a lead of {gap}{' points' * measure.percent}"
    if draws.units < FEWEST_UNITS:
        return f"{text}, but a test needs {FEWEST_UNITS} {draws.unit} and there are {draws.units}."
    return f"{text} ({LEVEL:.0%} interval {low} to {high}, resampling {draws})."


def _pair(ends: Array) -> tuple[float, float]:
    return float(ends[0]), float(ends[1])
