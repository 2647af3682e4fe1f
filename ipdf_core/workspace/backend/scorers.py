"""From a recipe's steps to a scorer: one affine map, then a cosine or PLDA."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.io.models.embeddings import Embeddings
from ipdf_core.io.models.kaldi_backend import read_plda, read_transform
from ipdf_core.io.source import Source
from ipdf_core.models.plda import Plda
from ipdf_core.models.scatter import discriminants, nuisance_directions
from ipdf_core.scoring.embeddings import CentredCosine, PldaScorer
from ipdf_core.scoring.scorer import Scorer
from ipdf_core.workspace.backend.recipe import Recipe

MAX_TRAINED_DIMENSIONS = 2048


@dataclass(frozen=True, eq=False)
class Averages:
    """What the scorers here take: each vector is the average of so many utterances."""

    vectors: Array  # (n, D)
    counts: Array  # (n,)


@dataclass(frozen=True, eq=False)
class Affine:
    """`(x - mean) @ matrix + offset`, from (n, D) to (n, R)."""

    mean: Array
    matrix: Array | None = None
    offset: Array | float = 0.0

    def __call__(self, vectors: Array) -> Array:
        centred = vectors - self.mean.astype(np.float32)
        if self.matrix is None:
            return centred
        return centred @ self.matrix.astype(np.float32) + np.asarray(self.offset, np.float32)

    def of_batch(self, batch: Any) -> Array:
        return self(batch.vectors)

    @property
    def outputs(self) -> int:
        return len(self.mean) if self.matrix is None else self.matrix.shape[1]

    def then(self, matrix: Array) -> "Affine":
        if self.matrix is None:
            return Affine(self.mean, matrix)
        offset = np.broadcast_to(self.offset, self.outputs) @ matrix
        return Affine(self.mean, self.matrix @ matrix, offset)


class KaldiPlda(Scorer):
    """Kaldi's ivector-normalize-length, then ivector-plda-scoring with --num-utts."""

    def __init__(self, prepare: Affine, plda: Plda) -> None:
        self._prepare, self._plda = prepare, plda

    def left(self, enroll: Averages) -> Array:
        """Given n utterances with the average x, a test is Gaussian about `gain * x`."""
        n, between = enroll.counts[:, None], self._plda.between
        gain = n * between / (n * between + 1)
        mean, variance = gain * self._coordinates(enroll), 1 + gain / n
        own = (np.log((1 + between) / variance) - mean**2 / variance).sum(axis=1) / 2
        squares = (1 / (1 + between) - 1 / variance) / 2
        return np.column_stack([mean / variance, squares, own]).astype(np.float32)

    def right(self, test: Averages) -> Array:
        y = self._coordinates(test)
        return np.column_stack([y, y**2, np.ones(len(y))]).astype(np.float32)

    def _coordinates(self, batch: Averages) -> Array:
        """Lengths are normalised twice: plainly, and then under the model's own covariance."""
        x = _to_typical_length(self._prepare(batch.vectors), 1.0)
        x = (x - self._plda.mean) @ self._plda.rotation
        return _to_typical_length(x, self._plda.between + 1 / batch.counts[:, None])


def build_scorer(recipe: Recipe, mean: Array, training: Embeddings | None) -> Scorer:
    """`mean`, (D,), is subtracted from whatever is scored. Training has its own subtracted."""
    prepare = Affine(mean)
    if recipe.lda_file is not None:
        prepare = Affine(mean, *read_transform(Source.of(recipe.lda_file), len(mean)))
    if recipe.plda_file is not None:
        return _given_plda(Source.of(recipe.plda_file), prepare)
    if training is not None:
        centre = training.vectors.mean(axis=0, dtype=np.float64)
        learnt = _projected(recipe, Affine(centre, prepare.matrix, prepare.offset), training)
        prepare = Affine(mean, learnt.matrix, learnt.offset)
        if recipe.plda:
            speakers = pd.factorize(training.speakers)[0]
            return PldaScorer(prepare.of_batch, learnt(training.vectors), speakers)
    return CentredCosine(prepare.of_batch, np.zeros((1, prepare.outputs), np.float32))


def _projected(recipe: Recipe, prepare: Affine, training: Embeddings) -> Affine:
    """`prepare`, followed by NAP and LDA."""
    speakers, names = pd.factorize(training.speakers)
    if prepare.outputs > MAX_TRAINED_DIMENSIONS:
        raise InputError(
            f"NAP, LDA and PLDA are for up to {MAX_TRAINED_DIMENSIONS:,} dimensions, and these "
            f"vectors have {prepare.outputs:,}. Use the plain cosine, or shorter vectors."
        )
    if recipe.nap:
        directions = nuisance_directions(prepare(training.vectors), speakers)
        _at_most(recipe.nap, min(prepare.outputs - 2, len(training) - len(names)), "nap", training)
        prepare = prepare.then(directions[:, recipe.nap :])
    if recipe.lda:
        directions = discriminants(prepare(training.vectors), speakers)
        _at_most(recipe.lda, min(prepare.outputs, len(names) - 1), "lda", training)
        prepare = prepare.then(directions[:, : recipe.lda])
    return prepare


def _at_most(asked: int, most: int, step: str, training: Embeddings) -> None:
    if asked > most:
        raise InputError(
            f"{training.name}: {len(training):,} utterances of {len(set(training.speakers)):,} "
            f"speakers in {training.vectors.shape[1]} dimensions give {step.upper()} at most "
            f"{most} directions, and not {asked}.",
            Remedy(f"Lower --{step}.", f"Choose fewer for {step.upper()}."),
        )


def _given_plda(source: Source, prepare: Affine) -> KaldiPlda:
    plda = read_plda(source)
    if len(plda.mean) != prepare.outputs:
        raise InputError(
            f"{source.name}: this PLDA is for {len(plda.mean)} dimensions, but the vectors have "
            f"{prepare.outputs}.",
            Remedy("Give its own transform.mat with --lda-file.", "Add its own transform.mat."),
        )
    return KaldiPlda(prepare, plda)


def _to_typical_length(x: Array, variances: Array | float) -> Array:
    """Each row scaled so that its squares over `variances` average 1."""
    return x / np.sqrt((x**2 / variances).mean(axis=1, keepdims=True)).clip(1e-20)
