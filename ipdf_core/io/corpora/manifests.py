"""The recordings that a manifest lists: where they are, and which stretch of each is meant."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import EXTENSION
from ipdf_core.io.audio.reading import read_audio, sample_rate
from ipdf_core.io.corpora.sides import header_of, listed_channels
from ipdf_core.io.source import Source, confine, is_file, is_inside
from ipdf_core.io.tables import manifest
from ipdf_core.io.tables.loading import read_table
from ipdf_core.io.tables.table import Table
from ipdf_core.io.tables.vocabulary import AUDIO, UTTERANCE_TITLES

_ROOT = r"^(?:\$data_root|\$\{data_root\}|\{data_root\})/"  # SpeechBrain's, for its data folder
_TRIED = 50  # paths, to find the folder that they start from
_SUSPECT = 100  # a whole number of seconds from which it is worth asking the recording


def read_manifest(
    source: Source, folder: Path, within: Path | None
) -> tuple[pd.DataFrame, list[str]]:
    """A row an utterance, with absolute paths and times in seconds; and any warnings."""
    table = read_table(source, UTTERANCE_TITLES)
    frame, warnings = manifest.utterances(table, "manifest")
    written = frame["path"].str.replace("\\", "/").str.replace(_ROOT, "", regex=True)
    base = base_of(written.tolist(), folder, within)
    frame["path"] = [
        str(confine(base / text, within, f"{source.name}, {table.unit} {line}"))
        for text, line in zip(written, table.lines, strict=True)
    ]
    if "channel" in frame:
        frame["channel"] = listed_channels(frame, source.name)
    warnings += _check_unit(frame, table)
    frame = _in_seconds(frame)
    if "id" not in frame:
        frame.insert(0, "id", ids_of(written, frame))
    manifest.check_ids(frame, table)
    return frame, warnings


def base_of(paths: Sequence[str], folder: Path, within: Path | None) -> Path:
    """The one folder that all of a manifest's paths start from: that in which most are found.

    Its own comes first. Common Voice has them in clips, and recipes start from a folder above.
    """
    folder, tried = folder.absolute(), paths[:: len(paths) // _TRIED + 1]
    bases = [folder, folder / "clips", *folder.parents, Path.cwd()]

    def found(base: Path) -> int:
        return sum(is_inside(base / p, within) and is_file(base / p) for p in tried)

    return max(bases, key=found)


def ids_of(paths: pd.Series, frame: pd.DataFrame) -> pd.Series:
    """The path without its extension, and as much more as tells the rows apart."""
    ids = paths.str.replace(f"{AUDIO}|{EXTENSION}", "", regex=True)
    if ids.nunique() < paths.nunique():
        ids = paths
    for column in ("channel", "start"):
        if column in frame and ids.duplicated().any():
            ids = ids + frame[column].map(lambda value: f"-{value:.10g}")
    return ids.str.replace(r"\s", "_", regex=True)  # ids are written between spaces


def _check_unit(frame: pd.DataFrame, table: Table) -> list[str]:
    """Whole numbers that lie past their recording's end are not seconds. Renames in place."""
    times = frame.filter(["start", "end"]).fillna(0)
    if times.empty or (times % 1).any(axis=None) or times.max(axis=None) < _SUSPECT:
        return []
    row = int(times.max(axis=1).argmax())
    path, latest = Path(frame["path"].iloc[row]), times.iloc[row].max()

    def fits(per_second: float) -> bool:
        halfway = latest / per_second / 2  # an end may well be rounded up
        try:
            read_audio(path, start=halfway, end=halfway + 0.01)
        except InputError:
            return False
        return True

    if fits(1) or not fits(np.inf):
        return []
    if fits(1000) or not fits(sample_rate(path)):
        raise table.error(
            row,
            f"{path.name} is far shorter than {latest:,.0f} seconds. If the times are in another "
            "unit, title their columns start_ms and end_ms, or start_sample and end_sample.",
        )
    frame.columns = [f"{name}_sample" if name in times else name for name in frame]
    return [f"{table.name}: start and end fit the recordings only as sample numbers, so they are."]


def _in_seconds(frame: pd.DataFrame) -> pd.DataFrame:
    """Sample numbers are divided by each recording's own rate."""
    counted = {f"{end}_sample": end for end in ("start", "end") if f"{end}_sample" in frame}
    if not counted:
        return frame
    headers = {path: header_of(path) for path in frame["path"].unique()}
    rates = frame["path"].map({path: h.rate if h else 1 for path, h in headers.items()})
    seconds = {end: frame[column] / rates for column, end in counted.items()}
    return frame.drop(columns=list(counted)).assign(**seconds)
