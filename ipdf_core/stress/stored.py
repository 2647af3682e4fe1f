"""What a workspace's own trials show, with no need of its audio."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.progress import Progress, counting
from ipdf_core.evaluation.curve import Curve
from ipdf_core.frontend.channels.kinds import KINDS
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.splits import SIMULATED_CHANNEL
from ipdf_core.workspace.ratios import seconds_of
from ipdf_core.workspace.score_store import score_store
from ipdf_core.workspace.workspace import Workspace

FEWEST_TRIALS = 10  # of each class; with fewer, one trial moves the rate by over ten points

Systems = Sequence[System | str]
_DURATION_BANDS = 5

Division = tuple[list[dict], Array]  # each cell's labels, and the cell of each trial, (n_trials,)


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


def has_channels(workspace: Workspace) -> bool:
    """Whether its trials were put through more than one simulated channel."""
    table = workspace.utterances
    return (
        SIMULATED_CHANNEL in table
        and table[SIMULATED_CHANNEL][table["split"] != "train"].nunique() > 1
    )


def by_channels(workspace: Workspace) -> Division:
    """Each `enroll_channel` against each `test_channel`.

    A session has only one channel here, so each cell has other speakers, and few of them.
    """
    trials, channel = workspace.own.trials_by(), workspace.utterances[SIMULATED_CHANNEL]
    present = set(channel[workspace.utterances["split"] != "train"])
    names = [kind for kind in KINDS if kind in present] + sorted(present - set(KINDS))
    codes = pd.Index(names).get_indexer(channel)
    enroll = codes[trials.first_rows][trials.model_index]
    cells = [{"enroll_channel": a, "test_channel": b} for a, b in product(names, names)]
    return cells, enroll * len(names) + codes[trials.test_rows]


def by_duration(workspace: Workspace) -> Division:
    """Five equally large bands of tests. `speech_seconds` is a band's median."""
    representation = workspace.own
    tests, place = np.unique(representation.trials_by().test_rows, return_inverse=True)
    seconds = seconds_of(representation, tests)
    edges = np.quantile(seconds, np.arange(1, _DURATION_BANDS) / _DURATION_BANDS)
    bands, band = np.unique(np.digitize(seconds, edges), return_inverse=True)
    cells = [
        {"speech_seconds": round(float(np.median(seconds[band == b])), 1)}
        for b in range(len(bands))
    ]
    return cells, band[place]


def stored_rates(
    workspace: Workspace, systems: Systems, division: Division, progress: Progress
) -> pd.DataFrame:
    cells, cell = division
    rows = []
    for name, system in counting([*named(workspace, systems).items()], "Systems", progress):
        table = score_store().scored(workspace, system).table
        scores, target = table["score"].to_numpy(), table["target"].to_numpy()
        for number, labels in enumerate(cells):
            own = cell == number
            rows.append({"system": name, **labels, **rates_of(scores[own], target[own])})
    return pd.DataFrame(rows)
