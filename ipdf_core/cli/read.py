"""`ipdf read`: see how a table is read, correct that, and save it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ipdf_core.cli import studies
from ipdf_core.cli.console import note, print_json, print_table, warn
from ipdf_core.cli.destinations import claim
from ipdf_core.cli.options import ForceFlag, JsonFlag, Whole
from ipdf_core.io.inputs import recording_inputs

if TYPE_CHECKING:
    from ipdf_core.io.tables.review import Review

_CELL = 40  # characters that are shown of one


def read(
    table: Path,
    /,
    *,
    kind: Annotated[str, Parameter("--as")] = "scores",
    key: Path | None = None,
    sheet: studies.SheetOption = None,
    separator: str | None = None,
    header: Whole | None = None,
    dialect: str | None = None,
    columns: studies.ColumnsOption = None,
    labels: studies.LabelsOption = (),
    scale: studies.ScaleOption = None,
    targets_only: bool = False,
    speaker_parts: studies.SpeakerPartsOption = None,
    save: bool = False,
    out: Path | None = None,
    as_json: JsonFlag = False,
    force: ForceFlag = False,
) -> None:
    """See how a table is read, correct that, and save it.

    Args:
        table: Text, a workbook, JSON or Parquet.
        kind: One of scores, key, trials, manifest, labels, metadata.
        key: A score list's key, if it has one.
        separator: One of tabs, commas, semicolons, bars, spaces.
        header: The line of the columns' titles, or 0 for none.
        dialect: A known layout, such as Kaldi.
        targets_only: This key lists only the target trials.
        save: Save it as TABLE.reading, which all commands follow.
        out: Save it here, for --reading.
    """
    from ipdf_core.io.tables.reading import SUFFIX, Reading, told
    from ipdf_core.io.tables.review import review
    from ipdf_core.io.tables.scores import read_key
    from ipdf_core.workspace.outputs import writing

    places = [Path(f"{table}{SUFFIX}")] * save + ([out] if out else [])
    for path in places:
        claim("out", path)
    with recording_inputs():  # the saved reading that it starts from is not an input
        source = told(
            table,
            Reading(header=header),
            sheet=sheet,
            separator=separator,
            dialect=dialect,
            columns=columns,
            labels=",".join(labels),
            scale=scale,
            targets_only=targets_only,
            speaker_parts=speaker_parts,
        )
        found = review(source, kind, read_key(key) if key else None)
    warn(found.warnings)
    if not as_json and not found.rows.empty:
        _print(found)
    if found.question:
        raise found.question
    for path in places:
        with writing(path) as file:
            file.write(found.reading.as_json().encode())
        note(f"Saved the reading in {path}")
    if as_json:
        print_json({"reading": found.reading.said(), "warnings": list(found.warnings)})


def _print(found: "Review") -> None:
    """A line for each of the table's columns, or for the first few of a matrix."""
    from ipdf_core.io.tables.review import shortened

    rows = [
        [str(title), name, *(shortened(cell, _CELL) for cell in cells)]
        for (title, cells), name in zip(found.rows.items(), found.names, strict=False)
    ]
    numbers = [f"Row {number + 1}" for number in range(len(found.rows))]
    print_table(["Column", "Read as", *numbers], rows, found.account)
