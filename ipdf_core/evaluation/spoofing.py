"""Measures with spoofs as a third class, each as a measure of two classes.

The a-DCF of Shim et al. (2024) adds the costs of misses, false alarms and accepted spoofs at one
threshold. That is the DCF of targets against both other classes, where each of those has a total
weight of its prior times its cost. So its minimum, intervals and paired test need no new code.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.trials import WEIGHT, ScoredTrials, weights_in

# ASVspoof 5's priors times its costs.
_MISS, _FALSE_ALARM, _SPOOF = 0.9405 * 1, 0.0095 * 10, 0.05 * 10
A_DCF = Cost(0.5, 2 * _MISS, 2 * (_FALSE_ALARM + _SPOOF))


@memoised()
def against_spoofs(result: ScoredTrials) -> ScoredTrials:
    """The targets, with the spoofs as their non-targets."""
    targets = result.table[result.table["target"].to_numpy()]
    return replace(result, table=_with_spoofs(targets, result), spoofs=None)


@memoised()
def against_both(result: ScoredTrials) -> ScoredTrials:
    """All three classes, weighted so that the minDCF at the cost `A_DCF` is the least a-DCF."""
    table = _with_spoofs(result.table, result)
    weights = weights_in(table)
    kind = np.where(np.arange(len(table)) < len(result.table), table["target"], 2)
    shares = np.array([_FALSE_ALARM, _MISS, _SPOOF])[kind] / np.bincount(kind, weights)[kind]
    table[WEIGHT] = weights * shares
    return replace(result, table=table, spoofs=None)


def _with_spoofs(table: pd.DataFrame, result: ScoredTrials) -> pd.DataFrame:
    if result.spoofs is None:
        raise InputError(f"{result.name} has no spoof trials. Give a key that labels them spoof.")
    columns = {}
    for name in table.columns.intersection(result.spoofs.columns):
        join = union_categoricals if table[name].dtype == "category" else np.concatenate
        columns[name] = join([table[name], result.spoofs[name]])
    return pd.DataFrame(columns)
