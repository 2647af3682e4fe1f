"""What Kaldi's speaker recipes do to their stored cepstra each time that they read them."""

import numpy as np
from scipy.ndimage import correlate1d

from ipdf_core.common.arrays import Array

DELTA_WINDOW, DELTA_ORDER = 3, 2
_MEAN_WINDOW = 300


def as_kaldi_reads(cepstra: Array, order: int = DELTA_ORDER, window: int = DELTA_WINDOW) -> Array:
    """(T, D) to (T, (1 + order) D): add-deltas, and then a centred apply-cmvn-sliding."""
    steps = np.arange(-window, window + 1)
    taps, orders = np.ones(1), [cepstra.astype(float)]
    for _ in range(order):  # each order filters the cepstra themselves, which matters at the ends
        taps = np.convolve(taps, steps / (steps @ steps))
        orders.append(correlate1d(orders[0], taps, axis=0, mode="nearest"))
    frames = np.hstack(orders)
    width = min(_MEAN_WINDOW, len(frames))
    starts = (np.arange(len(frames)) - _MEAN_WINDOW // 2).clip(0, len(frames) - width)
    sums = np.vstack([np.zeros(frames.shape[1]), frames.cumsum(axis=0)])
    return frames - (sums[starts + width] - sums[starts]) / width
