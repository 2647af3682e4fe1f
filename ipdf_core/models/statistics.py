"""Baum-Welch statistics of utterances. They add, which is all that enrolment needs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from ipdf_core.common.arrays import Array, cached_rows, numbers
from ipdf_core.common.errors import InputError


@dataclass(frozen=True, eq=False)
class Statistics:
    """All that systems need of n utterances, under a `GMM` of C components in D dimensions.

    `counts` (n, C) is how many frames each component explains, and `sums` (n, C, D) is the sum of
    those frames, uncentred. `GMM.statistics` collects both. Index to choose utterances. Statistics
    add, so enrolling on several utterances is a sum:

        both = statistics[0] + statistics[1]
        by_speaker = statistics.pooled([[0, 1], [2, 3, 4]])
    """

    counts: Array  # (n, C)
    sums: Array  # (n, C, D), uncentred

    def __post_init__(self) -> None:
        object.__setattr__(self, "counts", numbers(self.counts, "The counts"))
        object.__setattr__(self, "sums", numbers(self.sums, "The sums"))
        if self.sums.ndim != 3 or self.counts.shape != self.sums.shape[:2]:
            raise InputError(
                "Statistics are counts (n, C) and sums (n, C, D), "
                f"not {self.counts.shape} and {self.sums.shape}."
            )

    @classmethod
    def joined(cls, parts: Sequence["Statistics"]) -> "Statistics":
        """The rows of each part, one after another."""
        return cls(
            np.concatenate([part.counts for part in parts]),
            np.concatenate([part.sums for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, rows: Any) -> "Statistics":
        """Some utterances; a single row gives statistics of length 1."""
        rows = [rows] if isinstance(rows, int | np.integer) else rows
        return Statistics(self.counts[rows], self.sums[rows])

    def __add__(self, other: "Statistics") -> "Statistics":
        try:
            return Statistics(self.counts + other.counts, self.sums + other.sums)
        except (AttributeError, ValueError):
            raise InputError(
                f"Statistics of shape {self.sums.shape} add only to Statistics of that shape."
            ) from None

    def centred(self, means: Array, scale: Array | float = 1.0) -> Array:
        """`(F - N m) scale` as a new (n, C, D) float32 array; `scale` is (n, C, 1) or (C, D)."""
        precision = np.result_type(self.sums, np.float32)
        counts, means = self.counts.astype(precision)[:, :, None], means.astype(precision)
        scale = np.broadcast_to(np.asarray(scale, np.float32), self.sums.shape)
        result = np.empty(self.sums.shape, np.float32)
        for rows in cached_rows(result):
            np.subtract(self.sums[rows], counts[rows] * means, out=result[rows])
            result[rows] *= scale[rows]
        return result

    def pooled(self, groups: Iterable[Sequence[int] | Array] | None = None) -> "Statistics":
        """One row for each group of rows, or for all of them: enrolment on several utterances."""
        rows = row_groups(groups, len(self))
        return Statistics(
            np.stack([self.counts[group].sum(axis=0) for group in rows]),
            np.stack([self.sums[group].sum(axis=0) for group in rows]),
        )


def row_groups(groups: Iterable[Sequence[int] | Array] | None, length: int) -> list[Array]:
    """Each group's rows; None is one group of all `length`."""
    every = np.arange(length)
    try:
        found = [every] if groups is None else [every[np.asarray(group)] for group in groups]
    except (IndexError, TypeError, ValueError):
        found = []
    if not found or any(rows.ndim != 1 for rows in found):
        raise InputError(f"Groups are lists of rows below {length}, such as [[0, 1], [2, 3]].")
    return found


class RowSource(Protocol):
    """Statistics or vectors that are fetched a slice at a time, so they need not fit in memory."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: Any) -> Any: ...


@dataclass(frozen=True)
class ChosenRows:
    """Some rows of a source, read only when they are asked for."""

    source: RowSource
    rows: Array

    @classmethod
    def all(cls, source: RowSource) -> "ChosenRows":
        return cls(source, np.arange(len(source)))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: Any) -> Any:
        return self.source[self.rows[rows]]
