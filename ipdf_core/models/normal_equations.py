"""Batches of small symmetric systems, kept as half matrices.

The layout is LAPACK's rectangular full packed one, which its Cholesky routines work on in place.
"""

import ctypes
from collections.abc import Callable
from functools import cache

import numpy as np
import scipy

from ipdf_core.common.arrays import Array, blocks

_JITTERS = (1e-6, 1e-4, 1e-2, 1.0)  # relative to the diagonal; the later ones rescue singular fits


def component_grams(weighted: Array, basis: Array) -> Array:
    """Each component's `weighted_c' basis_c`: two (C, D, R) to (C, R (R + 1) / 2) float32."""
    components, _, rank = basis.shape
    grams = np.empty((components, rank * (rank + 1) // 2), np.float32)
    for block in blocks(components, 16):
        grams[block] = pack(weighted[block].transpose(0, 2, 1) @ basis[block])
    return grams


def pack(matrices: Array) -> Array:
    """(n, R, R) to (n, R (R + 1) / 2)."""
    return matrices.reshape(len(matrices), -1).take(_layout(matrices.shape[1])[0], axis=1)


def unpack(packed: Array, rank: int) -> Array:
    """(n, R (R + 1) / 2) to (n, R, R)."""
    return packed.take(_layout(rank)[1], axis=1)


def solve(packed: Array, right_sides: Array, ridge: Array, inverses: Array | None = None) -> Array:
    """Solve `(A + ridge I) x = b` for each row: (n, R (R + 1) / 2), (n, R), (n,) to (n, R).

    Given `inverses`, shaped as `packed` is, it also writes each `(A + ridge I)^-1` there.
    """
    rank = right_sides.shape[1]
    diagonal = np.diagonal(_layout(rank)[1])
    original = packed[:, diagonal]
    shifted = original + ridge[:, None] + 1e-12 * original.max(axis=1, keepdims=True) + 1e-30
    solutions = np.array(right_sides, np.float32, order="C")
    factor = np.empty(packed.shape[1], np.float32)

    factorise, substitute = _routine("spftrf", 5), _routine("spftrs", 8)
    failed = ctypes.c_int()
    size, one, status = (ctypes.byref(n) for n in (ctypes.c_int(rank), ctypes.c_int(1), failed))
    at = factor.ctypes.data
    for row, matrix in enumerate(packed):
        for jitter in _JITTERS:
            factor[:] = matrix
            factor[diagonal] = shifted[row] + jitter * original[row]
            factorise(b"N", b"L", size, at, status)
            if not failed.value:
                substitute(b"N", b"L", size, one, at, solutions[row].ctypes.data, size, status)
                if inverses is not None:
                    _routine("spftri", 5)(b"N", b"L", size, at, status)
                    inverses[row] = factor
                break
        else:
            solutions[row] = 0
    return solutions


@cache
def _routine(name: str, arguments: int) -> Callable[..., None]:
    """SciPy's LAPACK through its C interface: its Python wrappers keep other threads waiting."""
    from scipy.linalg import cython_lapack

    capsule = cython_lapack.__pyx_capi__[name]
    get_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)
    get_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    signature = get_name(("PyCapsule_GetName", ctypes.pythonapi))(capsule)
    address = get_pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, signature)
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * arguments)(address)


@cache
def _layout(rank: int) -> tuple[Array, Array]:
    """Each packed entry's flat place in the full matrix, and the reverse, (R, R)."""
    places = np.arange(rank * rank, dtype=np.float64).reshape(rank, rank)
    forward = scipy.linalg.lapack.dtrttf(places, uplo="L")[0].astype(np.intp)
    backward = np.zeros((rank, rank), np.intp)
    backward.flat[forward] = np.arange(len(forward))
    return forward, np.maximum(backward, backward.T)
