"""Table 2 on a workspace's trials, or on synthetic statistics of the paper's size."""

import numpy as np

from ipdf_core.common.memo import memoised
from ipdf_core.common.progress import Progress, silent
from ipdf_core.paper.synthetic_statistics import random_model, random_statistics
from ipdf_core.paper.timing import TimedTrials, Timing, time_systems
from ipdf_core.scoring.supervectors import adapt
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.representation import Representation

PAPER_UTTERANCES, PAPER_TRIALS = 1000, 25_000  # on each side, and in all
_MOST_UTTERANCES = 2000  # on each side of a workspace's trials


@memoised()
def time_workspace(representation: Representation, *, progress: Progress = silent) -> list[Timing]:
    model, trials = representation.model_for(System("q/jfa/fa")), representation.trials_by()
    tests, columns = np.unique(trials.test_rows, return_inverse=True)
    kept = (trials.model_index < _MOST_UTTERANCES) & (columns < _MOST_UTTERANCES)
    enroll, test = (
        representation.supervectors(model, rows[:_MOST_UTTERANCES])
        for rows in (np.concatenate(trials.models), tests)
    )
    pairs = trials.model_index[kept], columns[kept]
    return time_systems(TimedTrials(model, enroll, test, *pairs, representation.name), progress)


def time_paper_size(progress: Progress = silent) -> list[Timing]:
    progress("Making synthetic statistics", 0, 1)
    job = paper_size_job()
    progress("Making synthetic statistics", 1, 1)
    return time_systems(job, progress)


def paper_size_job() -> TimedTrials:
    """The trials are drawn at random, so that no system can gain from blocks of them."""
    rng = np.random.default_rng(0)
    model = random_model(rng)
    enroll, test = (
        adapt(model.ubm, random_statistics(rng, model.ubm, PAPER_UTTERANCES), model.relevance)
        for _ in range(2)
    )
    pairs = np.sort(rng.choice(PAPER_UTTERANCES**2, PAPER_TRIALS, replace=False))
    return TimedTrials(model, enroll, test, *np.divmod(pairs, PAPER_UTTERANCES))
