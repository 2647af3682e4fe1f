"""A model with labelled utterances: everything needed to turn a system into scored trials."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import for_each
from ipdf_core.common.progress import Progress, silent
from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.models.statistics import ChosenRows, RowSource
from ipdf_core.scoring import clock
from ipdf_core.scoring.method import Context, Method, Training
from ipdf_core.scoring.model import AnyModel, VectorModel
from ipdf_core.scoring.normalisation import NORMS
from ipdf_core.scoring.scorer import Scorer, Side
from ipdf_core.scoring.supervectors import Supervectors
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials import held
from ipdf_core.scoring.trials.folds import folds, held_out_targets
from ipdf_core.scoring.trials.labelled import Labelled
from ipdf_core.scoring.trials.lists import TrialList, all_trials
from ipdf_core.scoring.trials.scores import Cohort, only_used, score_trials
from ipdf_core.scoring.trials.splits import cohort_rows, evenly, rows_of

_MAX_BACKGROUND = 500
_MAX_TRAINING = 50_000  # utterances that a scorer learns from
_SMALLEST_COHORT = 4  # speakers


@dataclass(frozen=True, eq=False)
class Experiment(Labelled):
    def trials_by(self, column: str = "id") -> TrialList:
        """All trials, with a model for each value of `column` among the enrolment utterances."""
        return self.remembered(("trials", column), lambda: all_trials(self.utterances, column))

    @property
    def holds_vectors(self) -> bool:
        return isinstance(self.model, VectorModel)

    @property
    def has_cohort(self) -> bool:
        """Whether there are enough training speakers to normalise scores against."""
        return len(set(self._speakers[self._cohort_rows])) >= _SMALLEST_COHORT

    @property
    def usual_norm(self) -> str:
        """The paper's ZT-norm for supervectors. Vectors get none, as it can double their errors."""
        return "zt" if self.has_cohort and not self.holds_vectors else "none"

    def norm_of(self, system: System) -> str:
        return system.norm or self.usual_norm

    def settled(self, system: System) -> System:
        """With its normalisation spelt out, for an experiment whose usual one may be another."""
        return replace(system, norm=self.norm_of(system))

    def run(
        self,
        system: System,
        trials: TrialList | None = None,
        progress: Progress = silent,
        sharing: bool = False,
    ) -> ScoredTrials:
        """Score `trials`, or all of them. The time leaves out start-up and precomputation.

        With `sharing`, utterances that fit in memory are read and adapted before the clock starts,
        and stay for the next system. A fit that it takes over counts in its time all the same.
        """
        trials = trials or self.trials_by()
        model, norm = self.model_for(system), NORMS[self.norm_of(system)]
        scorer, cohort = self._prepared(system)
        enroll = self._enrolled(model, trials.models)
        everyone = self._side(model, np.arange(len(self.utterances)), scorer.needs_frames)
        test, columns = only_used(everyone, trials.test_rows)
        _start_up(scorer, enroll, test)

        fitting = 0.0
        members = cohort.models[: None if norm.by_enroll or norm.by_test else 0]
        size = 4 * model.size * (enroll.length + test.length + members.length)
        if sharing and not scorer.needs_frames and size <= held.MOST_BYTES:
            sides: dict[Hashable, Side] = {
                ("enroll", model.relevance, trials): enroll,
                ("test", model.relevance, trials): test,
                (
                    "cohort",
                    model.relevance,
                    system.method.needs_background,
                    members.length,
                ): members,
            }
            of_cohort = [*scorer.left_fits] * norm.by_test + [*scorer.right_fits] * norm.by_enroll
            fits = (scorer.left_fits, scorer.right_fits, of_cohort)
            ready = list(map(held.Held.side, held.hold(self, sides), fits))
            enroll, test, members = (side for side, _ in ready)
            cohort, fitting = Cohort(members, members), sum(seconds for _, seconds in ready)

        started = clock.now()
        rows = trials.model_index
        scores = score_trials(scorer, enroll, test, rows, columns, norm, cohort, progress)
        seconds = fitting + clock.now() - started
        return ScoredTrials(
            system.text(), trials.table.assign(score=scores), seconds, trials.warnings
        )

    def score(self, system: System, enroll: RowSource, test: RowSource) -> Array:
        """Normalised scores, (n_enroll, n_test), of utterances from outside the corpus."""
        model = self.model_for(system)
        scorer, cohort = self._prepared(system)
        if scorer.needs_frames:
            raise InputError(f"{system.name} scores only a workspace's trials. Choose another.")
        rows, columns = np.indices((len(enroll), len(test))).reshape(2, -1)
        scores = score_trials(
            scorer,
            Side(len(enroll), lambda part: model.supervectors(enroll[part])),
            Side(len(test), lambda part: model.supervectors(test[part])),
            rows,
            columns,
            NORMS[self.norm_of(system)],
            cohort,
        )
        return scores.reshape(len(enroll), len(test))

    def held_out(self, systems: Sequence[System], with_speaker: bool = False) -> list[Array]:
        """Each one's scores among held-out training speakers, in the order of `held_out_targets`.

        They take each fold together, so that its utterances are read and adapted once.
        """
        found: list[list[pd.Series]] = [[] for _ in systems]
        kinds = [folds(self, with_speaker or s.method.uses_speaker_subspace) for s in systems]
        for parts in zip(*kinds, strict=True):
            for scores, system, fold in zip(found, systems, parts, strict=True):
                scores.append(fold.run(self.settled(system), sharing=True).table["score"])
        return [np.concatenate(scores) for scores in found]

    def _prepared(self, system: System) -> tuple[Scorer, Cohort]:
        if self.norm_of(system) != "none" and not self.has_cohort:
            raise InputError(
                f"Score normalisation needs a cohort of at least {_SMALLEST_COHORT} training "
                "speakers. Choose the normalisation none."
            )
        model, rows, background = self.model_for(system), self._cohort_rows, None
        if system.method.needs_background:
            # A scorer has seen its background, so other speakers must form its cohort.
            theirs = pd.factorize(self._speakers[rows])[0] % 2 == 0
            background = self.supervectors(model, evenly(rows[theirs], _MAX_BACKGROUND))
            rows = rows[~theirs]
        context = Context(model, system.ridge or 0, background, self._training(system))
        scorer = system.method.build(context)
        return scorer, Cohort(self._side(model, rows), self._side(model, rows, scorer.needs_frames))

    def _training(self, system: System) -> Training:
        def held_out(methods: Sequence[Method]) -> tuple[Array, Array]:
            raw = [replace(system, name=method.name, norm="none") for method in methods]
            scores = self.held_out(raw, system.method.uses_speaker_subspace)
            return np.column_stack(scores), held_out_targets(self)

        rows = self._training_rows
        speakers = pd.factorize(self._speakers[rows])[0]
        return Training(ChosenRows(self.statistics, rows), speakers, held_out, self.remembered)

    def _side(self, model: AnyModel, rows: Array, as_frames: bool = False) -> Side:
        load = self.frames if as_frames else partial(self.supervectors, model)
        if load is None:
            raise InputError(
                "gmm-ubm needs frames, and this workspace has only statistics. Train one on "
                "recordings or features."
            )
        return Side(len(rows), lambda part: load(rows[part]), self._speakers[rows])

    def _enrolled(self, model: AnyModel, groups: list[Array]) -> Side:
        first = np.array([rows[0] for rows in groups])
        if all(len(rows) == 1 for rows in groups):
            return self._side(model, first)

        def load(part: Any) -> Supervectors:
            pooled = [self.statistics[groups[i]].pooled() for i in np.arange(len(groups))[part]]
            none = self.statistics[first[:0]]
            return model.supervectors(none.joined([none, *pooled]))

        return Side(len(groups), load, self._speakers[first])

    @cached_property
    def _speakers(self) -> Array:
        return pd.factorize(self.utterances["speaker"])[0]

    @cached_property
    def _cohort_rows(self) -> Array:
        return cohort_rows(self.utterances)

    @cached_property
    def _training_rows(self) -> Array:
        return evenly(rows_of(self.utterances, "train"), _MAX_TRAINING)


def _start_up(scorer: Scorer, enroll: Side, test: Side) -> None:
    """One score, and a turn of the threads, load whatever is loaded on first use."""
    for_each(bool, range(2))
    scorer.product(scorer.left(enroll.load(slice(0, 1))), scorer.right(test.load(slice(0, 1))))
