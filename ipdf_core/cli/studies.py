"""The options that make a study, and printing one."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ipdf_core.cli.console import note, print_json, print_table, progress_bars, warn
from ipdf_core.cli.destinations import forced
from ipdf_core.cli.parsing import listed
from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import counted

if TYPE_CHECKING:
    from ipdf_core.evaluation.costs import Cost
    from ipdf_core.study.entries import Entry
    from ipdf_core.study.rows import Question
    from ipdf_core.study.study import Study


# A name that cannot be written is refused as it is parsed, before any work or any talk of --force.
def _table_name(path: Path | None) -> Path | None:
    if path:
        from ipdf_core.study.export.sheets import format_of

        format_of(path)
    return path


def _figure_names(paths: list[Path] | None) -> list[Path] | None:
    for path in paths or ():
        from ipdf_core.study.figures.print_files import format_of

        format_of(path)
    return paths


KeyOption = Annotated[
    list[Path] | None,
    typer.Option("--key", help="The true labels, for lists without. Repeat it for several sets."),
]
ColumnsOption = Annotated[
    str | None,
    typer.Option(
        "--columns",
        help="Name each column, as in enroll,test,score,label. "
        "A - ignores one, and any other name makes a condition.",
        show_default="by content",
    ),
]
LabelsOption = Annotated[
    list[str] | None,
    typer.Option("--labels", help="What unusual labels mean, as in target=1,nontarget=2,spoof=0."),
]
ScaleOption = Annotated[
    str | None,
    typer.Option(
        "--scale",
        help="Of likelihood ratios: ln, log10 or ratio.",
        show_default="as the header says, or ln",
    ),
]
SheetOption = Annotated[str | None, typer.Option("--sheet", help="The sheet of a workbook.")]
SpeakerPartsOption = Annotated[
    int | None,
    typer.Option(
        "--speaker-parts", help="In a matrix with no key: how many parts of an id are its speaker."
    ),
]
MetadataOption = Annotated[
    list[Path] | None,
    typer.Option("--metadata", help="A table of speakers or utterances, to join on the ids."),
]
StrictFlag = Annotated[bool, typer.Option("--strict", help="Refuse a list that lacks any score.")]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", help="A test set's name: one for each key, or else for each list."),
]
EqualiseOption = Annotated[
    list[str] | None,
    typer.Option("--equalise", help="Weigh the partitions by these conditions alike, as in a,b."),
]
NameOption = Annotated[
    list[str] | None,
    typer.Option("--name", help="A name for each system, in order.", show_default="its file's"),
]
CommonFlag = Annotated[bool, typer.Option("--common", help="Use only the trials that all have.")]
WhereOption = Annotated[
    list[str] | None,
    typer.Option("--where", help="Use only the trials of one condition, as in sex=f."),
]
TrainedOnOption = Annotated[
    Path | None,
    typer.Option(
        "--trained-on", help="The training speakers or recordings, one id a line; or a workspace."
    ),
]
IntervalsFlag = Annotated[
    bool, typer.Option("--intervals", help="Add intervals, and say which system is better.")
]
ByOption = Annotated[
    list[str] | None,
    typer.Option("--by", help="A row for each value of this condition. Repeat it to cross them."),
]
ThresholdOption = Annotated[
    str | None, typer.Option("--threshold", help="Add the errors at a number, eer or min_dcf.")
]
FalseAlarmOption = Annotated[
    float | None,
    typer.Option("--false-alarm", help="Add the threshold and errors at this rate, as in 0.01."),
]
ShowOption = Annotated[
    list[str] | None,
    typer.Option("--show", help="The figures, as in eer,min_dcf.", show_default="the usual ones"),
]
TableOption = Annotated[
    Path | None,
    typer.Option("--out", help="Also save the table, as .csv, .tex or .md.", callback=_table_name),
]
FigureOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--figure",
        help="Also draw a figure, as .pdf, .svg or .png. A name that has bayes, tippett or "
        "distribution in it gives that plot, and any other the DET.",
        callback=_figure_names,
    ),
]
SaveOption = Annotated[
    Path | None, typer.Option("--save", help="Also save the study, scores and all, in a folder.")
]


@dataclass(frozen=True)
class ListOptions:
    """How score lists and their keys are to be read. Each field is an option."""

    lower_is_better: Annotated[
        bool, typer.Option("--lower-is-better", help="The scores are distances.")
    ] = False
    columns: ColumnsOption = None
    key_columns: Annotated[str | None, typer.Option(help="The same, for the key.")] = None
    labels: LabelsOption = None
    scale: ScaleOption = None
    sheet: SheetOption = None
    key_sheet: Annotated[str | None, typer.Option(help="The same, for the key.")] = None
    key_targets_only: Annotated[
        bool,
        typer.Option("--key-targets-only", help="Every trial that the key lacks is a non-target."),
    ] = False
    speaker_parts: SpeakerPartsOption = None
    reading: Annotated[Path | None, typer.Option(help="Read the lists as saved by ipdf read.")] = (
        None
    )
    key_reading: Annotated[Path | None, typer.Option(help="The same, for the key.")] = None

    def arguments(self) -> dict[str, Any]:
        """As `from_lists` takes them. An option overrides a saved reading."""
        from ipdf_core.io.tables.reading import as_reading

        return {
            "lower_is_better": self.lower_is_better,
            "reading": as_reading(
                self.reading,
                columns=self.columns,
                labels=",".join(self.labels or ()),
                scale=self.scale,
                sheet=self.sheet,
                speaker_parts=self.speaker_parts,
            ),
            "key_reading": as_reading(
                self.key_reading,
                columns=self.key_columns,
                sheet=self.key_sheet,
                targets_only=self.key_targets_only,
            ),
        }


AS_WRITTEN = ListOptions()


def of_lists(paths: Sequence[Path], keys: Sequence[Path] | None, given: ListOptions) -> "Study":
    """Score lists as the options above describe them, after at most one saved study."""
    from ipdf_core.study.entries import from_lists
    from ipdf_core.study.saving import is_study
    from ipdf_core.study.study import Study

    saved, lists = [p for p in paths if is_study(p)], [p for p in paths if not is_study(p)]
    if len(saved) > 1:
        raise InputError("Give one saved study at a time. Score lists can be added to it.")
    if not lists and (keys or given != AS_WRITTEN):
        raise InputError("A saved study has been read already. Leave out the options for lists.")
    study = Study.open(saved[0]) if saved else Study()
    study.extend(announced(from_lists(lists, *dict.fromkeys(keys or ()), **given.arguments())))
    return study


def of_workspace(
    folder: Path | None,
    systems: Sequence[str] | None,
    norm: str | None,
    enroll_by: str,
    trials: Path | None,
    save: Path | None = None,
) -> "Study":
    from ipdf_core.cli.systems import chosen_systems
    from ipdf_core.study.computed import from_workspace
    from ipdf_core.study.study import Study
    from ipdf_core.workspace.store import Workspace

    workspace, study = Workspace.open(folder), Study()
    workspace = workspace.on_trials(trials, enroll_by) if trials else workspace
    chosen = chosen_systems(workspace, systems, norm)
    if save:
        _check_replaces(save, workspace.fingerprint, [system.text() for system in chosen])
    with progress_bars() as progress:
        study.extend(from_workspace(workspace, chosen, enroll_by, progress))
    return study


def _check_replaces(save: Path, fingerprint: str, names: Collection[str]) -> None:
    """Before any scoring: of a study saved there, only the same work can be made again."""
    from ipdf_core.study import saving

    saving.check_destination(save)
    try:
        saved = [] if forced() else saving.read_study(save)[0]
    except InputError:  # there is none or it is damaged, so the save itself decides
        return
    others = [
        entry.name
        for entry in saved
        if entry.name not in names or entry.origin.run.get("fingerprint") != fingerprint
    ]
    saving.refuse_loss(save, others)


def announced(entries: list["Entry"]) -> list["Entry"]:
    """Says how each was read."""
    for line in dict.fromkeys(line for entry in entries for line in entry.origin.account):
        note(line)
    return entries


def arrange(
    study: "Study",
    costs: Sequence["Cost"],
    where: Sequence[str] | None,
    common: bool = False,
    names: Sequence[str] | None = None,
    *,
    sets: Sequence[str] | None = None,
    metadata: Sequence[Path] | None = None,
    equalise: Sequence[str] | None = None,
    strict: bool = False,
) -> None:
    """Options that are not given leave a saved study's own settings."""
    from ipdf_core.evaluation.cautions import refuse_missing

    if names or sets:
        study.entries = _renamed(study.entries, names, sets)
    for entry in study.entries if strict else ():
        refuse_missing(entry.result)
    for table in metadata or ():
        study.add_metadata(table)
        for line in dict.fromkeys(entry.origin.account[-1] for entry in study.entries):
            note(line)
    if where:
        pairs = [[part.strip() for part in text.split("=", 1)] for text in where]
        if any(len(pair) < 2 for pair in pairs) or len({pair[0] for pair in pairs}) < len(pairs):
            raise InputError("--where takes a condition and its one value, as in --where sex=f.")
        study.where = {column: value for column, value in pairs}  # noqa: C416
    study.cost, study.common = costs or study.cost, common or study.common
    study.equalise = listed(equalise) or study.equalise


