"""The tables that commands, pages and reports all show."""

from collections.abc import Sequence
from math import nan

import pandas as pd

from ipdf_core.evaluation import thresholds
from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.measures import MEASURES
from ipdf_core.evaluation.trials import ScoredTrials

GROUP_INTERVALS = (
    "Intervals are 95%, resampling each group's speakers, and need five of them. Where there is no "
    "error, 0 to 0 means only that the trials are too few to show one."
)
WITHOUT_SPEAKERS = "Intervals are 95%. Where speakers are unknown, they may be too narrow."
RAW_DCF = "minDCF and actDCF are normalised; DCF ×100 is the raw minimum, as in the IPDF paper."
A_DCF = (
    "The a-DCF is ASVspoof 5's: priors 0.9405, 0.0095 and 0.05 and costs 1, 10 and 10, for "
    "targets, non-targets and spoofs."
)


def heading(key: str) -> str:
    """Of the column of a figure of `MEASURES`, with its unit."""
    measure = MEASURES[key]
    return "DCF ×100" if key == "min_dcf_raw" else measure.label + " %" * measure.percent


def in_units(key: str, value: float | None) -> float:
    return nan if value is None else value * (100 if MEASURES[key].percent else 1)


def interval_text(key: str, low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return ""
    style = ".4g" if key == "threshold" else ".2f" if MEASURES[key].percent else ".3f"
    return f"{in_units(key, low):{style}} to {in_units(key, high):{style}}"


def threshold_table(result: ScoredTrials, cost: Cost) -> pd.DataFrame:
    """The usual operating points."""
    curve = result.curve
    points = {"EER": thresholds.at_equal_error(curve)}
    for prior, point in zip(cost.priors, thresholds.at_least_cost(curve, cost), strict=True):
        points[f"minDCF at prior {prior:g}"] = point
    for rate in (0.01, 0.001):
        points[f"False alarms ≤ {100 * rate:g}%"] = thresholds.at_false_alarm_rate(curve, rate)
    return pd.DataFrame(
        {
            "Operating point": name,
            "Threshold": thresholds.shortest(curve, point.threshold),
            "Miss %": 100 * point.miss_rate,
            "False alarm %": 100 * point.false_alarm_rate,
            "Misses": point.misses,
            "False alarms": point.false_alarms,
            "DCF": point.dcf(cost),
        }
        for name, point in points.items()
    )


def conditions_of(results: Sequence[ScoredTrials]) -> list[str]:
    return list(dict.fromkeys(name for result in results for name in result.conditions))


def cost_note(*costs: Cost) -> str:
    return f"Costs: {'; '.join(map(str, costs))}."


def speaker_note(speakers: pd.DataFrame) -> str:
    note = "Errors at the EER threshold, most misses first."
    if misses := speakers["Misses"].sum():
        top = speakers["Misses"].head(max(len(speakers) // 10, 1))
        note += (
            f" The first {len(top):,} of {len(speakers):,} have {top.sum() / misses:.0%} of them."
        )
    return note


def interval_note(results: Sequence[ScoredTrials]) -> str:
    """Says what was resampled."""
    from ipdf_core.evaluation.bootstrap import LEVEL, resample
    from ipdf_core.evaluation.intervals import FEWEST_UNITS

    draws = [resample(result) for result in results]
    if all(draw.units < FEWEST_UNITS for draw in draws):
        return f"Intervals need {FEWEST_UNITS} {draws[0].unit}, and there are {draws[0].units}."
    note = f"Intervals are {LEVEL:.0%}, resampling {' or '.join(dict.fromkeys(map(str, draws)))}."
    if any("speaker" not in draw.unit for draw in draws):
        note += " Where speakers are unknown, intervals may be too narrow."
    if any(result.curve.eer == 0 for result in results):
        note += " Resampling cannot bound an EER of 0: read it as too few trials to show an error."
    return note
