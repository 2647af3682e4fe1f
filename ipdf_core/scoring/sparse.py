"""Inner products of listed pairs only.

NumPy would fetch both long rows from memory for every pair. This walks all the pairs once for
each short stretch of the rows, which then stays in cache.
"""

import numpy as np

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.compiled import compiled
from ipdf_core.common.parallel import cores, in_threads

_STRETCH = 512


def paired_products(left: Array, right: Array, rows: Array, columns: Array) -> Array:
    """`left[rows[i]] @ right[columns[i]]`, (n_pairs,), for two (n, K) float32 arrays."""
    order = np.argsort(rows, kind="stable")
    rows, columns = rows[order].astype(np.int64), columns[order].astype(np.int64)
    left, right = (np.ascontiguousarray(side, np.float32) for side in (left, right))
    shares = blocks(left.shape[1], max(-(-left.shape[1] // cores()), _STRETCH))
    result = np.zeros(len(order))
    for part in in_threads(lambda k: _walk(left, right, rows, columns, k.start, k.stop), shares):
        result[order] += part
    return result


@compiled(fastmath=True)
def _walk(left: Array, right: Array, rows: Array, columns: Array, first: int, last: int) -> Array:
    result = np.zeros(len(rows))
    near = np.empty((len(right), _STRETCH), np.float32)
    for start in range(first, last, _STRETCH):
        width = min(_STRETCH, last - start)
        # Packed, because rows a power of two apart would fight over the same cache lines.
        for column in range(len(right)):
            source, target = right[column, start : start + width], near[column]
            for k in range(width):
                target[k] = source[k]
        for pair in range(len(rows)):
            x, y = left[rows[pair], start : start + width], near[columns[pair]]
            total = np.float32(0)
            for k in range(width):
                total += x[k] * y[k]
            result[pair] += total
    return result
