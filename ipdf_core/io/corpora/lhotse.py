"""lhotse's manifests: cuts, or supervisions with their recordings. A supervision is a row."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.io.corpora.manifests import base_of
from ipdf_core.io.source import Source, confine, shown
from ipdf_core.io.tables.records import first_record, json_records
from ipdf_core.io.tables.vocabulary import SEXES, role_of
from ipdf_core.scoring.trials.sessions import with_sessions

Record = dict[str, Any]

# Any of these keys marks a record of that kind.
_KINDS = {
    "cuts": {"supervisions", "tracks"},
    "supervisions": {"recording_id"},
    "recordings": {"sources"},
}


def kind_of(source: Source) -> str:
    """Which of the three kinds of manifest this is. Empty for any other file."""
    keys = first_record(source).keys()
    if "id" not in keys or "path" in map(role_of, keys):  # an ordinary manifest has its own paths
        return ""
    return next((kind for kind, marks in _KINDS.items() if marks & keys), "")


def without_partners(manifests: list[Path]) -> list[Path]:
    """Cuts hold all that the other two kinds do, and supervisions lead to their recordings."""
    kinds = [kind_of(Source.of(path)) for path in manifests]
    best = next((kind for kind in _KINDS if kind in kinds), "")
    return [path for path, kind in zip(manifests, kinds, strict=True) if kind in (best, "")]


def read_lhotse(path: Path, within: Path | None) -> tuple[pd.DataFrame, list[str]]:
    source = Source(shown(path, within), path)
    if kind_of(source) == "cuts":
        rows = []
        for where, cut in json_records(source):
            with _explained(where):
                rows += _of_cut(cut)
    else:
        rows = list(_of_pair(*(_partner(path, kind, within) for kind in list(_KINDS)[1:])))
    frame = pd.DataFrame(rows, columns=list(rows[0]) if rows else ["speaker"])
    unlabelled = int((frame["speaker"] == "").sum())
    frame = frame[frame["speaker"] != ""].reset_index(drop=True)
    if frame.empty:
        raise source.error("none of its supervisions names a speaker. Add their speakers.")
    if (twice := frame["id"][frame["id"].duplicated()]).size:
        raise source.error(f"the supervision {twice.iloc[0]!r} is there twice. Give it one cut.")
    base = base_of(frame["path"].tolist(), path.parent, within)
    frame["path"] = [str(confine(base / text, within, source.name)) for text in frame["path"]]
    if not frame["sex"].any():
        del frame["sex"]
    left_out = f"{source.name}: left out {unlabelled:,} supervisions that name no speaker."
    frame, notes = with_sessions(frame.assign(session=""), recordings=frame["session"])
    return frame, [left_out] * (unlabelled > 0) + notes


@contextmanager
def _explained(where: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise error.about(where) from None
    except KeyError as error:
        raise InputError(f"{where}: it has no {json.dumps(error.args[0])}. Add that.") from error
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(f"{where}: this is not as lhotse writes it. Save it again.") from error


def _partner(path: Path, kind: str, within: Path | None) -> Source:
    """The file of this kind: `path`, or the one whose name differs from it in that word."""
    given = Source(shown(path, within), path)
    if (own := kind_of(given)) == kind:
        return given
    other = path.with_name(path.name.replace(own, kind))
    source = Source(shown(other, within), confine(other, within, given.name))
    if not other.is_file() or kind_of(source) != kind:
        raise given.error(
            f"these are lhotse's {own}. Put their {kind} beside them, in a file of the same name "
            f"but for {kind!r} in place of {own!r}."
        )
    return source


def _of_pair(supervisions: Source, recordings: Source) -> Iterator[Record]:
    known = {}
    for where, recording in json_records(recordings):
        with _explained(where):
            known[recording["id"]] = recording
    for where, supervision in json_records(supervisions):
        with _explained(where):
            if (name := supervision["recording_id"]) not in known:
                raise InputError(f"{name!r} is not in {recordings.name}. Add or remove it.")
            row = _row(supervision, known[name], 0, math.inf)
        yield row


def _of_cut(cut: Record) -> list[Record]:
    if "tracks" in cut:
        raise InputError("this cut mixes or pads recordings. Give the cuts that it was made from.")
    start, length = float(cut["start"]), float(cut["duration"])
    return [_row(each, cut["recording"], start, length) for each in cut["supervisions"]]


def _row(supervision: Record, recording: Record, origin: float, length: float) -> Record:
    """A supervision's times count from `origin`, and may overhang the `length` of its cut."""
    start = float(supervision["start"])
    start, end = max(start, 0), min(start + float(supervision["duration"]), length)
    if not start < end:
        raise InputError(f"{supervision['id']!r} marks no audio. Mend its start and duration.")
    if changes := {step["name"] for step in recording.get("transforms") or ()} - {"Resample"}:
        raise InputError(f"its audio is changed by {min(changes)}. Give the original recordings.")
    path, channel = _file(recording, supervision.get("channel", 0))
    speaker = supervision.get("speaker")
    return {
        "id": str(supervision["id"]),
        "path": path,
        "speaker": "" if speaker is None else str(speaker),
        "session": str(recording["id"]),
        "sex": SEXES.get(str(supervision.get("gender")).lower(), ""),
        "start": origin + start,
        "end": origin + end,
        "channel": channel,
    }


def _file(recording: Record, channels: int | list[int]) -> tuple[str, float]:
    """The file that has these channels of the recording, and which of its own they are."""
    wanted = channels if isinstance(channels, list) else [channels]
    for source in recording["sources"]:
        if held := [channel for channel in source["channels"] if channel in wanted]:
            if source["type"] != "file":
                raise InputError(
                    f"its audio is of the type {source['type']!r}, and only files are read. Save "
                    "the audio as files first."
                )
            whole = len(held) == len(source["channels"])
            return str(source["source"]), math.nan if whole else source["channels"].index(held[0])
    raise InputError(f"the recording {recording['id']!r} has no channel {channels}.")
