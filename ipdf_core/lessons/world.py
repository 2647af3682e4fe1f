"""Synthetic speakers whose utterances are `m + V b + U a`, with U and V known, not trained."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.models.gmm import GMM
from ipdf_core.models.statistics import Statistics
from ipdf_core.scoring.catalogue import build_ipdf
from ipdf_core.scoring.model import Model
from ipdf_core.scoring.supervectors import adapt

COMPONENTS, FEATURES = 32, 6
NUISANCE_RANK, SPEAKER_RANK = 4, 24
MAX_RANK = 20  # of the U that systems are given
SPEAKERS, TAKES = 150, 8  # a speaker's first take enrols, and the others test
_SPREAD = 0.3  # of the speakers in each coordinate, in the UBM's standard deviations
_EVENNESS = 2.0  # of the components' use within an utterance; lower is less even
_SURPLUS_NOISE = 0.2  # keeps U's surplus columns out of V itself, where a joint fit is singular


@dataclass(frozen=True, eq=False)
class World:
    model: Model
    statistics: Statistics  # one speaker's takes after another's
    nuisance: Array  # the true U, (C D, NUISANCE_RANK)
    voices: Array  # each speaker's V b, (SPEAKERS, C D)

    def trials(self, system: str) -> ScoredTrials:
        """Raw scores of every enrolment against every test."""
        speaker, take = np.divmod(np.arange(len(self.statistics)), TAKES)
        scores = self.model.score(system, self.statistics[take == 0], self.statistics[take > 0])
        target = speaker[take == 0, None] == speaker[take > 0]
        table = pd.DataFrame({"score": scores.ravel().astype(float), "target": target.ravel()})
        return ScoredTrials(system, table)

    def coordinates(self, compensation: str, speakers: int) -> Array:
        """The first speakers' takes along U's first direction and the two in V that best part
        those speakers, made orthonormal under the UBM's metric: (speakers, TAKES, 3)."""
        ubm = self.model.ubm
        ipdf = build_ipdf(f"kl-kernel/{compensation}/{compensation}", self.model)
        vectors = adapt(ubm, self.statistics[: speakers * TAKES], self.model.relevance)
        scale = np.sqrt(ubm.weights[:, None] / ubm.variances).reshape(-1, 1)
        voices = self.voices[:speakers]
        parting = np.linalg.svd(voices - voices.mean(axis=0), full_matrices=False)[2][[1, 0]]
        directions = np.column_stack([self.nuisance[:, 0], *parting])
        points = ipdf.points(ipdf.compensate_enroll(vectors)) @ np.linalg.qr(scale * directions)[0]
        return points.reshape(speakers, TAKES, 3)


def world(strength: float, frames: int, rank: int) -> World:
    """`strength` is the sessions' spread over the speakers'. Systems get a U of `rank` columns.

    Past the true rank, the columns lie mostly within V, as those of an overtrained U do. The
    speakers and sessions are the same at any setting.
    """
    rng = np.random.default_rng(0)
    shape, size, count = (COMPONENTS, FEATURES), COMPONENTS * FEATURES, SPEAKERS * TAKES
    ubm = GMM(np.full(COMPONENTS, 1 / COMPONENTS), rng.standard_normal(shape), np.ones(shape))
    nuisance, speaker, stray = (
        _SPREAD * rng.standard_normal((size, columns)) / np.sqrt(columns)
        for columns in (NUISANCE_RANK, SPEAKER_RANK, SPEAKER_RANK)
    )
    voices = rng.standard_normal((SPEAKERS, SPEAKER_RANK)) @ speaker.T
    sessions = strength * rng.standard_normal((count, NUISANCE_RANK)) @ nuisance.T
    means = ubm.means + (voices.repeat(TAKES, axis=0) + sessions).reshape(count, *shape)

    # The sum of N unit Gaussian frames is Gaussian, so no frame need be drawn.
    noise = rng.standard_normal(means.shape)
    counts = rng.multinomial(frames, rng.dirichlet(np.full(COMPONENTS, _EVENNESS), count))
    sums = counts[:, :, None] * means + np.sqrt(counts)[:, :, None] * noise

    given = np.hstack([nuisance, (speaker + _SURPLUS_NOISE * stray)[:, ::-1]])[:, :rank]
    return World(
        Model(ubm, given, speaker), Statistics(counts.astype(float), sums), nuisance, voices
    )
