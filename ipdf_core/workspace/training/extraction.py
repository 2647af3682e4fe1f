"""The first stage of training: from a table's rows to features on disk, a block a task."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import cluster, on_workers
from ipdf_core.common.processes import processes, worth_processes
from ipdf_core.common.progress import Progress, follow
from ipdf_core.frontend.extractor import Extractor
from ipdf_core.io.source import shown
from ipdf_core.workspace.blocks import BLOCK_SIZE, features_path, write_features
from ipdf_core.workspace.recordings import IF_MOVED, Row, read_utterance
from ipdf_core.workspace.training.originals import checksum

# Frames (T, D) for each folder, of which a vector is one row; and the recording's seconds, if any.
Extracted = tuple[list[Array], float | None]
Extract = Callable[[Row], Extracted]
Each = Callable[..., Iterable[Any]]  # `map`, or one that works elsewhere

_TOGETHER = 8  # recordings that are sent to a process at once


def extract_recordings(
    extractors: Mapping[Path, Extractor], table: pd.DataFrame, progress: Progress, skipping: bool
) -> None:
    """Decode each recording once, and fill each folder with what its extractor makes of it."""
    extract = partial(_extracted, list(extractors.values()))
    networks = any(extractor.gives_vectors for extractor in extractors.values())
    apart = not cluster.get() and worth_processes(len(table)) and not networks
    report = partial(progress, "Vectors" if networks else "Features")
    with processes() if apart else nullcontext() as pool:
        each: Each = partial(pool.map, chunksize=_TOGETHER) if pool else map
        store_features(list(extractors), extract, table, report, skipping, each)


def store_features(
    folders: list[Path],
    extract: Extract,
    table: pd.DataFrame,
    report: Callable[[int, int], None],
    skipping: bool,
    each: Each = map,
) -> None:
    """Blocks that are there already stay. Without `skipping`, a bad utterance ends the stage."""
    folders = [folder.resolve() for folder in folders]  # workers have working folders of their own
    if not all(on_workers(Path.is_dir, folders)):
        raise InputError(f"The workers cannot see {folders[0]}. Put it on a shared disk.")
    parts = blocks(len(table), BLOCK_SIZE)
    pending = [
        (block, dict(enumerate(table[part].to_dict("records"), part.start)))
        for block, part in enumerate(parts)
        if not all(features_path(folder, block, "json").exists() for folder in folders)
    ]
    results = on_workers(partial(_store_block, folders, each, extract, skipping), pending)
    follow(results, len(pending), len(parts), report)


def _extracted(extractors: Sequence[Extractor], row: Row) -> Extracted:
    audio = read_utterance(row)
    return [np.atleast_2d(each.extract(audio, row["path"])) for each in extractors], audio.seconds


def _store_block(
    folders: list[Path],
    each: Each,
    extract: Extract,
    skipping: bool,
    task: tuple[int, dict[int, Row]],
) -> None:
    block, rows = task
    checksums = {number: checksum(row.get("path", "")) for number, row in rows.items()}
    utterances, skipped, results = [], {}, each(partial(_or_refusal, extract), rows.values())
    for (number, row), found in zip(rows.items(), results, strict=True):
        if not isinstance(found, InputError):
            utterances.append(found)
        elif skipping:
            skipped[row["id"]] = str(found)
        else:
            raise InputError(
                f"A representation needs every recording that training used. {found.cause}",
                found.remedy if Path(row["path"]).exists() else IF_MOVED,
            ) from found
        if checksum(path := row.get("path", "")) != checksums[number]:
            raise InputError(
                f"{shown(Path(path))} changed while it was being read. Train again once it is "
                "fully saved."
            )
    durations = [seconds for _, seconds in utterances]
    for at, folder in enumerate(folders):
        features = [own[at] for own, _ in utterances]
        write_features(folder, block, features, skipped, checksums, durations)


def _or_refusal(extract: Extract, row: Row) -> Extracted | InputError:
    try:
        return extract(row)
    except InputError as error:
        return error
