"""The two transforms that the front ends share. They need only NumPy, which loads quickly."""

from functools import cache

import numpy as np

from ipdf_core.common.arrays import Array


def power_spectra(frames: Array, window: Array, size: int) -> Array:
    """Of frames (T, width), windowed and padded to `size`: (T, size / 2 + 1) float32."""
    # NumPy takes many rows at once only if they come padded, and keeps float32 only under a norm.
    padded = np.zeros((len(frames), size), np.float32)
    np.multiply(frames, (window * size).astype(np.float32), out=padded[:, : len(window)])
    magnitudes = np.abs(np.fft.rfft(padded, norm="forward"))
    return np.square(magnitudes, out=magnitudes)


@cache
def cosine_transform(size: int) -> Array:
    """The orthonormal DCT-II, as the matrix (size, size) that a row is multiplied by."""
    orders = np.arange(size)
    cosines = np.cos(np.pi / size * np.outer(orders + 0.5, orders))
    return (cosines * np.sqrt(np.where(orders, 2, 1) / size)).astype(np.float32)
