"""A measure against a number, such as the EER against age: its points, and its plot on a screen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.columns import MEASURES
from ipdf_core.evaluation.conditions import MIXED, sides_of, title_of, values_of
from ipdf_core.evaluation.measures import Role
from ipdf_core.study.figures import marks
from ipdf_core.study.figures.style import new_figure, plain
from ipdf_core.study.results import Results

_WHOSE = {"test_": "{} of the test", "enroll_": "{} of the enrolment"}


@dataclass(frozen=True, eq=False)
class Trend:
    across: str  # the axes' titles
    up: str
    note: str
    lines: dict[str, pd.DataFrame]  # by system, a row a bin: bin, x, y, low and high

    @classmethod
    def of(cls, table: Results, systems: Sequence[str] = ()) -> "Trend":
        """The first measure of a table that is split by one number."""
        analysis, question = table.analysis, table.question
        titles = [title_of(name, analysis.conditions) for name in question.by]
        if len(titles) != 1 or titles[0] not in analysis.numbers:
            known = ", ".join(analysis.numbers) or "none"
            raise InputError(f"A trend is against one number. These trials have {known}.")
        (title,), measure = titles, next((m for m in question.shown if m.draws), MEASURES["eer"])
        keys, lines = [measure.key + end for end in ("", "_low", "_high")], {}
        for result in map(analysis.__getitem__, systems or analysis.names):
            rows = [row for row in table.rows if row.result is result and row.cost == analysis.cost]
            if (bins := values_of(result.table, question.by[0])) is None:
                continue
            middles = pd.Series(sides_of(result.table, title)[-1]).groupby(bins.array).median()
            line = pd.DataFrame([row.values for row in rows]).reindex(columns=keys).astype(float)
            line = line.set_axis(["y", "low", "high"], axis=1) * (100 if measure.percent else 1)
            line["bin"] = [row.label for row in rows]
            line["x"] = line["bin"].map(middles.drop(MIXED, errors="ignore")).astype(float)
            lines[result.name] = line.dropna(subset=["x", "y"])
        if all(line.empty for line in lines.values()):
            raise InputError(f"No bin of {title} has the trials for this measure. Use fewer bins.")
        side = next((side for side in _WHOSE if title.startswith(side)), "")
        both = "{} of both sides" if f"test_{title}" in analysis.numbers else "{}"
        note = "A point a bin, at its median. Shaded: 95% intervals, where a bin has five speakers."
        note += f" Errors are at {question.rule} of all trials." * (
            measure.role == Role.AT_THRESHOLD
        )
        note += f" The cost is {analysis.cost}." * measure.costed
        return cls(
            _WHOSE.get(side, both).format(title.removeprefix(side)), measure.heading, note, lines
        )


def trend_figure(trend: Trend, colours: Mapping[str, str]) -> go.Figure:
    figure = new_figure(plain(trend.across), trend.up, height=440)
    for name, line in trend.lines.items():
        colour, own = colours[name], {"name": plain(name), "legendgroup": name}
        # A bin without an interval breaks the band, and one that stands alone is a bar.
        for _, run in line.dropna().groupby(line["low"].isna().cumsum()):
            x, y = np.append(run["x"], run["x"][::-1]), np.append(run["low"], run["high"][::-1])
            shade = {"fill": "toself", "showlegend": False, "width": int(len(run) == 1), **own}
            marks.area(figure, x, y, colour, 0.15, hover=False, **shade)
        texts = [
            f"{row.bin}: {row.y:.3g}" + f" ({row.low:.3g} to {row.high:.3g})" * pd.notna(row.low)
            for row in line.itertuples()
        ]
        look = {"mode": "lines+markers", "text": [*map(plain, texts)], "hover": "%{text}", **own}
        marks.line(figure, line["x"], line["y"], colour, **look)
    return figure.update_layout(yaxis_rangemode="tozero", showlegend=True)
