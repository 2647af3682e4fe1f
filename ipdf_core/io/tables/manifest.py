"""A table of utterances: a corpus's manifest, or the labels of features and embeddings."""

import re

import numpy as np
import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import EXTENSION
from ipdf_core.io.source import Source
from ipdf_core.io.tables.content import Column
from ipdf_core.io.tables.dialects import AmbiguousColumns, dialect_of, given_names, how_to_name
from ipdf_core.io.tables.loading import read_table
from ipdf_core.io.tables.reading import Kind, Reading
from ipdf_core.io.tables.table import Table
from ipdf_core.io.tables.vocabulary import AUDIO, IGNORE, word

# Where a file has several titles for one column, the earliest here wins.
_TITLES = {
    "id": "id utteranceid uttid utterance utt segmentid segment",
    "path": "path filepath audiopath wavpath audiofilepath audiofile wavfile file filename wav "
    "audio",
    "speaker": "speaker speakerid spk spkid speakername subjectid clientid",
    "label": "label class",
    "session": "session sessionid",
    "sex": "sex gender",
    "split": "split",
    "start": "start starttime begin offset onset startsec startseconds",
    "end": "end endtime stop stoptime endsec endseconds",
    "start_ms": "startms",
    "end_ms": "endms stopms",
    "start_sample": "startsample wavstart",
    "end_sample": "endsample stopsample wavstop",
    "channel": "channel side",
}
# These may mean something else, so they count only in a manifest that names no speakers otherwise.
_PEOPLE = "talker student pupil participant person subject reader actor voice who fullname name"
ROLES = tuple(_TITLES)
TITLES = frozenset(" ".join(_TITLES.values()).split())
_ROLE_OF = {title: role for role, titles in _TITLES.items() for title in titles.split()}
_NEEDED: dict[Kind, tuple[str, str]] = {
    "manifest": ("path", "speaker"),
    "labels": ("id", "speaker"),
}
SEXES = {
    **dict.fromkeys(("m", "male", "man", "men", "male_masculine"), "m"),
    **dict.fromkeys(("f", "female", "woman", "women", "female_feminine"), "f"),
}
SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("enroll", "enrol", "enrollment", "enrolment"), "enroll"),
    **dict.fromkeys(("test", "testing", "probe", "eval", "evaluation"), "test"),
}
_TIMES = ("start", "end", "start_ms", "end_ms", "start_sample", "end_sample")
_UNITS = {"ms": "_ms", "msec": "_ms", "milliseconds": "_ms", "samples": "_sample"}
SIDES = {"": np.nan, "a": 0, "b": 1, "left": 0, "right": 1, "l": 0, "r": 1}


def read_labels(source: Source) -> tuple[pd.DataFrame, list[str]]:
    """Kaldi's utt2spk, or a manifest with `id` in place of `path`; and any warnings."""
    return labels_in(read_table(source, TITLES))


def labels_in(table: Table) -> tuple[pd.DataFrame, list[str]]:
    frame, warnings = utterances(table, "labels")
    check_ids(frame, table)
    return frame, warnings


def role_of(title: str) -> str:
    """What a column of this title holds, such as "speaker". Empty for an unknown one."""
    return _ROLE_OF.get(word(title), "")


def propose(table: Table, kind: Kind) -> Reading:
    """A dialect that fits speaks first, then the titles. Other titled columns are conditions."""
    if table.reading.columns:
        own = {name: name for name in _TITLES}
        return table.reading.but(columns=given_names(table, own, kind))
    columns = [Column(table, at) for at in range(len(table.columns))]
    dialect, names = dialect_of(table, columns, kind)
    words = [IGNORE if column.at in names else column.word for column in columns]
    for name, titles in _TITLES.items():
        title = next((title for title in titles.split() if title in words), None)
        if title and name not in names.values():
            if words.count(title) > 1:
                cause = f"{table.name}: two columns are named {title}."
                raise AmbiguousColumns(cause, how_to_name(kind))
            at = words.index(title)
            names[at] = name + _unit(table.title(at)) * (name in _TIMES[:2])
    if not names and kind == "labels" and len(columns) == 2:
        names = {0: "id", 1: "speaker"}
    if kind == "manifest":
        names |= _implied([column for column in columns if column.at not in names], names)
    for at, title in enumerate(table.header):
        if title and title not in names.values():
            names.setdefault(at, title)
    return table.reading.but(dialect=dialect, columns=[names.get(c.at, IGNORE) for c in columns])


