"""Figures of what breaks a system, from the tables of `ipdf_core.stress`."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from ipdf_core.study.figures import marks
from ipdf_core.study.figures.style import new_figure, plain

_AXES = {
    "snr": "Signal-to-noise ratio of the test recording (dB)",
    "seconds": "Length of the test recording (seconds, log scale)",
    "speech_seconds": "Speech in the test recording (seconds, log scale)",
}


def channel_grid(rates: pd.DataFrame, system: str) -> go.Figure:
    """One system's EERs, on the colour scale of all. An empty cell has too few trials."""
    channels = list(dict.fromkeys([*rates["enroll_channel"], *rates["test_channel"]]))
    own = rates[rates["system"] == system]
    grid = 100 * own.pivot_table("eer", "enroll_channel", "test_channel", dropna=False)
    grid = grid.reindex(index=channels, columns=channels)
    names = [plain(channel) for channel in channels]
    figure = new_figure("Test channel", "Enrolment channel", 130 + 44 * len(channels))
    scale = {"zmin": 0, "zmax": max(100 * rates["eer"].fillna(0).max(), 1), "showscale": False}
    hover = "Enrolled on %{y}, tested on %{x}: %{z:.1f}%<extra></extra>"
    look = {"x": names, "y": names, "hover": hover, "hoverongaps": False, **scale}
    marks.cells(figure, grid.to_numpy(float), 1, 14 if len(channels) < 7 else 10, 3, **look)
    figure.update_xaxes(showgrid=False).update_yaxes(showgrid=False, autorange="reversed")
    return figure.update_layout(
        title={"text": f"EER (%) of {plain(system)}", "font_size": 15}, margin={"t": 40, "r": 35}
    )


def against(rates: pd.DataFrame, column: str, colours: Mapping[str, str]) -> go.Figure:
    """A line of EER for each system, against `snr`, `seconds` or `speech_seconds`."""
    figure = new_figure(_AXES[column], "EER (%)", 380, showlegend=True)
    for system, own in rates.sort_values(column, kind="stable").groupby("system", sort=False):
        x, y, colour = own[column], 100 * own["eer"], colours.get(str(system))
        marks.line(
            figure, x, y, colour, name=plain(system), mode="lines+markers", hover="%{y:.1f}%"
        )
    ticks = sorted(rates[column].unique())
    figure.update_xaxes(
        type="linear" if column == "snr" else "log",
        tickvals=ticks,
        ticktext=[f"{tick:.3g}" for tick in ticks],
    )
    return figure.update_yaxes(rangemode="tozero").update_layout(hovermode="x unified")
