"""The four plots. Curves differ by dashes or markers as well as by colour, to be told in grey."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from scipy.special import logit

from ipdf_core.common.arrays import Array
from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.curve import Curve
from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.study.figures import curves
from ipdf_core.study.figures.printed.layout import Key, Layout
from ipdf_core.study.figures.style import NONTARGET, TARGET

_DASHES = [(), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (9, 2), (4, 1, 1, 1, 1, 1), (2, 3), (1, 3)]
_LINES = [{"linewidth": width, "dashes": dashes} for width, dashes in product((1.1, 0.6), _DASHES)]
_MARKERS = list(product(("white", None), "os^vDPX*"))  # hollow, then filled
_GUIDE: dict[str, Any] = {"color": "0.45", "linewidth": 0.6, "linestyle": ":"}
_PRIORS = np.array([0.0001, 0.001, 0.01, 0.1, 0.5, 0.9, 0.99])
_SPARSE_TICKS = np.array([0.0001, 0.01, 1, 10, 40, 80]) / 100


@dataclass(frozen=True, eq=False)
class Series:
    """`number` picks the dashes and the marker, and is the same in every panel."""

    label: str
    number: int
    colour: str
    trials: ScoredTrials


@dataclass(frozen=True, eq=False)
class Drawing:
    panels: dict[str, list[Series]]  # by title
    cost: Cost
    bands: bool

    @property
    def series(self) -> list[Series]:
        return [series for panel in self.panels.values() for series in panel]

    @property
    def distinct(self) -> list[Series]:
        """One series of each label, for the legend."""
        return sorted({s.number: s for s in self.series}.values(), key=lambda s: s.number)


def det(drawing: Drawing) -> tuple[Layout, Key]:
    layout = Layout(list(drawing.panels), 2.6 if len(drawing.panels) == 1 else 2.3)
    marks = {s: curves.det_marks(s.trials.curve, drawing.cost) for s in drawing.series}
    limits = curves.det_ranges([s.trials.curve for s in marks], list(marks.values()))
    for axes, panel in zip(layout.panels, drawing.panels.values(), strict=True):
        _probit_axes(axes, limits, layout.narrow)
        for series in panel:
            if drawing.bands and (outline := curves.det_outline(series.trials)):
                axes.fill(*outline, color=series.colour, alpha=0.15, linewidth=0)
            _, miss, false_alarm = curves.probit(curves.det_points(series.trials.curve)).T
            axes.plot(false_alarm, miss, **_dashed(series))
            x = curves.probit(marks[series][:, 2]).clip(*limits[0])  # a rate of 0 is on the edge
            y = curves.probit(marks[series][:, 1]).clip(*limits[1])
            axes.plot(x[:1], y[:1], **_point("o", series.colour))
            axes.plot(x[1:], y[1:], **_point("D", series.colour))
    layout.label("False-alarm rate (%)", "Miss rate (%)")
    key = [(Line2D([], [], **_dashed(s)), s.label) for s in drawing.distinct]
    points = {"EER": "o", "minDCF": "D"}
    return layout, key + [(Line2D([], [], **_point(m, "0.2")), name) for name, m in points.items()]


def bayes(drawing: Drawing) -> tuple[Layout, Key]:
    def lines(curve: Curve, _: Sequence[Series]) -> tuple[Array, dict[str, Array]]:
        priors, costs = curves.bayes_errors(curve, drawing.cost)
        return logit(priors), costs

    layout, key = _pairs(drawing, lines)
    ticks = _PRIORS[1::2] if layout.narrow else _PRIORS
    for axes in layout.panels:
        axes.set_xticks(logit(ticks), [f"{prior:g}" for prior in ticks])
        axes.set_ylim(*curves.COST_RANGE)
        for prior in drawing.cost.priors:
            axes.axvline(logit(prior), **_GUIDE)
    layout.label("Target prior", "Normalised Bayes error")
    return layout, key


def tippett(drawing: Drawing) -> tuple[Layout, Key]:
    layout, key = _pairs(drawing, lambda curve, panel: curves.tippett(curve, _range(panel)))
    for axes in layout.panels:
        axes.axvline(0, **_GUIDE)
    layout.label("log₁₀ likelihood ratio", "Trials at or above it (%)")
    return layout, key


def distribution(drawing: Drawing) -> tuple[Layout, Key]:
    """A panel for each series. The groups of one system share their axis of scores."""
    shown = [(title, s, panel) for title, panel in drawing.panels.items() for s in panel]
    titles = [", ".join(filter(None, [title, series.label])) for title, series, _ in shown]
    layout = Layout(titles, 1.8 if len(shown) == 1 else 1.05)
    looks: dict[str, dict[str, Any]] = {
        "Targets": {"facecolor": "none", "edgecolor": TARGET, "hatch": "/////"},
        "Non-targets": {"facecolor": (NONTARGET, 0.45), "edgecolor": NONTARGET},
    }
    for axes, (title, series, panel) in zip(layout.panels, shown, strict=True):
        limits = _range(panel if title else [series])
        edges, *shares = curves.histograms(series.trials.curve, limits)
        for values, look in list(zip(shares, looks.values(), strict=True))[::-1]:
            axes.stairs(values, edges, fill=True, linewidth=0.8, **look)
        axes.set_xlim(*limits)
    layout.label("Score", "Share of the class (%)")
    return layout, [(Patch(linewidth=0.8, **look), name) for name, look in looks.items()]


def _range(panel: Sequence[Series]) -> curves.Range:
    return curves.score_range(*(series.trials.curve for series in panel))


def _pairs(
    drawing: Drawing, lines: Callable[[Curve, Sequence[Series]], tuple[Array, dict[str, Array]]]
) -> tuple[Layout, Key]:
    """A solid and a dashed line for each series, which its marker tells from the others."""
    layout, dashes = Layout(list(drawing.panels), 2.0), _DASHES[:2]
    for axes, panel in zip(layout.panels, drawing.panels.values(), strict=True):
        for place, series in enumerate(panel):
            x, pair = lines(series.trials.curve, panel)
            every = (0.16 * (place + 0.5) / len(panel), 0.16)  # staggered, lest they coincide
            for y, dash in zip(pair.values(), dashes, strict=True):
                axes.plot(x, y, dashes=dash, markevery=every, **_marked(series))
        axes.margins(x=0)
    key = [(Line2D([], [], **_marked(s)), s.label) for s in drawing.distinct]
    kinds = [Line2D([], [], color="0.2", linewidth=0.9, dashes=dash) for dash in dashes]
    return layout, [*key, *zip(kinds, pair, strict=True)]


def _probit_axes(axes: Axes, limits: tuple[curves.Range, curves.Range], narrow: bool) -> None:
    for axis, (low, high) in zip((axes.xaxis, axes.yaxis), limits, strict=True):
        ticks = _SPARSE_TICKS if narrow else curves.DET_TICKS
        if high - low > 4:  # 0.5 would touch its neighbours
            ticks = ticks[ticks != 0.005]
        axis.set_ticks(curves.probit(ticks), [f"{100 * tick:g}" for tick in ticks])
    axes.axline((0, 0), slope=1, color="0.75", linewidth=0.5)
    axes.set(xlim=limits[0], ylim=limits[1])


def _dashed(series: Series) -> dict[str, Any]:
    return {"color": series.colour, **_LINES[series.number]}


def _marked(series: Series) -> dict[str, Any]:
    face, marker = _MARKERS[series.number]
    look = {"marker": marker, "markersize": 3.5, "markeredgewidth": 0.7, "linewidth": 0.9}
    return {"color": series.colour, "markerfacecolor": face or series.colour, **look}


def _point(marker: str, colour: str) -> dict[str, Any]:
    look = {"markersize": 3.5, "markeredgecolor": "black", "markeredgewidth": 0.4, "zorder": 3}
    return {"marker": marker, "color": colour, "linestyle": "none", "clip_on": False, **look}
