"""Utterances as fixed-length vectors, such as a network's embeddings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ipdf_core.common.arrays import Array, numbers
from ipdf_core.common.errors import InputError
from ipdf_core.models.statistics import row_groups


@dataclass(frozen=True, eq=False)
class Vectors:
    """Each row is the mean of `counts` utterances' vectors, so that enrolment averages."""

    values: Array  # (n, D)
    counts: Array  # (n,)

    @classmethod
    def of(cls, values: Any) -> "Vectors":
        """One utterance a row, from (n, D)."""
        values = numbers(values, "The vectors")
        if values.ndim != 2:
            raise InputError(f"Vectors are one (n, D) array; this has shape {values.shape}.")
        return cls(values, np.ones(len(values), np.float32))

    @classmethod
    def joined(cls, parts: Sequence["Vectors"]) -> "Vectors":
        return cls(
            np.concatenate([part.values for part in parts]),
            np.concatenate([part.counts for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, rows: Any) -> "Vectors":
        rows = [rows] if isinstance(rows, int | np.integer) else rows
        return Vectors(self.values[rows], self.counts[rows])

    def pooled(self, groups: Iterable[Sequence[int] | Array] | None = None) -> "Vectors":
        """One row for each group of rows, or for all of them."""
        rows = row_groups(groups, len(self))
        return Vectors(
            np.stack([np.average(self.values[own], 0, self.counts[own]) for own in rows]),
            np.stack([self.counts[own].sum() for own in rows]),
        )


@dataclass(frozen=True)
class Origin:
    """The reference of vectors: they are measured from zero, whole, by the Euclidean metric."""

    dimensions: int
    offsets_are_estimates: ClassVar[bool] = False

    @property
    def weights(self) -> Array:
        return np.ones(1)

    @property
    def variances(self) -> Array:
        return np.ones((1, self.dimensions))

    def whitened(self, vectors: Vectors) -> tuple[Array, Array]:
        counts = vectors.counts[:, None].astype(np.float32)
        return counts, (counts * vectors.values).astype(np.float32)[:, None]
