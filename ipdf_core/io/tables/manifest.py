"""A table of utterances: a corpus's manifest, or the labels of features and embeddings."""

import numpy as np
import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.conditions import as_numbers
from ipdf_core.io.tables.reading import Kind
from ipdf_core.io.tables.roles import how_to_name
from ipdf_core.io.tables.rules import propose
from ipdf_core.io.tables.table import Table
from ipdf_core.io.tables.vocabulary import IGNORE, SEXES, SPLITS, UTTERANCE_ROLES, unit_of, word

SIDES = {"": np.nan, "a": 0, "b": 1, "left": 0, "right": 1, "l": 0, "r": 1}
_TIMES = ("start", "end", "start_ms", "end_ms", "start_sample", "end_sample")


def utterances(table: Table, kind: Kind) -> tuple[pd.DataFrame, list[str]]:
    """One row an utterance, under our own column names; and any warnings."""
    required = ("path" if kind == "manifest" else "id", "speaker")
    places = {name: at for at, name in enumerate(propose(table, kind).columns) if name != IGNORE}
    names = {name: places[name] for name in (*UTTERANCE_ROLES, *places) if name in places}
    cells = {n: table.numbers(at) if n in _TIMES else table.strings(at) for n, at in names.items()}
    frame = pd.DataFrame(cells)
    if "speaker" not in frame and "label" in frame:
        frame["speaker"] = frame["label"]
    if kind == "labels" and "id" not in frame and "path" in frame:
        frame["id"] = frame["path"]
    if absent := next((name for name in required if name not in frame), None):
        cause, remedy = f"no {absent} column is named", how_to_name(kind)
        if table.header:
            cause += f" among {', '.join(table.header)[:200]}. Give one the title {absent}"
            raise InputError(f"{table.name}: {cause}, or say which it is.", remedy)
        cause += f" above this row. Start the file with a header such as: {','.join(required)}."
        raise table.error(0, cause, remedy)
    for name in dict.fromkeys([*required, *frame.columns.intersection(["id", "label"])]):
        table.refuse(frame[name] == "", f"the {name} is empty. Fill it in, or remove the row.")
    for name in frame.columns.intersection(["speaker", "label"]):  # macOS stores accents apart
        frame[name] = frame[name].str.normalize("NFC")
    warnings = [*table.warnings, *spelt_twice(frame["speaker"], table.name, "speaker")]
    if kind == "manifest":
        _tidy_times(frame, table, {word(name): at for name, at in places.items()}.get("duration"))
    for name in frame.columns.difference([*UTTERANCE_ROLES, *_TIMES], sort=False):
        warnings += stray_text(frame[name], table.name)
    return frame, warnings + _tidy(frame, table)


def stray_text(column: pd.Series, file: str) -> list[str]:
    """A warning if a few cells keep a column from being one of numbers."""
    cells = pd.Series(column.unique())
    digits = cells.str.normalize("NFKC").str.fullmatch(r"-?(?:[1-9]\d*|0)(?:[., ]\d+)?")
    if digits.sum() <= max(len(cells) / 2, 2) or as_numbers(cells) is not None:
        return []
    odd = next(cell for cell in cells if as_numbers(pd.Series([cell, "100"])) is None)
    return [
        f"{file}: {column.name} has the value {odd[:40]!r}, so it counts as text and has no bins. "
        "Write numbers like 1234.5, and leave an unknown one empty."
    ]


def check_ids(frame: pd.DataFrame, table: Table) -> None:
    if (again := np.flatnonzero(frame["id"].duplicated())).size:
        name = frame["id"].iloc[again[0]]
        first = table.place(np.argmax(frame["id"] == name))
        raise table.error(again[0], f"{name!r} is also on {first}. List each utterance once.")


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
        lengths = table.numbers(duration) / (1000 if unit_of(table.title(duration)) == "_ms" else 1)
        frame["end"] = frame["start"].fillna(0) + lengths
    if {"start_sample", "end_sample"} <= set(frame):  # SpeechBrain's 0 to 0 is the whole file
        frame.loc[(frame["start_sample"] == 0) & (frame["end_sample"] == 0), "end_sample"] = np.nan
    for start, end in (_TIMES[:2], _TIMES[-2:]):
        times = frame.reindex(columns=[start, end])
        wrong = (times[start] < 0) | (times[end] <= times[start])
        table.refuse(wrong, "start and end mark no audio. Give the end after the start.")


def spelt_twice(values: pd.Series, file: str, noun: str) -> list[str]:
    """A warning if two values differ only in case, accents' form or a final point."""
    distinct = values.drop_duplicates()
    folded = distinct.str.normalize("NFKC").str.casefold().str.rstrip(".")
    if not folded.duplicated().any():
        return []
    first, second = distinct[folded == folded[folded.duplicated()].iloc[0]].iloc[:2]
    return [f"{file}: {first!r} and {second!r} count as two {noun}s. Spell one {noun} one way."]
