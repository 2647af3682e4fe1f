"""The one way from a representation and a system to scored trials."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.common.parallel import for_each
from ipdf_core.common.progress import Progress, silent
from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.models.statistics import ChosenRows, RowSource
from ipdf_core.scoring import clock
from ipdf_core.scoring.ipdf import shares
from ipdf_core.scoring.method import Context, Labelled, Method
from ipdf_core.scoring.model import AnyModel
from ipdf_core.scoring.parameters import Parameters
from ipdf_core.scoring.scorer import Scorer, Side
from ipdf_core.scoring.supervectors import Supervectors
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials import preloading
from ipdf_core.scoring.trials.folds import folds, held_out_targets
from ipdf_core.scoring.trials.lists import TrialList
from ipdf_core.scoring.trials.representation import SMALLEST_COHORT, Representation
from ipdf_core.scoring.trials.scores import Cohort, in_groups, score_trials
from ipdf_core.scoring.trials.splits import evenly

MAX_BACKGROUND = 500


def run(
    representation: Representation,
    system: System,
    trials: TrialList | None = None,
    progress: Progress = silent,
    preload: bool = True,
) -> ScoredTrials:
    """Score `trials`, or all of them. The time leaves out start-up and precomputation.

    With `preload`, statistics that fit in memory are read and adapted before the clock starts, and
    stay for the next system. A fit that it takes over counts in its time all the same.
    """
    trials = trials or representation.trials_by()
    model, norm = representation.model_for(system), representation.normalisation(system)
    scorer, cohort = _prepared(representation, system)
    every = Labelled(ChosenRows.all(representation.data), representation.speakers)
    test = _side(representation, model, every, scorer.needs_frames)
    rows, columns, seconds = trials.model_index, trials.test_rows, 0.0
    if representation.holds_vectors and not trials.pools:
        enroll, rows = test, trials.first_rows[rows]  # one on both sides meets the cohort once
    else:
        enroll = _enrolled(every, model, trials)
        enroll, test, rows, columns = in_groups(enroll, test, rows, columns)
    _start_up(scorer, enroll, test)

    normalises = norm.by_enroll or norm.by_test
    size = 4 * model.size * (enroll.length + test.length + cohort.models.length * normalises)
    on_disk = not (representation.holds_vectors or scorer.needs_frames)
    if preload and on_disk and size <= preloading.MOST_BYTES:
        preloaded = partial(preloading.preloaded, representation, model.relevance)
        enroll, left = preloaded(("enroll", trials), enroll, scorer.left_fits)
        test, right = preloaded(("test", trials), test, scorer.right_fits)
        if normalises:
            fits = [*scorer.left_fits] * norm.by_test + [*scorer.right_fits] * norm.by_enroll
            members, seconds = preloaded(system.method.needs_background, cohort.models, fits)
            cohort = Cohort(members, members)
        seconds += left + right

    started = clock.now()
    scores = score_trials(scorer, enroll, test, rows, columns, norm, cohort, progress)
    seconds += clock.now() - started
    return ScoredTrials(system.text(), trials.table.assign(score=scores), seconds, trials.warnings)


def score_all(
    representation: Representation, system: System, enroll: RowSource, test: RowSource
) -> Array:
    """Normalised scores, (n_enroll, n_test), of utterances from outside the representation."""
    model, norm = representation.model_for(system), representation.normalisation(system)
    scorer, cohort = _prepared(representation, system)
    if scorer.needs_frames:
        raise InputError(f"{system.name} scores only a workspace's trials. Choose another.")
    rows, columns = np.indices((len(enroll), len(test))).reshape(2, -1)
    scores = score_trials(scorer, model.side(enroll), model.side(test), rows, columns, norm, cohort)
    return scores.reshape(len(enroll), len(test))


def held_out(
    representation: Representation, systems: Sequence[System], with_speaker: bool = False
) -> list[Array]:
    """Each one's scores among held-out training speakers, in the order of `held_out_targets`.

    They take each fold together, so that its utterances are read and adapted once.
    """
    found: list[list[pd.Series]] = [[] for _ in systems]
    kinds = [folds(representation, with_speaker or s.method.uses_speaker_subspace) for s in systems]
    for parts in zip(*kinds, strict=True):
        for scores, system, fold in zip(found, systems, parts, strict=True):
            scores.append(run(fold, representation.settled(system)).table["score"])
    return [np.concatenate(scores) for scores in found]


def context_for(representation: Representation, system: System) -> Context:
    """All that the system's method may draw on to become a scorer."""
    model, background = representation.model_for(system), None
    if system.method.needs_background:
        cohort = representation.cohort
        chosen = evenly(np.flatnonzero(_in_background(cohort)), MAX_BACKGROUND)
        background = model.supervectors(cohort.data[chosen])

    def weights(terms: Sequence[Method]) -> Array:
        raw = tuple(system.term(term, norm="none", top=None) for term in terms)
        return _weights(representation, raw, system.method.uses_speaker_subspace)

    return Context(model, system.ridge or 0, background, representation.training, weights)


def _in_background(cohort: Labelled) -> Array:
    return pd.factorize(cohort.speakers)[0] % 2 == 0


def _prepared(representation: Representation, system: System) -> tuple[Scorer, Cohort]:
    if representation.norm_of(system) != "none" and not representation.has_cohort:
        raise InputError(
            f"Score normalisation needs a cohort of at least {SMALLEST_COHORT} training speakers. "
            "Choose the normalisation none."
        )
    context, cohort = context_for(representation, system), representation.cohort
    if system.method.needs_background:  # a scorer has seen it, so others must form its cohort
        cohort = cohort[~_in_background(cohort)]
    scorer = system.method.build(context)
    models = _side(representation, context.model, cohort)
    tests = _side(representation, context.model, cohort, True) if scorer.needs_frames else models
    return scorer, Cohort(models, tests)


@memoised()
def _weights(representation: Representation, terms: tuple[System, ...], with_v: bool) -> Array:
    scores = np.column_stack(held_out(representation, terms, with_v))
    return shares(scores, held_out_targets(representation))


def _side(
    representation: Representation, model: Parameters, chosen: Labelled, as_frames: bool = False
) -> Side:
    if not as_frames:
        return model.side(chosen.data, chosen.speakers)
    frames = representation.kept_frames
    return Side(len(chosen.data), lambda part: frames(chosen.data.rows[part]), chosen.speakers)


def _enrolled(every: Labelled, model: AnyModel, trials: TrialList) -> Side:
    first = every[trials.first_rows]
    if not trials.pools:
        return model.side(first.data, first.speakers)

    def load(part: Any) -> Supervectors:
        groups = (trials.models[place] for place in np.arange(len(trials.models))[part])
        none = first.data[:0]
        return model.supervectors(none.joined([none, *(every.data[g].pooled() for g in groups)]))

    return Side(len(trials.models), load, first.speakers)


def _start_up(scorer: Scorer, enroll: Side, test: Side) -> None:
    """One score, and a turn of the threads, load whatever is loaded on first use."""
    for_each(bool, range(2))
    scorer.product(scorer.left(enroll.load(slice(0, 1))), scorer.right(test.load(slice(0, 1))))
