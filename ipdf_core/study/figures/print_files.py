"""Plots of scores as PDF, SVG and PNG files, one column wide. No browser is needed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.groups import natural_order, split
from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.study.figures.style import colours as default_colours
from ipdf_core.study.figures.trends import Trend

FORMATS = ("pdf", "svg", "png")
_MOST_CURVES = 16  # in a panel: as many as there are dashes and markers to tell them by
_MOST_PANELS = 24
_AS_RATIOS = "Scores are read as log-likelihood ratios."


@dataclass(frozen=True)
class Plot:
    """Drawn by the function of `printed/plots.py` that has its name."""

    title: str
    note: str  # with a place for the cost


PLOTS = {
    "det": Plot("DET", "minDCF is at {cost}."),
    "bayes": Plot("Bayes error", f"{_AS_RATIOS} Dotted: {{cost}}."),
    "tippett": Plot("Tippett", _AS_RATIOS),
    "distribution": Plot("Distributions", ""),
}
TREND = "trend"  # a plot of a table, and not of scores

_Panels = dict[str, dict[str, ScoredTrials]]  # by title, then by label


def format_of(path: PurePath) -> str:
    ending = path.suffix.lower().removeprefix(".")
    if ending not in FORMATS:
        raise InputError(f"{path}: a figure's name must end in .pdf, .svg or .png.")
    return ending


def plot_of(path: PurePath) -> str:
    """The plot that a file's name mentions, or else the DET."""
    return next((name for name in reversed([*PLOTS, TREND]) if name in path.stem.lower()), "det")


def print_file(
    results: Sequence[ScoredTrials],
    plot: str,
    file_format: str,
    cost: Cost,
    *,
    colours: Mapping[str, str] | None = None,
    by: Sequence[str] = (),
    bands: bool = False,
    scope: str = "",
) -> bytes:
    """A curve for each system or, with `by`, a panel for each system and a curve for each group.

    `scope` says which trials these are, and is printed below with the cost.
    """
    if plot not in PLOTS:
        known = ", ".join([*PLOTS, TREND])
        raise InputError(f"There is no plot named '{plot}'. Choose one of {known}.")
    from ipdf_core.study.figures.printed import layout, plots

    panels, left_out = _by_group(results, by) if by else ({"": {r.name: r for r in results}}, "")
    labels = list(dict.fromkeys(label for panel in panels.values() for label in panel))
    curves = sum(map(len, panels.values()))
    _check_size(len(labels), curves if plot == "distribution" else len(panels))
    colours = colours if colours and not by else default_colours(labels)
    drawing = plots.Drawing(panels, {label: colours[label] for label in labels}, cost, bands)
    shading = "Shaded: 95% intervals." if bands and plot == "det" else ""
    note = " ".join(filter(None, [scope, left_out, PLOTS[plot].note.format(cost=cost), shading]))
    with layout.house_style([*panels, *labels, note]):
        drawn, key = getattr(plots, plot)(drawing)
        return bytes(drawn.finish(key, note, file_format))


def print_trend(trend: Trend, file_format: str, colours: Mapping[str, str], scope: str) -> bytes:
    from ipdf_core.study.figures.printed import layout, plots

    _check_size(len(trend.lines), 1)
    with layout.house_style([*trend.lines, trend.across, scope]):
        drawn, key = plots.trend(trend, {name: colours[name] for name in trend.lines})
        return drawn.finish(key, f"{scope} {trend.note}", file_format)


def _by_group(results: Sequence[ScoredTrials], by: Sequence[str]) -> tuple[_Panels, str]:
    """The largest groups with trials of both classes, and a note of what they are."""
    panels, most = {}, 0
    for result in results:
        groups, count = split(result, by)
        whole = [group for group in groups if group.trials.has_both_classes]
        if not whole:
            raise InputError(
                f"{result.name}: no group by {' and '.join(by)} has both target and non-target "
                "trials, which a curve needs. Group by something else."
            )
        largest = sorted(whole, key=lambda group: -len(group.trials.table))[:_MOST_CURVES]
        largest.sort(key=lambda group: natural_order(list(group.values.values())))
        panels[result.name] = {group.label: group.trials for group in largest}
        most = max(most, count - len(largest))
    rest = f" Groups left out as small or of one class: {most:,}." if most else ""
    return panels, f"By {' and '.join(largest[0].values)}.{rest}"


def _check_size(curves: int, panels: int) -> None:
    if curves > _MOST_CURVES or panels > _MOST_PANELS:
        raise InputError(
            f"One column holds {_MOST_CURVES} curves a panel and {_MOST_PANELS} panels, and this "
            f"figure has {curves} and {panels}. Choose fewer systems or groups."
        )
