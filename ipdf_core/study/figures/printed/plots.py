"""The plots. Curves differ by dashes or markers as well as by colour, to be told in grey."""

from collections.abc import Callable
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
from ipdf_core.study.figures.trends import Trend

_DASHES = [(), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (9, 2), (4, 1, 1, 1, 1, 1), (2, 3), (1, 3)]
_LINES = [{"linewidth": width, "dashes": dashes} for width, dashes in product((1.1, 0.6), _DASHES)]
_MARKERS = list(product(("white", None), "os^vDPX*"))  # hollow, then filled
_GUIDE: dict[str, Any] = {"color": "0.45", "linewidth": 0.6, "linestyle": ":"}
_PRIORS = np.array([0.0001, 0.001, 0.01, 0.1, 0.5, 0.9, 0.99])
_SPARSE_TICKS = np.array([0.0001, 0.01, 1, 10, 40, 80]) / 100

Panel = dict[str, ScoredTrials]  # by label
_Lines = Callable[[Curve, Panel], tuple[Array, dict[str, Array]]]  # x, and each y by its name


@dataclass(frozen=True, eq=False)
class Drawing:
    panels: dict[str, Panel]  # by title
    colours: dict[str, str]  # by label, whose place here picks its dashes and its marker
    cost: Cost
    bands: bool

    def dashed(self, label: str) -> dict[str, Any]:
        return {"color": self.colours[label], **_LINES[list(self.colours).index(label)]}


def det(drawing: Drawing) -> tuple[Layout, Key]:
    height = 2.6 if len(drawing.panels) == 1 else 2.3
    layout = Layout(list(drawing.panels), height, "False-alarm rate (%)", "Miss rate (%)")
    every = [trials.curve for panel in drawing.panels.values() for trials in panel.values()]
    marks = {curve: curves.det_marks(curve, drawing.cost) for curve in every}
    limits = curves.det_ranges(every, list(marks.values()))
    for axes, panel in zip(layout.panels, drawing.panels.values(), strict=True):
        _probit_axes(axes, limits, layout.narrow)
        for label, trials in panel.items():
            colour = drawing.colours[label]
            if drawing.bands and (outline := curves.det_outline(trials)):
                axes.fill(*outline, color=colour, alpha=0.15, linewidth=0)
            _, miss, false_alarm = curves.probit(curves.det_points(trials.curve)).T
            axes.plot(false_alarm, miss, **drawing.dashed(label))
            x, y = curves.det_places(marks[trials.curve], limits)
            axes.plot(x[:1], y[:1], **_point("o", colour))
            axes.plot(x[1:], y[1:], **_point("D", colour))
    looks = [(drawing.dashed(label), label) for label in drawing.colours]
    looks += [(_point("o", "0.2"), "EER"), (_point("D", "0.2"), "minDCF")]
    return layout, [(Line2D([], [], **look), label) for look, label in looks]


def bayes(drawing: Drawing) -> tuple[Layout, Key]:
    def lines(curve: Curve, _: Panel) -> tuple[Array, dict[str, Array]]:
        priors, costs = curves.bayes_errors(curve, drawing.cost)
        return logit(priors), costs

    layout = Layout(list(drawing.panels), 2.0, "Target prior", "Normalised Bayes error")
    key, ticks = _pairs(drawing, layout, lines), _PRIORS[1::2] if layout.narrow else _PRIORS
    for axes in layout.panels:
        axes.set_xticks(logit(ticks), [f"{prior:g}" for prior in ticks])
        axes.set_ylim(*curves.COST_RANGE)
        for prior in drawing.cost.priors:
            axes.axvline(logit(prior), **_GUIDE)
    return layout, key


def tippett(drawing: Drawing) -> tuple[Layout, Key]:
    layout = Layout([*drawing.panels], 2.0, "log₁₀ likelihood ratio", "Trials at or above it (%)")
    key = _pairs(drawing, layout, lambda curve, panel: curves.tippett(curve, _range(panel)))
    for axes in layout.panels:
        axes.axvline(0, **_GUIDE)
    return layout, key


