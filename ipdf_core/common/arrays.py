"""The array alias used in annotations; docstrings give the shapes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ipdf_core.common.errors import InputError

Array = NDArray[Any]


def numbers(values: Any, what: str) -> Array:
    """A caller's `values` as an array of real numbers."""
    try:
        array = np.asarray(values)
        return array if array.dtype.kind in "fiu" else array.astype(np.float64)
    except (ValueError, TypeError):
        raise InputError(f"{what} must be an array of numbers, with rows of one length.") from None


def blocks(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `length` rows."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def cached_rows(values: Array) -> list[slice]:
    """Blocks of rows small enough to stay in cache through several passes."""
    return blocks(len(values), max(2**19 // max(values[:1].nbytes, 1), 1))
