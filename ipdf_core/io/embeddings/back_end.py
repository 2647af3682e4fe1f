"""What a back end does to embeddings: the user's choices, and the affine map that they give."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.io.models.embeddings import Embeddings, EmbeddingsLike, LabelsLike
from ipdf_core.io.models.kaldi_backend import read_transform
from ipdf_core.io.source import Source, SourceLike
from ipdf_core.models.plda import discriminants, nuisance_directions
from ipdf_core.models.vectors import Vectors
from ipdf_core.scoring.embeddings import MAX_DIMENSIONS
from ipdf_core.scoring.normalisation import NORMS
from ipdf_core.scoring.system import System


@dataclass(frozen=True)
class BackEnd:
    """The steps are in the order of the fields. With none of them, a score is a plain cosine."""

    mean: EmbeddingsLike | None = None  # a vector, or embeddings to average
    lda_file: SourceLike | None = None
    train: EmbeddingsLike | None = None
    train_labels: LabelsLike | None = None
    nap: int | None = None  # directions to remove
    lda: int | None = None  # directions to keep
    plda: bool = False
    plda_file: SourceLike | None = None
    cohort: EmbeddingsLike | None = None
    cohort_labels: LabelsLike | None = None  # with these, the cohort is its speakers' averages
    norm: str | None = None
    top: int | None = None
    allow_overlap: bool = False

    def __post_init__(self) -> None:
        for name, value in (("nap", self.nap), ("lda", self.lda)):
            if value is not None and not (isinstance(value, Integral) and int(value) >= 1):
                raise InputError(f"{name} is {value!r}. Give a whole number of at least 1.")
        self._check_training()
        self._check_cohort()

    @property
    def system(self) -> System:
        """What scores the vectors, once the mean, NAP and LDA have transformed them."""
        name = "plda" if self.plda or self.plda_file is not None else "cosine/none/none"
        usual = "none" if self.cohort is None else "as" if self.top else "s"
        return System(name, str(self.norm or usual), top=self.top)

    @property
    def description(self) -> str:
        """Such as "mean, cosine, adaptive S-norm of the top 300"."""
        norm = NORMS[str(self.system.norm)]
        top = f" of the top {closest}" if (closest := self.top or norm.closest) else ""
        averaged = " against speakers' averages" * (self.cohort_labels is not None)
        steps = {
            "mean": self.mean is not None or self.train is not None,
            "given LDA": self.lda_file is not None,
            f"NAP of rank {self.nap}": self.nap,
            f"LDA to {self.lda}": self.lda,
            "PLDA" if self.plda else "cosine" if self.plda_file is None else "given PLDA": True,
            norm.label + top + averaged: self.cohort is not None,
        }
        return ", ".join(step for step, taken in steps.items() if taken)

    def _check_training(self) -> None:
        learns = bool(self.nap or self.lda or self.plda)
        if self.train is None and (learns or self.train_labels is not None):
            raise InputError(
                "NAP, LDA and PLDA are learnt from labelled embeddings of other speakers.",
                Remedy("Give them with --train and --train-labels.", "Add a training set."),
            )
        if self.train is not None and not learns:
            raise InputError(
                "Nothing would be learnt from the training set.",
                Remedy(
                    "Add --nap, --lda or --plda. For its mean alone, give it as --mean.",
                    "Choose NAP, LDA or PLDA, or remove it.",
                ),
            )
        if self.plda_file is not None and learns:
            raise InputError(
                "A PLDA file holds only for vectors like those that it was trained on, so nothing "
                "else can be learnt before it.",
                Remedy("Give either --plda-file or --train.", "Remove it or the training set."),
            )

    def _check_cohort(self) -> None:
        normalised = self.system.norm != "none"
        if self.cohort is None and (normalised or self.top or self.cohort_labels is not None):
            raise InputError(
                "Score normalisation needs a cohort: embeddings of other speakers.",
                Remedy("Give them with --cohort.", "Add a cohort."),
            )
        if self.cohort is not None and not normalised:
            raise InputError(
                "The cohort would not be used.",
                Remedy(
                    "Leave out --cohort or --norm none.", "Choose a normalisation, or remove it."
                ),
            )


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
