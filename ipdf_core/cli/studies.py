"""The options that make a study."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from ipdf_core.cli.console import note, progress_bars
from ipdf_core.cli.options import Commas, Whole, option_group
from ipdf_core.cli.systems import SystemOptions, chosen_systems
from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import counted

if TYPE_CHECKING:
    from ipdf_core.evaluation.costs import Cost
    from ipdf_core.study.entries import Entry
    from ipdf_core.study.study import Study

ColumnsOption = Annotated[
    str | None,
    Parameter(
        help="Name each column, as in enroll,test,score,label. A - ignores one, and any other name "
        "makes a condition. [default: by content]",
        allow_leading_hyphen=True,
    ),
]
LabelsOption = Annotated[
    tuple[str, ...], Parameter(help="What unusual labels mean, as in target=1,nontarget=2,spoof=0.")
]
ScaleOption = Annotated[
    str | None,
    Parameter(
        help="Of likelihood ratios: ln, log10 or ratio. [default: as the header says, or ln]"
    ),
]
SheetOption = Annotated[str | None, Parameter(help="The sheet of a workbook.")]
SpeakerPartsOption = Annotated[
    Whole | None,
    Parameter(help="In a matrix with no key: how many parts of an id are its speaker."),
]
MetadataOption = Annotated[
    tuple[Path, ...], Parameter(help="A table of speakers or utterances, to join on the ids.")
]
EqualiseOption = Annotated[
    Commas, Parameter(help="Weigh the partitions by these conditions alike, as in a,b.")
]
StrictFlag = Annotated[bool, Parameter(help="Refuse a list that lacks any score.")]
TrainedOnOption = Annotated[
    Path | None,
    Parameter(help="The training speakers or recordings, one id a line; or a workspace."),
]


@option_group("Reading score lists")
class ListOptions:
    """How score lists and their keys are to be read.

    Attributes:
        key: The true labels, for lists without. Repeat it for several sets.
        lower_is_better: The scores are distances.
        key_columns: The same, for the key.
        key_sheet: The same, for the key.
        key_targets_only: Every trial that the key lacks is a non-target.
        reading: Read the lists as saved by ipdf read.
        key_reading: The same, for the key.
    """

    key: tuple[Path, ...] = ()
    lower_is_better: bool = False
    columns: ColumnsOption = None
    key_columns: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    labels: LabelsOption = ()
    scale: ScaleOption = None
    sheet: SheetOption = None
    key_sheet: str | None = None
    key_targets_only: bool = False
    speaker_parts: SpeakerPartsOption = None
    reading: Path | None = None
    key_reading: Path | None = None

    def arguments(self) -> dict[str, Any]:
        """As `from_lists` takes them. An option overrides a saved reading."""
        from ipdf_core.io.tables.reading import as_reading

        return {
            "lower_is_better": self.lower_is_better,
            "reading": as_reading(
                self.reading,
                columns=self.columns,
                labels=",".join(self.labels),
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


@option_group("Systems and sets")
class EntryOptions:
    """What the lists are called, and what to do where their trials differ.

    Attributes:
        name: A name for each system, in order. [default: its file's]
        sets: A test set's name: one for each key, or else for each list.
        common: Use only the trials that all have.
    """

    name: tuple[str, ...] = ()
    sets: Annotated[tuple[str, ...], Parameter("--set")] = ()
    common: bool = False
    strict: StrictFlag = False


@option_group("Conditions")
class ConditionOptions:
    """Which trials count, and how much.

    Attributes:
        where: Use only the trials with some values, as in sex=f, accent=us,uk or 'accent!=us'.
        match: Use only the trials whose two sides agree in these, as in accent or age:18.
    """

    metadata: MetadataOption = ()
    where: tuple[str, ...] = ()
    match: Commas = ()
    equalise: EqualiseOption = ()


def of_lists(paths: Sequence[Path], given: ListOptions, checksums: bool = False) -> "Study":
    """Score lists as the options above describe them, after at most one saved study."""
    from ipdf_core.study.entries import from_lists
    from ipdf_core.study.saving import is_study
    from ipdf_core.study.study import Study

    saved, lists = [p for p in paths if is_study(p)], [p for p in paths if not is_study(p)]
    if len(saved) > 1:
        raise InputError("Give one saved study at a time. Score lists can be added to it.")
    if not lists and given != ListOptions():
        raise InputError("A saved study has been read already. Leave out the options for lists.")
    study = Study.open(saved[0]) if saved else Study()
    keys = dict.fromkeys(given.key)
    study.extend(announced(from_lists(lists, *keys, checksums=checksums, **given.arguments())))
    return study


def of_workspace(
    folder: Path | None, given: SystemOptions, save: Path | None = None, force: bool = False
) -> "Study":
    """Before any scoring, it checks that the study can be saved in `save` without a loss."""
    from ipdf_core.study import saving
    from ipdf_core.study.computed import from_workspace, is_run_of
    from ipdf_core.study.study import Study
    from ipdf_core.workspace.workspace import Workspace

    workspace, study = Workspace.open(folder), Study()
    workspace = workspace.on_trials(given.trials, given.enroll_by) if given.trials else workspace
    chosen = chosen_systems(workspace, given.system, given.norm)
    if save:
        names = [system.text() for system in chosen]
        others = [
            entry.name
            for entry in _saved_in(save, force)
            if entry.name not in names
            or entry.origin.run.get("fingerprint") != workspace.fingerprint
            or not is_run_of(workspace, entry, given.enroll_by)
        ]
        saving.refuse_loss(save, others)
    with progress_bars() as progress:
        study.extend(from_workspace(workspace, chosen, given.enroll_by, progress))
    return study


def _saved_in(save: Path, force: bool) -> list["Entry"]:
    """The entries that must not be lost from a folder, which must be one to save in."""
    from ipdf_core.study import saving

    saving.check_destination(save)
    nearest = next(path for path in (save, *save.absolute().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{nearest} is not a folder that you can write in. Save somewhere else.")
    try:
        return [] if force else saving.read_study(save)[0]
    except InputError:  # there is none or it is damaged, so the save itself decides
        return []


def announced(entries: list["Entry"]) -> list["Entry"]:
    """Says how each was read."""
    for line in dict.fromkeys(line for entry in entries for line in entry.origin.account):
        note(line)
    return entries


def arrange(
    study: "Study",
    costs: Sequence["Cost"],
    conditions: ConditionOptions,
    entries: EntryOptions = EntryOptions(),
) -> None:
    """Options that are not given leave a saved study's own settings."""
    from ipdf_core.evaluation.cautions import refuse_missing

    if entries.name or entries.sets:
        study.entries = _renamed(study.entries, entries.name, entries.sets)
    for entry in study.entries if entries.strict else ():
        refuse_missing(entry.result)
    for table in conditions.metadata:
        study.add_metadata(table)
        for line in dict.fromkeys(entry.origin.account[-1] for entry in study.entries):
            note(line)
    where, study.match = _where(conditions.where, study), conditions.match or study.match
    study.cost, study.common = costs or study.cost, entries.common or study.common
    study.where, study.equalise = where or study.where, conditions.equalise or study.equalise


def _where(texts: Sequence[str], study: "Study") -> dict[str, object]:
    """Commas part the values, unless the trials have one that is spelt with them."""
    from ipdf_core.evaluation.conditions import column_named

    values: dict[tuple[str, str], list[str]] = {}
    for text in texts:
        if not (found := re.fullmatch(r"\s*(.+?)\s*(!?=)\s*(.*?)\s*", text, re.DOTALL)):
            raise InputError("--where takes a condition and its values, as in --where sex=f.")
        name, sign, value = found.groups()
        results = (entry.result for entry in study.entries)
        columns = (r.table[c] for r in results if (c := column_named(name, r.conditions)))
        whole = any(value in column.cat.categories for column in columns)
        values.setdefault((name, sign), []).extend(
            [value] if whole else re.split(r"\s*,\s*", value)
        )
    where = {n: each if sign == "=" else {"not": each} for (n, sign), each in values.items()}
    if len(where) < len(values):
        raise InputError("Give --where either = or != for one condition, not both.")
    return dict(where)


def _renamed(
    entries: Sequence["Entry"], names: Sequence[str], sets: Sequence[str]
) -> list["Entry"]:
    """A name for each system; and a set's name for each test set, or else for each system."""
    systems = list(dict.fromkeys(entry.system for entry in entries))
    known = list(dict.fromkeys(entry.test_set for entry in entries))
    places = known if len(known) > 1 else systems
    if sets and len(sets) not in (len(places), len(known)):
        times = counted(len(places), "time")
        raise InputError(f"Give --set {times}: once for each key, or else each list.")
    times = counted(len(systems), "time")
    wrong = InputError(f"Give --name {times}: a different one for each list.")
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
