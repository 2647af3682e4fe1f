"""What all figures share. Backgrounds are clear and lines grey, to suit light and dark pages."""

import html
from collections.abc import Iterable
from itertools import cycle, product
from typing import Any

import plotly.graph_objects as go

# Okabe and Ito's colours without black and yellow, then mid-tones from Paul Tol's schemes.
PALETTE = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#999933",
    "#AA4499",
    "#44AA99",
    "#EE6677",
    "#8C8C8C",
    "#CCBB44",
)
TARGET, NONTARGET = PALETTE[0], PALETTE[1]
GREY = "#8C8C8C"
GOOD_TO_POOR = ("#FFFBD6", "#B5E0C0", "#6DB9D6", "#6C8FD0")  # all light enough for black digits
GRID = "rgba(128, 128, 128, 0.2)"
DOTTED = {"color": GREY, "width": 1, "dash": "dot"}  # a line that guides the eye
# A legend at the top of the figure. One that is tied to the axes can land on them after a resize.
_ON_TOP = {"yref": "container", "y": 1, "yanchor": "top", "traceorder": "normal"}
BESIDE = {"orientation": "v", "x": 1.01, "yref": "paper"}  # for a long legend
_TOOLS = {"orientation": "v", "color": GREY, "activecolor": TARGET}  # upright, off the legend
_SYMBOLS = ("circle", "diamond", "square", "cross", "circle-open", "diamond-open", "square-open")
_CLEAR = "rgba(0, 0, 0, 0)"


def colours(names: Iterable[str]) -> dict[str, str]:
    """A colour for each name, in order; the palette repeats when it runs out."""
    return dict(zip(dict.fromkeys(names), cycle(PALETTE)))


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red}, {green}, {blue}, {opacity})"


def plain(text: object) -> str:
    """Users' text as Plotly should show it: not as tags, links or hover fields."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def new_figure(x_title: str = "", y_title: str = "", height: int = 420, **layout: Any) -> go.Figure:
    """An empty figure in the house style; `layout` is passed on to `update_layout`."""
    axis = {"showgrid": True, "gridcolor": GRID, "zeroline": False, "automargin": True}
    figure = go.Figure(
        layout={
            "template": {"layout": {"colorway": PALETTE, "xaxis": axis, "yaxis": axis}},
            "height": height,
            "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
            "paper_bgcolor": _CLEAR,
            "plot_bgcolor": _CLEAR,
            "colorway": PALETTE,
            "modebar": {**_TOOLS, "bgcolor": _CLEAR},
            "hovermode": "closest",
            "hoverlabel": {"namelength": -1},
            "legend": {**_ON_TOP, "orientation": "h", "x": 0, "bgcolor": _CLEAR},
            "xaxis": {**axis, "title": {"text": x_title, "standoff": 8}},
            "yaxis": {**axis, "title": {"text": y_title, "standoff": 14}},
        }
    )
    return figure.update_layout(**layout) if layout else figure


def captioned(figure: go.Figure, sentences: Iterable[str]) -> go.Figure:
    """Small print under the axes, a line a sentence. It stays with a figure that is saved."""
    if lines := [plain(sentence) for sentence in sentences if sentence]:
        small = "<br>".join(lines)
        title = f'{figure.layout.xaxis.title.text}<br><span style="font-size:10px">{small}</span>'
        figure.update_layout(xaxis_title_text=title)
    return figure


def group_markers(names: Iterable[str]) -> dict[str, dict[str, str]]:
    """A colour and a symbol for each name. Neighbours differ in both; all work in 3-D too."""
    styles = [
        {"color": PALETTE[colour], "symbol": _SYMBOLS[(colour % 3 + shift) % len(_SYMBOLS)]}
        for shift, colour in product(range(len(_SYMBOLS)), range(len(PALETTE)))
    ]
    return dict(zip(dict.fromkeys(names), cycle(styles)))
