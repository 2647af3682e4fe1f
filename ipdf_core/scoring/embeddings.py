"""Cosine and PLDA scoring of short vectors: i-vectors, or embeddings."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.models.plda import train_plda
from ipdf_core.models.reference import Reference
from ipdf_core.models.subspaces import train_speaker
from ipdf_core.scoring.method import Context
from ipdf_core.scoring.projection import Projection
from ipdf_core.scoring.scorer import Scorer, Side
from ipdf_core.scoring.supervectors import Supervectors

_IVECTOR_RANK = 200
_MAX_PLDA_DIMENSIONS = 2048

Reduction = Callable[[Supervectors], Array]  # to (n, R)


def ivector_extractor(reference: Reference, total_variability: Array) -> Reduction:
    """An i-vector is the MAP fit of T, (C D, R), to offsets of relevance 0."""
    return partial(Projection(total_variability, 1 / reference.variances, 1).coordinates, ridge=1.0)


class CentredCosine(Scorer):
    """`training` (n, R) gives the centre."""

    symmetric = True

    def __init__(self, extract: Reduction, training: Array) -> None:
        self._extract, self._centre = extract, training.mean(axis=0)

    def unit(self, vectors: Array) -> Array:
        centred = vectors - self._centre
        return centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-20)

    def left(self, enroll: Supervectors) -> Array:
        return self.unit(self._extract(enroll))

    def right(self, test: Supervectors) -> Array:
        return self.left(test)


class PldaScorer(Scorer):
    """PLDA on centred unit vectors; `speakers` (n,) has the codes of `training` (n, R)."""

    symmetric = True

    def __init__(self, extract: Reduction, training: Array, speakers: Array) -> None:
        self._sphere = CentredCosine(extract, training)
        self._plda = train_plda(self._sphere.unit(training), speakers)

    def left(self, enroll: Supervectors) -> Array:
        points, own = self._plda.halves(self._sphere.left(enroll))
        return np.column_stack([points, own, np.ones(len(own))]).astype(np.float32)

    def right(self, test: Supervectors) -> Array:
        points, own = self._plda.halves(self._sphere.left(test))
        return np.column_stack([points, np.ones(len(own)), own]).astype(np.float32)


def ivectors(context: Context) -> Reduction:
    """T is learnt as a speaker subspace in which every utterance is a speaker of its own."""
    model, data = context.model, context.training_for("An i-vector").data
    rank = max(min(_IVECTOR_RANK, len(data) // 8, model.size // 2), 2)
    total = train_speaker(model.reference, data, list(np.arange(len(data))[:, None]), rank)
    return ivector_extractor(model.reference, total)


def own_vectors(context: Context) -> Reduction:
    if context.model.size > _MAX_PLDA_DIMENSIONS:
        raise InputError(
            f"plda is for embeddings of up to {_MAX_PLDA_DIMENSIONS} dimensions, and these vectors "
            f"have {context.model.size}. Use ivector-plda."
        )
    return lambda vectors: vectors.flat


def cosine_of(learn: Callable[[Context], Reduction], context: Context) -> Scorer:
    return CentredCosine(*_reduced(learn, context))


def plda_of(learn: Callable[[Context], Reduction], context: Context) -> Scorer:
    return PldaScorer(*_reduced(learn, context), context.training_for("PLDA").speakers)


def _reduced(learn: Callable[[Context], Reduction], context: Context) -> tuple[Reduction, Array]:
    """The reduction, and the training utterances under it, (n, R)."""
    model, training = context.model, context.training_for("A system that learns from speakers")

    def compute() -> tuple[Reduction, Array]:
        reduce = learn(context)
        side = Side(len(training.data), lambda part: model.supervectors(training.data[part]))
        return reduce, side.mapped(reduce)

    return training.remembered((learn, model.relevance), compute)
