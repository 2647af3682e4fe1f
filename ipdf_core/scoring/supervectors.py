"""An utterance as the paper's parameter vector."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.models.gmm import GMM
from ipdf_core.models.statistics import Statistics
from ipdf_core.models.vectors import Origin, Vectors

_NEGLIGIBLE = 1e-7  # frames; smaller counts only breed denormal numbers


@dataclass(frozen=True, eq=False)
class Supervectors:
    offsets: Array  # (n, C, D) float32: d, the MAP means less the UBM's
    weights: Array  # (n, C) float32: lambda, the ML mixture weights
    frames: Array  # (n,)
    # Coordinates (n, R) that are known already, by fit. A copy with other offsets starts without.
    fitted: dict[Hashable, Array] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, rows: slice | Array) -> "Supervectors":
        chosen = Supervectors(self.offsets[rows], self.weights[rows], self.frames[rows])
        chosen.fitted.update((fit, known[rows]) for fit, known in self.fitted.items())
        return chosen

    @property
    def flat(self) -> Array:
        """The offsets as (n, C D)."""
        return self.offsets.reshape(len(self), self.offsets.shape[1] * self.offsets.shape[2])

    def scaled(self, power: float) -> Array:
        """`lambda^power d`, (n, C D). It is `flat` itself, not a copy, at power 0."""
        if not power:
            return self.flat
        return (self.offsets * (self.weights**power)[:, :, None]).reshape(self.flat.shape)

    def with_offsets(self, flat: Array) -> "Supervectors":
        return replace(self, offsets=flat.reshape(self.offsets.shape))


def adapt(ubm: GMM, statistics: Statistics, relevance: float) -> Supervectors:
    """Relevance MAP means and ML weights."""
    if statistics.sums.shape[1:] != ubm.means.shape:
        raise InputError(
            "The statistics are of {} components x {} dimensions, but the UBM has {} x {}.".format(
                *statistics.sums.shape[1:], *ubm.means.shape
            )
        )
    seen = statistics.counts > _NEGLIGIBLE
    counts = np.where(seen, statistics.counts, 0).astype(np.float32)
    shrinkage = seen / np.maximum(counts + np.float32(relevance), _NEGLIGIBLE)
    offsets = statistics.centred(ubm.means, shrinkage[:, :, None])
    frames = counts.sum(axis=1)
    return Supervectors(offsets, counts / np.maximum(frames, _NEGLIGIBLE)[:, None], frames)


def as_offsets(origin: Origin, vectors: Vectors, relevance: float) -> Supervectors:
    """A vector is one part with all the weight. Relevance shrinks it towards the origin."""
    if vectors.values.shape[1] != origin.dimensions:
        raise InputError(
            f"The vectors have {vectors.values.shape[1]} dimensions, but the model has "
            f"{origin.dimensions}."
        )
    counts = vectors.counts.astype(np.float32)
    offsets = vectors.values.astype(np.float32) * (counts / (counts + relevance))[:, None]
    return Supervectors(offsets[:, None], np.ones((len(counts), 1), np.float32), counts)
