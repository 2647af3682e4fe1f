"""Make sure that the recordings at hand are those that a workspace was trained on."""

import os
from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.memo import file_state, memoised
from ipdf_core.common.parallel import in_threads, on_workers
from ipdf_core.common.progress import Progress, counting, silent
from ipdf_core.models.statistics import Statistics
from ipdf_core.workspace.blocks import BLOCK_SIZE, read_indices
from ipdf_core.workspace.files import digest, replacing, write_json
from ipdf_core.workspace.headers import WORKSPACE, read_header
from ipdf_core.workspace.locations import MOVED, RECORDINGS, UTTERANCES
from ipdf_core.workspace.recordings import moved, read_utterance
from ipdf_core.workspace.representation import StoredRepresentation
from ipdf_core.workspace.workspace import Workspace
from ipdf_core.workspace.writer import clear, locked

# Of the length of an utterance's statistics. Another decoder of a lossy file moves them by less.
_TOLERANCE = 0.25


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


def missing_recordings(workspace: Workspace) -> list[str]:
    return _missing(workspace.utterances["path"])


def check_recordings(
    workspace: Workspace, progress: Progress = silent, rows: Array | None = None
) -> None:
    """Refuse any that has changed, of all or of `rows`. One that is absent is not judged."""
    paths = workspace.utterances["path"]
    paths = paths if rows is None else paths.iloc[np.unique(rows)]
    paths = paths[~paths.isin(_missing(paths))]
    states = tuple((row, file_state(Path(path))) for row, path in paths.items())
    _refuse(workspace.own, _changed(workspace.own, states, progress=progress))


def check_extracted(own: StoredRepresentation, folder: Path) -> None:
    """Refuse the features in `folder` if a recording was replaced while they were being made."""
    if (stored := _stored_checksums(own.folder)) is not None:
        read = extracted_checksums(folder)
        _refuse(own, [row for row, checksum in read.items() if checksum != stored[row]])


def _refuse(own: StoredRepresentation, rows: list[int]) -> None:
    if changed := list(own.utterances["path"].iloc[rows].unique()):
        others = f", nor are {len(changed) - 1:,} more" if len(changed) > 1 else ""
        raise InputError(
            f"{changed[0]} is not the recording that {own.folder} was trained on{others}.",
            Remedy(
                "Train a new workspace, or name the originals: ipdf relocate WORKSPACE FOLDER",
                "Train a new workspace, or put the originals back.",
            ),
        )


def relocate(workspace: Workspace, folder: Path, progress: Progress = silent) -> Workspace:
    """Note that its recordings are now below `folder`, once they prove to be the same."""
    if "path" not in workspace.utterances:
        raise InputError(f"{workspace.folder} does not name any recordings, so none can be moved.")
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give the one that holds the recordings now.")
    stored = pd.read_parquet(workspace.folder / UTTERANCES)
    shared = Path(os.path.commonpath([Path(path).parent for path in stored["path"].unique()]))
    moves = [{"old": str(old), "new": str(folder.resolve())} for old in (shared, *shared.parents)]
    sample = stored.iloc[:: len(stored) // 100 + 1]
    move = min(moves, key=lambda each: len(_missing(moved(sample, **each)["path"])))
    table = moved(stored, **move)
    if missing := _missing(table["path"]):
        raise InputError(
            f"{folder} lacks {len(missing):,} of the recordings, such as {missing[0]}. Give the "
            f"folder that now holds what was in {shared}."
        )
    there = replace(workspace.own, utterances=table)
    check_recordings(replace(workspace, own=there), progress)
    with locked(workspace.folder):
        write_json(workspace.folder / MOVED, move)
    return Workspace.open(workspace.folder)


def _missing(paths: pd.Series) -> list[str]:
    return [path for path in paths.unique() if not Path(path).is_file()]


def _stored_checksums(folder: Path) -> Array | None:
    if not (folder / RECORDINGS).exists():
        return None
    file = WORKSPACE.checksums(folder, read_header(folder)).checked(folder / RECORDINGS)
    return pd.read_parquet(file)["sha256"].to_numpy()


@memoised(4)  # a check may take minutes, and holds until a file is touched
def _changed(own: StoredRepresentation, states: tuple, progress: Progress) -> list[int]:
    """Of rows with their files' states. Without stored checksums, each is analysed again."""
    rows = [row for row, _ in states]
    if (stored := _stored_checksums(own.folder)) is not None:
        same = stored[rows] == recording_checksums(own.utterances["path"].iloc[rows], progress)
    else:
        verdicts = in_threads(partial(_sounds_the_same, own), rows)
        same = counting(verdicts, "Checking the recordings", progress, len(rows))
    return [row for row, unchanged in zip(rows, same, strict=True) if not unchanged]


def _sounds_the_same(own: StoredRepresentation, row: int) -> bool:
    utterance = own.utterances.iloc[row].to_dict()
    try:
        fresh = own.extract(read_utterance(utterance), utterance["path"])
    except InputError:
        return False
    assert isinstance(fresh, Statistics)  # a workspace that names recordings has a GMM of its own
    before, now = (own.model.ubm.whitened(data)[1] for data in (own.data[[row]], fresh))
    return bool(np.linalg.norm(now - before) <= _TOLERANCE * np.linalg.norm(before))
