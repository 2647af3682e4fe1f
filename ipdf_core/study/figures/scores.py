"""Plots of scores: DET curves, distributions, calibration and speakers' errors."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.special import logit

from ipdf_core.common.arrays import Array
from ipdf_core.evaluation.costs import DEFAULT_COST, Cost, as_cost
from ipdf_core.evaluation.thresholds import ENOUGH_ERRORS
from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.study.figures import curves, marks
from ipdf_core.study.figures.curves import DET_TICKS, Range, probit
from ipdf_core.study.figures.style import (
    BESIDE,
    DOTTED,
    GREY,
    GRID,
    NONTARGET,
    TARGET,
    new_figure,
    plain,
)

_LEGEND_ABOVE = 6  # systems; a longer legend goes beside the axes
_DASHES = ("solid", "dash", "dot", "dashdot")
_SYMBOLS = {"EER": "circle", "minDCF": "diamond"}
_HOVER = (
    "threshold %{customdata[0]:.5~g}<br>miss %{customdata[1]:.3~%}"
    "<br>false alarm %{customdata[2]:.4~%}"
)
_PRIORS = (0.001, 0.01, 0.1, 0.5, 0.9)
_MOST_SPEAKERS = 3000  # drawn in a zoo plot


def det_figure(
    results: Sequence[ScoredTrials],
    colours: Mapping[str, str],
    cost: Cost | str = DEFAULT_COST,
    *,
    bands: bool = False,
) -> go.Figure:
    """A curve a system, with a circle at its EER and a diamond at its minDCF.

    `bands` adds pointwise 95% intervals, and marks where fewer than 30 errors remain.
    """
    marked = [curves.det_marks(result.curve, as_cost(cost)) for result in results]
    ranges = curves.det_ranges([result.curve for result in results], marked)
    figure = new_figure("False-alarm rate (%)", "Miss rate (%)", height=480)
    marks.line(figure, probit([0, 1]), probit([0, 1]), GRID, 1, hover=False)
    used: Counter[str] = Counter()
    for result, points in zip(results, marked, strict=True):
        colour, own = colours[result.name], {"name": plain(result.name), "legendgroup": result.name}
        if bands and (outline := curves.det_outline(result)):
            shade = {"mode": "none", "fill": "toself", "showlegend": False, **own}
            marks.area(figure, *outline, colour, 0.15, hover=False, **shade)
        line, dash = curves.det_points(result.curve), {"dash": _DASHES[used[colour] % len(_DASHES)]}
        x, y = probit(line[:, 2]), probit(line[:, 1])
        marks.line(figure, x, y, colour, line=dash, customdata=line, hover=_HOVER, **own)
        _mark(figure, points, ranges, colour, **own)
        used[colour] += 1
    for name, symbol in _SYMBOLS.items():
        marks.points(figure, [None], [None], GREY, 8, marker={"symbol": symbol}, name=name)
    if bands and results:
        _rule_of_30(figure, results)
    legend = {} if len(results) <= _LEGEND_ABOVE else {**BESIDE, "font": {"size": 10}}
    return figure.update_layout(xaxis=_axis(ranges[0]), yaxis=_axis(ranges[1]), legend=legend)


def _axis(limits: Range) -> dict[str, Any]:
    labels = [f"{100 * tick:g}" for tick in DET_TICKS]
    return {"range": limits, "tickvals": probit(DET_TICKS), "ticktext": labels, "tickangle": 0}


def _mark(
    figure: go.Figure, points: Array, ranges: tuple[Range, Range], colour: str, **more: Any
) -> None:
    """The hover text has the true rates, also of a point that is drawn on the edge."""
    names = ["EER"] + ["minDCF"] * (len(points) - 1)
    more |= {"text": names, "customdata": points, "hover": "<b>%{text}</b><br>" + _HOVER}
    more |= {"marker": {"symbol": [_SYMBOLS[name] for name in names]}, "cliponaxis": False}
    marks.points(figure, *curves.det_places(points, ranges), colour, 9, showlegend=False, **more)


def _rule_of_30(figure: go.Figure, results: Sequence[ScoredTrials]) -> None:
    """Left of or below this corner, the smallest list has fewer than 30 errors of one kind."""
    miss = ENOUGH_ERRORS / min(len(result.curve.targets) for result in results)
    false_alarm = ENOUGH_ERRORS / min(len(result.curve.nontargets) for result in results)
    x, y = probit([false_alarm, false_alarm, 1]), probit([1, miss, miss])
    name = f"{ENOUGH_ERRORS} errors"
    marks.line(figure, x, y, GREY, 1, line={"dash": "dot"}, name=name, hover=False)


def distribution_figure(result: ScoredTrials, threshold: float | None = None) -> go.Figure:
    """A histogram of each class, as a share of that class."""
    curve = result.curve
    edges, of_targets, of_nontargets = curves.histograms(curve, curves.score_range(curve))
    figure = new_figure("Score", "Share of the class (%)")
    for name, scores, shares, colour in (
        ("Non-targets", curve.nontargets, of_nontargets, NONTARGET),
        ("Targets", curve.targets, of_targets, TARGET),
    ):
        name, y = f"{name} ({len(scores):,})", np.append(shares, 0)
        hover = "from %{x:.4~g}: %{y:.2f}%"
        marks.area(figure, edges, y, colour, 0.3, name=name, line={"shape": "hv"}, hover=hover)
    if threshold is not None and np.isfinite(threshold):
        figure.add_vline(threshold, line={**DOTTED, "width": 2}, name="Threshold", showlegend=True)
    return figure


def tippett_figure(results: Sequence[ScoredTrials], colours: Mapping[str, str]) -> go.Figure:
    """The share of each class at or above each likelihood ratio; scores are natural logs."""
    figure = new_figure("log₁₀ likelihood ratio", "Trials at or above it (%)")
    limits = curves.score_range(*(result.curve for result in results))
    for result in results:
        ratios, shares = curves.tippett(result.curve, limits)
        _add_pair(figure, result.name, colours[result.name], ratios, shares, ratios)
    return figure.add_vline(0, line=DOTTED)


def cost_figure(
    results: Sequence[ScoredTrials], colours: Mapping[str, str], cost: Cost
) -> go.Figure:
    """Actual and minimum normalised cost at every prior; the gap is the loss to calibration."""
    figure = new_figure("Target prior", "Normalised cost")
    for result in results:
        priors, costs = curves.bayes_errors(result.curve, cost)
        _add_pair(figure, result.name, colours[result.name], logit(priors), costs, priors)
    for prior in cost.priors:
        figure.add_vline(logit(prior), line=DOTTED)
    figure.update_xaxes(tickvals=logit(_PRIORS), ticktext=[f"{p:g}" for p in _PRIORS], tickangle=0)
    return figure.update_yaxes(range=curves.COST_RANGE)


def zoo_figure(speakers: pd.DataFrame, colour: str) -> go.Figure:
    """A point for each row of `by_speaker`, with Yager and Dunstone's names for the corners."""
    across, up = "Mean target score", "Mean non-target score"
    everyone = speakers.dropna()
    shown = everyone.head(_MOST_SPEAKERS)
    if len(everyone) > _MOST_SPEAKERS:  # those with the most errors, and a sample of the rest
        half = _MOST_SPEAKERS // 2
        shown = pd.concat([everyone[:half], everyone[half:].sample(half, random_state=0)])
    misses = shown["Misses"] / max(shown["Misses"].max(), 1)
    sizes = (7 if len(shown) < 300 else 4) + 14 * np.sqrt(misses)
    figure = new_figure(across, up, showlegend=False)
    figure.add_scatter(
        x=shown[across],
        y=shown[up],
        text=[plain(name) for name in shown.iloc[:, 0]],
        customdata=shown[["Misses", "Targets", "False alarms", "Non-targets"]].to_numpy(),
        mode="markers",
        marker={"color": colour, "opacity": 0.7, "size": sizes},
        hovertemplate="<b>%{text}</b><br>%{customdata[0]} misses in %{customdata[1]}<br>"
        "%{customdata[2]} false alarms in %{customdata[3]}<extra></extra>",
    )
    for quartile in (0.25, 0.75) if len(everyone) else ():
        figure.add_vline(everyone[across].quantile(quartile), line=DOTTED)
        figure.add_hline(everyone[up].quantile(quartile), line=DOTTED)
    for name, x, y in (("phantoms", 0, 0), ("doves", 1, 0), ("worms", 0, 1), ("chameleons", 1, 1)):
        corner = {"x": x, "y": y, "xref": "paper", "yref": "paper"}
        figure.add_annotation(text=name, showarrow=False, font_color=GREY, **corner)
    return figure


def _add_pair(
    figure: go.Figure, name: str, colour: str, x: Array, ys: dict[str, Array], shown: Array
) -> None:
    """A system's solid and dashed curves, under one legend entry. `shown` is x in hover text."""
    for (label, y), dash in zip(ys.items(), ("solid", "dash"), strict=True):
        hover = label + " %{y:.3~f} at %{customdata:.3~g}"
        key = {"name": plain(name), "legendgroup": name, "showlegend": dash == "solid"}
        marks.line(figure, x, y, colour, line={"dash": dash}, customdata=shown, hover=hover, **key)
