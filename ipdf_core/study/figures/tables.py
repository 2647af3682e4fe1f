"""Figures of many systems at once. A point's `customdata` is the text of its system."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ipdf_core.common.arrays import Array
from ipdf_core.paper.findings import TABLE_2, Judgement
from ipdf_core.paper.survey import pareto_front
from ipdf_core.paper.timing import Timing
from ipdf_core.scoring.compensations import COMPENSATIONS, Compensation
from ipdf_core.scoring.products import FORMS, Form
from ipdf_core.study.figures import marks
from ipdf_core.study.figures.style import DOTTED, GREY, PALETTE, new_figure

VERDICT_COLOURS = {"supported": PALETTE[2], "contradicted": PALETTE[5], "undecided": GREY}
_UNDIMMED = {"unselected": {"marker": {"opacity": 1}}}
_PLOT = (500, 300)  # about the pixels that the points span on a small screen
_ROOM = 0.17  # beside them, as a share of that width
_LETTER = (6, 16)  # pixels


def heat_map(errors: pd.DataFrame, names: pd.DataFrame, chosen: set[str], unit: str) -> go.Figure:
    """Comparisons down and compensations across; NaN is not yet known. `chosen` get a frame."""
    figure = new_figure("Compensation", "Comparison", 500, hoverdistance=-1)
    known = errors.to_numpy()[errors.notna()]
    # A few very poor systems would otherwise leave all the good ones one colour.
    low, high = np.percentile(known, [0, 85]) if len(known) else (0, 1)
    bar = {"title": {"text": unit}, "thickness": 12}
    scale = {"zmin": low, "zmax": max(high, low + 0.01), "colorbar": bar}
    marks.cells(figure, errors.to_numpy(float), digits=2, size=15, gap=4, hover=False, **scale)
    # Plotly cannot select a heat map's cells, so an unseen point stands in each.
    rows, columns = np.indices(errors.shape).reshape(2, -1).tolist()
    systems, hover = names.to_numpy().ravel().tolist(), "Add %{customdata}<extra></extra>"
    marks.points(figure, columns, rows, "rgba(0, 0, 0, 0)", 30, customdata=systems, hover=hover)
    for row, column in np.argwhere(names.isin(chosen)):
        corners = {"x0": column - 0.48, "x1": column + 0.48, "y0": row - 0.46, "y1": row + 0.46}
        figure.add_shape(type="rect", **corners, line={"color": PALETTE[5], "width": 4})
    figure.update_xaxes(_titled(errors.columns, COMPENSATIONS), tickangle=0)
    figure.update_yaxes(_titled(errors.index, FORMS), title_standoff=20)
    down, across = errors.shape
    return figure.update_layout(xaxis_range=(-0.5, across - 0.5), yaxis_range=(down - 0.5, -0.5))


def pareto_figure(
    names: Sequence[str], seconds: Array, errors: Array, colours: Mapping[str, str], unit: str
) -> go.Figure:
    """Systems without a colour are grey, and labelled last."""
    figure = new_figure("Compute time (seconds, log scale)", unit, 450)
    if not len(names):
        return figure
    front = pareto_front(seconds, errors)
    steps = np.append(seconds[front], seconds.max()), np.append(errors[front], errors.min())
    name = "Pareto front: nothing else is both quicker and more accurate"
    line = {"shape": "hv", "dash": "dot"}
    marks.line(figure, *steps, PALETTE[2], line=line, hover=False, name=name)
    hover = "%{customdata}: %{y:.2f} in %{x:.2f} s<extra></extra>"
    look = {"customdata": list(names), "hover": hover, "cliponaxis": False, **_UNDIMMED}
    marks.points(figure, seconds, errors, [colours.get(name, GREY) for name in names], 11, **look)
    x = np.log10(seconds)
    order = sorted(range(len(names)), key=lambda n: (names[n] not in colours, n not in front))
    texts = [names[n] for n in order]
    for place, (right, up) in _label_shifts(texts, x[order], errors[order]).items():
        pointer = {"ax": right, "ay": -up, "arrowcolor": GREY, "arrowwidth": 1, "standoff": 6}
        figure.add_annotation(
            x=x[order[place]], y=errors[order[place]], text=texts[place], font_size=12, **pointer
        )
    room = _ROOM * max(np.ptp(x), 0.3)
    limits = (x.min() - room, x.max() + room)
    ticks = [float(f"{tick:.2g}") for tick in np.logspace(*limits, 9)[1:-1]]
    labels = [f"{tick:g}" for tick in ticks]
    return figure.update_xaxes(type="log", range=limits, tickvals=ticks, ticktext=labels)


def sweep_figure(
    errors: pd.DataFrame, names: pd.DataFrame, usual: float, colours: Mapping[str, str], unit: str
) -> go.Figure:
    """A row a value of the setting, which names the index, and a column a system."""
    figure = new_figure(str(errors.index.name), unit, 450, showlegend=True)
    look = {"mode": "lines+markers", "hover": "%{customdata}: %{y:.2f}<extra></extra>", **_UNDIMMED}
    for system, column in errors.items():
        own = {"name": system, "customdata": names[system].tolist()}
        marks.points(figure, None, column.tolist(), colours[str(system)], 10, **own, **look)
    note = {"annotation_text": "the workspace's own", "annotation_position": "top left"}
    figure.add_vline(errors.index.get_loc(usual), line=DOTTED, **note)
    ticks = _named([f"{value:g}" for value in errors.index])
    return figure.update_xaxes(ticks, range=(-0.3, len(errors) - 0.7))


def lead_figure(judgement: Judgement, widest: float) -> go.Figure:
    """The lead and its interval against the line it must clear, on an axis of ±`widest`."""
    figure = new_figure("Lead in EER (points)", height=100, showlegend=False)
    colour = VERDICT_COLOURS[judgement.verdict]
    if judgement.interval:
        marks.line(figure, [100 * end for end in judgement.interval], [0, 0], colour, 4)
    marks.points(figure, [100 * judgement.lead], [0], colour, 11)
    figure.add_vline(100 * judgement.needed, line={**DOTTED, "width": 2})
    figure.update_traces(hovertemplate="%{x:.2f}<extra></extra>").update_yaxes(visible=False)
    figure.update_xaxes(range=(-110 * widest, 110 * widest), title_font_size=12, title_standoff=2)
    return figure.update_layout(margin={"t": 0, "b": 45})


def timing_figure(timings: Sequence[Timing]) -> go.Figure:
    """The paper's ratios, and beside them any that have been measured."""
    figure = new_figure("", "Relative to q/jfa/fa", 235, showlegend=True)
    bars = {
        "Time here": (PALETTE[0], [timing.relative for timing in timings]),
        "Operations here": (PALETTE[4], [timing.relative_operations for timing in timings]),
        "The paper's time": (GREY, [timing.published for timing in timings] or [*TABLE_2.values()]),
    }
    systems = [timing.name for timing in timings] or list(TABLE_2)
    for name, (colour, ratios) in bars.items():
        marks.bars(figure, systems, ratios, colour, name=name, **marks.VALUES_ABOVE)
    return figure.update_xaxes(showgrid=False)


