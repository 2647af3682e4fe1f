"""Kaldi's script files and data folders. A line that is a shell command is refused."""

import math
import re
from pathlib import Path

import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import counted
from ipdf_core.io.corpora.sides import header_of
from ipdf_core.io.source import Source, confine, is_file, is_inside, shown
from ipdf_core.io.tables.delimited import text_lines
from ipdf_core.io.tables.manifest import stray_text
from ipdf_core.scoring.trials.sessions import with_sessions

Entries = dict[str, tuple[str, str]]  # id: (the rest of its line, that line's name in messages)
_TITLES = {"gender": "sex", "dur": "duration"}
# Kaldi's own maps between ids, and columns that would change what an utterance is.
_NO_FACTS = ("spk", "utt", "uniq", "path", "split", "start", "end", "channel")


def read_entries(path: Path, within: Path | None) -> Entries:
    name = shown(path, within)
    entries: Entries = {}
    for number, line in enumerate(text_lines(Source(name, confine(path, within, name))), 1):
        where = f"{name}, line {number}"
        if not (cells := line.split(maxsplit=1)):
            continue
        if len(cells) == 1:
            raise InputError(f"{where}: nothing follows {cells[0][:60]!r}. Complete the line.")
        if cells[0] in entries:
            raise InputError(f"{where}: {cells[0]!r} is listed twice. Remove one line.")
        entries[cells[0]] = (cells[1].strip(), where)
    if not entries:
        raise InputError(f"{name}: the file is empty. Check that it was saved in full.")
    return entries


def locate(target: str, where: str, folder: Path, within: Path | None) -> Path | None:
    """The file that a script line names, if it is there.

    Kaldi's paths start from the recipe, which is above the script's `folder`.
    """
    if target.startswith("|") or target.endswith("|") or target == "-":
        raise InputError(
            f"{where}: this is a shell pipe, and pipes are never run. If it only decodes a file, "
            "list that file itself, with a call's side in reco2file_and_channel. Otherwise run the "
            "command yourself, and list a file of its output."
        )
    folder = folder.absolute()
    paths = (base / target for base in (folder, *folder.parents, Path.cwd()))
    return next((path for path in paths if is_file(path) and is_inside(path, within)), None)


def read_data_folder(folder: Path, within: Path | None) -> tuple[pd.DataFrame, list[str]]:
    """wav.scp and utt2spk, with any segments, reco2file_and_channel, spk2* and utt2*."""

    def optional(name: str) -> Entries:
        return read_entries(folder / name, within) if (folder / name).exists() else {}

    paths = {
        name: locate(target, where, folder, within) or confine(folder / target, within, where)
        for name, (target, where) in read_entries(folder / "wav.scp", within).items()
    }
    speakers = read_entries(folder / "utt2spk", within)
    segments, calls = map(optional, ("segments", "reco2file_and_channel"))
    sides = _sides(calls, paths)

    rows = []
    for utterance, (speaker, where) in speakers.items():
        row: dict[str, str | float] = {"id": utterance, "speaker": speaker}
        recording, channel = utterance, None
        if segments:
            if utterance not in segments:
                raise InputError(f"{where}: {utterance!r} is not in segments. Add or remove it.")
            recording, start, end, channel = _segment(*segments[utterance])
            row |= {"session": recording, "start": start, "end": end}
        if recording not in paths:
            raise InputError(f"{where}: {recording!r} is not in wav.scp. Add or remove it.")
        if channel is not None or recording in sides:
            row["channel"] = sides[recording] if channel is None else float(channel)
        rows.append(row | {"path": str(paths[recording])})

    unlabelled = len((segments or paths).keys() - speakers.keys())
    warning = f"Left out {counted(unlabelled, 'utterance')} that utt2spk lacks."
    frame, notes = pd.DataFrame(rows), list[str]()
    if segments:
        frame, notes = with_sessions(frame.assign(session=""), recordings=frame["session"])
    frame, unread = with_facts(frame, folder, within)
    return frame, [warning] * (unlabelled > 0) + notes + unread


def with_facts(
    frame: pd.DataFrame, folder: Path, within: Path | None
) -> tuple[pd.DataFrame, list[str]]:
    """With a column NAME for each file utt2NAME or spk2NAME in `folder`; and any warnings."""
    frame, warnings = frame.copy(), []
    for path in sorted(folder.glob("*2*"), reverse=True):  # an utterance's own value comes first
        found = re.fullmatch(r"(utt|spk)2(\w+)", path.name)
        if not found or (name := _TITLES.get(found[2], found[2])) in (*frame, *_NO_FACTS):
            continue
        try:
            values = {key: value for key, (value, _) in read_entries(path, within).items()}
        except InputError as error:
            warnings.append(f"{error} Until then, that file is not used.")
            continue
        column = frame["id" if found[1] == "utt" else "speaker"].map(values).astype("str")
        if absent := int(column.isna().sum()):
            lacked = counted(absent, "utterance")
            warnings.append(f"{shown(path, within)}: it says nothing of {lacked}.")
        frame[name] = column.fillna("")
        if name == "sex":
            initials = frame[name].str.lower().str[:1]
            frame[name] = initials.where(initials.isin(["m", "f"]), "")
        warnings += stray_text(frame[name], shown(path, within))
    return frame, warnings


def _sides(calls: Entries, paths: dict[str, Path]) -> dict[str, float]:
    """Each recording's channel. A side that already has a file of its own is all of that file."""
    named = {name: calls[name][0].split()[-1].upper() for name in calls if name in paths}
    numbers = "01" if "0" in named.values() else "12"
    sides = {}
    for name, side in named.items():
        if (header := header_of(paths[name])) and header.channels == 1:
            sides[name] = math.nan
        elif side in (known := {"A": 0.0, "B": 1.0, numbers[0]: 0.0, numbers[1]: 1.0}):
            sides[name] = known[side]
        else:
            raise InputError(f"{calls[name][1]}: the side is {side[:20]!r}. Write A or B.")
    return sides


def _segment(text: str, where: str) -> tuple[str, float, float, int | None]:
    """An end of -1 is the end of the recording. A fifth field is the channel, from 0."""
    try:
        recording, first, last, *rest = text.split()
        start, end, (channel,) = float(first), float(last), [*map(int, rest)] or [-1]
        if start >= 0 and (end > start or end == -1) and -1 <= channel < 1024:
            return recording, start, end if end > 0 else math.nan, None if channel < 0 else channel
    except ValueError:
        pass
    raise InputError(
        f"{where}: write utterance, recording, start and a later end, in seconds, and perhaps a "
        "channel, from 0."
    )
