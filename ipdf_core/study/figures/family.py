"""The map of error rates over the plane of comparisons. A point's `customdata` is "a b"."""

from collections.abc import Collection, Mapping

import plotly.graph_objects as go

from ipdf_core.paper.family import NAMED, POWERS, Point
from ipdf_core.study.figures import marks
from ipdf_core.study.figures.style import GOOD_TO_POOR, GREY, PALETTE, new_figure

CHOSEN = PALETTE[5]
_INK = "#222222"  # the map is light on a dark page too


def family_map(errors: Mapping[Point, float], chosen: Point, unit: str) -> go.Figure:
    """Contours through the `errors` that are known, with the paper's comparisons marked."""
    across, up = "a: the power of the enrolment's weights", "b: the power of the test's weights"
    figure = new_figure(across, up, 490, hoverdistance=-1, margin_t=12)
    figure.add_contour(
        x=POWERS,
        y=POWERS,
        z=[[errors.get((a, b)) for a in POWERS] for b in POWERS],
        connectgaps=True,
        visible=len(errors) > 1,
        colorscale=GOOD_TO_POOR,
        line={"color": "rgba(0, 0, 0, 0.25)", "width": 1},
        colorbar={"title": {"text": unit}, "thickness": 12},
        hoverinfo="skip",
    )
    grid = [(a, b) for a in POWERS for b in POWERS]
    found = {
        "customdata": [f"{a:g} {b:g}" for a, b in grid],
        "text": [f"{errors[point]:.2f}" if point in errors else "not yet known" for point in grid],
        "hover": "a = %{x}, b = %{y}: %{text}<extra></extra>",
    }
    marks.points(figure, *_axes(grid), GREY, 4, **found)
    on_top = {"hover": False, "cliponaxis": False}
    marks.points(figure, *_axes(NAMED.values()), _INK, 9, **on_top)
    ring = {"symbol": "circle-open", "line": {"width": 4}}
    marks.points(figure, *_axes([chosen]), CHOSEN, 20, marker=ring, **on_top)
    for name, (a, b) in NAMED.items():
        value = f" {errors[a, b]:.2f}" if (a, b) in errors else ""
        inwards = {"xanchor": "right" if a == 1 else "left", "xshift": -12 if a == 1 else 12}
        inwards |= {"yshift": -16 if b == 1 else 16}
        look = {"font": {"color": _INK, "size": 15}, "bgcolor": "rgba(255, 255, 255, 0.8)"}
        figure.add_annotation(
            x=a, y=b, text=f"<b>{name}</b>{value}", showarrow=False, **inwards, **look
        )
    axis = {"range": (-0.03, 1.03), "dtick": 0.25, "showgrid": False, "fixedrange": True}
    return figure.update_layout(xaxis=axis, yaxis=axis)


def _axes(points: Collection[Point]) -> tuple[list[float], list[float]]:
    return [a for a, _ in points], [b for _, b in points]
