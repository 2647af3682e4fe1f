"""Which parts of two recordings make their cosine what it is."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.frontend.cepstra import HOP_SECONDS
from ipdf_core.scoring.model import Model
from ipdf_core.scoring.supervectors import Supervectors
from ipdf_core.scoring.trials.cosine import unit
from ipdf_core.verifier.model import VoiceModel
from ipdf_core.verifier.recordings import Recording, Recordings, Sound

_STRETCH_FRAMES = 25
_MAX_STRETCHES = 80


@dataclass(frozen=True, eq=False)
class Stretches:
    edges: Array  # (K + 1,) seconds
    shares: Array  # (K,), which sum to the cosine


@dataclass(frozen=True, eq=False)
class Explanation:
    part: str  # what the shares are of: each "component", or each "dimension" of an embedding
    shares: Array  # (parts,) of the cosine
    uncompensated: Array  # (parts,) of the score that there would be without compensation
    weights: Array  # (2, C): each recording's lambda
    removed: Array  # (2,): what compensation took, as a share of each one's squared length
    removed_cosine: float  # between the two parts that were taken
    stretches: tuple[Stretches | None, ...]  # of each recording that has its sound

    @property
    def raw(self) -> float:
        return float(self.shares.sum())


def explain(model: VoiceModel, first: Recording, second: Recording) -> Explanation:
    vectors = model.model.supervectors(Recordings.of([first, second]).data)
    before = model.ipdf.points(vectors).astype(np.float64)
    after = model.compensated(vectors).astype(np.float64)
    components, dimensions = model.model.shape
    part, parts = ("component", components) if components > 1 else ("dimension", dimensions)

    def shares(points: Array) -> Array:
        return unit(points).prod(axis=0).reshape(parts, -1).sum(axis=1)

    def stretches(side: int, sound: Sound | None) -> Stretches | None:
        if sound is None or not isinstance(model.model, Model):
            return None
        edges, pieces = _pieces(model, sound, vectors[np.array([side])])
        length = max(np.linalg.norm(after[side]), 1e-15)
        return Stretches(edges, model.compensated(pieces) @ unit(after)[1 - side] / length)

    return Explanation(
        part,
        shares(after),
        shares(before),
        vectors.weights,
        np.square(before - after).sum(axis=1) / np.square(before).sum(axis=1).clip(1e-30),
        float(shares(before - after).sum()),
        (stretches(0, first.sound), stretches(1, second.sound)),
    )


def _pieces(model: VoiceModel, sound: Sound, whole: Supervectors) -> tuple[Array, Supervectors]:
    """Edges in seconds, and each stretch's part of the offsets.

    With the whole recording's counts held fixed, adaptation and compensation are both linear in
    the frames, so the parts' scores add up to the whole's.
    """
    total, ubm = len(sound.speech), model.model.ubm
    step = max(_STRETCH_FRAMES, math.ceil(total / _MAX_STRETCHES))
    edges = np.append(np.arange(0, total, step), total)
    cuts = np.searchsorted(np.flatnonzero(sound.speech), edges[1:-1])
    statistics = ubm.statistics(np.split(sound.frames, cuts))
    counts = whole.weights[0] * whole.frames[0]
    scale = (counts > 0) / np.maximum(counts + np.float32(model.model.relevance), 1e-7)
    repeated = whole[np.zeros(len(statistics), int)]
    offsets = statistics.centred(ubm.means) * scale[:, None]
    return edges * HOP_SECONDS, replace(repeated, offsets=offsets)
