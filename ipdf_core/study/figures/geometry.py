"""The pictures of the geometry lessons, in two or three dimensions as their data are."""

import numpy as np
import plotly.graph_objects as go

from ipdf_core.common.arrays import Array
from ipdf_core.lessons.geometry import SWAPPED, Adaptation, Projections, Weightings
from ipdf_core.study.figures import marks
from ipdf_core.study.figures.diagram import Diagram
from ipdf_core.study.figures.style import GREY, PALETTE, new_figure

HEIGHT = 390
_BLUE, _ORANGE, _GREEN, _PINK, _SKY, _RED = PALETTE[:6]
_COMPARISONS = {"q": _ORANGE, SWAPPED: _SKY, "kl": _BLUE, "gm": _GREEN, "kl-kernel": _PINK}
_ALONG = ("Along U", "Along V (1)", "Along V (2)")
_SOLID_GRID = "#C8C8C8"
_LONG = np.array([[-9.0], [9.0]])  # times a direction, a line that leaves the picture


def adaptation_figure(example: Adaptation) -> go.Figure:
    ubm = example.ubm
    titles = [f"Feature {axis + 1}" for axis in range(ubm.means.shape[1])]
    diagram = Diagram(titles, [(-6, 6), (-3.5, 4), (-2.5, 2.5)], HEIGHT)
    diagram.points(example.frames, GREY, "Frames", size=5, opacity=0.55)
    for component, (mean, offset) in enumerate(zip(ubm.means, example.offsets, strict=True)):
        colour, radii = PALETTE[component], np.sqrt(ubm.variances[component])
        first = component == 0
        diagram.ellipse(mean, radii, GREY, "UBM" * first, "dash")
        diagram.ellipse(mean + offset, radii, colour, "Adapted" * first)
        diagram.arrow(mean, mean + offset, colour, "Offset" * first)
        away = np.sign(mean - example.true_means[component]) * np.eye(len(mean))[-1]  # up or down
        diagram.label(mean + away * (radii + 0.5), f"<i>d</i><sub>{component + 1}</sub>", colour)
    diagram.points(example.true_means, _RED, "The speaker's true means", symbol="x")
    return _drawn(diagram, zoom=0.95)


def supervector_figure(example: Adaptation) -> go.Figure:
    """The same offsets, end to end."""
    components, features = example.offsets.shape
    figure = new_figure("Component and feature", "Offset from the UBM", HEIGHT, showlegend=True)
    places = np.arange(example.offsets.size).reshape(components, features)
    for c, (count, weight) in enumerate(zip(example.counts, example.weights, strict=True)):
        name = f"N<sub>{c + 1}</sub> = {count:.1f}, λ<sub>{c + 1}</sub> = {weight:.2f}"
        marks.bars(figure, places[c], example.offsets[c], PALETTE[c], name=name)
    true = (example.true_means - example.ubm.means).ravel()
    marks.points(figure, places.ravel(), true, _RED, 10, marker={"symbol": "x"}, name="True offset")
    ticks = [f"<i>d</i><sub>{c + 1},{f + 1}</sub>" for c, f in np.ndindex(places.shape)]
    figure.update_xaxes(tickvals=places.ravel(), ticktext=ticks, tickfont_size=15, showgrid=False)
    figure.update_traces(hovertemplate="%{y:.2f}<extra></extra>")
    return figure.update_yaxes(range=(-2.2, 2.2))


def orthogonal_figure(example: Projections) -> go.Figure:
    """NAP and FA: each metric's ellipse grows around the vector until it touches U."""
    diagram = _supervector_diagram(example)
    for name, colour, label, dash in (
        ("nap", _BLUE, "nap: the UBM's metric", "solid"),
        ("fa", _ORANGE, "fa: the utterance's metric", "dash"),
    ):
        fit = example.fits[name]
        radii = example.distance(name) / np.sqrt(fit.metric)
        diagram.ellipse(example.vector, radii, colour, dash=dash)
        diagram.line([example.vector, fit.fitted], colour, width=1.5, dash="dot")
        diagram.line([example.vector, fit.result], GREY, width=1, dash="dot")
        diagram.points(fit.fitted, colour, size=9)
        diagram.arrow(0 * fit.result, fit.result, colour, label, dash)
    diagram.label(example.fits["nap"].result, "<i>Pd</i>", _BLUE, xshift=-22, yshift=16)
    return _drawn(diagram, zoom=0.9)


def oblique_figure(example: Projections) -> go.Figure:
    """JFA: the nearest point in the plane of U and V, and then along U until V is met."""
    diagram = _supervector_diagram(example)
    jfa, oblique = example.fits["jfa"], example.fits["oblique"]
    diagram.line(_LONG * example.speaker, _GREEN, width=1)
    diagram.label(2.6 * example.speaker, "<b>V</b>, speakers", _GREEN, xshift=22, yshift=34)
    if diagram.solid:
        corners = np.array([(0, 0), (3.8, 0), (3.8, 2.4), (0, 2.4)])
        plane = corners @ [example.nuisance, example.speaker]
        diagram.hull(plane, _GREEN, i=[0, 0], j=[1, 2], k=[2, 3])
        diagram.ellipse(example.vector, example.distance("jfa") / np.sqrt(jfa.metric), _ORANGE)
        diagram.points(jfa.fitted, _ORANGE, size=9)
    path = [example.vector, jfa.fitted, jfa.result, jfa.fitted, jfa.nuisance]
    diagram.line(path, GREY, width=1.5, dash="dot")
    diagram.points(jfa.nuisance, GREY, size=9)
    diagram.arrow(0 * jfa.result, jfa.result, _GREEN, "jfa: keep the part in V")
    diagram.arrow(0 * jfa.result, oblique.result, _PINK, "oblique: remove the part in U", "dash")
    return _drawn(diagram, zoom=0.9)


