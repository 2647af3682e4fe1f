"""Make sure that the recordings at hand are those that a workspace was trained on."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.memo import Memo, file_state, memoised
from ipdf_core.common.parallel import Mapper, in_threads
from ipdf_core.common.progress import Progress, counting, silent
from ipdf_core.models.statistics import Statistics
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.workspace.headers import WORKSPACE, read_header
from ipdf_core.workspace.locations import RECORDINGS, UTTERANCES
from ipdf_core.workspace.moves import Move, write_move
from ipdf_core.workspace.recordings import read_utterance
from ipdf_core.workspace.training.provenance import extracted_checksums, recording_checksums
from ipdf_core.workspace.workspace import Workspace
from ipdf_core.workspace.writer import locked

# Of the length of an utterance's statistics. Another decoder of a lossy file moves them by less.
_TOLERANCE = 0.25


def missing_recordings(workspace: Workspace) -> list[str]:
    return _missing(workspace.utterances)


def check_recordings(
    workspace: Workspace,
    progress: Progress = silent,
    mapper: Mapper = in_threads,
    rows: Array | None = None,
) -> None:
    """Refuse any that has changed, of all or of `rows`. One that is absent is not judged."""
    table = workspace.utterances if rows is None else workspace.utterances.iloc[np.unique(rows)]
    table = table[~table["path"].isin(_missing(table))]
    key = tuple((path, file_state(Path(path))) for path in table["path"])
    find = partial(_changed, workspace, table, progress, mapper)
    _refuse(workspace, _checks(workspace.own).get(key, find))


@memoised()
def _checks(own: Representation) -> Memo:
    """A check may take minutes, and holds until a file is touched."""
    return Memo(4)


def check_extracted(workspace: Workspace, folder: Path) -> None:
    """Refuse the features in `folder` if a recording was replaced while they were being made."""
    if (stored := _stored_checksums(workspace)) is not None:
        rows = [
            row for row, fresh in extracted_checksums(folder).items() if fresh != stored.iloc[row]
        ]
        _refuse(workspace, list(workspace.utterances["path"].iloc[rows].unique()))


def _refuse(workspace: Workspace, changed: list[str]) -> None:
    if changed:
        others = f", nor are {len(changed) - 1:,} more" if len(changed) > 1 else ""
        raise InputError(
            f"{changed[0]} is not the recording that {workspace.folder} was trained on{others}.",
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
    moves = [Move(str(old), str(folder.resolve())) for old in (shared, *shared.parents)]
    sample = stored.iloc[:: len(stored) // 100 + 1]
    move = min(moves, key=lambda each: len(_missing(each.of_table(sample))))
    if missing := _missing(table := move.of_table(stored)):
        raise InputError(
            f"{folder} lacks {len(missing):,} of the recordings, such as {missing[0]}. Give the "
            f"folder that now holds what was in {shared}."
        )
    there = replace(workspace.own, utterances=table)
    check_recordings(replace(workspace, own=there), progress)
    with locked(workspace.folder):
        write_move(workspace.folder, move)
    return Workspace.open(workspace.folder)


def _missing(table: pd.DataFrame) -> list[str]:
    return [path for path in table["path"].unique() if not Path(path).is_file()]


def _stored_checksums(workspace: Workspace) -> pd.Series | None:
    folder = workspace.folder
    if not (folder / RECORDINGS).exists():
        return None
    file = WORKSPACE.checksums(folder, read_header(folder)).checked(folder / RECORDINGS)
    return pd.read_parquet(file)["sha256"]


def _changed(
    workspace: Workspace, table: pd.DataFrame, progress: Progress, mapper: Mapper
) -> list[str]:
    """By their checksums. A workspace that has none is compared with what is extracted now."""
    if (stored := _stored_checksums(workspace)) is not None:
        same = list(
            stored.iloc[table.index] == recording_checksums(table["path"], mapper, progress)
        )
    else:
        verdicts = in_threads(partial(_sounds_the_same, workspace), table.index)
        same = list(counting(verdicts, "Checking the recordings", progress, len(table)))
    return list(table["path"][~np.array(same, bool)].unique())


def _sounds_the_same(workspace: Workspace, row: int) -> bool:
    utterance, representation = workspace.utterances.iloc[row].to_dict(), workspace.own
    try:
        fresh = workspace.representation().extract(read_utterance(utterance), utterance["path"])
    except InputError:
        return False
    assert isinstance(fresh, Statistics)  # a workspace that names recordings has a GMM of its own
    whitened = representation.model.ubm.whitened
    before, now = whitened(representation.data[[row]])[1], whitened(fresh)[1]
    return bool(np.linalg.norm(now - before) <= _TOLERANCE * np.linalg.norm(before))