def _renamed(
    entries: Sequence["Entry"], names: Sequence[str] | None, sets: Sequence[str] | None
) -> list["Entry"]:
    """A name for each system; and a set's name for each test set, or else for each system."""
    systems = list(dict.fromkeys(entry.system for entry in entries))
    known = list(dict.fromkeys(entry.test_set for entry in entries))
    places = known if len(known) > 1 else systems
    if sets and len(sets) not in (len(places), len(known)):
        raise InputError(
            f"Give --set {counted(len(places), 'time')}: once for each key, or else each list."
        )
    wrong = InputError(
        f"Give --name {counted(len(systems), 'time')}: a different one for each list."
    )
    if names and len(names) != len(systems):
        raise wrong
    renamed = []
    for entry in entries:
        place = places.index(entry.test_set if places is known else entry.system)
        test_set = sets[place % len(sets)] if sets else entry.test_set
        renamed.append(entry.on(test_set, names[systems.index(entry.system)] if names else ""))
    if len({entry.name for entry in renamed}) < len(renamed):
        raise wrong
    return renamed


def question(
    intervals: bool,
    by: Sequence[str] | None,
    threshold: str | None,
    false_alarm: float | None,
    show: Sequence[str] | None,
) -> "Question":
    from ipdf_core.evaluation.thresholds import Decision
    from ipdf_core.study.rows import Question

    return Question(intervals, listed(by), Decision.of(threshold, false_alarm), listed(show))


