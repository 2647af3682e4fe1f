"""Splitting trials by the values of one or several conditions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.evaluation.trials import ScoredTrials

MOST_GROUPS = 50
# A further column with more values than this describes its rows, and is no condition.
MAX_LEVELS, MAX_WORKSPACE_LEVELS = 200, 50
UNKNOWN = "(unknown)"
NO_ATTACK = frozenset({"", "-", "bonafide"})  # in the attack column of a genuine trial


@dataclass(frozen=True, eq=False)
class Group:
    values: dict[str, str]  # of each condition
    trials: ScoredTrials


def split(result: ScoredTrials, conditions: Sequence[str]) -> tuple[list[Group], int]:
    """The commonest `MOST_GROUPS` combinations of values, in order, and how many there are.

    A condition may say nothing about a whole class, as the attack says nothing about genuine
    speech. That class is then in the groups of all its values.
    """
    tables = [result.table, *(t for t in (result.spoofs, result.unscored) if t is not None)]
    shared = {id(t): {name: _undescribed(t, name, result) for name in conditions} for t in tables}
    described = [
        table.loc[~np.any(list(shared[id(table)].values()), axis=0), list(conditions)]
        for table in tables
    ]
    counts = pd.concat([_combinations(table) for table in described])
    sizes = counts.groupby(list(range(len(conditions))))["size"].sum()
    commonest = sizes.nlargest(MOST_GROUPS).index.to_frame().itertuples(index=False)

    def group(values: dict[str, str]) -> Group:
        def inside(table: pd.DataFrame) -> Array:
            tests = [_is(table[n], value) | shared[id(table)][n] for n, value in values.items()]
            return np.all(tests, axis=0)

        name = f"{result.name}, {', '.join(values.values())}"
        return Group(values, replace(result.select(inside), name=name))

    ordered = sorted(commonest, key=natural_order)
    return [group(dict(zip(conditions, row, strict=True))) for row in ordered], len(sizes)


def natural_order(values: Sequence[str]) -> list[tuple[float, str]]:
    """A key for sorting groups: numbers by size, then text."""
    return [(float(v) if re.fullmatch(r"-?\d+\.?\d*", v) else inf, v) for v in values]


def _names(column: pd.Series) -> Array:
    """The text of each code. A missing value has the code -1, and so comes last."""
    return np.array([*(str(name) or UNKNOWN for name in column.cat.categories), UNKNOWN], object)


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
    if result.spoofs is None and not result.countermeasure:
        return np.zeros(len(table), bool)

    def blank(column: pd.Series) -> Array:
        return np.append(column.cat.categories.str.lower().isin(NO_ATTACK), True)[column.cat.codes]

    own, spoofs = result.table, result.spoofs
    if spoofs is None:
        own, spoofs = own[own["target"]], own[~own["target"]]
    only_of_spoofs = blank(own[name]).all() and not blank(spoofs[name]).any()
    return blank(table[name]) & only_of_spoofs
