"""Many systems at once: a few numbers for each, and those that nothing beats."""

from dataclasses import dataclass

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.evaluation.metrics import ErrorRates, error_rates
from ipdf_core.evaluation.trials import ScoredTrials

Condition = tuple[str, str]  # a column and its value


@dataclass(frozen=True)
class Outline:
    """What is worth keeping of a system's scores. The costs are the paper's."""

    seconds: float
    rates: dict[Condition | None, ErrorRates]  # None is all trials


def outline(result: ScoredTrials) -> Outline:
    """Conditions without targets, or without non-targets, are left out."""
    rates: dict[Condition | None, ErrorRates] = {
        None: error_rates(result.targets, result.nontargets, "sre06")
    }
    scores, target = (result.table[column].to_numpy() for column in ("score", "target"))
    for column in result.conditions:
        for level, rows in result.table.groupby(column, observed=True).indices.items():
            own, same = scores[rows], target[rows]
            if same.any() and not same.all():
                rates[column, str(level)] = error_rates(own[same], own[~same], "sre06")
    return Outline(result.seconds or 0.0, rates)


def pareto_front(seconds: Array, errors: Array) -> Array:
    """The places, quickest first, of the systems that err less than all quicker ones."""
    order = np.lexsort((errors, seconds))
    best_before = np.minimum.accumulate(np.append(np.inf, errors[order]))[:-1]
    return order[errors[order] < best_before]
