"""The three learnt diagonals, (C, D) each."""

import numpy as np

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.parallel import in_threads
from ipdf_core.models.gmm import GMM
from ipdf_core.models.statistics import RowSource
from ipdf_core.models.ubm import Moments
from ipdf_core.scoring.parameters import Parameters

_FLOOR = 0.01  # of the median, in the UBM's units


def glds_diagonal(ubm: GMM, moments: Moments) -> Array:
    """Gamma, the mean of `(g (x - m))^2`, from moments under squared posteriors."""
    return _floored(moments.squares / moments.frames, ubm.variances)


def utterance_diagonals(model: Parameters, data: RowSource, rows: Array) -> tuple[Array, Array]:
    """Upsilon and Phi: the variances, over utterances, of `d` and of `lambda d / S`."""

    def moments(block: slice) -> Array:
        vectors = model.supervectors(data[rows[block]])
        both = [vectors.scaled(power) for power in (0, 1)]
        sums = [values.sum(axis=0, dtype=np.float64) for values in both]
        return np.array([sums, [np.square(v).sum(axis=0, dtype=np.float64) for v in both]])

    first, second = sum(in_threads(moments, blocks(len(rows), 64)), np.zeros((2, 2, model.size)))
    plain, weighted = (second / len(rows) - (first / len(rows)) ** 2).reshape(2, *model.shape)
    units = model.reference.variances
    return _floored(plain, units), _floored(weighted, units) / units**2


def _floored(values: Array, units: Array) -> Array:
    typical = np.median(values / units)
    return np.maximum(values, (_FLOOR * typical if typical > 1e-9 else 1) * units)
