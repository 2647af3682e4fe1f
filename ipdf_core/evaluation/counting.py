"""The bootstrap's inner loops. Import this only when they are needed: Numba loads slowly."""

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.compiled import compiled


@compiled()
def count(cell: Array, first: Array, second: Array, drawn: Array, counts: Array) -> None:
    """Add every trial to its cell in all draws at once; the inner loop is vectorised."""
    for trial in range(len(cell)):
        row, a, b = counts[cell[trial]], drawn[first[trial]], drawn[second[trial]]
        for draw in range(len(row)):
            row[draw] += np.int32(a[draw]) * np.int32(b[draw])


@compiled()
def weigh(
    cell: Array, first: Array, second: Array, drawn: Array, weights: Array, totals: Array
) -> None:
    """`count` with weights, which is slower for working in floating point."""
    for trial in np.flatnonzero(weights):
        row, a, b = totals[cell[trial]], drawn[first[trial]], drawn[second[trial]]
        weight = weights[trial]
        for draw in range(len(row)):
            row[draw] += weight * np.int32(np.int32(a[draw]) * np.int32(b[draw]))
