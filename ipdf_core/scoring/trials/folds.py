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
from ipdf_core.models.subspaces import ITERATIONS, train_nuisance, train_speaker
from ipdf_core.scoring.parameters import rank
from ipdf_core.scoring.trials.lists import all_trials
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.scoring.trials.splits import grouped, rows_of, with_splits

FOLDS = 4
_MAX_HELD_OUT = 1500  # utterances in a fold
_ITERATIONS = 1  # of EM for a fold's U; more take twice as long, and give the same held-out cost


def folds(
    representation: Representation, with_speaker: bool = False, progress: Progress = silent
) -> list[Representation]:
    """Each fold retrains U, and V if asked, without its speakers. The UBM is shared."""
    groups = _held_out_speakers(representation)
    stage = counting(groups, "Holding out training speakers", progress)
    return [_fold(representation, tuple(speakers), with_speaker) for speakers in stage]


def can_hold_out(representation: Representation) -> bool:
    """Whether it has enough training speakers for folds."""
    try:
        return bool(_held_out_speakers(representation))
    except InputError:
        return False


def held_out_trials(representation: Representation) -> pd.DataFrame:
    """The folds' trials, one fold after another, without scores."""
    tables = [
        _fold_table(representation, speakers) for speakers in _held_out_speakers(representation)
    ]
    return pd.concat(all_trials(table).table for table in tables)


def held_out_targets(representation: Representation) -> Array:
    """Which of those are targets: (n_trials,) bool."""
    return held_out_trials(representation)["target"].to_numpy()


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
def _fold(
    representation: Representation, held_out: tuple[str, ...], with_speaker: bool
) -> Representation:
    table, rows = _fold_table(representation, held_out), rows_of(representation.utterances, "train")
    data = ChosenRows(representation.data, rows)
    return retrained(representation, table, data, with_speaker, _ITERATIONS)


def retrained(
    representation: Representation,
    table: pd.DataFrame,
    statistics: RowSource,
    with_speaker: bool,
    iterations: int = ITERATIONS,
) -> Representation:
    """On another table, with U, and V if asked, learnt from that table's training rows."""
    model, speakers = representation.model, grouped(table, rows_of(table, "train"))
    nuisance = train_nuisance(
        model.reference, statistics, speakers, rank(model.nuisance), iterations=iterations
    )
    speaker = train_speaker(
        model.reference, statistics, speakers, rank(model.speaker) * with_speaker
    )

    def padded(subspace: Array, wanted: Array | None) -> Array:
        """Zero columns keep every rank on offer, where a fold has too little data to fill it."""
        return np.pad(subspace, ((0, 0), (0, rank(wanted) - rank(subspace))))

    model = replace(
        model, nuisance=padded(nuisance, model.nuisance), speaker=padded(speaker, model.speaker)
    )
    return replace(representation, model=model, utterances=table, data=statistics, frames=None)
