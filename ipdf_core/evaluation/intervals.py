"""Confidence intervals, and whether one system is really better than another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.alignment import common_trials, has_ids
from ipdf_core.evaluation.bootstrap import LEVEL, Replicates, resample
from ipdf_core.evaluation.columns import measure_named
from ipdf_core.evaluation.costs import DEFAULT_COST, Cost, as_cost
from ipdf_core.evaluation.measures import Measure, Setting
from ipdf_core.evaluation.trials import ScoredTrials

FEWEST_UNITS = 5  # with fewer, even a clean sweep has a chance of 1 in 8 or more


@dataclass(frozen=True)
class PairedTest:
    """`difference` is the first system's value less the second's."""

    difference: float
    interval: tuple[float, float]
    winner: str | None
    sentence: str


def det_band(result: ScoredTrials) -> Array | None:
    """False-alarm rates, and the low and high ends of the miss rate at each, (3, points)."""
    draws = resample(result)
    if draws.units < FEWEST_UNITS:
        return None
    rarest = min(1 / len(result.curve.nontargets), 0.5)
    false_alarm = ndtr(np.linspace(ndtri(rarest), ndtri(0.99), 120))
    return np.vstack([false_alarm, draws.interval(draws.miss_at(false_alarm))])


def interval(result: ScoredTrials, key: str, setting: Setting) -> tuple[float, float] | None:
    """The 95% interval of any of `MEASURES`; None where there are too few speakers."""
    measure = measure_named(key, with_draws=True)
    result, setting = measure.viewed(result, setting)
    if (draws := resample(result)).enrolled < FEWEST_UNITS:
        return None
    return tuple(draws.interval(measure.drawn(result, setting)).tolist())


def paired_test(a: ScoredTrials, b: ScoredTrials, cost: Cost | str | None = None) -> PairedTest:
    """Compare EERs, or minDCFs if given a cost."""
    return compare(a, b, "min_dcf" if cost else "eer", Setting(as_cost(cost or DEFAULT_COST)))


def compare(a: ScoredTrials, b: ScoredTrials, key: str, setting: Setting) -> PairedTest:
    """Compare any of `MEASURES` on the common trials and the same draws."""
    measure = measure_named(key, with_draws=True)
    if key == "threshold":
        raise InputError("A lower threshold is not a better one. Compare p_miss or p_fa instead.")
    (a, setting_a), (b, setting_b) = measure.viewed(a, setting), measure.viewed(b, setting)
    paired, sizes = has_ids(a) and has_ids(b), {len(a.table), len(b.table)}
    if paired:
        a, b = common_trials([a, b])
    value_a, value_b = float(measure.value(a, setting_a)), float(measure.value(b, setting_b))
    if not np.isfinite([value_a, value_b]).all():
        raise InputError(f"{a.name} or {b.name} has an infinite {measure.label}. Compare another.")
    draws_a, draws_b = measure.drawn(a, setting_a), measure.drawn(b, setting_b)
    if not paired:  # any order is a fair match of unrelated draws
        count = min(len(draws_a), len(draws_b))
        draws_a, draws_b = draws_a[:count], draws_b[:count][::-1]
    source = min(resample(a), resample(b), key=lambda draws: draws.units)
    low, high = source.interval(draws_a - draws_b).tolist()

    # Word it with the better system first.
    sign = 1 if value_a <= value_b else -1
    (better, worse), values = (a.name, b.name)[::sign], (value_a, value_b)[::sign]
    lead = (-sign * low, -sign * high)[::-sign]
    real = source.units >= FEWEST_UNITS and value_a != value_b and lead[0] > 0
    verdict = "{} is better than {}" if real else "These trials cannot tell {} from {}"
    sentence = f"{verdict.format(better, worse)}: {_evidence(values, lead, source, measure)}"
    if not paired:
        sentence += " The test is unpaired, because the trials have no ids to match."
    elif sizes != {len(a.table)}:
        sentence += f" Only the {len(a.table):,} trials that both have were used."
    return PairedTest(value_a - value_b, (low, high), better if real else None, sentence)


def ranked(results: Sequence[ScoredTrials]) -> list[ScoredTrials]:
    """The lowest EER first."""
    return sorted(results, key=lambda result: result.curve.eer)


def resampling_note(results: Sequence[ScoredTrials]) -> str:
    """What the intervals of these systems rest on."""
    draws = [resample(result) for result in results]
    if all(draw.units < FEWEST_UNITS for draw in draws):
        return f"Intervals need {FEWEST_UNITS} {draws[0].unit}, and there are {draws[0].units}."
    note = f"Intervals are {LEVEL:.0%}, resampling {' or '.join(dict.fromkeys(map(str, draws)))}."
    if any("speaker" not in draw.unit for draw in draws):
        note += " Where speakers are unknown, intervals may be too narrow."
    if any(result.curve.eer == 0 for result in results):
        note += " Resampling cannot bound an EER of 0: read it as too few trials to show an error."
    return note


def _evidence(
    values: tuple[float, ...], lead: tuple[float, ...], draws: Replicates, measure: Measure
) -> str:
    gaps = (values[1] - values[0], *lead)
    gap, low, high = (measure.text(value + 0).removesuffix("%") for value in gaps)
    first, second = map(measure.text, values)
    text = f"{measure.label} {first} against {second}, a lead of {gap}{' points' * measure.percent}"
    if draws.units < FEWEST_UNITS:
        return f"{text}, but a test needs {FEWEST_UNITS} {draws.unit} and there are {draws.units}."
    return f"{text} ({LEVEL:.0%} interval {low} to {high}, resampling {draws})."