def _named(labels: Any) -> dict[str, Any]:
    """An axis with a label at each whole number."""
    ticks = {"tickvals": list(range(len(labels))), "ticktext": list(labels)}
    return {**ticks, "showgrid": False, "fixedrange": True, "tickfont": {"size": 14}}


def _titled(codes: pd.Index, choices: Mapping[str, Form | Compensation]) -> dict[str, Any]:
    """The same, with each code's plain name beneath it."""
    titles = (choices[code].title for code in codes)
    small = '{}<br><span style="font-size:9.5px">{}</span>'
    return _named(list(map(small.format, codes, titles)))


def _label_shifts(names: Sequence[str], x: Array, y: Array) -> dict[int, Array]:
    """Pixels from each point to its label: the nearest place that covers nothing, if any does."""
    points = np.column_stack([x / max(np.ptp(x), 0.3), y / (np.ptp(y) or 1)]) * _PLOT
    centres, halves, shifts = list(points), [np.array([7.0, 7.0])] * len(points), {}
    middle = (points[:, 0].min() + points[:, 0].max()) / 2
    for place, (name, point) in enumerate(zip(names, points, strict=True)):
        half = np.multiply(_LETTER, (len(name), 1)) / 2
        offered = [
            np.array([side * (half[0] + 16), rise])
            for rise in (12, -12, 30, -30, 48, 66, 84, 102)
            for side in (1, -1)
        ]
        for shift in offered:
            inside = abs(point[0] + shift[0] - middle) + half[0] < (0.5 + _ROOM) * _PLOT[0]
            if inside and not (abs(point + shift - centres) < half + halves).all(axis=1).any():
                shifts[place] = shift
                centres, halves = [*centres, point + shift], [*halves, half]
                break
    return shifts
