"""Which bytes each stored utterance was made from, so that a replaced file is never missed."""

from collections.abc import Collection
from functools import lru_cache
from pathlib import Path

import pandas as pd

from ipdf_core.common.arrays import blocks
from ipdf_core.common.memo import file_state
from ipdf_core.common.parallel import Mapper
from ipdf_core.common.progress import Progress
from ipdf_core.workspace.blocks import BLOCK_SIZE, features_path
from ipdf_core.workspace.checksums import digest
from ipdf_core.workspace.files import read_json
from ipdf_core.workspace.writer import clear


def checksum(path: str) -> str:
    """Of the file as it is now, or empty if it cannot be read. It is read again only if changed."""
    try:
        return _digest(path, file_state(Path(path)))
    except (OSError, ValueError):
        return ""


@lru_cache(maxsize=1024)
def _digest(path: str, state: object) -> str:
    return digest(Path(path))


def recording_checksums(paths: Collection[str], mapper: Mapper, progress: Progress) -> list[str]:
    """One for each of `paths`, in which a file may come many times."""
    files, found = list(dict.fromkeys(paths)), list[str]()
    for checksums in mapper(_digests, (files[block] for block in blocks(len(files), BLOCK_SIZE))):
        found += checksums
        progress("Checksums of the recordings", len(found), len(files))
    by_file = dict(zip(files, found, strict=True))
    return [by_file[path] for path in paths]


def _digests(paths: list[str]) -> list[str]:
    return list(map(checksum, paths))


def extracted_checksums(folder: Path) -> dict[int, str]:
    """By row, of what was decoded for the blocks of features that are stored so far."""
    found: dict[int, str] = {}
    for index in features_path(folder, 0).parent.glob("[0-9]*.json"):
        # An earlier release stored none, so its unfinished work counts as stale.
        checksums = read_json(index).get("checksums", {0: "unknown"})
        found |= {int(row): read for row, read in checksums.items()}
    return found


def forget_stale(folder: Path, table: pd.DataFrame, mapper: Mapper, progress: Progress) -> None:
    """Start afresh if a recording has changed since it was read, as the model learnt from it."""
    read = extracted_checksums(folder)
    now = recording_checksums(table["path"].iloc[list(read)], mapper, progress)
    if now != list(read.values()):
        clear(folder)
