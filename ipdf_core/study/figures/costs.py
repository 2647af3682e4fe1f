"""What systems cost in all, against the number of trials."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from ipdf_core.paper.costs import UnitCost
from ipdf_core.study.figures import marks
from ipdf_core.study.figures.style import DOTTED, new_figure, plain


def cost_lines(
    costs: Mapping[str, UnitCost],
    utterances: int,
    trials: int,
    colours: Mapping[str, str],
    unit: str,
) -> go.Figure:
    """From one trial an utterance to well past the workspace's own number of `trials`."""
    across = f"Trials among these {utterances:,} utterances (log scale)"
    figure = new_figure(across, f"{unit} in all (log scale)", showlegend=True)
    counts = np.geomspace(min(utterances, trials), 30 * max(utterances, trials), 60)
    for name, cost in costs.items():
        hover = "%{y:.3~s} for %{x:,.0f} trials"
        totals = utterances * cost.utterance + counts * cost.trial
        marks.line(figure, counts, totals, colours[name], 2.5, name=plain(name), hover=hover)
    figure.add_vline(trials, line=DOTTED, name=f"The workspace's {trials:,}", showlegend=True)
    axis = {"type": "log", "dtick": 1, "exponentformat": "SI"}
    return figure.update_layout(xaxis=axis, yaxis=axis)
