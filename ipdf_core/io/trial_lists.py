"""The trials that a user wants scored: from a file, a DataFrame, or another system's scores."""

from os import PathLike
from typing import TypeAlias

import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.alignment import has_ids
from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.io.source import Source, SourceLike
from ipdf_core.io.tables.listing import Listing
from ipdf_core.io.tables.trials import read_listings

TrialsLike: TypeAlias = SourceLike | PathLike[str] | pd.DataFrame | Listing


def read_trials(trials: TrialsLike) -> Listing:
    """With `enroll` and `test`, and perhaps `label` and conditions."""
    if isinstance(trials, Listing):
        return trials
    if isinstance(trials, pd.DataFrame):
        trials = Source("the trials", trials.to_csv(index=False).encode())
    if not isinstance(trials, Source | str | PathLike):
        raise InputError("Give the trials as a file, or a DataFrame with columns enroll and test.")
    source = trials if isinstance(trials, Source) else Source.of(str(trials))
    (listing,) = read_listings(source, "trials")
    frame = listing.frame
    if "side" in frame and (frame.groupby("test")["side"].nunique() > 1).any():
        raise InputError(
            f"{listing.name}: it tests both sides of a call under one id, and an id stands for one "
            "utterance. Give each side an id of its own."
        )
    return listing


def trials_of(result: ScoredTrials, name: str, warnings: tuple[str, ...] = ()) -> Listing:
    """The list that a system was scored on."""
    if not has_ids(result):
        raise InputError(f"{result.name} does not name its utterances, so it is no trial list.")
    frame = result.table[["enroll", "test", *result.conditions]].reset_index(drop=True)
    for side in ("enroll", "test"):
        frame[side] = frame[side].cat.remove_unused_categories()
    labels = result.table["target"].to_numpy("int8")
    return Listing(name, frame.assign(label=labels), None, "", warnings)
