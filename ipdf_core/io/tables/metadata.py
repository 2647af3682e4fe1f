"""A table of speakers or utterances, joined to trials on their ids."""

import re
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import counted
from ipdf_core.evaluation.conditions import MIXED, UNKNOWN, as_numbers
from ipdf_core.evaluation.trials import OWN_COLUMNS, ScoredTrials
from ipdf_core.io.source import Source, SourceLike
from ipdf_core.io.tables.listing import MARKS, prefixes
from ipdf_core.io.tables.loading import read_table
from ipdf_core.io.tables.manifest import spelt_twice, stray_text
from ipdf_core.io.tables.matching import find_ids
from ipdf_core.io.tables.reading import Reading, said_of
from ipdf_core.io.tables.rules import distinct_titles, propose
from ipdf_core.io.tables.vocabulary import IGNORE, MISSING, word

_SIDES = ("enroll", "test")
_SPEAKER_TITLES = ("speaker", "speakerid", "spk", "spkid", "subject", "subjectid")
_MOST_SIDED = 200  # values of a column that is also offered for each side


@dataclass(frozen=True, eq=False)
class Metadata:
    """`cells` are text. Where `titled` is false, their first row may yet be a header."""

    name: str
    cells: pd.DataFrame
    titled: bool
    warnings: tuple[str, ...]
    reading: Reading


def read_metadata(source: SourceLike) -> Metadata:
    source = Source.of(source)
    table = read_table(source)
    if len(table.columns) < 2:
        raise source.error("it has one column. Give the ids, and a column for each thing known.")
    reading = propose(table, "metadata")
    names = reading.columns or distinct_titles(table.titles)
    cells = pd.DataFrame({n: table.strings(at) for at, n in enumerate(names) if n != IGNORE})
    if cells.empty:
        raise source.error("all its columns are ignored. Name the ids, and what is known of them.")
    titled = bool(table.header) or said_of(source).header is not None
    return Metadata(source.name, cells, titled, table.warnings, reading)


def joined(result: ScoredTrials, metadata: Metadata) -> ScoredTrials:
    """With a condition for each column: the value of both sides, or "mixed" where they differ.

    A column whose sides differ also gives enroll_NAME and test_NAME. A column of speakers gives
    the trials their speakers. Numbers too varied to make groups, such as durations, are kept
    for each side as measurements. Names are left out.
    """
    facts = facts_about(result, metadata)
    speakers = next((name for name in facts if word(name) in _SPEAKER_TITLES), None)
    others = [name for name in facts if name != speakers]
    measured = {n: found for n in others if (found := _measurements(facts[n])) is not None}
    grouping = [name for name in others if name not in measured and _makes_groups(facts[name])]
    warnings = [*metadata.warnings, *_unlisted(result, facts, metadata.name)]
    facts = facts.assign(**{name: facts[name].str.normalize("NFC") for name in grouping})
    warnings += [w for name in grouping for w in spelt_twice(facts[name], metadata.name, "value")]
    warnings += [w for name in others for w in stray_text(facts[name], metadata.name)]
    if taken := [name for name in grouping if name in (*result.table, *OWN_COLUMNS)]:
        warnings.append(
            f"{metadata.name}: {result.name} has its own {', '.join(taken)}, and keeps it."
        )
    sided: dict[str, bool] = {}  # settled by the main table, which is the first to be described

    def described(table: pd.DataFrame) -> pd.DataFrame:
        rows = [rows_of(table, side, facts.index) for side in _SIDES]
        new: dict[str, Any] = {}
        for name in (name for name in grouping if name not in taken):
            codes, levels = pd.factorize(np.append(facts[name].replace("", UNKNOWN), UNKNOWN))
            first, second = (codes[at] for at in (rows[1:] * 2 if result.countermeasure else rows))
            new[name] = _column(np.where(first == second, first, len(levels)), [*levels, MIXED])
            if sided.setdefault(name, len(levels) <= _MOST_SIDED and (first != second).any()):
                new[f"enroll_{name}"] = _column(first, [*levels])
                new[f"test_{name}"] = _column(second, [*levels])
        for name, numbers in measured.items():
            new |= {f"{side}_{name}": numbers[at] for side, at in zip(_SIDES, rows, strict=True)}
        if speakers and "test_speaker" not in table and np.min(rows) >= 0:
            for side, at in zip(_SIDES, rows, strict=True):
                new[f"{side}_speaker"] = pd.Categorical(facts[speakers])[at]
        return table.assign(**{name: new[name] for name in new if name not in table})

    return replace(result.changed(described), warnings=(*result.warnings, *warnings))


