"""Who speaks in a file, from the folders that it lies in or from its name."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NoReturn

import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import counted
from ipdf_core.io.audio.reading import decodes
from ipdf_core.io.corpora.manifests import ids_of
from ipdf_core.io.source import Source, confine, is_file, shown
from ipdf_core.io.tables.manifest import settle_splits
from ipdf_core.io.tables.vocabulary import AUDIO, SEXES, SPLITS

Parts = tuple[str, ...]  # of a file's path

# Folders that say what the files are, and not whose.
_KINDS = "(wav|flac|mp3|aac|audio|clip|recording|speaker|embedding)s?|data"
_CONTAINERS = re.compile(_KINDS, re.IGNORECASE)
# Names that say what the files are for. Dev_Patel is a person.
_SPLIT = re.compile(rf"(?i)({'|'.join(SPLITS)})[-_. ]?(set|files|clean|other|{_KINDS})?")
_NOT_AUDIO = re.compile(r"(?i)\.(pdf|docx?|xlsx?|png|jpe?g|db)$")


def read_folders(root: Path, within: Path | None) -> tuple[pd.DataFrame, list[str]]:
    """A row for each recording below `root`; and warnings, which list what was left out."""
    name, (files, warnings) = shown(root, within), recordings_below(root, within)
    placed = [parts for parts in files if len(parts) > 1] or files
    if len(placed) < len(files):
        loose = [parts[0] for parts in files if len(parts) == 1]
        warnings.append(
            f"{name}: left out {counted(len(loose), 'file')} in no speaker's folder, such as "
            f"{loose[0]!r}."
        )
    if not placed:
        raise InputError(" ".join([f"{name}: it holds no recordings.", *warnings]))
    frame, notes = places(placed, name)
    if "speaker" not in frame:
        raise InputError(
            f"{name}: no speaker folders with audio were found. Give each speaker or class a "
            "folder of its own, or give a manifest with path and speaker columns."
        )
    frame["id"] = ids_of(frame["id"], frame)
    if (twice := frame["id"][frame["id"].duplicated()]).size:
        raise InputError(
            f"{name}: the recording {twice.iloc[0]!r} is there twice. Remove one copy."
        )
    frame.insert(1, "path", [str(confine(root.joinpath(*parts), within, name)) for parts in placed])
    if "session" in frame:
        frame["session"] = frame["session"].fillna("")
    return frame, warnings + notes


def by_folders(files: Sequence[Parts], name: str) -> pd.DataFrame:
    """`id` and, where the folders tell them, `speaker`, `session`, `split` and `sex`."""
    top = len(posixpath.commonprefix([parts[:-1] for parts in files]))
    if any(len(parts) == top + 1 for parts in files) and len(set(map(len, files))) > 1:
        top = max(top - 1, 0)  # a lone speaker, with only some files in sessions
    marks = _marks([parts[top:] for parts in files], name)
    frame = pd.DataFrame([_place(parts, top, marks, name) for parts in files])
    return frame.dropna(axis=1, how="all")


def places(files: Sequence[Parts], name: str) -> tuple[pd.DataFrame, list[str]]:
    """`by_folders`, with speakers from the files' names if need be; and notes."""
    frame, notes = by_folders(files, name), []
    lone = posixpath.commonprefix([parts[:-1] for parts in files])[-1:]  # holds them all
    if "speaker" not in frame:
        speakers = pd.Series(speakers_in_names([parts[-1] for parts in files]))
        if (speakers.value_counts() > 1).sum() > 1:
            check_names(speakers, name)
            frame.insert(1, "speaker", speakers)
            notes.append(
                f"{name}: took the speakers from the file names, as {speakers[0]!r} from "
                f"{files[0][-1]!r}."
            )
        elif lone and len(frame.columns) == 1 and not _CONTAINERS.fullmatch(lone[0]):
            frame = frame.assign(id=f"{lone[0]}/" + frame["id"], speaker=lone[0])
    elif frame["speaker"].isna().any():
        raise _unclear(files[frame["speaker"].isna().argmax()], name)
    if split := next(filter(_SPLIT.fullmatch, frame.get("speaker", ())), None):
        raise InputError(
            f"{name}: {split!r} could be a speaker, or a split that holds several. Rename it if it "
            "is a speaker. Otherwise give each of its speakers a folder beside it, or give a "
            "manifest with path, speaker and split columns."
        )
    if "speaker" in frame and "split" in frame:
        notes += settle_splits(frame, name)
    return frame, notes


def speakers_in_names(paths: Sequence[str]) -> list[str]:
    """Each file's folder, where those differ. Otherwise its name, less a number: ann_2.wav."""
    files = [PurePosixPath(path.replace("\\", "/")) for path in paths]
    if len({file.parent for file in files}) > 1:
        top = len(PurePosixPath(posixpath.commonpath(files)).parts)
        return [file.parts[top] for file in files]
    return [re.sub(r"[-_ (]*\d+\)?$", "", file.stem) or file.stem for file in files]


def check_names(speakers: Iterable[str], name: str) -> None:
    """Refuse speakers from file names where, as in ann_monday and ann_friday, less would do."""
    parted = {speaker: re.split(r"[-_ ]+", speaker) for speaker in speakers}
    for count in range(1, max(map(len, parted.values()))):
        starts = Counter(tuple(parts[:count]) for parts in parted.values())
        if sum(size > 1 for size in starts.values()) > 1:
            whole = next(s for s, parts in parted.items() if starts[tuple(parts[:count])] > 1)
            raise InputError(
                f"{name}: the speaker in the file names could be {whole!r}, or only "
                f"{'_'.join(parted[whole][:count])!r}. Give each speaker a folder, or give a "
                "manifest with path and speaker columns."
            )


