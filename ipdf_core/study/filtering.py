"""A study's filter: which of its trials count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.evaluation.alignment import common_trials
from ipdf_core.evaluation.partitions import column_named, condition_named
from ipdf_core.evaluation.trials import OWN_COLUMNS, ScoredTrials, conditions_of

Conditions = tuple[tuple[str, str], ...]  # columns, each with the value that it must have

_MOST_LEVELS = 50  # a column with more values is not offered as a choice


@dataclass(frozen=True)
class Filter:
    where: Conditions = ()
    common: bool = False  # only the trials that every system has
    equalise: tuple[str, ...] = ()  # conditions whose combinations of values weigh the same

    @property
    def condition(self) -> str:
        return " and ".join(f"{column} = {value}" for column, value in self.where)

    def sentence(self, results: Sequence[ScoredTrials]) -> str:
        """Which trials the filtered `results` hold; empty if they are all."""
        within = f" with {self.condition}" if self.where else ""
        if self.common and len(results) > 1:
            sizes = " or ".join(dict.fromkeys(f"{len(result.table):,}" for result in results))
            return f"Only the {sizes} trials{within} common to all systems."
        return f"Only the trials{within}." if within else ""

    def mask(self, table: pd.DataFrame) -> Array:
        """Which trials meet the conditions, (n,) bool; none, if a column is absent."""
        kept = np.ones(len(table), bool)
        for column, value in self.where:
            known = column_named(column, [name for name in table if name not in OWN_COLUMNS])
            kept &= (table[known] == value).to_numpy() if known else False
        return kept

    def apply(
        self, results: Sequence[ScoredTrials], sets: Mapping[str, str] | None = None
    ) -> tuple[list[ScoredTrials], list[str]]:
        """The results on these trials, and a warning of any that had to be left out.

        `sets` gives each one's test set, within which trials are made common.
        """
        for column, _ in self.where:
            condition_named(column, conditions_of(results))
        narrowed = [_subset(result, self.where) if self.where else result for result in results]
        usable = [result for result in narrowed if not self.where or result.has_both_classes]
        warnings = []
        if lacking := ", ".join(result.name for result in narrowed if result not in usable):
            warnings = [f"{lacking}: no targets or no non-targets have {self.condition}."]
            if not usable:
                raise InputError(f"{warnings[0]} Choose another condition.")
        if self.common:
            alike: dict[str, list[ScoredTrials]] = {}
            for result in usable:
                alike.setdefault(sets[result.name] if sets else "", []).append(result)
            made = {r.name: r for group in alike.values() for r in common_trials(group)}
            usable = [made[result.name] for result in usable]
        return usable, warnings


@memoised(size=4)  # each has its sorted scores and its resampling
def _subset(result: ScoredTrials, where: Conditions) -> ScoredTrials:
    return result.select(Filter(where).mask)


def choices(results: Sequence[ScoredTrials]) -> list[tuple[str, str]]:
    """Each column and value that these results could be narrowed to."""
    found = (
        (column, level)
        for result in results
        for column in result.conditions
        if len(levels := result.table[column].cat.categories) <= _MOST_LEVELS
        for level in levels
    )
    return list(dict.fromkeys(found))
