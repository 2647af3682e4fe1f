"""Utterances as a GMM's statistics or as vectors, with the model that was learnt on them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.extractor import Extractor
from ipdf_core.models.gmm import GMM
from ipdf_core.models.statistics import ChosenRows, RowSource, Statistics
from ipdf_core.models.vectors import Vectors
from ipdf_core.scoring.method import Labelled
from ipdf_core.scoring.model import AnyModel, VectorModel
from ipdf_core.scoring.normalisation import NORMS, Norm
from ipdf_core.scoring.parameters import adjusted
from ipdf_core.scoring.supervectors import Supervectors
from ipdf_core.scoring.system import OWN, System
from ipdf_core.scoring.trials.lists import TrialList, all_trials
from ipdf_core.scoring.trials.splits import cohort_rows, evenly, rows_of

SMALLEST_COHORT = 4  # speakers
_MAX_TRAINING = 50_000  # utterances that a scorer learns from


@dataclass(frozen=True, eq=False)
class Representation:
    """All that a system needs to score trials, whether it lies in a workspace or in memory."""

    model: AnyModel  # at the full ranks that were trained
    utterances: pd.DataFrame  # id, speaker, session, split and conditions
    data: RowSource  # a row an utterance: Statistics or Vectors, as the model takes
    nuisance_rank: int | None = None  # how much of U a system uses unless it says otherwise
    frames: Callable[[Array], list[Array]] | None = None  # of rows, where they are kept
    name: str = OWN
    extractor: Extractor | None = None  # None where the data came from another toolkit
    # Sets that a user gave, in place of the table's own training rows.
    given_training: Labelled | None = None
    given_cohort: Labelled | None = None

    @property
    def holds_vectors(self) -> bool:
        return isinstance(self.model, VectorModel)

    @property
    def label(self) -> str:
        """What it holds, for a reader, such as "a GMM of 128 components on cepstra"."""
        parts, dimensions = self.model.shape
        source = self.extractor.label if self.extractor else "imported data"
        if self.holds_vectors:
            return f"vectors of {dimensions} dimensions from {source}"
        return f"a GMM of {parts} components on {source}"

    @cached_property
    def speakers(self) -> Array:
        """(n,) codes from 0."""
        return pd.factorize(self.utterances["speaker"])[0]

    @cached_property
    def training(self) -> Labelled:
        """What a scorer learns from."""
        rows = evenly(rows_of(self.utterances, "train"), _MAX_TRAINING)
        own = Labelled(ChosenRows(self.data, rows), pd.factorize(self.speakers[rows])[0])
        return self.given_training or own

    @cached_property
    def cohort(self) -> Labelled:
        """What scores are normalised against. It shares its codes with `speakers`."""
        rows = cohort_rows(self.utterances)
        return self.given_cohort or Labelled(ChosenRows(self.data, rows), self.speakers[rows])

    @property
    def kept_frames(self) -> Callable[[Array], list[Array]]:
        """`frames`, for a system that cannot do without them."""
        if self.frames is None:
            raise InputError(
                "gmm-ubm needs frames, and this workspace has only statistics. Train one on "
                "recordings or features."
            )
        return self.frames

    @property
    def has_cohort(self) -> bool:
        return len(set(self.cohort.speakers)) >= SMALLEST_COHORT

    @property
    def usual_norm(self) -> str:
        """The paper's ZT-norm for supervectors. Vectors get none, as it can double their errors."""
        return "zt" if self.has_cohort and not self.holds_vectors else "none"

    def norm_of(self, system: System) -> str:
        return system.norm or self.usual_norm

    def settled(self, system: System) -> System:
        """With its normalisation spelt out, for a representation whose usual one may differ."""
        return replace(system, norm=self.norm_of(system))

    def normalisation(self, system: System) -> Norm:
        """S-norm against a given cohort divides its variances by n, as WeSpeaker's does."""
        norm = NORMS[self.norm_of(system)]
        ddof = 0 if self.given_cohort and norm.symmetric else 1
        return replace(norm, closest=system.top or norm.closest, ddof=ddof)

    def trials_by(self, column: str = "id") -> TrialList:
        """All trials, with a model for each value of `column` among the enrolment utterances."""
        return self._trials(column)

    def model_for(self, system: System) -> AnyModel:
        """The model at the system's relevance and ranks."""
        if system.on not in (None, self.name):
            raise ValueError(f"{system.text()} is not on {self.name}")
        rank = self.nuisance_rank if system.nuisance_rank is None else system.nuisance_rank
        relevance = system.method.relevance if system.relevance is None else system.relevance
        return self._adjusted(relevance, rank, system.speaker_rank)

    def supervectors(self, model: AnyModel, rows: Any) -> Supervectors:
        return model.supervectors(self.data[rows])

    def extract(self, audio: Audio, name: str = "The recording") -> Statistics | Vectors:
        """A new recording, as one row like those of `data`."""
        if self.extractor is None:
            raise InputError(
                "This representation was imported, so it cannot analyse audio. Use the workspace's "
                "own utterances, or a workspace that was trained on recordings."
            )
        return self.row_of(self.extractor.extract(audio, name))

    def row_of(self, found: Array) -> Statistics | Vectors:
        """From what its extractor gives: a vector (D,), or frames (T, D)."""
        return Vectors.of(found[None]) if self.holds_vectors else _statistics(self.model.ubm, found)

    @memoised()
    def _trials(self, column: str) -> TrialList:
        return all_trials(self.utterances, column)

    @memoised(4)  # each keeps its projections, which are large
    def _adjusted(self, relevance: float | None, u: int | None, v: int | None) -> AnyModel:
        return adjusted(self.model, relevance, u, v)


def _statistics(ubm: GMM, frames: Array) -> Statistics:
    """As `ubm.statistics` gives them, but done long before its compiled loop would have loaded."""
    counts, sums = np.zeros(ubm.weights.shape), np.zeros(ubm.means.shape)
    for block in blocks(len(frames), 512):
        posteriors = ubm.posteriors(frames[block])
        counts += posteriors.sum(axis=0)
        sums += posteriors.T @ frames[block]
    return Statistics(counts[None], sums[None])
