"""Splitting trials by the values of one or several conditions."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.evaluation.conditions import MOST_GROUPS, column_named, title_of, values_of
from ipdf_core.evaluation.trials import ScoredTrials

BLANK = "(unknown)"
NO_ATTACK = frozenset({"", "-", "bonafide"})  # in the attack column of a genuine trial
_NUMBER_OR_BIN = re.compile(r"(under )?(-?\d+\.?\d*)( to under \S+| or more)?")


@dataclass(frozen=True, eq=False)
class Group:
    values: dict[str, str]  # of each condition, by its title
    whole: ScoredTrials
    inside: Callable[[pd.DataFrame], Array]  # which rows of each of its tables, (n,) bool

    @property
    def label(self) -> str:
        return ", ".join(self.values.values())

    @cached_property
    def trials(self) -> ScoredTrials:
        return replace(self.whole.select(self.inside), name=f"{self.whole.name}, {self.label}")


def split(result: ScoredTrials, conditions: Sequence[str]) -> tuple[list[Group], int]:
    """The commonest `MOST_GROUPS` combinations of values, in order, and how many there are.

    The `conditions` are `settled`, and a list that lacks one of them has no groups.

    A condition may say nothing about a whole class, as the attack says nothing about genuine
    speech. That class is then in the groups of all its values.
    """
    tables = [result.table, *(t for t in (result.spoofs, result.unscored) if t is not None)]
    columns = {id(table): _columns(table, conditions) for table in tables}
    if columns[id(result.table)].shape[1] < len(conditions):
        return [], 0
    columns = {
        at: own.reindex(columns=conditions).astype("category") for at, own in columns.items()
    }
    shared = {id(t): {name: _undescribed(t, name, result) for name in conditions} for t in tables}
    described = {at: ~np.any(list(each.values()), axis=0) for at, each in shared.items()}
    counts = pd.concat([_combinations(columns[at][rows]) for at, rows in described.items()])
    # Those with targets come first, however few their trials.
    main, target = id(result.table), result.table["target"].to_numpy()
    targets = _combinations(columns[main][described[main] & target])
    counts = pd.concat([counts, targets.assign(size=counts["size"].sum())])
    sizes = counts.groupby(list(range(len(conditions))))["size"].sum()
    commonest = sizes.nlargest(MOST_GROUPS).index.to_frame().itertuples(index=False)

    def group(values: Sequence[str]) -> Group:
        def inside(table: pd.DataFrame) -> Array:
            pairs, at = zip(conditions, values, strict=True), id(table)
            return np.all(
                [_is(columns[at][n], value) | shared[at][n] for n, value in pairs], axis=0
            )

        titles = (title_of(name, result.conditions) for name in conditions)
        return Group(dict(zip(titles, values, strict=True)), result, inside)

    return [*map(group, sorted(commonest, key=natural_order))], len(sizes)


def natural_order(values: Sequence[str]) -> list[tuple[float, str]]:
    """A key for sorting groups: numbers and bins by size, then text."""
    found = zip(map(_NUMBER_OR_BIN.fullmatch, values), values, strict=True)
    return [((-inf if bin[1] else float(bin[2])) if bin else inf, text) for bin, text in found]


def _columns(table: pd.DataFrame, conditions: Sequence[str]) -> pd.DataFrame:
    found = {name: values_of(table, name) for name in conditions}
    return pd.DataFrame(
        {n: values for n, values in found.items() if values is not None}, table.index
    )


def _names(column: pd.Series) -> Array:
    """The text of each code. A missing value has the code -1, and so comes last."""
    return np.array([*(str(name) or BLANK for name in column.cat.categories), BLANK], object)


def _is(column: pd.Series, value: str) -> Array:
    return (_names(column) == value)[column.cat.codes.to_numpy()]


def _combinations(table: pd.DataFrame) -> pd.DataFrame:
    """The text of each combination that occurs, in the columns 0, 1, ..., and its `size`."""
    columns = dict(enumerate(table[name] for name in table))
    sizes = pd.DataFrame({at: c.cat.codes for at, c in columns.items()}).value_counts(sort=False)
    texts = {at: _names(c)[sizes.index.get_level_values(at)] for at, c in columns.items()}
    return pd.DataFrame(texts).assign(size=sizes.to_numpy())


def _undescribed(table: pd.DataFrame, name: str, result: ScoredTrials) -> Array:
    """The genuine trials of a list with spoofs, if none of their class has a value here."""
    column = column_named(name, result.conditions)
    if not column or (result.spoofs is None and not result.countermeasure):
        return np.zeros(len(table), bool)

    def blank(rows: pd.DataFrame) -> Array:
        values = rows[column].cat
        return np.append(values.categories.str.lower().isin(NO_ATTACK), True)[values.codes]

    own, spoofs = result.table, result.spoofs
    if spoofs is None:
        own, spoofs = own[own["target"]], own[~own["target"]]
    only_of_spoofs = blank(own).all() and not blank(spoofs).any()
    return blank(table) & only_of_spoofs
