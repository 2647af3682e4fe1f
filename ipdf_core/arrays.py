"""The array alias used in annotations; docstrings give the shapes."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]


def blocks(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `length` rows."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
