"""Figures of augmented densities, score-spaces and sequence classifiers."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from ipdf_core.augmented import examples
from ipdf_core.augmented.classifier import SYSTEMS
from ipdf_core.augmented.clips import Clips
from ipdf_core.augmented.density import Augmented, Normaliser
from ipdf_core.augmented.outcome import Outcome
from ipdf_core.common.arrays import Array
from ipdf_core.study.figures import marks
from ipdf_core.study.figures.style import GREY, PALETTE, colours, new_figure, plain, translucent

SYSTEM_COLOURS = colours(SYSTEMS)
_BASE_LINE = {"color": GREY, "dash": "dash", "width": 2}
_SVM_LINE = {"color": PALETTE[2], "width": 2.5}
_HEIGHT = 380


def density_figure(model: Augmented, normaliser: Normaliser) -> go.Figure:
    """A one-dimensional augmented density over its base model."""
    x = np.sinh(np.linspace(-5, 5, 2001))
    points = examples.on_the_line(x)
    density = np.exp(model.log_density(points, normaliser))
    base = np.exp(examples.augmented_mixture((0, 0), (0, 0)).log_unnormalised(points))
    reach = max(np.abs(x[density > density.max() / 200]).max(), 8)
    figure = new_figure("Observation o", "Density", 460, xaxis_range=(-reach, reach))
    figure.add_scatter(x=x, y=base, name="Base GMM", line=_BASE_LINE)
    return marks.area(figure, x, density, PALETTE[0], 0.15, width=2, name="Augmented")


def input_figure(problem: examples.TwoClasses) -> go.Figure:
    """The classes on their line, and where each classifier changes its mind."""
    figure = new_figure("Input o", "Points", _HEIGHT, barmode="overlay")
    for k, name in enumerate("AB"):
        own = problem.inputs[problem.labels == k]
        style = {"marker_color": PALETTE[k], "opacity": 0.6, "xbins": {"size": 0.4}}
        figure.add_histogram(x=own, name=f"Class {name}", **style)
    x = np.linspace(problem.inputs.min(), problem.inputs.max(), 1000)
    ratio, rest = problem.coordinates(x)
    for score, line in ((ratio, _BASE_LINE), (ratio + rest, _SVM_LINE)):
        for crossing in x[1:][np.diff(score > 0)]:
            figure.add_vline(crossing, line=line, opacity=1)
    return figure


def fisher_figure(problem: examples.TwoClasses, marked: Array) -> go.Figure:
    """The line's image under one shared GMM, with the `marked` inputs (2,)."""
    figure = new_figure("Derivative for the first mean", "Derivative for the second mean", _HEIGHT)
    return _image(figure, problem, lambda x: examples.fisher_points(x).T, marked)


def generative_figure(problem: examples.TwoClasses, marked: Array) -> go.Figure:
    """The generative score-space, seen along the ratio and along the SVM's alpha."""
    figure = new_figure("Log-likelihood ratio", "α′ derivatives + bias", _HEIGHT)
    _image(figure, problem, problem.coordinates, marked)
    rest = problem.coordinates(problem.inputs)[1]
    y = np.array([rest.min() - 1, rest.max() + 1])
    figure.add_scatter(x=0 * y, y=y, mode="lines", name="Base boundary", line=_BASE_LINE)
    figure.add_scatter(x=-y, y=y, mode="lines", name="SVM boundary", line=_SVM_LINE)
    return figure.update_layout(xaxis_range=(-4, 13))


def _image(
    figure: go.Figure, problem: examples.TwoClasses, place: Callable[[Array], Array], marked: Array
) -> go.Figure:
    hover = "o = %{customdata:.2f}<extra></extra>"
    for k in (0, 1):
        own = problem.inputs[problem.labels == k]
        x, y = place(own)
        marks.points(figure, x, y, PALETTE[k], marker={"opacity": 0.5}, customdata=own, hover=hover)
    x, y = place(marked)
    ring = {"symbol": "circle-open", "line_width": 3}
    text = [f"{value:+.0f}".replace("-", "−") for value in marked]
    labels = {"text": text, "textposition": ["bottom left", "top left"], "hoverinfo": "text"}
    return marks.points(figure, x, y, PALETTE[5], 15, mode="markers+text", marker=ring, **labels)