def show(
    study: "Study",
    question: "Question",
    *,
    out: Path | None = None,
    figures: Sequence[Path] | None = None,
    save: Path | None = None,
    as_json: bool = False,
) -> None:
    """Print the table or its JSON, after any warnings, and write the files that were asked for."""
    from ipdf_core.study import saving
    from ipdf_core.study.export.tables import cells
    from ipdf_core.study.results import results

    if save:  # before the intervals, which take long
        saving.check_destination(save)
        saving.refuse_loss(save, [] if forced() else saving.lost_by(save, study.entries))
    analysis = study.analysis
    warn(analysis.warnings)
    table = results(analysis, question)
    sheet = table.sheet()
    if question.intervals:
        verdicts = [*["Over all groups together:"] * bool(question.by), *table.verdicts()]
        sheet = replace(sheet, note="\n".join([sheet.note, *verdicts]))
    if save:
        study.save(save, replace=forced())
        note(f"Saved the study in {save}")
    if out:
        from ipdf_core.study.printing import write_table

        write_table(sheet, out)
        note(f"Wrote {out}")
    for path in figures or ():
        study.figure(path, by=question.by, bands=question.intervals)
        note(f"Wrote {path}")
    if as_json:
        print_json(table.records())
    else:
        caption = f"{analysis.scope}\n{sheet.note}".strip()
        print_table(list(sheet.table.columns), cells(sheet.table), caption)
