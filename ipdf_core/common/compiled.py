"""Compile inner loops with Numba."""

from collections.abc import Callable
from typing import Any

import numba


def compiled(fastmath: bool = False) -> Callable[[Callable[..., Any]], Any]:
    """The machine code is kept on disk. Where no folder can be written, each run compiles anew."""

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return numba.njit(function, nogil=True, fastmath=fastmath, cache=True)
        except RuntimeError:
            return numba.njit(function, nogil=True, fastmath=fastmath)

    return decorate
