"""Part a workspace from the computer that made it. Like a demo, it then scores but has no audio."""

import os
import re
from pathlib import Path
from typing import Any

import pandas as pd

from ipdf_core.scoring.trials.splits import SIMULATION
from ipdf_core.workspace.files import read_json, reading, replacing, write_json
from ipdf_core.workspace.headers import REPRESENTATION, WORKSPACE
from ipdf_core.workspace.locations import MOVED, UTTERANCES

_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:[/\\]")
_FOLDERS = re.compile(r".*[/\\]", re.DOTALL)  # a path may have spaces, so all before its name goes


def forget_paths(workspace: Path) -> None:
    """In place. Afterwards it names no file outside itself, either to read or to show."""
    for folder in [workspace, *filter(Path.is_dir, workspace.rglob("*"))]:
        with reading(folder):
            _forget(folder)


def _forget(folder: Path) -> None:
    headers = {k: k.read(folder) for k in (WORKSPACE, REPRESENTATION) if (folder / k.file).exists()}
    for kind, header in headers.items():  # first, or new checksums would hide damage
        checksums = kind.checksums(folder, header)
        for path in kind.covered(folder):
            checksums.checked(path)
    (folder / MOVED).unlink(missing_ok=True)
    if (folder / UTTERANCES).exists():
        table = pd.read_parquet(folder / UTTERANCES).rename(columns=str)
        table = table.drop(columns=["path", SIMULATION], errors="ignore")
        with replacing(folder / UTTERANCES) as file:
            table.apply(_relative).to_parquet(file, index=False)
    for index in folder.glob("features/*.json"):
        write_json(index, _without_paths(read_json(index)))
    for kind, header in headers.items():
        save = kind.write if "checksum" in header else kind.amend
        save(folder, **_without_paths(header))


def _without_paths(record: dict[str, Any]) -> dict[str, Any]:
    record = dict(record)
    if notes := record.get("notes"):
        record["notes"] = [note for note in notes if not _FOLDERS.match(note)]
    if skipped := record.get("skipped"):
        reasons = (_FOLDERS.sub("", why) for why in dict(skipped).values())
        record["skipped"] = dict(zip(_relative(pd.Series(list(skipped))), reasons, strict=True))
    if (extractor := record.get("extractor")) and "path" in extractor["settings"]:
        record["extractor"] = extractor | {"settings": extractor["settings"] | {"path": ""}}
    return record


def _relative(column: pd.Series) -> pd.Series:
    """Ids and sessions may be absolute paths. They lose the folder that they share."""
    paths = [text for text in column.unique() if isinstance(text, str) and _ABSOLUTE.match(text)]
    shared = _FOLDERS.match(os.path.commonprefix(paths))  # noqa: RUF071  cut at a separator
    return column.str.removeprefix(shared[0]) if shared else column