def sequences_figure(clips: Clips, shown: int = 20) -> go.Figure:
    """The first few one-dimensional sequences, coloured by class."""
    figure = new_figure("Frame", "Value", _HEIGHT, xaxis_dtick=1)
    for label, colour in zip(np.unique(clips.labels), PALETTE[3:], strict=False):
        own = clips[clips.labels == label].sequences[:shown]
        x = np.concatenate([np.r_[1 : len(each) + 1, np.nan] for each in own])
        y = np.concatenate([np.r_[each[:, 0], np.nan] for each in own])
        marks.line(figure, x, y, colour, 1.5, name=plain(label), opacity=0.8)
    return figure


def errors_figure(outcomes: Mapping[str, Outcome]) -> go.Figure:
    """A group of bars for each score-space."""
    figure = new_figure("Score-space", "Test error (%)", _HEIGHT, yaxis_range=(0, 62))
    for system, colour in SYSTEM_COLOURS.items():
        y = [100 * outcome.error(system) for outcome in outcomes.values()]
        labels = {"texttemplate": "%{y:.0f}", "textposition": "outside"}
        marks.bars(figure, list(outcomes), y, colour, name=system, **labels)
    return figure


def confusion_figure(outcome: Outcome, system: str) -> go.Figure:
    """Mistakes are shaded by their count; the diagonal would otherwise drown them."""
    counts, places = outcome.confusion(system), np.arange(len(outcome.classes))
    names = [plain(name) for name in outcome.classes]
    mistakes = counts - np.diag(counts.diagonal())
    shades = mistakes / max(mistakes.max(), 1) - np.diag(counts.diagonal() > 0)
    right, wrong = translucent(PALETTE[0], 0.3), translucent(PALETTE[5], 0.75)
    figure = new_figure("Class given", "True class", _HEIGHT)
    figure.add_heatmap(
        z=shades,
        zmin=-1,
        zmax=1,
        colorscale=[right, translucent(GREY, 0.08), wrong],
        showscale=False,
        xgap=2,
        ygap=2,
        hovertext=[[f"{names[i]} as {names[j]}: {counts[i, j]}" for j in places] for i in places],
        hoverinfo="text",
    )
    if len(names) <= 20:
        rows, columns = np.nonzero(counts)
        text = counts[rows, columns].astype(str)
        figure.add_scatter(x=columns, y=rows, text=text, mode="text", hoverinfo="skip")
    axis = {"tickvals": places, "ticktext": names, "showgrid": False}
    edges = (-0.5, len(names) - 0.5)
    return figure.update_layout(xaxis=axis | {"range": edges}, yaxis=axis | {"range": edges[::-1]})


def agreement_figure(kernel: Array, comparison: Array) -> go.Figure:
    """Each pair of different utterances, under both (n, n) matrices."""
    pairs = np.triu_indices(len(kernel), 1)
    figure = new_figure("Inner product in the Fisher score-space", "fisher comparison", _HEIGHT)
    ends = [kernel[pairs].min(), kernel[pairs].max()]
    figure.add_scatter(x=ends, y=ends, mode="lines", name="Equal", line=_BASE_LINE)
    x, y = kernel[pairs], comparison[pairs]
    return marks.points(figure, x, y, PALETTE[0], name="Pair of utterances")


def gap_figure(relevances: Sequence[float], gaps: Sequence[float], chosen: float) -> go.Figure:
    log = {"type": "log", "dtick": 1, "exponentformat": "power"}
    figure = new_figure("Relevance factor", "Largest gap over largest score", _HEIGHT)
    figure.add_scatter(x=relevances, y=gaps, mode="lines+markers", line_color=PALETTE[0])
    return figure.add_vline(chosen, line=_BASE_LINE).update_layout(xaxis=log, yaxis=log)
