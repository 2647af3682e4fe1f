"""Identification and clustering."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from ipdf_core.common.arrays import Array
from ipdf_core.scoring.trials.splits import evenly
from ipdf_core.study.figures import marks
from ipdf_core.study.figures.style import GREY, PALETTE, TARGET, group_markers, new_figure, plain
from ipdf_core.verifier.clustering import Tree
from ipdf_core.verifier.identification import Ranking
from ipdf_core.verifier.turns import Turn

_MOST_NAMED, _LONGEST_NAME = 24, 24  # leaves whose names fit on a phone; letters
_LLR = "Log-likelihood ratio"
_DASHED = {"color": PALETTE[5], "dash": "dash", "width": 2}


def ranking_figure(ranking: Ranking) -> go.Figure:
    """The best candidates, and the level that a name needs."""
    values = ranking.scores if ranking.llrs is None else ranking.llrs
    names = [plain(name) for name in ranking.speakers]
    figure = new_figure("Score" if ranking.llrs is None else _LLR, "Enrolled speaker", 340)
    colours = [TARGET if ranking.speaker else GREY] + [GREY] * (len(names) - 1)
    marks.bars(figure, values, names, colours, orientation="h", hover="%{x:.2f}<extra></extra>")
    if ranking.threshold is not None:
        figure.add_vline(ranking.threshold, line=_DASHED, name="Threshold", showlegend=True)
    return figure.update_yaxes(type="category", autorange="reversed", showgrid=False)


def timeline_figure(turns: Sequence[Turn], seconds: float) -> go.Figure:
    """A lane for each speaker. A bar's `customdata` is its start and its end."""
    lanes = list(dict.fromkeys(turn.speaker for turn in turns))
    figure = new_figure("Seconds", "Speaker", 110 + 40 * len(lanes), barmode="overlay")
    spans = np.array([(turn.start, turn.end) for turn in turns])
    colours = [PALETTE[lanes.index(t.speaker) % len(PALETTE)] if t.speaker else GREY for t in turns]
    look = {"base": spans[:, 0], "customdata": spans.tolist(), "orientation": "h"}
    hover = "%{y}: %{customdata[0]:.1f} to %{customdata[1]:.1f} s<extra></extra>"
    marks.bars(
        figure, np.ptp(spans, axis=1), [plain(t.title) for t in turns], colours, hover=hover, **look
    )
    figure.update_xaxes(range=[0, seconds])
    return figure.update_yaxes(type="category", autorange="reversed", showgrid=False)


def cmc_figure(cmc: Array) -> go.Figure:
    """The cumulative match characteristic."""
    figure = new_figure("Rank", "Speaker found by that rank (%)", 340)
    ranks, hover = np.arange(len(cmc)) + 1, "Rank %{x}: %{y:.1f}%<extra></extra>"
    look = {"mode": "lines+markers", "line": {"shape": "hv"}, "marker": {"size": 5}}
    marks.line(figure, ranks, 100 * cmc, TARGET, hover=hover, **look)
    ticks = [step * 10**power for power in range(6) for step in (1, 2, 5)]
    return figure.update_xaxes(type="log", tickvals=ticks)


def dendrogram_figure(
    tree: Tree, speakers: int, ids: Sequence[str], labels: Sequence[str] | None
) -> go.Figure:
    """Branches are coloured by cluster, and leaves by their label, where there is one."""
    size, order, groups = len(tree), tree.order(), tree.cut(speakers)
    # A recording scored against itself would dwarf the rest, so leaves start just past the data.
    floor = tree.levels[0] + 0.05 * (np.ptp(tree.levels) or 1)
    places = np.concatenate([np.argsort(order) + 1.0, np.zeros(size - 1)])
    heights = np.concatenate([np.full(size, floor), tree.levels])
    turns = np.cumsum(np.diff(groups[order], prepend=0) != 0)[np.argsort(order)]
    shades = [PALETTE[(turn - 1) % 2 * 4] for turn in turns]
    branches: dict[str, list[tuple[float, float]]] = {}
    for merge, (left, right) in enumerate(tree.pairs):
        node = size + merge
        places[node] = (places[left] + places[right]) / 2
        shades.append(shades[left] if merge < size - speakers else GREY)
        corners = ((left, left), (left, node), (right, node), (right, right))
        path = [(places[x], heights[y]) for x, y in corners]
        branches.setdefault(shades[node], []).extend([*path, (np.nan, np.nan)])

    title = "Recordings" if size <= _MOST_NAMED else "Recordings (hover for those not named)"
    figure = new_figure(title, f"Mean {_LLR.lower() if tree.calibrated else 'score'}", 480)
    for shade, path in branches.items():
        x, y = np.array(path).T
        marks.line(figure, x, y, shade, 1.5, hover=False)
    owners = labels or [f"Cluster {group}" for group in groups]
    markers = group_markers([owners[leaf] for leaf in order])
    colours, symbols = ([markers[owner][part] for owner in owners] for part in ("color", "symbol"))
    notes = [f"{plain(id_)}<br>{plain(owner)}" for id_, owner in zip(ids, owners, strict=True)]
    leaves = {"marker": {"symbol": symbols}, "hovertext": notes, "hoverinfo": "text"}
    marks.points(figure, places[:size], heights[:size], colours, 9 if size < 200 else 5, **leaves)
    if 1 < speakers < size:
        level = tree.levels[size - speakers - 1 :][:2].mean()
        figure.add_hline(level, line=_DASHED, name="Merging stops", showlegend=True)
    named = evenly(np.arange(size), _MOST_NAMED)
    figure.update_xaxes(
        tickvals=named + 1,
        ticktext=[plain(_ending(ids[leaf])) for leaf in order[named]],
        tickangle=-90,
        tickfont_size=10,
        ticks="outside",
        showgrid=False,
        range=[0, size + 1],
    )
    return figure.update_yaxes(autorange="reversed")


def _ending(name: str) -> str:
    """Files differ most at the ends of their names."""
    return name if len(name) <= _LONGEST_NAME else "…" + name[1 - _LONGEST_NAME :]
