"""Trials whose speakers also trained the workspace: train without them, or else say so."""

import numpy as np
import pandas as pd

from ipdf_core.evaluation.trials import Leakage
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.experiment import Experiment
from ipdf_core.scoring.trials.folds import retrained
from ipdf_core.scoring.trials.lists import TrialList

_FEWEST_OTHERS = 8  # speakers with several utterances; fewer cannot stand in for a training set


def kept_out(
    experiment: Experiment, system: System, trials: TrialList
) -> tuple[Experiment, tuple[str, ...]]:
    """The experiment in which `system` should score `trials`, and any warning.

    All that is learnt from vectors is quickly learnt again. A UBM is not, since every utterance's
    statistics would have to be collected anew.
    """
    normalises = experiment.norm_of(system) != "none"
    learns = system.method.learns or normalises or not experiment.holds_vectors
    if not learns or not (found := overlap(experiment.utterances, trials)):
        return experiment, ()
    table = experiment.utterances
    others = ~table["speaker"].isin(trials.speakers)
    sizes = table["speaker"][others].value_counts()
    if not experiment.holds_vectors or (sizes > 1).sum() < _FEWEST_OTHERS:
        warning = Leakage(
            f"Leakage: {found}, so the error rates of every system that learns from those, or "
            "normalises against them, are optimistic. Make the workspace with other speakers in "
            "the split train."
        )
        return experiment, (warning,)

    def relearn() -> Experiment:
        split = np.where(others, "train", table["split"].replace("train", "test"))
        return retrained(experiment, table.assign(split=split), experiment.statistics, True)

    return experiment.remembered(("without", trials.speakers), relearn), (
        f"{found}, so subspaces, PLDA and the cohort were learnt again from the {len(sizes):,} "
        "speakers who are not in the trials.",
    )


def overlap(utterances: pd.DataFrame, trials: TrialList) -> str:
    """A clause that says how many of the trials' speakers are in training; empty if none is."""
    shared = trials.speakers.intersection(utterances["speaker"][utterances["split"] == "train"])
    if not shared:
        return ""
    return (
        f"{len(shared):,} of the trials' {len(trials.speakers):,} speakers, such as "
        f"{min(shared)!r}, are among the workspace's training speakers"
    )
