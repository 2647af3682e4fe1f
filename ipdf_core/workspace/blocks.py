"""Features and statistics on disk, in blocks of utterances that are written independently."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.memo import memoised
from ipdf_core.models.gmm import GMM
from ipdf_core.models.statistics import Statistics
from ipdf_core.workspace.files import (
    UNCHECKED,
    Checksums,
    changed,
    map_array,
    read_json,
    reading,
    write_array,
    write_json,
)

BLOCK_SIZE = 64


def features_path(folder: Path, block: int, suffix: str = "npy") -> Path:
    return folder / "features" / f"{block:05d}.{suffix}"


def statistics_path(folder: Path, block: int, part: str) -> Path:
    return folder / "statistics" / f"{block:05d}.{part}.npy"


def write_features(
    folder: Path,
    block: int,
    utterances: Sequence[Array],
    skipped: dict,
    checksums: dict,
    durations: Sequence[float | None] = (),
) -> None:
    """The index is written last, and marks the block as done.

    `skipped` has reasons by id, and `checksums` those of the recordings by row of the given table.
    """
    frames = np.concatenate(utterances, dtype=np.float32) if utterances else np.empty((0, 0))
    write_array(features_path(folder, block), frames)
    lengths = [len(frames) for frames in utterances]
    index = {"lengths": lengths, "skipped": skipped, "checksums": checksums, "durations": durations}
    write_json(features_path(folder, block, "json"), index)


def read_indices(folder: Path) -> list[dict[str, Any]]:
    """Of the blocks of features that are stored so far, in order."""
    files = features_path(folder, 0).parent.glob("[0-9]*.json")
    return [read_json(file) for file in sorted(files, key=lambda file: (len(file.name), file))]


def read_features(folder: Path, block: int, checksums: Checksums = UNCHECKED) -> list[Array]:
    """One memory-mapped (T, D) array an utterance."""
    index = read_json(checksums.checked(features_path(folder, block, "json")))
    frames = np.asarray(checksums.array(features_path(folder, block)))
    return np.split(frames, np.cumsum(index["lengths"], dtype=int))[:-1]


def write_statistics(folder: Path, block: int, statistics: Statistics) -> None:
    """The counts are written last, and mark the block as done."""
    sums = statistics.sums.astype(np.float32)
    write_array(statistics_path(folder, block, "sums"), sums)
    write_array(statistics_path(folder, block, "crc"), _row_checksums(sums))
    write_array(statistics_path(folder, block, "counts"), statistics.counts.astype(np.float32))


def write_compact_statistics(folder: Path, block: int, statistics: Statistics, ubm: GMM) -> None:
    """A byte a number: centred, whitened sums in steps of 1/127 of each component's largest."""
    whitened = statistics.centred(ubm.means, ubm.variances**-0.5)
    steps = (np.abs(whitened).max(axis=2) / 127).astype(np.float16)
    codes = whitened / np.maximum(steps.astype(np.float32), 1e-30)[:, :, None]
    write_array(statistics_path(folder, block, "codes"), codes.round().clip(-127, 127).astype("i1"))
    write_array(statistics_path(folder, block, "steps"), steps)
    write_array(statistics_path(folder, block, "counts"), statistics.counts.astype(np.float32))


def _row_checksums(rows: Iterable[Array]) -> Array:
    return np.array([zlib.crc32(np.ascontiguousarray(row, "<f4").data) for row in rows], np.uint32)


class StoredBlocks:
    """A workspace's statistics, indexed by row like `Statistics`, and its frames."""

    def __init__(
        self,
        folder: Path,
        sizes: Sequence[int],
        ubm: GMM,
        compact: bool = False,
        checksums: Checksums = UNCHECKED,
    ) -> None:
        self._folder, self._compact, self._checksums = folder, compact, checksums
        self._starts = np.cumsum([0, *sizes])
        self._rows = np.arange(self._starts[-1])
        self._checked = np.zeros(len(self._rows), bool)
        self._means = ubm.means.astype(np.float32)
        self._deviations = np.sqrt(ubm.variances).astype(np.float32)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, rows: Any) -> Statistics:
        rows = np.atleast_1d(self._rows[rows])
        counts = np.empty((len(rows), len(self._means)), np.float32)
        sums = np.empty((len(rows), *self._means.shape), np.float32)
        for block, wanted, within in self._places(rows):
            with reading(statistics_path(self._folder, block, "*")):
                counts[wanted] = self._part(block, "counts", within)
                if self._compact:
                    values = self._part(block, "codes", within) * self._deviations
                    values *= self._part(block, "steps", within).astype(np.float32)[:, :, None]
                    sums[wanted] = values + counts[wanted][:, :, None] * self._means
                else:
                    sums[wanted] = self._sums(block, within)
        return Statistics(counts, sums)

    @memoised()
    def lengths(self) -> Array:
        """How many frames each row has, (n,). Each frame's posteriors add up to 1."""
        totals = []
        for block, size in enumerate(np.diff(self._starts)):
            with reading(statistics_path(self._folder, block, "counts")):
                totals += [self._part(block, "counts", np.arange(size)).sum(axis=1)] if size else []
        return np.concatenate(totals, dtype=np.float64).round()

    def frames(self, rows: Array) -> list[Array]:
        """One (T, D) array for each row."""
        found: dict[int, Array] = {}
        for block, wanted, within in self._places(rows):
            stored = read_features(self._folder, block, self._checksums)
            found.update(zip(wanted, (np.array(stored[row]) for row in within), strict=True))
        return [found[position] for position in range(len(rows))]

    def _sums(self, block: int, within: Array) -> Array:
        """Checked by the row where that can be, as a cohort takes a few rows of many blocks."""
        if not statistics_path(self._folder, block, "crc").exists():
            return self._part(block, "sums", within)
        path, rows = statistics_path(self._folder, block, "sums"), self._starts[block] + within
        sums = self._within(map_array(path), block, within)
        if (new := np.flatnonzero(~self._checked[rows])).size:
            expected = self._part(block, "crc", within[new])
            if (_row_checksums(sums[row] for row in new) != expected).any():
                raise changed(path)
            self._checked[rows] = True
        return sums

    def _part(self, block: int, part: str, within: Array) -> Array:
        stored = self._checksums.array(statistics_path(self._folder, block, part))
        return self._within(stored, block, within)

    def _within(self, stored: Array, block: int, within: Array) -> Array:
        if len(stored) != self._starts[block + 1] - self._starts[block]:
            raise ValueError("the block has the wrong number of rows")
        consecutive = (np.diff(within) == 1).all()
        return stored[within[0] : within[-1] + 1] if consecutive else stored[within]

    def _places(self, rows: Array) -> Iterator[tuple[int, Array, Array]]:
        """Each block in use, with the positions in `rows` that it serves and its own rows."""
        owners = np.searchsorted(self._starts, rows, side="right") - 1
        for block in np.unique(owners):
            wanted = np.flatnonzero(owners == block)
            yield int(block), wanted, rows[wanted] - self._starts[block]
