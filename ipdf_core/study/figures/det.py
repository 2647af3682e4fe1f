"""Detection error trade-off curves, on probit axes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from ipdf_core.common.arrays import Array
from ipdf_core.evaluation.costs import DEFAULT_COST, Cost, as_cost
from ipdf_core.evaluation.curve import Curve
from ipdf_core.evaluation.thresholds import ENOUGH_ERRORS
from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.study.figures import curves
from ipdf_core.study.figures.curves import DET_TICKS, Range, probit
from ipdf_core.study.figures.style import BESIDE, GREY, GRID, new_figure, plain, translucent

_LEGEND_ABOVE = 6  # systems; a longer legend goes beside the axes
_DASHES = ("solid", "dash", "dot", "dashdot")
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
    marks = [curves.det_marks(result.curve, as_cost(cost)) for result in results]
    x_range, y_range = curves.det_ranges([result.curve for result in results], marks)
    traces = [{**_guide([0, 1], [0, 1], color=GRID, width=1), "showlegend": False}]  # diagonal
    used: Counter[str] = Counter()
    for result, points in zip(results, marks, strict=True):
        colour = colours[result.name]
        dash = _DASHES[used[colour] % len(_DASHES)]
        used[colour] += 1
        own = _band(result, colour) if bands else []
        own += [_line(result.curve, colour, dash), _markers(points, colour, x_range, y_range)]
        traces += [{**t, "name": plain(result.name), "legendgroup": result.name} for t in own]
    traces += [_key("EER", "circle"), _key("minDCF", "diamond")]
    if bands and results:
        traces.append(_rule_of_30(results))

    figure = new_figure("False-alarm rate (%)", "Miss rate (%)", height=480)
    figure.add_traces(traces)
    legend = {} if len(results) <= _LEGEND_ABOVE else {**BESIDE, "font": {"size": 10}}
    return figure.update_layout(xaxis=_axis(x_range), yaxis=_axis(y_range), legend=legend)


def _axis(limits: Range) -> dict[str, Any]:
    labels = [f"{100 * tick:g}" for tick in DET_TICKS]
    return {"range": limits, "tickvals": probit(DET_TICKS), "ticktext": labels, "tickangle": 0}


def _line(curve: Curve, colour: str, dash: str) -> dict[str, Any]:
    points = curves.det_points(curve)
    return {
        "x": probit(points[:, 2]),
        "y": probit(points[:, 1]),
        "customdata": points,
        "mode": "lines",
        "line": {"color": colour, "width": 2, "dash": dash},
        "hovertemplate": _HOVER,
    }


def _markers(points: Array, colour: str, x_range: Range, y_range: Range) -> dict[str, Any]:
    """A point at a rate of 0 or 1 is drawn on the edge; its hover text has the true rates."""
    others = len(points) - 1
    return {
        "x": np.clip(probit(points[:, 2]), *x_range),
        "y": np.clip(probit(points[:, 1]), *y_range),
        "customdata": points,
        "text": ["EER"] + ["minDCF"] * others,
        "mode": "markers",
        "marker": {"color": colour, "size": 9, "symbol": ["circle"] + ["diamond"] * others},
        "hovertemplate": "<b>%{text}</b><br>" + _HOVER,
        "cliponaxis": False,
        "showlegend": False,
    }


def _band(result: ScoredTrials, colour: str) -> list[dict[str, Any]]:
    outline = curves.det_outline(result)
    if outline is None:
        return []
    fill = {"mode": "none", "fill": "toself", "fillcolor": translucent(colour, 0.15)}
    return [{"x": outline[0], "y": outline[1], **fill, "hoverinfo": "skip", "showlegend": False}]


def _guide(x: ArrayLike, y: ArrayLike, **line: Any) -> dict[str, Any]:
    return {"x": probit(x), "y": probit(y), "mode": "lines", "line": line, "hoverinfo": "skip"}


def _rule_of_30(results: Sequence[ScoredTrials]) -> dict[str, Any]:
    """Left of or below this corner, the smallest list has fewer than 30 errors of one kind."""
    miss = ENOUGH_ERRORS / min(len(result.curve.targets) for result in results)
    false_alarm = ENOUGH_ERRORS / min(len(result.curve.nontargets) for result in results)
    corner = _guide([false_alarm, false_alarm, 1], [1, miss, miss], color=GREY, width=1, dash="dot")
    return {**corner, "name": f"{ENOUGH_ERRORS} errors"}


def _key(name: str, symbol: str) -> dict[str, Any]:
    marker = {"color": GREY, "size": 8, "symbol": symbol}
    return {"x": [None], "y": [None], "mode": "markers", "marker": marker, "name": name}