def _implied(free: list[Column], named: dict[int, str]) -> dict[int, str]:
    """The only column of files is the path, and one titled as a person is the speaker.

    Without titles, so is the only other column, if its values can be speakers.
    """
    files = _matching(free, AUDIO) or _matching(free, f"{AUDIO}|{EXTENSION}")
    others = [column for column in free if column not in files]
    people = [c for title in _PEOPLE.split() for c in others if c.word == title]
    if len(files) == len(others) == 1 and not others[0].table.header:
        people = list(filter(_may_be_speakers, others))
    found = {}
    if len(files) == 1 and "path" not in named.values():
        found[files[0].at] = "path"
    if people and not {"speaker", "label"} & set(named.values()):
        found[people[0].at] = "speaker"
    return found


def _matching(columns: list[Column], pattern: str) -> list[Column]:
    return [c for c in columns if c.given and all(re.search(pattern, cell) for cell in c.given)]


def _may_be_speakers(column: Column) -> bool:
    """They recur, unlike ids and transcripts, and are not durations, sexes, splits or verdicts."""
    other = column.is_fractional or column.is_label
    other |= {cell.lower() for cell in column.sample} <= {*SEXES, *SPLITS}
    return column.variety < len(column.sample) and not other


def utterances(table: Table, kind: Kind) -> tuple[pd.DataFrame, list[str]]:
    """One row an utterance, under our own column names; and any warnings."""
    required = _NEEDED[kind]
    places = {name: at for at, name in enumerate(propose(table, kind).columns) if name != IGNORE}
    names = {name: places[name] for name in (*_TITLES, *places) if name in places}
    frame = pd.DataFrame(
        {
            name: table.numbers(j) if name in _TIMES else table.columns[j].to_pandas()
            for name, j in names.items()
        }
    )
    if "speaker" not in frame and "label" in frame:
        frame["speaker"] = frame["label"]
    if kind == "labels" and "id" not in frame and "path" in frame:
        frame["id"] = frame["path"]
    for name in required:
        if name not in frame and table.header:
            raise InputError(
                f"{table.name}: no {name} column is named among {', '.join(table.header)[:200]}. "
                f"Give one the title {name}, or say which it is.",
                how_to_name(kind),
            )
        if name not in frame:
            raise table.error(
                0,
                f"no {name} column is named above this row. Start the file with a header "
                f"such as: {','.join(required)}.",
                how_to_name(kind),
            )
    for name in dict.fromkeys([*required, *frame.columns.intersection(["id", "label"])]):
        if (empty := np.flatnonzero(frame[name] == "")).size:
            raise table.error(empty[0], f"the {name} is empty. Fill it in, or remove the row.")
    for name in frame.columns.intersection(["speaker", "label"]):  # macOS stores accents apart
        frame[name] = frame[name].str.normalize("NFC")
    warnings = [*table.warnings, *_near_namesakes(frame["speaker"], table.name)]
    if kind == "manifest":
        _tidy_times(frame, table, {word(name): at for name, at in places.items()}.get("duration"))
    return frame, warnings + _tidy(frame, table)


def check_ids(frame: pd.DataFrame, table: Table) -> None:
    if (again := np.flatnonzero(frame["id"].duplicated())).size:
        name = frame["id"].iloc[again[0]]
        first = table.lines[np.flatnonzero(frame["id"] == name)[0]]
        raise table.error(
            again[0], f"{name!r} is also on {table.unit} {first}. List each utterance once."
        )


