"""What a study can be asked: its tables, verdicts, figures, audit and report."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ipdf_core.common.errors import InputError, as_path
from ipdf_core.evaluation.measures import Setting
from ipdf_core.evaluation.thresholds import Decision
from ipdf_core.study.analysis import Analysis
from ipdf_core.study.entries import Entry
from ipdf_core.study.group_verdicts import contest
from ipdf_core.study.results import results
from ipdf_core.study.rows import Question, as_names
from ipdf_core.study.verdicts import StudyVerdict
from ipdf_core.workspace.outputs import check_output, writing

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from ipdf_core.evaluation.audit.findings import Audit
    from ipdf_core.study.auditing import Ids


class Answers(ABC):
    """The methods of `Study` that leave it as it is."""

    entries: list[Entry]

    @property
    @abstractmethod
    def analysis(self) -> Analysis: ...

    def table(
        self,
        *,
        intervals: bool = False,
        by: str | Sequence[str] = (),
        threshold: float | str | None = None,
        false_alarm: float | None = None,
        show: str | Sequence[str] = (),
    ) -> pd.DataFrame:
        """The error rates: a row for each system and cost. The columns are the JSON keys.

        Rates are fractions. `intervals` adds 95% intervals, found by resampling speakers, and each
        system's paired difference from the best. `by` names conditions, and gives a row for each
        group that has targets, with a column for each condition and all of them in `group`. A
        number takes bins, as in "age:12,18" or "age:q4". `threshold` is a number, "eer" or
        "min_dcf", and `false_alarm` a wanted rate; either adds threshold, p_miss and p_fa. `show`
        chooses the measures, as in `["eer", "cllr"]`.
        """
        question = Question.of(intervals, by, threshold, false_alarm, show)
        table = pd.DataFrame(results(self.analysis, question).records())
        for title, values in pd.DataFrame(list(table.get("group", ()))).items():
            name = f"group_{title}" if title in table else title
            table.insert(table.columns.get_loc("group"), name, values)
        return table

    def export(
        self,
        path: PathLike[str] | str,
        *,
        intervals: bool = False,
        by: str | Sequence[str] = (),
        threshold: float | str | None = None,
        false_alarm: float | None = None,
        show: str | Sequence[str] = (),
    ) -> None:
        """Write the table that `table` describes as .tex, .md or .csv, as `--out` does."""
        question = Question.of(intervals, by, threshold, false_alarm, show)
        results(self.analysis, question).sheet().write(self._output(path))

    def verdict(
        self,
        system: str | None = None,
        rival: str | None = None,
        *,
        measure: str = "eer",
        threshold: float | str | None = None,
        false_alarm: float | None = None,
        by: str | Sequence[str] = (),
        groups: Sequence[str] = (),
    ) -> StudyVerdict:
        """Whether one system is really better than another, by a paired test over speakers.

        `measure` is the key of any measure of `table`, such as "min_dcf" or "cllr". For "p_miss"
        and "p_fa", `threshold` or `false_alarm` says where. Systems that are not named are those
        with the lowest EERs. The result has a `sentence`, a `winner`, a `difference` and its
        `interval`.

        With `by`, it compares groups of one system's trials instead, by "eer", "p_miss" or "p_fa".
        `groups` names two of them, as `table` does. Otherwise the verdict is on the pair that
        differs most clearly, and its interval allows for all the pairs that were tried.

            study.verdict(by="age:18")
            study.verdict(by="accent", groups=["uk", "us"], measure="p_fa", false_alarm=0.01)
        """
        analysis, decision = self.analysis, Decision.of(threshold, false_alarm)
        if not (by or groups):
            return analysis.verdict(system, rival, measure, decision)
        if rival or not by:
            raise InputError('Groups are compared within one system: verdict(system, by="sex").')
        result, named = analysis[system or analysis.ranking()[0]], tuple(map(str, as_names(groups)))
        conditions = analysis.conditions_named(as_names(by))
        setting = Setting(analysis.cost, decision or Decision())
        return contest(result, conditions, measure, setting, named).verdict(named)

    def det(self, *systems: str, bands: bool = False) -> "go.Figure":
        """A Plotly figure of misses against false alarms, for the systems named or for all.

        `bands` adds a 95% interval around each curve.
        """
        from ipdf_core.study.plots import Plots

        return Plots(self.analysis).det(systems, bands)

    def trend(
        self,
        by: str,
        *systems: str,
        measure: str = "eer",
        threshold: float | str | None = None,
        false_alarm: float | None = None,
    ) -> "go.Figure":
        """A Plotly figure of a measure against a number, with its 95% interval as a band.

        `by` is the number, and may name its bins, as in "test_duration:q6". Each bin is a point, at
        its median. The systems are those named, or all. The other arguments are as in `verdict`.
        """
        from ipdf_core.study.plots import Plots

        question = Question.of(False, by, threshold, false_alarm, measure)
        return Plots(self.analysis).trend(question, systems)

    def figure(
        self,
        path: PathLike[str] | str,
        *systems: str,
        plot: str | None = None,
        by: str | Sequence[str] = (),
        bands: bool = False,
        measure: str = "eer",
        threshold: float | str | None = None,
        false_alarm: float | None = None,
    ) -> None:
        """Write a figure for one column of a paper, as .pdf, .svg or .png.

        It shows the systems named, or all. `plot` is "det", "bayes", "tippett", "distribution" or
        "trend"; by default it is the one that the file's name mentions, or else the DET. `by` names
        conditions, and gives a curve for each group. `bands` adds 95% intervals to a DET. A trend
        takes its arguments as `trend` does.
        """
        question = Question.of(bands, by, threshold, false_alarm, measure)
        self.write_figure(path, question, systems, plot)

    def write_figure(
        self,
        path: PathLike[str] | str,
        asked: Question,
        systems: Sequence[str] = (),
        plot: str | None = None,
    ) -> None:
        """`figure` for the commands, which have a `Question`. It is not public."""
        from ipdf_core.study.figures.print_files import format_of, plot_of
        from ipdf_core.study.plots import Plots

        plots, path = Plots(self.analysis), self._output(path)
        plot = plot or plot_of(path)
        content = plots.printed(plot, format_of(path), asked, systems)
        with writing(path) as file:
            file.write(content)

    def audit(self, system: str | None = None, *, trained_on: "Ids | None" = None) -> "Audit":
        """What the EER of a system, by default of each, hides. Print it, or loop over it.

        Each finding has a `kind`, a `sentence`, the measure's `value` and its value `without` the
        defect; the most important comes first. `trained_on` gives the speakers or recordings of
        the training data, as ids, a file of them or a workspace's folder, for the check of leakage.
        """
        from ipdf_core.evaluation.audit.findings import Audit
        from ipdf_core.study.auditing import audits

        return Audit.of_all(list(audits(self.analysis, system, trained_on)))

    def report(
        self,
        path: PathLike[str] | str,
        system: str | None = None,
        rival: str | None = None,
        *,
        by: str | Sequence[str] = (),
        threshold: float | str | None = None,
        false_alarm: float | None = None,
        show: str | Sequence[str] = (),
        trained_on: "Ids | None" = None,
    ) -> None:
        """Write one HTML file with every result. It opens with the verdict on the two named.

        `trained_on` is as in `audit`. The other arguments shape its tables, as they do in `table`.
        """
        from ipdf_core.study.report import write_report

        question = Question.of(False, by, threshold, false_alarm, show)
        write_report(self.analysis, self._output(path), system, rival, question, trained_on)

    def _output(self, given: PathLike[str] | str) -> Path:
        """Refused if it is a file that a system came from."""
        files = [name for entry in self.entries for name in entry.origin.files]
        check_output(path := as_path(given, "An output"), map(Path, files))
        return path
