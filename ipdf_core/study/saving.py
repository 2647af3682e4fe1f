"""A study's folder: a header, and a Parquet table of each system's scored trials."""

import re
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import filelock
import numpy as np
import pandas as pd

from ipdf_core.common.errors import InputError, Remedy, is_shortage
from ipdf_core.common.memo import memoised
from ipdf_core.evaluation.costs import Cost, as_cost
from ipdf_core.evaluation.trials import (
    ScoredTrials,
    record_of_warnings,
    warnings_of_record,
)
from ipdf_core.io.source import Source
from ipdf_core.study.earlier_names import with_its_norm
from ipdf_core.study.entries import Entry, Origin
from ipdf_core.study.filtering import Filter, as_given, wanted
from ipdf_core.workspace.files import PARTIAL, read_json, replacing, write_json
from ipdf_core.workspace.locations import STUDY_HEADER as HEADER
from ipdf_core.workspace.outputs import check_output

FORMAT, VERSION = "ipdf-study", 2  # in format 1, a condition of the filter has one value
Systems = list[dict[str, Any]]  # the header's record of each
_LOCK = ".lock"
_TABLE = re.compile(r"[0-9a-f]{64}\.parquet")  # named by its own SHA-256
_PARTS = ("table", "spoofs", "unscored")  # of a system's trials; each that it has is a file


def is_study(folder: Path) -> bool:
    return (folder / HEADER).is_file()


