"""Choosing how much of U to remove, by cross-validation on the training speakers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ipdf_core.calibration.selection import loss_after_fusion
from ipdf_core.common.arrays import Array
from ipdf_core.common.parallel import in_threads
from ipdf_core.common.progress import Progress, counting
from ipdf_core.models.statistics import ChosenRows
from ipdf_core.scoring.parameters import rank
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.scoring.trials.run import run
from ipdf_core.scoring.trials.splits import cohort_rows, evenly

_RANKS = (1, 2, 5, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 1000)
_TIED = 1.05  # a cost within this factor of the least differs from it by chance
# Utterances in a fold's cohort and trials, and the fewest that a speaker keeps on each side. More
# take longer, and order the ranks in the same way.
_COHORT, _HELD_OUT, _OF_A_SIDE = 200, 300, 6


def cross_validated_rank(folds: Sequence[Representation], progress: Progress) -> int:
    """The middle one of the ranks whose held-out scores cost least.

    Too low a rank leaves nuisance in, and too high a one takes the speaker out with it. On clean
    speech the cost is nearly flat, and the very least is chance.
    """
    most = rank(folds[0].model.nuisance)
    ranks = [value for value in _RANKS if value < most] + [most]
    # Raw cosines also rise and fall with how much of the vectors' mean each column takes away.
    name, norm = ("cosine/nap/nap", "s") if folds[0].holds_vectors else ("gm/nap/nap", "zt")
    samples = [*map(_sampled, folds)]
    if not all(fold.has_cohort for fold in samples):
        norm = "none"
    systems = [System(name, norm, nuisance_rank=value) for value in ranks]
    target = np.concatenate([fold.trials_by().table["target"] for fold in samples])
    # A thread a rank, since products this small leave threads waiting for one another.
    stage = counting(samples, "Choosing the rank of U", progress)
    scores = np.hstack([[*in_threads(partial(_scores, fold), systems)] for fold in stage])
    losses = np.array([loss_after_fusion(own, target) for own in scores])
    tied = np.flatnonzero(losses <= _TIED * losses.min())
    return ranks[tied[(len(tied) - 1) // 2]]


def _sampled(fold: Representation) -> Representation:
    """With every held-out speaker, but only some of their utterances and of the cohort."""
    table = fold.utterances
    shuffled = table[table["split"] != "train"].sample(frac=1, random_state=0)
    sides = shuffled.groupby(["speaker", "split"])
    tried = sides.head(max(_HELD_OUT // sides.ngroups, _OF_A_SIDE)).index
    rows = np.union1d(tried, evenly(cohort_rows(table), _COHORT))
    kept = table.iloc[rows].reset_index(drop=True)
    return replace(fold, utterances=kept, data=ChosenRows(fold.data, rows))


def _scores(fold: Representation, system: System) -> Array:
    return run(fold, system).table["score"].to_numpy()
