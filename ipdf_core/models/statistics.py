"""Baum-Welch statistics of utterances. They add, which is all that enrolment needs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from ipdf_core.arrays import Array, cached_rows
from ipdf_core.errors import InputError


@dataclass(frozen=True, eq=False)
class Statistics:
    counts: Array  # (n, C)
    sums: Array  # (n, C, D), uncentred

    def __post_init__(self) -> None:
        object.__setattr__(self, "counts", np.asarray(self.counts))
        object.__setattr__(self, "sums", np.asarray(self.sums))
        if self.sums.ndim != 3 or self.counts.shape != self.sums.shape[:2]:
            raise InputError(
                "Statistics are counts (n, C) and sums (n, C, D), "
                f"not {self.counts.shape} and {self.sums.shape}."
            )

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, rows: Any) -> "Statistics":
        """Some utterances; a single row gives statistics of length 1."""
        rows = [rows] if isinstance(rows, int | np.integer) else rows
        return Statistics(self.counts[rows], self.sums[rows])

    def __add__(self, other: "Statistics") -> "Statistics":
        return Statistics(self.counts + other.counts, self.sums + other.sums)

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
        rows = [np.asarray(group) for group in ([range(len(self))] if groups is None else groups)]
        return Statistics(
            np.stack([self.counts[group].sum(axis=0) for group in rows]),
            np.stack([self.sums[group].sum(axis=0) for group in rows]),
        )


class StatisticsSource(Protocol):
    """Statistics that are fetched a slice at a time, so they need not fit in memory."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: Any) -> Statistics: ...


@dataclass(frozen=True)
class ChosenRows:
    """Some rows of a source, read only when they are asked for."""

    source: StatisticsSource
    rows: Array

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: Any) -> Statistics:
        return self.source[self.rows[rows]]