def write_study(
    folder: Path,
    entries: Sequence[Entry],
    chosen: Filter,
    costs: Sequence[Cost],
    *,
    replace: bool = True,
    opened: Systems | None = None,
) -> Systems:
    """Tables first and the header last, so that an interruption leaves the study as it was.

    Unless it may `replace` them, it refuses to lose any scores. `opened` is what `systems_in` gave
    when the entries were read from here; it refuses if another program has changed that since.
    """
    check_destination(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(folder / _LOCK):
        if opened is not None and systems_in(folder) not in (opened, None):
            raise InputError(
                f"Another program changed {folder} after this one opened it, so nothing was saved. "
                "Open it again and repeat the change, or save in a new folder."
            )
        if not replace:
            refuse_loss(folder, lost_by(folder, entries))
        systems = [write_entry(folder, entry) for entry in entries]
        named = [cost.preset or [cost.priors, cost.c_miss, cost.c_fa] for cost in costs]
        header = {"format": FORMAT, "version": VERSION, "costs": named}
        where = [(column, as_given(value)) for column, value in chosen.where]
        header["filter"] = asdict(chosen) | {"where": where}
        write_json(folder / HEADER, {**header, "systems": systems})
        used = {file for system in systems for file in system["files"].values()}
        for path in _tables(folder):
            if path.name not in used:
                path.unlink()
        return systems_in(folder) or []


def read_study(folder: Path) -> tuple[list[Entry], Filter, list[Cost]]:
    try:
        return _read_study(folder)
    except _Damaged:
        # A save may have removed a table meanwhile. Only then is the lock worth a write.
        with suppress(OSError), filelock.FileLock(folder / _LOCK):
            return _read_study(folder)
        raise


def _read_study(folder: Path) -> tuple[list[Entry], Filter, list[Cost]]:
    header = read_header(folder)
    with _reading(folder / HEADER):
        chosen = header["filter"]
        where = tuple((str(column), wanted(value)) for column, value in chosen["where"])
        return (
            [read_entry(folder, system) for system in header["systems"]],
            Filter(where, bool(chosen["common"]), tuple(map(str, chosen["equalise"]))),
            [_cost_of(record) for record in header["costs"]],
        )


def systems_in(folder: Path) -> Systems | None:
    """What its header says of each system. None where there is no header, or a damaged one."""
    with suppress(_Damaged), _reading(folder / HEADER):
        systems = read_json(folder / HEADER)["systems"]
        if all(_TABLE.fullmatch(each["files"]["table"]) and "name" in each for each in systems):
            return list(systems)
    return None


def refuse_loss(folder: Path, lost: Sequence[str]) -> None:
    if lost:
        raise InputError(
            f"{folder} holds another study, and saving would delete its scores of "
            f"{', '.join(lost)}.",
            Remedy("Save in a new folder, or add --force to replace it.", "Choose another name."),
        )


def lost_by(folder: Path, entries: Sequence[Entry]) -> list[str]:
    """The saved systems whose scores would be gone if `entries` were saved over them.

    Scores are known by their values, so a new name or more metadata loses nothing.
    """
    if not is_study(folder):
        return []
    if (systems := systems_in(folder)) is None:  # the tables are still there, without their names
        saved = [(f"the table {path.name[:8]}", path.name) for path in _tables(folder)]
    else:
        saved = [(str(system["name"]), system["files"]["table"]) for system in systems]
    return [name for name, file in saved if not _survives(folder, name, file, entries)]


def _survives(folder: Path, name: str, file: str, entries: Sequence[Entry]) -> bool:
    if any(file in _files(entry.result).values() for entry in entries):
        return True
    try:
        scores = _read_table(folder, file, scored=True)["score"].to_numpy()
    except _Damaged:  # only its name is left to go by
        return any(entry.name == name for entry in entries)
    # Scoring again on another machine changes the last digits.
    return any(
        len(table := entry.result.table) == len(scores)
        and np.allclose(table["score"], scores, rtol=1e-5, atol=1e-5 * scores.std())
        for entry in entries
    )


def _tables(folder: Path) -> list[Path]:
    return sorted(path for path in (folder / "scores").glob("*") if _TABLE.fullmatch(path.name))


def read_header(folder: Path) -> dict[str, Any]:
    if not is_study(folder):
        raise InputError(f"{folder} is not a saved study. Check the path.")
    with _reading(folder / HEADER):
        header = read_json(folder / HEADER)
        if header["format"] != FORMAT or (version := header["version"]) < 1:
            raise ValueError("this is no study's header")
    if version > VERSION:
        raise InputError(
            f"{folder} has study format {version}, and this IPDF Lab reads formats up to "
            f"{VERSION}. Upgrade IPDF Lab."
        )
    return header


def _cost_of(record: str | list) -> Cost:
    if isinstance(record, str):
        return as_cost(record)
    priors, c_miss, c_fa = record
    return Cost(priors[0] if len(priors) == 1 else tuple(priors), c_miss, c_fa)


def check_destination(folder: Path) -> None:
    """It must be new, empty or a study. A damaged study is known by its tables."""
    check_output(folder)
    occupied = folder.is_file() or any(
        path.is_file() and path.name != _LOCK and path.suffix != PARTIAL
        for path in folder.rglob("*")
    )
    with suppress(_Damaged):
        if is_study(folder) and read_header(folder):
            return
    if occupied and not _tables(folder):
        raise InputError(f"{folder} exists and is not a study. Choose a new or empty folder.")


def write_entry(folder: Path, entry: Entry) -> dict[str, Any]:
    """Write its tables in `folder`/scores, and give the record that `read_entry` takes."""
    result, scores = entry.result, folder / "scores"
    files = _files(result)
    if not files or not all(_is_whole(scores / file) for file in files.values()):
        tables = {part: getattr(result, part) for part in _PARTS}
        files |= {p: _write_table(scores, t) for p, t in tables.items() if t is not None}
    return {
        "name": result.name,
        "set": entry.test_set,
        "files": dict(files),
        "countermeasure": result.countermeasure,
        "seconds": result.seconds,
        **record_of_warnings(result.warnings),
        "origin": asdict(entry.origin),
    }


@memoised()
def _files(result: ScoredTrials) -> dict[str, str]:
    """The file that each part was last read from or written to, so that none is written twice."""
    return {}


def _is_whole(table: Path) -> bool:
    return table.is_file() and Source.of(table).sha256() == table.stem


def _write_table(scores: Path, table: pd.DataFrame) -> str:
    draft = scores / f".{uuid.uuid4().hex}{PARTIAL}"
    with replacing(draft) as file:
        table.to_parquet(file, index=False)
    return draft.replace(draft.with_name(f"{Source.of(draft).sha256()}.parquet")).name


def read_entry(folder: Path, system: dict[str, Any]) -> Entry:
    files = {part: system["files"][part] for part in _PARTS if part in system["files"]}
    result = ScoredTrials(
        str(system["name"]),
        seconds=system["seconds"],
        warnings=warnings_of_record(system),
        countermeasure=bool(system["countermeasure"]),
        **{part: _read_table(folder, file, part != "unscored") for part, file in files.items()},
    )
    _files(result).update(files)
    return with_its_norm(Entry(result, Origin(**system["origin"]), str(system["set"])))


def _read_table(folder: Path, file: str, scored: bool) -> pd.DataFrame:
    if not _TABLE.fullmatch(file):
        raise ValueError(file)
    path = folder / "scores" / file
    with _reading(path):
        if not _is_whole(path):
            raise ValueError("the checksum differs")
        table = pd.read_parquet(path)
        if table["target"].dtype != bool or (scored and not np.isfinite(table["score"]).all()):
            raise ValueError("these are not scored trials")
    return table


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except _Damaged:
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        if is_shortage(error):
            raise
        raise _Damaged(
            f"{path} is missing or damaged. Restore it from a copy, or make the study again from "
            "its score lists or workspace and save it in the same place."
        ) from error


class _Damaged(InputError):
    """Names the very file, so an outer reader passes it on."""
