"""The Threshold tab: move the threshold, and see the errors that it makes."""

import math

import streamlit as st

from ipdf_core.evaluation import thresholds
from ipdf_core.evaluation.thresholds import ENOUGH_ERRORS, OperatingPoint
from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.study.figures.curves import score_range
from pages.widgets.common import controls
from pages.widgets.common.results import beside_a_table, show_sheet
from pages.widgets.common.shell import show
from pages.widgets.scores.selection import Selection

_RULE = r"A trial is accepted when $\text{score}\ge\text{threshold}$."


def threshold(view: Selection) -> None:
    point = _chosen_point(view.result)
    plot, side = beside_a_table("threshold")
    with side:
        _errors(point, view)
        show_sheet(view.analysis.thresholds(view.system), "thresholds")
    show(view.plots.distributions(view.system, point.threshold), "distributions", plot)


def _chosen_point(result: ScoredTrials) -> OperatingPoint:
    curve = result.curve
    how, control = st.columns([1, 2])
    way = controls.select(
        "Set by", ["Slider", "Value", "False alarms"], "set_by", on=how, help=_RULE
    )
    if way == "False alarms":
        label = "Wanted false-alarm rate (%), at most"
        rate = controls.number(label, "false_alarms", 0.0, 100.0, 1.0, control, step=0.1)
        return thresholds.at_false_alarm_rate(curve, rate / 100)

    # Each system has its own scale, so each keeps its own threshold.
    start = float(thresholds.at_equal_error(curve).threshold)
    low, high = score_range(curve)
    places = 3 - math.floor(math.log10(high - low))
    step, key = 10.0**-places, f"threshold {result.name}"
    if way == "Value":
        value = controls.number("Threshold", key, None, None, start, control, step=step)
    else:
        low, high = round(min(low, start) - step, places), round(max(high, start) + step, places)
        typed = controls.number_in_view(key, None, None, start)
        low, high = min(low, typed), max(high, typed)
        style = f"%.{max(places, 0)}f"
        value = controls.slider(
            "Threshold", key, low, high, start, control, step=step, format=style
        )
    return thresholds.at_threshold(curve, value)


def _errors(point: OperatingPoint, view: Selection) -> None:
    curve = view.result.curve
    values = (
        ("Threshold", thresholds.shortest(curve, point.threshold), ""),
        ("Misses", f"{point.miss_rate:.2%}", f"{point.misses:,} of {len(curve.targets):,}"),
        (
            "False alarms",
            f"{point.false_alarm_rate:.{2 if point.false_alarm_rate >= 0.01 else 4}%}",
            f"{point.false_alarms:,} of {len(curve.nontargets):,}",
        ),
        ("Normalised cost", f"{point.dcf(view.analysis.cost):.3f}", ""),
    )
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        for label, value, count in values:
            st.metric(label, value, count or None, "off", width="content", delta_arrow="off")
    if min(point.misses, point.false_alarms) < ENOUGH_ERRORS:
        st.caption(f"A rate that rests on fewer than {ENOUGH_ERRORS} errors is rough.")
