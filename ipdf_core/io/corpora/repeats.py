"""Recordings that a corpus holds more than once, under other names or in other formats."""

import hashlib
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import in_threads
from ipdf_core.common.processes import for_recordings
from ipdf_core.common.progress import Progress, counting
from ipdf_core.frontend.audio import Audio
from ipdf_core.io.audio.reading import Decoded, read_audio

Row = dict[Any, Any]

_OPENING_SECONDS = 0.25  # tells nearly all recordings apart, so few are decoded whole
_COMPARED_SECONDS = 4
_BAND_HZ = (200, 1500)  # which every codec keeps
_PADDING_SECONDS = 0.3  # that a codec may add
_ALIKE = 0.35  # the correlation of two fingerprints; other takes of the same word stay below 0.15


def openings_of(table: pd.DataFrame, progress: Progress) -> pd.DataFrame:
    """The rows that can be read, with their `rate`, `channels` and a hash of their `opening`."""
    rows = table.filter(["id", "path", "speaker", "start", "end", "channel"])
    found = for_recordings(partial(_digest, seconds=_OPENING_SECONDS), rows.to_dict("records"))
    found = counting(found, "Looking for duplicates", progress, len(rows))
    rows = rows.join(pd.DataFrame([*found], rows.index, ["rate", "channels", "opening"]))
    return rows[rows["rate"] > 0]


def repeats_in(rows: pd.DataFrame) -> dict[str, str]:
    """Of `openings_of`: the id of each row that repeats another, with that of the row kept."""
    alike = rows[rows["opening"].duplicated(keep=False)]
    whole = [digest for *_, digest in in_threads(_digest, alike.to_dict("records"))]
    found, firsts = {}, dict[bytes, str]()
    for name, digest in zip(alike["id"], whole, strict=True):
        if digest and (first := firsts.setdefault(digest, name)) != name:
            found[name] = first

    rows = rows[~rows["id"].isin(list(found))]
    forms = [f"{Path(row.path).suffix.lower()} {row.rate}" for row in rows.itertuples()]
    for _, own in rows.assign(form=forms).groupby("speaker"):
        if own["form"].nunique() > 1:
            found |= _converted(own)
    return found


def _converted(rows: pd.DataFrame) -> dict[str, str]:
    """Among one speaker's rows. A lossy format or another rate changes every sample a little.

    The largest file is kept, as it has lost least.
    """
    rows = rows.sort_values("path", key=lambda paths: -paths.map(_size), kind="stable")
    seconds, prints = map(
        np.array, zip(*in_threads(_fingerprint, rows.to_dict("records")), strict=True)
    )
    ids, forms, found = rows["id"].to_numpy(), rows["form"].to_numpy(), dict[str, str]()
    for at, name in enumerate(ids):
        fits = (forms[:at] != forms[at]) & (abs(seconds[:at] - seconds[at]) < _PADDING_SECONDS)
        if len(same := ids[:at][fits][prints[:at][fits] @ prints[at] > _ALIKE]):
            found[name] = found.get(same[0], same[0])
    return found


def _size(path: str) -> int:
    return Path(path).stat().st_size


def _digest(row: Row, seconds: float = np.inf) -> tuple[int, int, bytes | None]:
    """The file's rate and channels, and a hash of the samples."""
    if (audio := _audio(row, seconds)) is None:
        return 0, 0, None
    return audio.rate, audio.channels, hashlib.sha256(audio.samples.tobytes()).digest()


def _fingerprint(row: Row) -> tuple[float, Array]:
    """The length, and the fine ripple of the spectrum, which a codec's delay hardly moves."""
    audio = _audio(row) or Audio(np.zeros(1, np.float32), _BAND_HZ[1] * 2)
    size = _COMPARED_SECONDS * audio.rate
    low, high = (_COMPARED_SECONDS * hertz for hertz in _BAND_HZ)
    start = np.pad(audio.samples[:size], (0, max(size - len(audio.samples), 0)))
    ripple = np.diff(np.log(np.abs(np.fft.rfft(start)[low:high]) + 1e-9))
    return audio.seconds, ripple / (np.linalg.norm(ripple) or 1)


def _audio(row: Row, seconds: float = np.inf) -> Decoded | None:
    """None for a file that cannot be read, which training lists with its cause."""
    known = {name: value for name, value in row.items() if not pd.isna(value)}
    start, side = known.get("start", 0), known.get("channel")
    end = min(known.get("end", np.inf), start + seconds)
    try:
        channel = None if side is None else int(side)
        return read_audio(Path(row["path"]), channel=channel, start=start, end=end)
    except InputError:
        return None
