"""Posterior-weighted sums, over only the components that matter to each frame.

In speech about a tenth of a UBM's components do. Leaving out the rest saves their exponentials
and a matrix product.
"""

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.compiled import compiled
from ipdf_core.common.errors import InputError


def accumulate(joint: Array, reach: float, values: Array, squared: bool, sums: Array) -> float:
    """Add `posterior * values[t, :K]` into `sums` (C, K), and return the total log-likelihood.

    `joint` (T, C) is log(w N(x)), in float32. Components more than `reach` nats below a frame's
    best are left out.
    """
    near, relative, ends, of_best = _shortlists(joint, reach)
    if not np.isfinite(of_best):
        raise InputError("The frames have values that are not finite, or far too large.")
    densities = np.exp(relative, out=relative)  # NumPy's is ten times as quick as Numba's
    return of_best + _add(near, densities, ends, values, squared, sums)


@compiled(fastmath=True)
def _shortlists(joint: Array, reach: float) -> tuple[Array, Array, Array, float]:
    """The frames' components end to end, their logs less the best, each frame's end (T,), and the
    sum of the best."""
    best = _largest(joint)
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
    return near[:count], relative[:count], ends, best.astype(np.float64).sum()


@compiled()
def _largest(joint: Array) -> Array:
    """Of each row, (T,). The floats are compared as integers, which Numba takes many at a time."""
    bits, best = joint.view(np.int32), np.empty(len(joint), np.int32)
    for t in range(len(bits)):
        row, most = bits[t], np.int32(-(2**31))
        for component in range(len(row)):
            most = max(most, _in_order(row[component]))
        best[t] = _in_order(most)
    return best.view(np.float32)


@compiled()
def _in_order(bits: np.int32) -> np.int32:
    """A float's bits as an integer that sorts as the float does, or the reverse."""
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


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