def distribution(drawing: Drawing) -> tuple[Layout, Key]:
    """A panel for each curve. The groups of one system share their axis of scores."""
    shown = [(title, label, panel) for title, panel in drawing.panels.items() for label in panel]
    titles = [", ".join(filter(None, [title, label])) for title, label, _ in shown]
    layout = Layout(titles, 1.8 if len(shown) == 1 else 1.05, "Score", "Share of the class (%)")
    looks: dict[str, dict[str, Any]] = {
        "Targets": {"facecolor": "none", "edgecolor": TARGET, "hatch": "/////"},
        "Non-targets": {"facecolor": (NONTARGET, 0.45), "edgecolor": NONTARGET},
    }
    for axes, (title, label, panel) in zip(layout.panels, shown, strict=True):
        limits = _range(panel) if title else curves.score_range(panel[label].curve)
        edges, *shares = curves.histograms(panel[label].curve, limits)
        for values, look in list(zip(shares, looks.values(), strict=True))[::-1]:
            axes.stairs(values, edges, fill=True, linewidth=0.8, **look)
        axes.set_xlim(*limits)
    return layout, [(Patch(linewidth=0.8, **look), name) for name, look in looks.items()]


def trend(given: Trend, colours: dict[str, str]) -> tuple[Layout, Key]:
    layout, key = Layout([""], 2.0, given.across, given.up), []
    (axes,) = layout.panels
    for name, line in given.lines.items():
        shade: dict[str, Any] = {"color": colours[name], "alpha": 0.15, "linewidth": 0.6}
        axes.fill_between(line["x"], line["low"], line["high"], **shade)
        key.append((axes.plot(line["x"], line["y"], **_marked(colours, name))[0], name))
    axes.set_ylim(bottom=min(axes.dataLim.y0, 0))
    return layout, key


def _marked(colours: dict[str, str], label: str) -> dict[str, Any]:
    colour, (face, marker) = colours[label], _MARKERS[list(colours).index(label)]
    look = {"marker": marker, "markersize": 3.5, "markeredgewidth": 0.7, "linewidth": 0.9}
    return {"color": colour, "markerfacecolor": face or colour, **look}


def _range(panel: Panel) -> curves.Range:
    return curves.score_range(*(trials.curve for trials in panel.values()))


def _pairs(drawing: Drawing, layout: Layout, lines: _Lines) -> Key:
    """A solid and a dashed line for each label, which its marker tells from the others."""
    dashes = _DASHES[:2]
    for axes, panel in zip(layout.panels, drawing.panels.values(), strict=True):
        for place, (label, trials) in enumerate(panel.items()):
            x, pair = lines(trials.curve, panel)
            every = (0.16 * (place + 0.5) / len(panel), 0.16)  # staggered, lest they coincide
            for y, dash in zip(pair.values(), dashes, strict=True):
                axes.plot(x, y, dashes=dash, markevery=every, **_marked(drawing.colours, label))
        axes.margins(x=0)
    key = [(Line2D([], [], **_marked(drawing.colours, label)), label) for label in drawing.colours]
    kinds = [Line2D([], [], color="0.2", linewidth=0.9, dashes=dash) for dash in dashes]
    return [*key, *zip(kinds, pair, strict=True)]


def _probit_axes(axes: Axes, limits: tuple[curves.Range, curves.Range], narrow: bool) -> None:
    for axis, (low, high) in zip((axes.xaxis, axes.yaxis), limits, strict=True):
        ticks = _SPARSE_TICKS if narrow else curves.DET_TICKS
        if high - low > 4:  # 0.5 would touch its neighbours
            ticks = ticks[ticks != 0.005]
        axis.set_ticks(curves.probit(ticks), [f"{100 * tick:g}" for tick in ticks])
    axes.axline((0, 0), slope=1, color="0.75", linewidth=0.5)
    axes.set(xlim=limits[0], ylim=limits[1])


def _point(marker: str, colour: str) -> dict[str, Any]:
    look = {"markersize": 3.5, "markeredgecolor": "black", "markeredgewidth": 0.4, "zorder": 3}
    return {"marker": marker, "color": colour, "linestyle": "none", "clip_on": False, **look}
