"""Giving every partition of the trials the same weight, as NIST has done since 2016."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.evaluation.conditions import column_named, settled, values_of
from ipdf_core.evaluation.costs import Cost, Plan
from ipdf_core.evaluation.trials import WEIGHT, ScoredTrials, weights_in

_PHONE = "phone_num_match"
_KEPT = 4  # ways of counting each system's trials, with their sorted scores and their resampling


@dataclass(frozen=True)
class _Exclusion:
    """A kind of trial that an evaluation leaves out."""

    description: str
    find: Callable[[pd.DataFrame], pd.Series] = field(compare=False)


def find_condition(result: ScoredTrials, name: str) -> str | None:
    return column_named(name, result.conditions)


@memoised(_KEPT)
def equalised(result: ScoredTrials, conditions: tuple[str, ...]) -> ScoredTrials:
    """Within each class, every combination of the conditions' values gets the same total weight.

    A combination that has no trials of a class takes no share of that class.
    """
    try:
        names = [settled(name, [result], exact=True) for name in conditions]
    except InputError as error:
        raise error.about(result.name) from error

    def weighed(table: pd.DataFrame) -> pd.DataFrame:
        keys = [key for name in names if (key := values_of(table, name)) is not None]
        partition = table.groupby([table["target"], *keys], dropna=False).ngroup()
        weights = weights_in(table)
        return table.assign(**{WEIGHT: weights / np.bincount(partition, weights)[partition]})

    return result.changed(weighed)


def as_planned(result: ScoredTrials, cost: Cost, equalise: Sequence[str] = ()) -> ScoredTrials:
    """The trials that the cost's evaluation counts, with their weights.

    Conditions to `equalise` replace the evaluation's own partitions. Where the trials lack the
    columns of those, they stay pooled, and `plan_warning` says so.
    """
    plan = cost.plan
    partitions, excluded = _partitions(result, plan, equalise), _excluded(result, plan, equalise)
    counted = _without(result, excluded) if excluded else result
    if excluded and counted.table.empty:
        raise InputError(
            f"{_leaves_out(result, plan, excluded)}, and there are no others. Choose another cost."
        )
    return equalised(counted, partitions) if partitions else counted


def weights_note(result: ScoredTrials, cost: Cost, equalise: Sequence[str] = ()) -> str:
    """How the trials are weighted; empty if each counts once."""
    plan = cost.plan
    if partitions := _partitions(result, plan, equalise):
        start = "Each" if equalise else f"For {cost.name if plan.checked else cost.numbers}, each"
        return f"{start} partition by {', '.join(partitions)} weighs the same within a class."
    return "" if result.weights is None else "Trials have the weights that their list gives."


def plan_warning(result: ScoredTrials, cost: Cost, equalise: Sequence[str] = ()) -> str | None:
    """What sets the results apart from the evaluation's own, or from those of the whole list."""
    plan = cost.plan
    if (absent := _absent(result, plan)) and not equalise:
        return (
            f"{result.name}: its trials are pooled, so these are not NIST's figures for "
            f"{plan.label}. NIST weighs partitions equally, and the key lacks the "
            f"column{'s' * (len(absent) > 1)} {', '.join(absent)}. Give a key that has them."
        )
    if excluded := _excluded(result, plan, equalise):
        left = len(result.table) - len(as_planned(result, cost, equalise).table)
        return f"{_leaves_out(result, plan, excluded)}, {left:,} in all."
    return None


def _partitions(result: ScoredTrials, plan: Plan, equalise: Sequence[str]) -> tuple[str, ...]:
    return tuple(equalise) or (() if _absent(result, plan) else plan.partitions)


def _absent(result: ScoredTrials, plan: Plan) -> list[str]:
    return [name for name in plan.partitions if not find_condition(result, name)]


def _excluded(result: ScoredTrials, plan: Plan, equalise: Sequence[str]) -> tuple[_Exclusion, ...]:
    """Only the kinds that occur among these trials."""
    rules: dict[str, Callable[[pd.DataFrame], pd.Series]] = {}
    if plan.track and (source := find_condition(result, plan.track[0])):
        track = plan.track[1]
        rules[f"trials whose {source} is not {track}"] = lambda t: ~_has(t[source], track)
    if _PHONE in plan.partitions and not (equalise or _absent(result, plan)):
        # So few strangers share a telephone that, as a partition, each would weigh too much.
        phone = find_condition(result, _PHONE)
        rules[f"non-targets whose {phone} is Y"] = lambda t: _has(t[phone], "y") & ~t["target"]
    return tuple(_Exclusion(kind, find) for kind, find in rules.items() if find(result.table).any())


def _has(column: pd.Series, value: str) -> pd.Series:
    return column.isin([name for name in column.cat.categories if name.lower() == value])


@memoised(_KEPT)
def _without(result: ScoredTrials, excluded: tuple[_Exclusion, ...]) -> ScoredTrials:
    return result.select(lambda table: ~np.any([kind.find(table) for kind in excluded], axis=0))


def _leaves_out(result: ScoredTrials, plan: Plan, excluded: Sequence[_Exclusion]) -> str:
    kinds = " and ".join(kind.description for kind in excluded)
    return f"{result.name}: {plan.label} leaves out {kinds}"
