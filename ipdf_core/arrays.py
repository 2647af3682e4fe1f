"""The array alias used in annotations; docstrings give the shapes."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]


def blocks(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `length` rows."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def cached_rows(values: Array) -> list[slice]:
    """Blocks of rows small enough to stay in cache through several passes."""
    return blocks(len(values), max(2**19 // max(values[:1].nbytes, 1), 1))
