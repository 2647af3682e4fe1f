"""Detection error trade-off curves, on probit axes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from ipdf_core.common.arrays import Array
from ipdf_core.evaluation.costs import DEFAULT_COST, Cost, as_cost
from ipdf_core.evaluation.thresholds import ENOUGH_ERRORS
from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.study.figures import curves, marks
from ipdf_core.study.figures.curves import DET_TICKS, Range, probit
from ipdf_core.study.figures.style import BESIDE, GREY, GRID, new_figure, plain

_LEGEND_ABOVE = 6  # systems; a longer legend goes beside the axes
_DASHES = ("solid", "dash", "dot", "dashdot")
_SYMBOLS = {"EER": "circle", "minDCF": "diamond"}
_HOVER = (
    "threshold %{customdata[0]:.5~g}<br>miss %{customdata[1]:.3~%}"
    "<br>false alarm %{customdata[2]:.4~%}"
)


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
