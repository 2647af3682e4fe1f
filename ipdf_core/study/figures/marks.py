"""Lines, points, areas, bars and cells. Each is added to a figure, which it returns.

A mark with a `name` enters the legend. Its `hover` is a template, or False for no hover text. Any
other keyword is Plotly's own. Give them all at once: updating a trace takes longer than adding it.
"""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from ipdf_core.common.arrays import Array
from ipdf_core.study.figures.style import GOOD_TO_POOR, translucent

VALUES_ABOVE = {"texttemplate": "%{y:.2f}", "textposition": "outside", "cliponaxis": False}  # bars


def line(
    figure: go.Figure, x: Any, y: Any, colour: str | None, width: Any = 2, **more: Any
) -> go.Figure:
    more["line"] = {"color": colour, "width": width, **more.get("line", {})}
    return _add(figure, x=x, y=y, **{"mode": "lines", **more})


def points(figure: go.Figure, x: Any, y: Any, colour: Any, size: Any = 6, **more: Any) -> go.Figure:
    more["marker"] = {"color": colour, "size": size, **more.get("marker", {})}
    return _add(figure, x=x, y=y, **{"mode": "markers", **more})


def area(figure: go.Figure, x: Any, y: Any, colour: str, opacity: float, **more: Any) -> go.Figure:
    more = {"fill": "tozeroy", "fillcolor": translucent(colour, opacity), "width": 1.5, **more}
    return line(figure, x, y, colour, **more)


def bars(figure: go.Figure, x: Any, y: Any, colour: Any, **more: Any) -> go.Figure:
    return _add(figure, type="bar", x=x, y=y, marker={"color": colour}, **more)


def cells(
    figure: go.Figure, rates: Array, digits: int, size: int, gap: int, **more: Any
) -> go.Figure:
    """A grid of error rates, each written in its cell. NaN leaves one empty."""
    text = np.where(np.isnan(rates), "", np.char.mod(f"%.{digits}f", rates))
    more |= {"text": text, "texttemplate": "%{text}", "textfont_color": "black"}
    more |= {"colorscale": GOOD_TO_POOR, "textfont_size": size, "xgap": gap, "ygap": gap}
    return _add(figure, type="heatmap", z=rates, **more)


def _add(figure: go.Figure, hover: str | bool = True, **trace: Any) -> go.Figure:
    if hover is not True:
        trace |= {"hovertemplate": hover} if hover else {"hoverinfo": "skip"}
    return figure.add_trace(trace if "name" in trace else {"showlegend": False, **trace})
