"""The systems, weights and bias that a fusion stands for in one workspace."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.scoring.fusions import SumAcross
from ipdf_core.scoring.sums import shares
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.folds import held_out_targets
from ipdf_core.workspace.representation import Representation
from ipdf_core.workspace.tuned import read_tuned


def weighted_terms(
    system: System, folder: Path, representation: Callable[[str | None], Representation]
) -> tuple[list[tuple[System, float]], float]:
    if not isinstance(system.method, SumAcross):
        tuned = read_tuned(folder)
        saved = [(term.parsed, term.weight) for term in tuned.terms]
        return saved, tuned.bias

    whole = representation(system.on).experiment.settled(system)  # its terms need one scale
    terms = [replace(whole, name=m.name, on=on or system.on) for m, on in system.method.terms]
    experiments = [representation(term.on).experiment for term in terms]

    def learn() -> Array:
        scores = [each.held_out([term])[0] for each, term in zip(experiments, terms, strict=True)]
        return shares(np.column_stack(scores), held_out_targets(experiments[0]))

    weights = experiments[0].remembered((system, *experiments), learn)
    return list(zip(terms, weights.tolist(), strict=True)), 0.0
