"""The table that every stress test gives."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.evaluation.curve import Curve
from ipdf_core.scoring.system import System
from ipdf_core.workspace.workspace import Workspace

FEWEST_TRIALS = 10  # of each class; with fewer, one trial moves the rate by over ten points

Systems = Sequence[System | str]


def named(workspace: Workspace, systems: Systems) -> dict[str, System]:
    return {system.text(): system for system in map(workspace.system, systems)}


def rates_of(scores: Array, target: Array) -> dict[str, Any]:
    """From scores (n,) and which of them are targets. Too few trials give an EER of NaN."""
    targets, nontargets = scores[target], scores[~target]
    enough = min(len(targets), len(nontargets)) >= FEWEST_TRIALS
    return {
        "eer": Curve.of(targets, nontargets).eer if enough else np.nan,
        "targets": len(targets),
        "nontargets": len(nontargets),
    }
