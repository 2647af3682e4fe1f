"""Which side of its file each row of a corpus is."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.common.processes import for_recordings
from ipdf_core.common.progress import Progress, silent
from ipdf_core.io.audio.calls import SeveralSides, sides_of
from ipdf_core.io.audio.reading import Header, read_header
from ipdf_core.io.source import shown
from ipdf_core.io.tables.manifest import SIDES


def with_sides(
    table: pd.DataFrame, channel: int | None, progress: Progress = silent
) -> pd.DataFrame:
    """Rows that name no channel get `channel`. Without one, a call among them is refused."""
    refuse_calls(table := on_channel(table, channel), progress)
    return table


def refuse_calls(table: pd.DataFrame, progress: Progress = silent) -> None:
    """After this, a row without a channel may be mixed whenever it is read."""
    for _, refusal in calls_in(table, progress):
        raise refusal


def on_channel(table: pd.DataFrame, channel: int | None) -> pd.DataFrame:
    if channel is None:
        return table
    return table.assign(channel=table.get("channel", np.nan)).fillna({"channel": channel})


def calls_in(
    table: pd.DataFrame, progress: Progress = silent
) -> Iterator[tuple[str, SeveralSides]]:
    """The path of each call that some row names no side of. A file is judged as a whole."""
    rows = table.reindex(columns=["path", "channel"])
    paths = list(rows["path"][rows["channel"].isna()].dropna().unique())
    for done, sides in enumerate(for_recordings(sides_of, [*map(Path, paths)])):
        progress("Looking for calls", done + 1, len(paths))
        if sides:
            yield paths[done], SeveralSides(shown(Path(paths[done])), sides)


def listed_channels(frame: pd.DataFrame, name: str) -> pd.Series:
    """A manifest's column, from 0. Its numbers count from 0 too, unless the files rule that out."""
    numbers = pd.to_numeric(frame["channel"], errors="coerce")
    given = frame[["path"]].assign(number=numbers).dropna().drop_duplicates()
    if given["number"].min() > 0:
        headers = map(header_of, given["path"])
        if any(h and n >= h.channels for h, n in zip(headers, given["number"], strict=True)):
            numbers -= 1
        elif given["number"].max() == 1:
            raise InputError(
                f"{name}: its channel 1 may be the first side, as in --channel 1, or the second, "
                "as Kaldi counts. Write A for the first side, or B for the second."
            )
    return numbers.fillna(frame["channel"].map(SIDES)).astype(float)


def header_of(path: Path | str) -> Header | None:
    """None for a file that cannot be read, which training lists with its cause."""
    with suppress(InputError):
        return read_header(Path(path))
    return None
