"""A study's figures. Each says which system and trials it shows, as it may be saved alone."""

import textwrap
from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.study.analysis import Analysis
from ipdf_core.study.figures import print_files, scores, style
from ipdf_core.study.figures.scores import det_figure
from ipdf_core.study.figures.trends import Trend, trend_figure
from ipdf_core.study.results import results
from ipdf_core.study.rows import Question

_CAPTION_WIDTH = 52  # letters, which fit under the axes on a phone


class Plots:
    """Where `systems` is empty, all are drawn."""

    def __init__(self, analysis: Analysis, colours: Mapping[str, str] | None = None) -> None:
        self._analysis = analysis
        self._colours = colours or style.colours(analysis.entries)

    def det(self, systems: Sequence[str] = (), bands: bool = False) -> go.Figure:
        figure = det_figure(self._chosen(systems), self._colours, self._analysis.cost, bands=bands)
        return self._captioned(figure, f"minDCF: {self._analysis.cost}.")

    def cost_by_prior(self, systems: Sequence[str] = ()) -> go.Figure:
        figure = scores.cost_figure(self._chosen(systems), self._colours, self._analysis.cost)
        return self._captioned(figure, "Solid: actDCF. Dashed: minDCF.")

    def tippett(self, systems: Sequence[str] = ()) -> go.Figure:
        figure = scores.tippett_figure(self._chosen(systems), self._colours)
        return self._captioned(figure, "Solid: targets. Dashed: non-targets.")

    def distributions(self, system: str, threshold: float) -> go.Figure:
        figure = scores.distribution_figure(self._analysis[system], threshold)
        return self._captioned(figure, f"{system}.")

    def zoo(self, system: str) -> go.Figure | None:
        """Each speaker's mean scores; None if the list has no ids."""
        if (sheet := self._analysis.speakers(system)) is None:
            return None
        return self._captioned(scores.zoo_figure(sheet.table, self._colours[system]), f"{system}.")

    def trend(self, question: Question, systems: Sequence[str] = ()) -> go.Figure:
        trend = Trend.of(results(self._analysis, question), systems)
        return self._captioned(trend_figure(trend, self._colours), trend.note)

    def printed(
        self, plot: str, file_format: str, question: Question, systems: Sequence[str] = ()
    ) -> bytes:
        """A plot of `print_files` as a file for a paper, with the scope written below."""
        analysis = self._analysis
        scope = " ".join(filter(None, [analysis.context["Scope"], analysis.mismatch]))
        if plot == print_files.TREND:
            trend = Trend.of(results(analysis, question), systems)
            return print_files.print_trend(trend, file_format, self._colours, scope)
        return print_files.print_file(
            self._chosen(systems),
            plot,
            file_format,
            analysis.cost,
            colours=self._colours,
            by=analysis.conditions_named(question.by),
            bands=question.intervals,
            scope=scope,
        )

    def _chosen(self, systems: Sequence[str]) -> list[ScoredTrials]:
        return [self._analysis[name] for name in systems or self._analysis.names]

    def _captioned(self, figure: go.Figure, subject: str) -> go.Figure:
        parts = (subject, self._analysis.scope)
        lines = [line for part in parts for line in textwrap.wrap(part, _CAPTION_WIDTH)]
        return style.captioned(figure, lines)
