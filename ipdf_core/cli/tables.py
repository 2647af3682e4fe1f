"""`ipdf table` and `ipdf eval`: a study's table, and the options that shape it."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ipdf_core.cli import studies
from ipdf_core.cli.console import note, print_json, print_table, warn
from ipdf_core.cli.costs import CostOptions
from ipdf_core.cli.options import Commas, ForceFlag, JsonFlag, WorkspaceArgument, option_group
from ipdf_core.cli.systems import SystemOptions
from ipdf_core.common.errors import InputError

if TYPE_CHECKING:
    from ipdf_core.study.rows import Question
    from ipdf_core.study.study import Study

IntervalsFlag = Annotated[bool, Parameter(help="Add intervals, and say which system is better.")]


@option_group("The table")
class TableOptions:
    """The rows and columns of the table of results.

    Attributes:
        by: Compare the groups of this condition. Repeat it to cross them. A number takes edges or
            quantiles, as in age:12,18 or test_duration:q4.
        threshold: Add the errors at a number, eer or min_dcf.
        false_alarm: Add the threshold and errors at this rate, as in 0.01.
        show: The measures, as in eer,min_dcf. [default: the usual ones]
    """

    by: Commas = ()
    threshold: str | None = None
    false_alarm: float | None = None
    show: Commas = ()

    def question(self, intervals: bool = False) -> "Question":
        from ipdf_core.study.rows import Question

        return Question.of(intervals, self.by, self.threshold, self.false_alarm, self.show)


@option_group("Output")
class OutputOptions:
    """Where the results go.

    Attributes:
        out: Also save the table, as .csv, .tex or .md.
        figure: Also draw a figure, as .pdf, .svg or .png. A name that has bayes, tippett,
            distribution or trend in it gives that plot, and any other the DET.
        save: Also save the study, scores and all, in a folder.
    """

    out: Path | None = None
    figure: tuple[Path, ...] = ()
    save: Path | None = None
    as_json: JsonFlag = False
    force: ForceFlag = False

    def __post_init__(self) -> None:
        """A name that cannot be written is refused before any work, or any talk of --force."""
        if self.out:
            from ipdf_core.study.export import sheets

            sheets.format_of(self.out)
        for path in self.figure:
            from ipdf_core.study.figures import print_files

            print_files.format_of(path)


def show(study: "Study", question: "Question", output: OutputOptions) -> None:
    """Print the table or its JSON, after any warnings, and write the files that were asked for."""
    from ipdf_core.study import saving
    from ipdf_core.study.export.tables import cells
    from ipdf_core.study.results import results

    if save := output.save:  # before the intervals, which take long
        saving.check_destination(save)
        saving.refuse_loss(save, [] if output.force else saving.lost_by(save, study.entries))
    analysis = study.analysis
    warn(analysis.warnings)
    table = results(analysis, question)
    sheet = table.sheet()
    verdicts = table.group_verdicts()
    if question.intervals:
        verdicts += [*["Over all groups together:"] * bool(question.by), *table.verdicts()]
    sheet = replace(sheet, note="\n".join([sheet.note, *verdicts]))
    if save:
        study.save(save, replace=output.force)
        note(f"Saved the study in {save}")
    if output.out:
        sheet.write(output.out)
        note(f"Wrote {output.out}")
    for path in output.figure:
        study.write_figure(path, question)
        note(f"Wrote {path}")
    if output.as_json:
        print_json(table.records())
    else:
        caption = f"{analysis.scope}\n{sheet.note}".strip()
        print_table(list(sheet.table.columns), cells(sheet.table), caption)


def table(
    workspace: WorkspaceArgument = None,
    /,
    *,
    intervals: IntervalsFlag = False,
    systems: SystemOptions = SystemOptions(),
    conditions: studies.ConditionOptions = studies.ConditionOptions(),
    costs: CostOptions = CostOptions(),
    layout: TableOptions = TableOptions(),
    output: OutputOptions = OutputOptions(),
) -> None:
    """Error rates of systems on a workspace's trials."""
    chosen, question = costs.chosen(), layout.question(intervals)
    study = studies.of_workspace(workspace, systems, output.save, output.force)
    studies.arrange(study, chosen, conditions)
    show(study, question, output)


def evaluate_lists(
    *scores: Path,
    targets: Path | None = None,
    nontargets: Path | None = None,
    intervals: IntervalsFlag = False,
    lists: studies.ListOptions = studies.ListOptions(),
    entries: studies.EntryOptions = studies.EntryOptions(),
    conditions: studies.ConditionOptions = studies.ConditionOptions(),
    costs: CostOptions = CostOptions(),
    layout: TableOptions = TableOptions(),
    output: OutputOptions = OutputOptions(),
) -> None:
    """Error rates of score lists from any toolkit.

    Args:
        scores: A score list a system, or a saved study.
        targets: A file of target scores.
        nontargets: A file of non-target scores.
    """
    from ipdf_core.study.entries import from_classes
    from ipdf_core.study.study import Study

    chosen, question = costs.chosen(), layout.question(intervals)
    if scores and not (targets or nontargets):
        study = studies.of_lists(scores, lists, checksums=output.save is not None)
    elif targets and nontargets and not (scores or lists.key or lists.columns or lists.labels):
        entry = from_classes(targets, nontargets, **lists.arguments())
        study = Study()
        study.extend(studies.announced([entry]))
    else:
        raise InputError(
            "Give score lists (ipdf eval SCORES --key KEY), or else one file for each class "
            "(ipdf eval --targets FILE --nontargets FILE)."
        )
    studies.arrange(study, chosen, conditions, entries)
    show(study, question, output)
