"""Points, arrows and ellipses that draw alike in two and in three dimensions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from ipdf_core.common.arrays import Array
from ipdf_core.study.figures.style import GRID, new_figure, translucent

_TURN = np.linspace(0, 2 * np.pi, 73)
_CAMERA = {"eye": {"x": 0.85, "y": -1.4, "z": 0.6}, "center": {"x": 0, "y": 0, "z": -0.15}}


class Diagram:
    """Axes of one scale, so that angles are true. A mark with a `name` enters the legend."""

    def __init__(
        self, titles: Sequence[str], limits: Sequence[tuple[float, float]], height: int
    ) -> None:
        self.solid = len(titles) == 3
        self._traces: list[dict[str, Any]] = []
        self._labels: list[dict[str, Any]] = []
        self._titles, self._limits, self._height = titles, limits, height

    def points(self, points: ArrayLike, colour: str, name: str = "", **marker: Any) -> None:
        """`points` is (n, dimensions), or one point."""
        marker = {"color": colour, "size": 10, **marker}
        if self.solid:  # where markers come out larger
            marker["size"] *= 0.3 if marker.get("symbol") == "x" else 0.6
        self._add(points, name, mode="markers", marker=marker)

    def line(
        self, points: ArrayLike, colour: str, name: str = "", width: float = 2, dash: str = "solid"
    ) -> None:
        line = {"color": colour, "width": width, "dash": dash}
        if self.solid:  # where lines come out thinner, and dashes ragged
            line |= {"width": 2 * width, "dash": "solid"}
        self._add(points, name, mode="lines", line=line)

    def arrow(
        self, start: Array, end: Array, colour: str, name: str = "", dash: str = "solid"
    ) -> None:
        self.line([start, end], colour, name, 3, dash)
        if self.solid:
            self.points(end, colour, symbol="diamond", size=8)
        elif np.linalg.norm(end - start) > 0.05:
            angle = np.degrees(np.arctan2(*(end - start)))
            self.points(end, colour, symbol="arrow", size=14, angle=angle)

    def ellipse(
        self,
        centre: Array,
        radii: Array,
        colour: str,
        name: str = "",
        dash: str = "solid",
        filled: bool = True,
    ) -> None:
        """Aligned with the axes. In three dimensions, an ellipsoid with its three equators."""
        ring = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
        if not self.solid:
            self.line(centre + radii * ring, colour, name, 1.5, dash)
            if filled:
                self._traces[-1] |= {"fill": "toself", "fillcolor": translucent(colour, 0.07)}
            return
        equators = [
            np.vstack([np.insert(ring, axis, 0, axis=1), [np.nan] * 3]) for axis in range(3)
        ]
        self.line(centre + radii * np.vstack(equators), colour, name, 1, dash)
        if filled and radii.min() > 1e-3:
            levels = np.linspace(-1, 1, 11)
            sphere = [np.insert(ring[:-1:4] * np.sqrt(1 - z**2), 2, z, axis=1) for z in levels]
            self.hull(centre + radii * np.vstack(sphere), colour, alphahull=0)

    def hull(self, corners: Array, colour: str, **mesh: Any) -> None:
        """A faint surface, in three dimensions."""
        self._add(corners, "", type="mesh3d", color=colour, opacity=0.1, **mesh)

    def label(self, point: Array, text: str, colour: str | None = None, **shift: int) -> None:
        """`xshift` and `yshift` are in pixels."""
        place = dict(zip("xyz", map(float, point), strict=False))
        font = {"size": 16, "color": colour}
        self._labels.append({**place, "text": text, "font": font, "showarrow": False, **shift})

    def figure(self, zoom: float = 1) -> go.Figure:
        """`zoom` enlarges a three-dimensional diagram."""
        # The revision keeps a visitor's view while sliders move.
        across, up = self._titles[:2]
        figure = new_figure(across, up, self._height, uirevision=len(self._titles))
        figure.add_traces(self._traces)
        if not self.solid:
            figure.update_xaxes(range=self._limits[0])
            figure.update_yaxes(range=self._limits[1], scaleanchor="x")
            return figure.update_layout(annotations=self._labels)
        spans = np.ptp(self._limits[:3], axis=1)
        scene: dict[str, Any] = {
            f"{axis}axis": {
                "title": {"text": title, "font": {"size": 12}},
                "range": limits,
                "showbackground": False,
                "showticklabels": False,
                "showspikes": False,
                "nticks": 5,
                "gridcolor": GRID,
                "zeroline": False,
            }
            for axis, title, limits in zip("xyz", self._titles, self._limits, strict=False)
        }
        scene["aspectratio"] = dict(zip("xyz", zoom * spans / spans.prod() ** (1 / 3), strict=True))
        scene |= {"camera": _CAMERA, "annotations": self._labels}
        return figure.update_layout(scene=scene, margin={"l": 0, "r": 0, "b": 0})

    def _add(self, points: ArrayLike, name: str, **style: Any) -> None:
        self._traces.append(
            {
                "type": "scatter3d" if self.solid else "scatter",
                **dict(zip("xyz", np.atleast_2d(np.asarray(points, float)).T, strict=False)),
                "name": name,
                "showlegend": bool(name),
                "hoverinfo": "skip",
                **style,
            }
        )
