"""Posterior-weighted sums, over only the components that matter to each frame.

In speech about a tenth of a UBM's components do. Leaving out the rest saves their exponentials
and a matrix product.
"""

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.compiled import compiled


def accumulate(
    joint: Array, best: Array, reach: float, values: Array, squared: bool, sums: Array
) -> float:
    """Add `posterior * values[t, :K]` into `sums` (C, K), and return the total log-likelihood.

    `joint` (T, C) is log(w N(x)), and `best` (T,) each frame's largest, which must be finite.
    Components more than `reach` nats below that are left out.
    """
    near, relative, ends = _shortlists(joint, best, reach)
    densities = np.exp(relative, out=relative)  # NumPy's is ten times as quick as Numba's
    return best.sum(dtype=np.float64) + _add(near, densities, ends, values, squared, sums)


@compiled(fastmath=True)
def _shortlists(joint: Array, best: Array, reach: float) -> tuple[Array, Array, Array]:
    """The frames' components end to end, their logs less the best, and each frame's end (T,)."""
    near, relative = np.empty(joint.size, np.uint32), np.empty(joint.size, np.float32)
    ends, count = np.empty(len(joint), np.uint64), np.uint64(0)
    for t in range(len(joint)):
        row, least, first = joint[t], best[t] - np.float32(reach), count
        for component in range(len(row)):  # without a branch, which could not be predicted
            near[count] = component
            count += np.uint64(row[component] >= least)
        for i in range(first, count):
            relative[i] = row[near[i]] - best[t]
        ends[t] = count
    return near[:count], relative[:count], ends


@compiled(fastmath=True)
def _add(
    near: Array, densities: Array, ends: Array, values: Array, squared: bool, sums: Array
) -> float:
    first, log_total = np.uint64(0), 0.0
    for t in range(len(ends)):
        frame, total = values[t], np.float32(0)
        for i in range(first, ends[t]):
            total += densities[i]
        log_total += np.log(total)
        for i in range(first, ends[t]):
            posterior, component = densities[i] / total, near[i]
            if squared:
                posterior *= posterior
            for k in range(sums.shape[1]):
                sums[component, k] += posterior * frame[k]
        first = ends[t]
    return log_total
