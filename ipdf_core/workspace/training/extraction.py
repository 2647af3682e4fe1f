"""The first stage of training: from a table's rows to features on disk, a block a task."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path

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
Start = Callable[[Row], Callable[[], Extracted]]  # it may begin at once; calling gives the result


def extract_recordings(
    extractors: Mapping[Path, Extractor], table: pd.DataFrame, progress: Progress, skipping: bool
) -> None:
    """Decode each recording once, and fill each folder with what its extractor makes of it."""
    extract = partial(_extracted, list(extractors.values()))
    networks = any(extractor.gives_vectors for extractor in extractors.values())
    apart = not cluster.get() and worth_processes(len(table)) and not networks
    with _in_processes(extract) if apart else nullcontext(in_turn(extract)) as start:
        report = partial(progress, "Vectors" if networks else "Features")
        store_features(list(extractors), start, table, report, skipping)


def store_features(
    folders: list[Path],
    start: Start,
    table: pd.DataFrame,
    report: Callable[[int, int], None],
    skipping: bool,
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
    results = on_workers(partial(_store_block, folders, start, skipping), pending)
    follow(results, len(pending), len(parts), report)


def in_turn(extract: Extract) -> Start:
    """Each row is extracted when its result is wanted."""
    return partial(partial, extract)


def _extracted(extractors: Sequence[Extractor], row: Row) -> Extracted:
    audio = read_utterance(row)
    return [np.atleast_2d(each.extract(audio, row["path"])) for each in extractors], audio.seconds


def _store_block(
    folders: list[Path], start: Start, skipping: bool, task: tuple[int, dict[int, Row]]
) -> None:
    block, rows = task
    checksums = {number: checksum(row.get("path", "")) for number, row in rows.items()}
    utterances, skipped, results = [], {}, [*map(start, rows.values())]
    for (number, row), result in zip(rows.items(), results, strict=True):
        try:
            utterances.append(result())
        except InputError as error:
            if not skipping:
                raise InputError(
                    f"A representation needs every recording that training used. {error.cause}",
                    error.remedy if Path(row["path"]).exists() else IF_MOVED,
                ) from error
            skipped[row["id"]] = str(error)
        if checksum(path := row.get("path", "")) != checksums[number]:
            raise InputError(
                f"{shown(Path(path))} changed while it was being read. Train again once it is "
                "fully saved."
            )
    durations = [seconds for _, seconds in utterances]
    for at, folder in enumerate(folders):
        features = [each[at] for each, _ in utterances]
        write_features(folder, block, features, skipped, checksums, durations)


@contextmanager
def _in_processes(extract: Extract) -> Iterator[Start]:
    with processes() as pool:
        yield lambda row: pool.submit(extract, row).result
