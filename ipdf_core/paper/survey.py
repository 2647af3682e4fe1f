"""Many systems at once: a few numbers for each, and those that nothing beats."""

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.evaluation.metrics import error_rates
from ipdf_core.evaluation.trials import ScoredTrials

Condition = tuple[str, str]  # a column and its value
# By `title_of` a condition: the `eer` and the paper's `min_dcf_raw`.
Outline = dict[str, dict[str, float]]


def title_of(condition: Condition | None) -> str:
    return "=".join(condition or ())


def outline(result: ScoredTrials) -> Outline:
    """Conditions without targets, or without non-targets, are left out."""
    scores, target = (result.table[column].to_numpy() for column in ("score", "target"))
    groups = {title_of(None): np.arange(len(scores))} | {
        title_of((column, str(level))): rows
        for column in result.conditions
        for level, rows in result.table.groupby(column, observed=True).indices.items()
    }
    found = {}
    for title, rows in groups.items():
        own, same = scores[rows], target[rows]
        if not title or (same.any() and not same.all()):
            rates = error_rates(own[same], own[~same], "sre06")
            found[title] = {"eer": rates.eer, "min_dcf_raw": rates.min_dcf_raw}
    return found


def pareto_front(seconds: Array, errors: Array) -> Array:
    """The places, quickest first, of the systems that err less than all quicker ones."""
    order = np.lexsort((errors, seconds))
    best_before = np.minimum.accumulate(np.append(np.inf, errors[order]))[:-1]
    return order[errors[order] < best_before]
