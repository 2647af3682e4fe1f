"""Utterances as points, their score matrix, and the subspaces' spectra."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ipdf_core.common.arrays import Array
from ipdf_core.study.figures import marks, style
from ipdf_core.study.figures.style import GREY, GRID, NONTARGET, TARGET, new_figure, plain

_MOST_ABOVE, _MOST_IN_LEGEND = 5, 16  # groups
_OPACITY = 0.85
_RING = {"symbol": "circle-open", "color": GREY, "line_width": 2.5}
_DIVERGING = [[0, NONTARGET], [0.5, "rgba(128, 128, 128, 0.05)"], [1, TARGET]]


def points_figure(
    coordinates: Array,
    groups: Sequence[str],
    ids: Sequence[str],
    axis: str,
    extent: Array | None = None,
    speakers: Sequence[str] | None = None,
    marked: Sequence[int] = (),
) -> go.Figure:
    """(n, 2 or 3) points, each with its id as custom data. The axes cover `extent`.

    Given each point's speaker, a flat picture ties it to its speaker's mean. The `marked`
    positions get a ring.
    """
    markers, flat = style.group_markers(groups), coordinates.shape[1] == 2
    figure = new_figure(height=380, showlegend=len(markers) <= _MOST_IN_LEGEND)
    notes = [f"{id_} by {who}" for id_, who in zip(ids, speakers, strict=True)] if speakers else ids
    if flat and speakers:
        _tie(figure, coordinates, np.array(speakers))

    def add(positions: Sequence[int], **trace: Any) -> None:
        place = dict(zip("xyz", coordinates[list(positions)].T, strict=False))
        figure.add_trace((go.Scatter if flat else go.Scatter3d)(mode="markers", **place, **trace))

    for name, marker in markers.items():
        members = [position for position, group in enumerate(groups) if group == name]
        add(
            members,
            name=plain(name) or "(none)",
            marker={**marker, "size": 7 if flat else 4, "opacity": _OPACITY},
            customdata=[ids[member] for member in members],
            hovertext=[plain(notes[member]) for member in members],
            hoverinfo="text+name",
        )
    if marked:
        add(marked, marker={**_RING, "size": 17 if flat else 9}, hoverinfo="skip", showlegend=False)
    axes: dict[str, Any] = {}
    for index, letter in enumerate("xyz"[: coordinates.shape[1]]):
        axes[f"{letter}axis"] = {"title_text": f"{axis} {index + 1}", "gridcolor": GRID}
        if extent is not None:
            low, high = extent[:, index].min(), extent[:, index].max()
            margin = 0.06 * (high - low) or 1
            axes[f"{letter}axis"]["range"] = [low - margin, high + margin]
    if len(markers) > _MOST_ABOVE:
        figure.update_layout(legend=style.BESIDE)
    if flat:
        # The rings alone say what is selected; Plotly would dim the rest in one picture only.
        return figure.update_traces(unselected_marker_opacity=_OPACITY).update_layout(**axes)
    for settings in axes.values():
        settings.update(showbackground=False, showticklabels=False, zeroline=False)
    return figure.update_layout(scene={**axes, "aspectmode": "cube"}, margin_t=0, margin_b=0)


def _tie(figure: go.Figure, points: Array, speakers: Array) -> None:
    """A line from each of `points` (n, 2) to the mean of its speaker's."""
    ends = np.full((len(points), 3, 2), np.nan)
    for speaker in dict.fromkeys(speakers):
        own = speakers == speaker
        ends[own, 0], ends[own, 1] = points[own], points[own].mean(axis=0)
    x, y = ends.reshape(-1, 2).T
    marks.line(figure, x, y, style.translucent(GREY, 0.5), 1, hover=False)


def score_matrix_figure(scores: Array, speakers: Sequence[str]) -> go.Figure:
    """(n, n) scores, in speaker order. The diagonal is left out: it would use up the colours."""
    shown = np.where(np.eye(len(scores), dtype=bool), np.nan, scores).astype(np.float32)
    known = np.abs(shown[~np.isnan(shown)])
    limit = float(np.percentile(known, 99)) if known.any() else 1
    figure = new_figure("Test speaker", "Enrolled speaker", 420)
    figure.add_heatmap(
        z=shown,
        zmin=-limit,
        zmax=limit,
        colorscale=_DIVERGING,
        colorbar={"title": "Raw score", "thickness": 12},
        hovertemplate="%{z:.3g}<extra></extra>",
    )
    names, starts, counts = np.unique(speakers, return_index=True, return_counts=True)
    ticks = {
        "tickvals": starts + (counts - 1) / 2,
        "ticktext": [plain(name) for name in names],
        "showgrid": False,
        "constrain": "domain",
    }
    return figure.update_layout(
        xaxis=ticks, yaxis={**ticks, "autorange": "reversed", "scaleanchor": "x"}
    )


def spectra_figure(spectra: Mapping[str, Array], nuisance_rank: int | None) -> go.Figure:
    figure = new_figure("Direction", "Variance under the UBM's metric", 340, showlegend=True)
    for name, values in spectra.items():
        label, colour = ("U, nuisance", NONTARGET) if name == "U" else ("V, speaker", TARGET)
        directions = np.arange(len(values)) + 1
        marks.points(figure, directions, values, colour, 4, name=label, mode="lines+markers")
    if nuisance_rank and "U" in spectra:
        line = {"color": NONTARGET, "dash": "dash", "width": 1.5}
        figure.add_vline(nuisance_rank, line=line, name="Rank of U in use", showlegend=True)
    return figure.update_yaxes(type="log", dtick="D2", minorloglabels="complete")
