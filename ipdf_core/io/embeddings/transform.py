"""The mean, a given LDA, NAP and a learnt LDA, as one affine map."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.io.embeddings.back_end import BackEnd
from ipdf_core.io.models.embeddings import Embeddings
from ipdf_core.io.models.kaldi_backend import read_transform
from ipdf_core.io.source import Source
from ipdf_core.models.scatter import discriminants, nuisance_directions
from ipdf_core.models.vectors import Vectors
from ipdf_core.scoring.embeddings import MAX_DIMENSIONS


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

    @property
    def outputs(self) -> int:
        return len(self.mean) if self.matrix is None else self.matrix.shape[1]

    def then(self, matrix: Array) -> "Affine":
        if self.matrix is None:
            return Affine(self.mean, matrix)
        offset = np.broadcast_to(self.offset, self.outputs) @ matrix
        return Affine(self.mean, self.matrix @ matrix, offset)


@dataclass(frozen=True, eq=False)
class Transformed:
    """Vectors that are transformed as they are read, so that they are in memory only once."""

    vectors: Array  # (n, D)
    transform: Affine

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: Any) -> Vectors:
        return Vectors.of(self.transform(self.vectors[rows]))


def learn_transform(steps: BackEnd, training: Embeddings | None, dimensions: int) -> Affine:
    """It is centred on the training set, if there is one."""
    mean = np.zeros(dimensions) if training is None else training.vectors.mean(0, np.float64)
    given = () if steps.lda_file is None else read_transform(Source.of(steps.lda_file), dimensions)
    transform = Affine(mean, *given)
    if training is None:
        return transform
    speakers, names = pd.factorize(training.speakers)
    if transform.outputs > MAX_DIMENSIONS:
        raise InputError(
            f"NAP, LDA and PLDA are for up to {MAX_DIMENSIONS:,} dimensions, and these "
            f"vectors have {transform.outputs:,}. Use the plain cosine, or shorter vectors."
        )
    if steps.nap:
        directions = nuisance_directions(transform(training.vectors), speakers)
        _at_most(steps.nap, min(transform.outputs - 2, len(training) - len(names)), "nap", training)
        transform = transform.then(directions[:, steps.nap :])
    if steps.lda:
        directions = discriminants(transform(training.vectors), speakers)
        _at_most(steps.lda, min(transform.outputs, len(names) - 1), "lda", training)
        transform = transform.then(directions[:, : steps.lda])
    return transform


def _at_most(asked: int, most: int, step: str, training: Embeddings) -> None:
    if asked > most:
        raise InputError(
            f"{training.name}: {len(training):,} utterances of {len(set(training.speakers)):,} "
            f"speakers in {training.vectors.shape[1]} dimensions give {step.upper()} at most "
            f"{most} directions, and not {asked}.",
            Remedy(f"Lower --{step}.", f"Choose fewer for {step.upper()}."),
        )
