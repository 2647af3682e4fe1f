"""Cosine and PLDA scoring of short vectors: i-vectors, or embeddings."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.models.plda import Plda, train_plda
from ipdf_core.models.reference import Reference
from ipdf_core.models.subspaces import train_speaker
from ipdf_core.scoring.method import Context, Labelled
from ipdf_core.scoring.parameters import Parameters
from ipdf_core.scoring.projection import Projection
from ipdf_core.scoring.scorer import Scorer
from ipdf_core.scoring.supervectors import Supervectors

_IVECTOR_RANK = 200
MAX_DIMENSIONS = 2048  # of vectors whose covariances are learnt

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


class KaldiPlda(Scorer):
    """Kaldi's ivector-normalize-length, then ivector-plda-scoring with --num-utts."""

    def __init__(self, plda: Plda) -> None:
        self._plda = plda

    def left(self, enroll: Supervectors) -> Array:
        """Given n utterances with the average x, a test is Gaussian about `gain * x`."""
        n, between = enroll.frames[:, None], self._plda.between
        gain = n * between / (n * between + 1)
        mean, variance = gain * self._coordinates(enroll), 1 + gain / n
        own = (np.log((1 + between) / variance) - mean**2 / variance).sum(axis=1) / 2
        squares = (1 / (1 + between) - 1 / variance) / 2
        return np.column_stack([mean / variance, squares, own]).astype(np.float32)

    def right(self, test: Supervectors) -> Array:
        y = self._coordinates(test)
        return np.column_stack([y, y**2, np.ones(len(y))]).astype(np.float32)

    def _coordinates(self, batch: Supervectors) -> Array:
        """Lengths are normalised twice: plainly, and then under the model's own covariance."""
        x = _to_typical_length(batch.flat, 1.0)
        x = (x - self._plda.mean) @ self._plda.rotation
        return _to_typical_length(x, self._plda.between + 1 / batch.frames[:, None])


def _to_typical_length(x: Array, variances: Array | float) -> Array:
    """Each row scaled so that its squares over `variances` average 1."""
    return x / np.sqrt((x**2 / variances).mean(axis=1, keepdims=True)).clip(1e-20)


def ivector_cosine(context: Context) -> Scorer:
    return CentredCosine(*_ivectors(context.model, context.training_for("An i-vector")))


def ivector_plda(context: Context) -> Scorer:
    training = context.training_for("An i-vector")
    return PldaScorer(*_ivectors(context.model, training), training.speakers)


def plda(context: Context) -> Scorer:
    """Of the vectors as they are, by Kaldi's model if one was given."""
    model = context.model
    if model.plda is not None:
        return KaldiPlda(model.plda)
    if model.size > MAX_DIMENSIONS:
        raise InputError(
            f"plda is for embeddings of up to {MAX_DIMENSIONS} dimensions, and these vectors have "
            f"{model.size}. Use ivector-plda."
        )
    training, flat = context.training_for("PLDA"), attrgetter("flat")
    return PldaScorer(flat, model.side(training.data).mapped(flat), training.speakers)


@memoised(1)
def _ivectors(model: Parameters, training: Labelled) -> tuple[Reduction, Array]:
    """The extractor, and the training utterances' i-vectors, (n, R).

    T is learnt as a speaker subspace in which every utterance is a speaker of its own.
    """
    data = training.data
    rank = max(min(_IVECTOR_RANK, len(data) // 8, model.size // 2), 2)
    total = train_speaker(model.reference, data, list(np.arange(len(data))[:, None]), rank)
    extract = ivector_extractor(model.reference, total)
    return extract, model.side(data).mapped(extract)