def metrics_figure(example: Weightings) -> go.Figure:
    """The two vectors, and the points of length 1 under each comparison's weights."""
    dimensions = len(example.enroll)
    diagram = Diagram(
        _axis_titles(dimensions), [(-3.2, 3.2) if dimensions == 3 else (-2.5, 2.5)] * 3, HEIGHT
    )
    origin = np.zeros(dimensions)
    for name, weights in example.weights.items():
        dash = {"kl": "solid", "kl-kernel": "dot"}.get(name, "dash")
        diagram.ellipse(origin, weights**-0.5, _COMPARISONS[name], name, dash, filled=False)
    for side, vector in (("x", example.enroll), ("y", example.test)):
        diagram.arrow(origin, vector, GREY)
        diagram.label(vector, f"<i>d<sub>{side}</sub></i>", xshift=24)
    return _drawn(diagram, zoom=0.8)


def weights_figure(example: Weightings) -> go.Figure:
    figure = new_figure("", "Weight", HEIGHT - 190, showlegend=False, yaxis_dtick=1)
    components = [f"Component {c + 1}" for c in range(len(example.enroll))]
    for name, weights in example.weights.items():
        marks.bars(figure, components, weights, _COMPARISONS[name], name=name, **marks.VALUES_ABOVE)
    return figure.update_yaxes(range=(0, 1)).update_xaxes(showgrid=False)


def scores_figure(example: Weightings) -> go.Figure:
    figure = new_figure("", "Score", 175, showlegend=False, margin={"t": 10})
    names, scores = list(example.scores), list(example.scores.values())
    labels = marks.VALUES_ABOVE | {"texttemplate": "%{y:.3f}"}
    marks.bars(figure, names, scores, [_COMPARISONS[name] for name in names], **labels)
    return figure.update_yaxes(range=(-1, 3)).update_xaxes(showgrid=False, tickfont_size=14)


def speakers_figure(points: Array, reach: Array) -> go.Figure:
    """`points` is (speakers, takes, 3), nuisance first, and `reach` each axis's end."""
    diagram = Diagram(_ALONG[:2], [(-end, end) for end in reach], HEIGHT - 30)
    for colour, takes in zip(PALETTE, points, strict=False):
        diagram.points(takes[:, :2], colour, size=9, opacity=0.85)
    return diagram.figure().update_yaxes(scaleanchor=False).update_layout(margin={"t": 5})


def moves_figure(before: Array, after: Array, reach: Array) -> go.Figure:
    """The same in three dimensions, where two pictures side by side would each be too small."""
    diagram = Diagram(_ALONG, [(-end, end) for end in reach], HEIGHT)
    for speaker, (colour, starts, ends) in enumerate(zip(PALETTE, before, after, strict=False)):
        first = speaker == 0
        moves = np.stack([starts, ends, np.nan * ends], axis=1)  # a gap after each
        diagram.line(moves.reshape(-1, 3), colour, width=0.6)
        diagram.points(starts, colour, "Before projection" * first, symbol="circle-open", size=11)
        diagram.points(ends, colour, "After projection (nap)" * first, size=11)
    # One box whatever the nuisance's strength, so that nothing leaves the picture.
    return _drawn(diagram).update_scenes(aspectratio={"x": 1.4, "y": 0.8, "z": 0.8})


def _drawn(diagram: Diagram, zoom: float = 1) -> go.Figure:
    figure = diagram.figure(zoom)
    if diagram.solid:  # WebGL draws the house's translucent grid as white
        axis = {"gridcolor": _SOLID_GRID, "title_font_size": 14}
        figure.update_scenes(xaxis=axis, yaxis=axis, zaxis=axis)
    return figure


def _axis_titles(dimensions: int) -> list[str]:
    return [f"Component {axis + 1}" for axis in range(dimensions)]


def _supervector_diagram(example: Projections) -> Diagram:
    dimensions = len(example.vector)
    diagram = Diagram(_axis_titles(dimensions), [(-3, 4.2), (-0.7, 4), (-0.7, 3.3)], HEIGHT)
    diagram.line(_LONG * example.nuisance, _RED, width=1.5)
    diagram.label(3.2 * example.nuisance, "<b>U</b>, nuisance", _RED, xshift=20, yshift=-22)
    diagram.arrow(np.zeros(dimensions), example.vector, GREY)
    diagram.label(example.vector, "<i>d</i>", xshift=8, yshift=12)
    return diagram
