"""Choosing how much of U to remove, by cross-validation on the training speakers."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from ipdf_core.calibration.selection import loss_after_fusion
from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.parallel import in_threads
from ipdf_core.common.progress import Progress
from ipdf_core.models.statistics import ChosenRows
from ipdf_core.scoring.parameters import rank
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.scoring.trials.run import run
from ipdf_core.scoring.trials.splits import cohort_rows, evenly

_RANKS = (1, 2, 5, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 1000)
_TIED = 1.05  # a cost within this factor of the least differs from it by chance
_PATIENCE = 2  # ranks in a row that may be worse than that before the search ends
_TOGETHER = 4  # ranks that share one reading of each fold
# Utterances in a fold's cohort and trials, and the fewest that a speaker keeps on each side. More
# take longer, and order the ranks in the same way.
_COHORT, _HELD_OUT, _OF_A_SIDE = 200, 300, 6


def cross_validated_rank(folds: Sequence[Representation], progress: Progress) -> int:
    """The middle one of the ranks whose held-out scores cost least.

    Too low a rank leaves nuisance in, and too high a one takes the speaker out with it, so the
    search goes upwards until the cost has turned. On clean speech the cost is nearly flat, and the
    very least is chance.
    """
    most = rank(folds[0].model.nuisance)
    ranks = [value for value in _RANKS if value < most] + [most]
    # Raw cosines also rise and fall with how much of the vectors' mean each column takes away.
    name, norm = ("cosine/nap/nap", "s") if folds[0].holds_vectors else ("gm/nap/nap", "zt")
    samples = [*map(_sampled, folds)]
    if not all(fold.has_cohort for fold in samples):
        norm = "none"
    systems, losses = [System(name, norm, nuisance_rank=value) for value in ranks], []
    target = np.concatenate([fold.trials_by().table["target"] for fold in samples])
    batches = (_scores(samples, systems[part]) for part in blocks(len(ranks), _TOGETHER))
    progress("Choosing the rank of U", 0, len(ranks))
    for done, scores in enumerate(chain.from_iterable(batches)):
        progress("Choosing the rank of U", done, len(ranks))
        losses.append(loss_after_fusion(scores, target))
        tied = np.flatnonzero(np.array(losses) <= _TIED * min(losses))
        if done - tied[-1] >= _PATIENCE:
            break
    progress("Choosing the rank of U", len(ranks), len(ranks))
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


def _scores(folds: Sequence[Representation], systems: Sequence[System]) -> Array:
    """(systems, the trials of one fold after another)"""

    def of_fold(fold: Representation) -> list[Array]:
        """A thread a system, since products this small leave threads waiting for one another."""
        return [*in_threads(lambda system: run(fold, system).table["score"].to_numpy(), systems)]

    return np.hstack([*map(of_fold, folds)])