def unwrapped(folder: Path) -> Path:
    """The folder inside any that only wrap it, as a zip's does."""
    while len(entries := visible(folder)) == 1 and _is_wrapper(entries[0]):
        folder = entries[0]
    return folder


def visible(folder: Path) -> list[Path]:
    try:
        return sorted(entry for entry in folder.iterdir() if not _hidden(entry.name))
    except OSError as error:
        _refuse(error)


def files_below(root: Path, within: Path | None) -> Iterator[Parts]:
    """In order. Links are followed, but no folder is entered twice."""
    seen = set()
    for folder, inner, names in os.walk(root, onerror=_refuse, followlinks=True):
        real = confine(Path(folder), within, shown(Path(folder), within)).resolve()
        inner[:] = [] if real in seen else sorted(name for name in inner if not _hidden(name))
        if real not in seen:
            above = Path(folder).relative_to(root).parts
            yield from ((*above, name) for name in sorted(names) if not _hidden(name))
        seen.add(real)


def _refuse(error: OSError) -> NoReturn:
    folder = shown(Path(error.filename))
    raise InputError(f"{folder}: it cannot be read ({error.strerror}).") from error


def _hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _is_wrapper(entry: Path) -> bool:
    """A folder of nothing but audio is a lone speaker's own."""
    if not entry.is_dir() or entry.is_symlink():
        return False
    return not all(is_recording(inner) for inner in visible(entry))


def is_recording(file: Path) -> bool:
    """Whatever the decoder reads. So is a file named as audio, so that its damage is reported."""
    return bool(re.search(AUDIO, file.name)) or (is_file(file) and decodes(file))


def recordings_below(root: Path, within: Path | None) -> tuple[list[Parts], list[str]]:
    """With a warning of other files that may be audio. Text is taken for transcripts and notes."""

    def is_binary(parts: Parts) -> bool:
        try:
            return b"\0" in Source.of(root.joinpath(*parts)).head()
        except InputError:
            return True

    files, unknown = [], []
    for parts in files_below(root, within):
        if is_recording(root.joinpath(*parts)):
            files.append(parts)
        elif not _NOT_AUDIO.search(parts[-1]) and is_binary(parts):
            unknown.append(parts)
    examples = {PurePosixPath(parts[-1]).suffix: "/".join(parts) for parts in reversed(unknown)}
    warning = (
        f"{shown(root, within)}: left out {counted(len(unknown), 'file')} not named as audio, such "
        f"as {', '.join(map(repr, sorted(examples.values())[:5]))}, which the decoder cannot read. "
        "To use any, convert it to WAV."
    )
    return files, [warning] * bool(unknown)


def _marks(files: Sequence[Parts], name: str) -> dict[str, dict[str, str]]:
    """What each top folder says of its files, if they divide the corpus by split or by sex."""
    tops = {parts[0] for parts in files if len(parts) > 1}
    parents = {parts[0] for parts in files if len(parts) > 2}
    if tops == parents and all(top.lower() in SEXES for top in tops) and len(tops) > 1:
        return {top: {"sex": SEXES[top.lower()]} for top in tops}
    words = {top: re.split(r"[-_. ]", top.lower()) for top in tops}
    splits = {top: SPLITS[word] for top in tops for word in words[top] if word in SPLITS}
    if len(set(splits.values())) < 2:
        return {}
    if (other := tops - splits.keys()) and splits.keys() <= parents:
        raise InputError(
            f"{name}: {' and '.join(sorted(splits)[:2])} look like splits, but {min(other)!r} "
            "beside them does not. Move it away, rename it, or give a manifest."
        )
    return {} if other else {top: {"split": split} for top, split in splits.items()}


def _place(
    parts: Parts, top: int, marks: dict[str, dict[str, str]], name: str
) -> dict[str, str | None]:
    """Read [split/]speaker/[session/]file, below the `top` folders that hold every file.

    LibriSpeech, VoxCeleb and TIMIT are known by their names, and may lie at any depth.
    """
    if len(parts) >= 3 and parts[-1].startswith(f"{parts[-3]}-{parts[-2]}-"):
        return {"id": parts[-1], "speaker": parts[-3], "session": parts[-2]}
    mark, path = marks.get(parts[top], {}), "/".join(parts[top:])
    below = parts[top + bool(mark) : -1]
    folders = tuple(part for part in below if not _CONTAINERS.fullmatch(part))
    folders = folders or (() if mark else below[-1:])  # a class may well be called "audio"
    if len(parts) >= 3 and re.fullmatch(r"id\d{5}", parts[-3]):
        path, folders = "/".join(parts[-3:]), parts[-3:-1]
    elif re.fullmatch(r"(?i)dr\d/[mf][a-z]{3}\d", "/".join(parts[-3:-1])):
        folders, mark = parts[-2:-1], mark | {"sex": parts[-2][0].lower()}
    if len(folders) > 2:
        raise _unclear(parts, name)
    speaker, session = [*folders, None, None][:2]
    session = None if _SPLIT.fullmatch(session or "") else session
    return {"id": path, "speaker": speaker, "session": session, **mark}


def _unclear(parts: Parts, name: str) -> InputError:
    return InputError(
        f"{name}: it is unclear which folder of {'/'.join(parts)} is the speaker. Give the "
        "folder that holds speaker/file or speaker/session/file, or give a manifest."
    )