def _tidy(frame: pd.DataFrame, table: Table) -> list[str]:
    """Spell sex, split and channel one way, in place."""
    warnings = []
    if "sex" in frame:
        given = frame["sex"].str.lower()
        frame["sex"] = given.map(SEXES).fillna("").astype("str")
        if odd := sorted(set(given) - {*SEXES, ""}):
            warnings.append(f"{table.name}: a sex of {odd[0]!r} is not m or f, so it is unknown.")
    if "split" in frame and (frame["split"] == "").all():
        del frame["split"]
    if "split" in frame:
        split = frame["split"].str.lower().map(SPLITS)
        if (bad := np.flatnonzero(split.isna())).size:
            value = frame["split"].iloc[bad[0]]
            raise table.error(bad[0], f"the split is {value!r}. Write train, enroll or test.")
        frame["split"] = split
        warnings += settle_splits(frame, table.name)
    if "channel" in frame:
        given = frame["channel"].str.lower()
        if given.isin([*SIDES, *(f"{n}{point}" for n in range(64) for point in ("", ".0"))]).all():
            frame["channel"] = given
        else:  # "telephone" or "microphone": a condition, and no side of a call
            frame["channel type"] = frame.pop("channel")
            warnings.append(f"{table.name}: channel is not A, B or a number, so it is a condition.")
    return warnings


def settle_splits(frame: pd.DataFrame, name: str) -> list[str]:
    """There is no split "dev": its rows train, unless they are all that can be tried. In place."""
    split, speaker = frame["split"], frame["speaker"]
    if not (dev := split == "dev").any():
        return []
    training, tried = split == "train", split.isin(["enroll", "test"])
    unseen = speaker.isin(speaker[tried]) & ~speaker.isin(speaker[training])
    testing = dev & training.any() & (unseen | (not tried.any()))
    frame["split"] = split.mask(dev, "train").mask(testing, "test")
    uses = {"training": (dev & ~testing).sum(), "the trials": testing.sum()}
    joined = " and ".join(f"{count:,} to {use}" for use, count in uses.items() if count)
    return [f"{name}: of the development set's utterances, added {joined}."]


def _tidy_times(frame: pd.DataFrame, table: Table, duration: int | None) -> None:
    """Leave `start` and `end` in seconds, or else `start_sample` and `end_sample`. In place."""
    for end in ("start", "end"):
        if f"{end}_ms" in frame:
            frame[end] = frame.pop(f"{end}_ms") / 1000
    if "start" in frame and duration is not None and frame.filter(["end", "end_sample"]).empty:
        lengths = table.numbers(duration) / (1000 if _unit(table.title(duration)) == "_ms" else 1)
        frame["end"] = frame["start"].fillna(0) + lengths
    if {"start_sample", "end_sample"} <= set(frame):  # SpeechBrain's 0 to 0 is the whole file
        frame.loc[(frame["start_sample"] == 0) & (frame["end_sample"] == 0), "end_sample"] = np.nan
    for start, end in (_TIMES[:2], _TIMES[-2:]):
        times = frame.reindex(columns=[start, end])
        if (bad := np.flatnonzero((times[start] < 0) | (times[end] <= times[start]))).size:
            raise table.error(bad[0], "start and end mark no audio. Give the end after the start.")


def _unit(title: str) -> str:
    """Such as "_ms" for "Start (ms)". Empty for seconds."""
    found = re.search(r"[(\[](\w+)[)\]]", title.lower())
    return _UNITS.get(found[1], "") if found else ""


def _near_namesakes(speakers: pd.Series, name: str) -> list[str]:
    distinct = speakers.drop_duplicates()
    folded = distinct.str.normalize("NFKC").str.casefold().str.rstrip(".")
    if not folded.duplicated().any():
        return []
    first, second = distinct[folded == folded[folded.duplicated()].iloc[0]].iloc[:2]
    return [f"{name}: {first!r} and {second!r} count as two speakers. Spell one speaker one way."]
