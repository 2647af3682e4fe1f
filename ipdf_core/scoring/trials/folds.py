"""Trials among training speakers that the subspaces have not seen.

Every learnt weight, calibration and tuned setting comes from these. They are built from the
training rows alone, so the evaluation speakers cannot reach them.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.common.progress import Progress, counting, silent
from ipdf_core.models.statistics import ChosenRows, RowSource
from ipdf_core.models.subspaces import nuisance_of_subsets, train_nuisance, train_speaker
from ipdf_core.scoring.parameters import rank
from ipdf_core.scoring.trials.lists import all_trials
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.scoring.trials.splits import grouped, rows_of, with_splits

FOLDS = 4
_MAX_HELD_OUT = 1500  # utterances in a fold


def folds(
    representation: Representation, with_speaker: bool = False, progress: Progress = silent
) -> list[Representation]:
    """Each fold retrains U, and V if asked, without its speakers. The UBM is shared."""
    found = _folds(representation, progress=progress)
    return [_with_speaker(fold) for fold in found] if with_speaker else found


def can_hold_out(representation: Representation) -> bool:
    """Whether it has enough training speakers for folds."""
    try:
        return bool(_held_out_speakers(representation))
    except InputError:
        return False


def held_out_targets(representation: Representation) -> Array:
    """Which of the folds' trials are targets, one fold after another: (n_trials,) bool."""
    tables = (_fold_table(representation, hand) for hand in _held_out_speakers(representation))
    return np.concatenate([all_trials(table).table["target"] for table in tables])


def retrained(representation: Representation, table: pd.DataFrame) -> Representation:
    """With other splits, and with U and V learnt from the training rows of those."""
    model, speakers = representation.model, grouped(table, rows_of(table, "train"))
    nuisance = train_nuisance(model.reference, representation.data, speakers, rank(model.nuisance))
    return _with_speaker(_with_nuisance(representation, table, representation.data, nuisance))


@memoised()
def _held_out_speakers(representation: Representation) -> list[list[str]]:
    """Speakers are dealt round in turn, those who can give a target trial first."""
    training = representation.utterances.query("split == 'train'")
    speakers = training.groupby("speaker").agg(sessions=("session", "nunique"), size=("id", "size"))
    able = int((speakers["sessions"] > 1).sum())
    if able < 2 or len(speakers) < 2 * FOLDS:
        raise InputError(
            f"Calibration, tuning and sums need at least {2 * FOLDS} training speakers, 2 of them "
            f"with several sessions. Of this workspace's speakers, {len(speakers)} train the "
            f"model, {able} of them with several sessions."
        )
    ordered = speakers.sort_values("sessions", ascending=False, kind="stable")
    hands = [ordered.iloc[fold::FOLDS]["size"] for fold in range(min(FOLDS, able))]
    return [list(h.index[: max((h.cumsum() <= _MAX_HELD_OUT).sum(), 2)]) for h in hands]


def _fold_table(representation: Representation, held_out: Sequence[str]) -> pd.DataFrame:
    table = representation.utterances.query("split == 'train'").filter(
        ["id", "speaker", "session", "sex"]
    )
    table["split"] = np.where(table["speaker"].isin(held_out), "test", "train")
    return with_splits(table, seed=0)[0]


@memoised()
def _folds(representation: Representation, *, progress: Progress) -> list[Representation]:
    model, hands = representation.model, _held_out_speakers(representation)
    tables = [_fold_table(representation, hand) for hand in hands]
    data = ChosenRows(representation.data, rows_of(representation.utterances, "train"))
    held_out = np.array([table["split"] != "train" for table in tables])
    groups = [grouped(tables[0], np.flatnonzero(own)) for own in (*held_out, ~held_out.any(axis=0))]
    subsets = ~np.eye(len(hands), len(groups), dtype=bool)
    trained = nuisance_of_subsets(model.reference, data, groups, subsets, rank(model.nuisance))
    stage = counting(trained, "Holding out training speakers", progress, len(hands))
    return [
        _with_nuisance(representation, table, data, nuisance)
        for nuisance, table in zip(stage, tables, strict=True)
    ]


def _with_nuisance(
    representation: Representation, table: pd.DataFrame, data: RowSource, nuisance: Array
) -> Representation:
    """Its V is zero, since the representation's own has seen speakers who are now in trials."""
    model = representation.model
    speaker = np.zeros((model.size, rank(model.speaker)), np.float32)
    model = replace(model, nuisance=_padded(nuisance, rank(model.nuisance)), speaker=speaker)
    return replace(representation, model=model, utterances=table, data=data, frames=None)


@memoised()
def _with_speaker(fold: Representation) -> Representation:
    model, table, wanted = fold.model, fold.utterances, rank(fold.model.speaker)
    speakers = grouped(table, rows_of(table, "train"))
    speaker = train_speaker(model.reference, fold.data, speakers, wanted)
    return replace(fold, model=replace(model, speaker=_padded(speaker, wanted)))


def _padded(subspace: Array, wanted: int) -> Array:
    """Zero columns keep every rank on offer, where a fold has too little data to fill it."""
    return np.pad(subspace, ((0, 0), (0, wanted - rank(subspace))))