def facts_about(result: ScoredTrials, metadata: Metadata) -> pd.DataFrame:
    """The table, indexed by whichever of its columns names the most sides of these trials."""
    if "test" not in result.table:
        raise InputError(f"{result.name} has no ids to look up in {metadata.name}. Add them.")
    cells, sample = metadata.cells, result.table.iloc[:: len(result.table) // 500 + 1]
    sample = sample.select_dtypes("category").apply(lambda ids: ids.cat.remove_unused_categories())
    found = [_share_found(sample, pd.Index(cells[name].unique())) for name in cells]
    if not max(found):
        raise InputError(
            f"{metadata.name}: none of its columns has the ids or speakers of {result.name}, such "
            f"as {result.table['test'].iloc[0]!r}. Give a table with the same ids."
        )
    at = max(range(len(found)), key=lambda at: (round(found[at], 2), cells.iloc[:, at].nunique()))
    if not metadata.titled:
        named = _with_titles(cells, at, result, metadata.name)
        cells = named.set_axis(cells.columns, axis=1) if metadata.reading.columns else named
    cells = cells[cells.iloc[:, at] != ""].drop_duplicates()
    facts = cells.set_index(cells.columns[at])
    if facts.index.has_duplicates:
        twice = facts.index[facts.index.duplicated()][0]
        raise InputError(f"{metadata.name}: {twice!r} has two rows that differ. Keep one of them.")
    return facts


def rows_of(table: pd.DataFrame, side: str, known: pd.Index) -> Array:
    """Where `known` has each trial's side, or -1: by its id, its speaker, or its id's beginning."""
    rows = np.full(len(table), -1)
    for name, mark in [(side, ""), (f"{side}_speaker", ""), *((side, mark) for mark in MARKS)]:
        if name in table and (rows < 0).any():
            ids = (prefixes(table[name], mark) if mark else table[name]).array
            rows = np.where(rows < 0, find_ids(ids.categories, known)[ids.codes], rows)
    return rows


def _share_found(table: pd.DataFrame, known: pd.Index) -> float:
    return float(np.mean([rows_of(table, side, known) >= 0 for side in _SIDES]))


def _with_titles(cells: pd.DataFrame, at: int, result: ScoredTrials, file: str) -> pd.DataFrame:
    """The first row is a header unless it names someone in the trials, or has a common value."""
    first, rest = cells.iloc[0], cells.iloc[1:]
    common = any((rest[name] == first[name]).any() for name in cells if first[name])
    if not (common or _names_anyone(result.table, first.iloc[at])):
        titles = [title or name for name, title in first.items()]
        return rest.set_axis(distinct_titles(titles), axis=1)
    kaldi = re.fullmatch(r"(?:utt|spk)2(\w+)", PurePath(file).name)
    return cells.rename(columns={"column 2": kaldi[1]}) if kaldi else cells


def _names_anyone(table: pd.DataFrame, name: str) -> bool:
    """Looks at each distinct id once, and only at those that could be this one."""
    start = re.split(r"[/\\.]", name)[0]
    for column in table.columns.intersection([*_SIDES, *(f"{s}_speaker" for s in _SIDES)]):
        ids = table[column].cat.categories
        alike = pd.DataFrame({"test": ids[ids.str.startswith(start)]}, dtype="category")
        if len(alike) and _share_found(alike, pd.Index([name])):
            return True
    return False


def _measurements(values: pd.Series) -> Array | None:
    """Numbers that have fractions or make no groups. The last is NaN, for a side without a row."""
    levels = [level for level in values.unique() if level.lower() not in MISSING]
    few = len(levels) <= _MOST_SIDED and all(map(str.isdigit, levels)) and _makes_groups(values)
    return None if few or (numbers := as_numbers(values)) is None else np.append(numbers, np.nan)


def _makes_groups(values: pd.Series) -> bool:
    filled = values[values != ""]
    return filled.nunique() < len(filled) or 0 < filled.nunique() <= 10


def _column(codes: Array, levels: list[str]) -> pd.Categorical:
    """Only the values that occur, each once: a table may itself say "mixed"."""
    used = np.bincount(codes, minlength=len(levels)) > 0
    return pd.Categorical(np.array(levels, object)[used])[(np.cumsum(used) - 1)[codes]]


def _unlisted(result: ScoredTrials, facts: pd.DataFrame, file: str) -> list[str]:
    sides = _SIDES[1:] if result.countermeasure else _SIDES
    absent = np.array([rows_of(result.table, side, facts.index) < 0 for side in sides])
    if not absent.any():
        return []
    side, row = np.argwhere(absent)[0]
    return [
        f"{file}: it has no row for a side of {counted(absent.any(axis=0).sum(), 'trial')} of "
        f"{result.name}, such as {result.table[sides[side]].iloc[row]!r}. They count as "
        f"{UNKNOWN}, or as {MIXED} if the other side is known."
    ]
