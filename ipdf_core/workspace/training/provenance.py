"""Which bytes each stored utterance was made from, so that a replaced file is never missed."""

from collections.abc import Collection
from functools import lru_cache
from pathlib import Path

import pandas as pd

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.memo import file_state
from ipdf_core.common.parallel import on_workers
from ipdf_core.common.progress import Progress
from ipdf_core.workspace.blocks import BLOCK_SIZE, read_indices
from ipdf_core.workspace.checksums import digest
from ipdf_core.workspace.files import replacing
from ipdf_core.workspace.locations import RECORDINGS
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


def recording_checksums(paths: Collection[str], progress: Progress) -> list[str]:
    """One for each of `paths`, in which a file may come many times."""
    files, found = list(dict.fromkeys(paths)), dict[str, str]()
    for part in on_workers(_digests, (files[block] for block in blocks(len(files), BLOCK_SIZE))):
        found |= part
        progress("Checksums of the recordings", len(found), len(files))
    return [found[path] for path in paths]


def _digests(paths: list[str]) -> dict[str, str]:
    return {path: checksum(path) for path in paths}


def extracted_checksums(folder: Path) -> dict[int, str]:
    """By row, of what was decoded for the blocks of features that are stored so far."""
    # An earlier release stored none, so its unfinished work counts as stale.
    stored = (index.get("checksums", {0: "unknown"}) for index in read_indices(folder))
    return {int(row): read for checksums in stored for row, read in checksums.items()}


def record_checksums(folder: Path, rows: Array) -> None:
    """Store those of the rows that a workspace keeps, for later work to check."""
    read = extracted_checksums(folder)
    with replacing(folder / RECORDINGS) as file:
        pd.DataFrame({"sha256": [read[row] for row in rows]}).to_parquet(file, index=False)


def forget_stale(folder: Path, table: pd.DataFrame, progress: Progress) -> None:
    """Start afresh if a recording has changed since it was read, as the model learnt from it."""
    read = extracted_checksums(folder)
    now = recording_checksums(table["path"].iloc[list(read)], progress)
    if now != list(read.values()):
        clear(folder)
