"""Confidence intervals, and whether one system is really better than another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from ipdf_core.arrays import Array
from ipdf_core.evaluation.alignment import common_trials, has_ids
from ipdf_core.evaluation.bootstrap import LEVEL, Replicates, resample
from ipdf_core.evaluation.costs import DEFAULT_COST, Cost, as_cost
from ipdf_core.evaluation.metrics import summarise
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


def paired_test(a: ScoredTrials, b: ScoredTrials, cost: Cost | str | None = None) -> PairedTest:
    """Compare EERs, or minDCFs if given a cost, on the common trials and the same draws."""
    paired, sizes = has_ids(a) and has_ids(b), {len(a.table), len(b.table)}
    if paired:
        a, b = common_trials([a, b])
    (figure_a, draws_a), (figure_b, draws_b) = _figure(a, cost), _figure(b, cost)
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
    sentence = f"{_verdict(better, worse, real)}: {_evidence(figures, lead, source, cost)}"
    if not paired:
        sentence += " The test is unpaired, because the trials have no ids to match."
    elif sizes != {len(a.table)}:
        sentence += f" Only the {len(a.table):,} trials that both have were used."
    return PairedTest(figure_a - figure_b, (low, high), better if real else None, sentence)


def ranked(results: Sequence[ScoredTrials]) -> list[ScoredTrials]:
    """The lowest EER first."""
    return sorted(results, key=lambda result: result.curve.eer)


def _figure(result: ScoredTrials, cost: Cost | str | None) -> tuple[float, Array]:
    """The figure compared, and its value in each draw."""
    if cost is None:
        return result.curve.eer, resample(result).eer
    return summarise(result.curve, cost).min_dcf, resample(result).min_dcf(as_cost(cost))


def _verdict(better: str, worse: str, real: bool) -> str:
    if real:
        return f"{better} is better than {worse}"
    return f"These trials cannot tell {better} from {worse}"


def _evidence(
    figures: tuple[float, ...], lead: tuple[float, ...], draws: Replicates, cost: Cost | str | None
) -> str:
    gaps = (figures[1] - figures[0], *lead)
    if cost is None:
        gap, low, high = (f"{100 * value + 0:.2f}" for value in gaps)
        text = f"EER {figures[0]:.2%} against {figures[1]:.2%}, a lead of {gap} points"
    else:
        gap, low, high = (f"{value + 0:.3f}" for value in gaps)
        text = f"minDCF {figures[0]:.3f} against {figures[1]:.3f}, a lead of {gap}"
    if draws.units < FEWEST_UNITS:
        return f"{text}, but a test needs {FEWEST_UNITS} {draws.unit} and there are {draws.units}."
    return f"{text} ({LEVEL:.0%} interval {low} to {high}, resampling {draws})."


def _pair(ends: Array) -> tuple[float, float]:
    return float(ends[0]), float(ends[1])
