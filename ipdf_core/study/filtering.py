"""A study's filter: which of its trials count."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.evaluation.alignment import common_trials
from ipdf_core.evaluation.conditions import MIXED, MOST_GROUPS, settled, values_of
from ipdf_core.evaluation.trials import ScoredTrials

_NAMED = 8  # values in a warning
_SIGNS = "=|!=|in(?= \\[)|not in(?= \\[)"
# A value may itself hold " and ", so only another column with its sign ends it.
_CLAUSE = re.compile(
    rf'(.+?) ({_SIGNS}) (\["(?:[^"\\]|\\.|", ")*"\]|.*?)'
    rf"(?: and (?=(?:(?! and ).)+ (?:{_SIGNS}) )|$)"
)


@dataclass(frozen=True)
class Among:
    """Any of these values or, if `negated`, none of them."""

    values: tuple[str, ...]
    negated: bool = False


Wanted = str | Among  # one value is plain text
Conditions = tuple[tuple[str, Wanted], ...]  # columns, each with what it must have
MATCHED = Among((MIXED,), negated=True)  # the two sides of a trial agree


def wanted(given: object) -> Wanted:
    """From a value, several of them, or {"not": either}."""
    if isinstance(given, Mapping) and list(given) == ["not"]:
        inner = among(wanted(given["not"]))
        return Among(inner.values, not inner.negated)
    if isinstance(given, str | Among) or not isinstance(given, Iterable):
        return given if isinstance(given, Among) else str(given)
    if isinstance(given, Mapping) or not (values := tuple(dict.fromkeys(map(str, given)))):
        raise InputError('A condition takes a value, a list of them, or {"not": either}.')
    return Among(values) if values[1:] else values[0]


def among(value: Wanted) -> Among:
    return value if isinstance(value, Among) else Among((value,))


def matched(value: Wanted | None) -> Wanted:
    """The same, but only where the two sides of a trial agree."""
    rule = among(MATCHED if value is None else value)
    others = [each for each in rule.values if each != MIXED]
    return wanted({"not": [*others, MIXED]} if rule.negated else others or MIXED)


def as_given(value: Wanted) -> object:
    """What `wanted` reads, for JSON and for users."""
    if isinstance(value, str):
        return value
    return {"not": list(value.values)} if value.negated else list(value.values)


def conditions_in(text: str) -> Conditions:
    """What `Filter.condition` spells. Other text raises `ValueError`."""
    if not _CLAUSE.match(text):
        raise ValueError(text)
    found = []
    for column, sign, value in _CLAUSE.findall(text):
        given = json.loads(value) if sign.endswith("in") else value
        found.append((column, wanted(given if sign in ("=", "in") else {"not": given})))
    return tuple(found)


def _spelt(column: str, value: Wanted) -> str:
    values, negated = among(value).values, among(value).negated
    if not values[1:]:
        return f"{column} {'!' * negated}= {values[0]}"
    return f"{column} {'not ' * negated}in {json.dumps(values, ensure_ascii=False)}"


@dataclass(frozen=True)
class Filter:
    where: Conditions = ()
    common: bool = False  # only the trials that every system has
    equalise: tuple[str, ...] = ()  # conditions whose combinations of values weigh the same

    @property
    def condition(self) -> str:
        return " and ".join(_spelt(*each) for each in self.where)

    @property
    def flags(self) -> list[str]:
        """`where`, as a command takes it."""
        return [
            f"--match={column}" if value == MATCHED else f"--where={column}{sign}{each}"
            for column, value in self.where
            for sign in ["!=" if among(value).negated else "="]
            for each in among(value).values
        ]

    def settled(self, results: Sequence[ScoredTrials]) -> "Filter":
        """With edges in place of quantiles, which would move as the trials are narrowed."""
        where = tuple((settled(n, results, value != MATCHED), value) for n, value in self.where)
        binned = (settled(n, results) if ":" in n else n for n in self.equalise)
        return replace(self, where=where, equalise=tuple(binned))

    def sentence(self, results: Sequence[ScoredTrials]) -> str:
        """Which trials the filtered `results` hold; empty if they are all."""
        clauses = (
            f"both sides alike in {column}" if value == MATCHED else _spelt(column, value)
            for column, value in self.where
        )
        within = f" with {' and '.join(clauses)}" if self.where else ""
        if self.common and len(results) > 1:
            sizes = " or ".join(dict.fromkeys(f"{len(result.table):,}" for result in results))
            return f"Only the {sizes} trials{within} common to all systems."
        return f"Only the trials{within}." if within else ""

    def mask(self, table: pd.DataFrame) -> Array:
        """Which trials meet the conditions, (n,) bool; none, if a column is absent."""
        kept = np.ones(len(table), bool)
        for column, value in self.where:
            own, rule = values_of(table, column), among(value)
            kept &= False if own is None else own.isin(rule.values).to_numpy() != rule.negated
        return kept

    def apply(
        self, results: Sequence[ScoredTrials], sets: Mapping[str, str] | None = None
    ) -> tuple[list[ScoredTrials], list[str]]:
        """The results on these trials, and a warning of any that had to be left out.

        `sets` gives each one's test set, within which trials are made common.
        """
        where = self.settled(results).where
        narrowed = [_subset(result, where) if where else result for result in results]
        usable = [result for result in narrowed if not self.where or result.has_both_classes]
        warnings = [text for each in where if (text := _unmet(results, *each))]
        if lacking := ", ".join(result.name for result in narrowed if result not in usable):
            warnings.append(f"{lacking}: no targets or no non-targets have {self.condition}.")
            if not usable:
                raise InputError(f"{' '.join(warnings[::-1])} Choose another condition.")
        if self.common:
            alike: dict[str, list[ScoredTrials]] = {}
            for result in usable:
                alike.setdefault(sets[result.name] if sets else "", []).append(result)
            made = {r.name: r for group in alike.values() for r in common_trials(group)}
            usable = [made[result.name] for result in usable]
        return usable, warnings


def levels(results: Sequence[ScoredTrials], name: str) -> list[str]:
    """The values that a `settled` condition may have."""
    columns = (values_of(result.table, name) for result in results)
    return list(dict.fromkeys(v for own in columns if own is not None for v in own.cat.categories))


def _unmet(results: Sequence[ScoredTrials], column: str, value: Wanted) -> str:
    """A warning of values that no list knows, since a misspelt one would change nothing."""
    known = levels(results, column)
    if not (absent := [v for v in among(value).values if v not in known and v != MIXED]):
        return ""
    examples = ", ".join(map(repr, known[:_NAMED]))
    return f"No trial has {column} = {absent[0]}; its values are such as {examples}."


@memoised(size=4)  # each has its sorted scores and its resampling
def _subset(result: ScoredTrials, where: Conditions) -> ScoredTrials:
    return result.select(Filter(where).mask)


def choices(results: Sequence[ScoredTrials]) -> list[tuple[str, str]]:
    """Each column and value that these results could be narrowed to."""
    found = (
        (column, level)
        for result in results
        for column in result.conditions
        if len(levels := result.table[column].cat.categories) <= MOST_GROUPS
        for level in levels
    )
    return list(dict.fromkeys(found))
