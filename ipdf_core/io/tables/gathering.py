"""A long table's columns, gathered block by block, with each recurring id held only once."""

from array import array
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from ipdf_core.io.tables.vocabulary import NUMBER

if TYPE_CHECKING:
    from ipdf_core.io.tables.codebook import Codebook

_LONG = 600_000  # rows; with fewer, loading the compiled code takes longer than it saves


class Gathered:
    """One column. With `coded`, a long one of ids or labels becomes an Arrow dictionary."""

    def __init__(self, coded: bool) -> None:
        self._coded, self._rows = coded, 0
        self._texts: list[pa.Array] = []
        self._codes = array("i")  # it grows in place
        self._book: Codebook | None = None

    def add(self, cells: pa.Array) -> None:
        if not len(cells):
            return
        if not self._rows:  # scores seldom recur
            self._coded &= not any(map(_is_fraction, cells[:20].to_pylist()))
        self._texts.append(cells)
        self._rows += len(cells)
        if self._coded and self._rows > _LONG:
            from ipdf_core.io.tables.codebook import Codebook

            self._book = self._book or Codebook()
            for texts in self._texts:
                self._codes.frombytes(self._book.codes(texts).data.cast("B"))
            self._texts = []

    def whole(self) -> pa.ChunkedArray:
        if self._book is None:
            return pa.chunked_array(self._texts, pa.string())
        codes = np.frombuffer(self._codes, np.int32)
        column = pa.DictionaryArray.from_arrays(codes, self._book.values, safe=False)
        return pa.chunked_array([column])


def _is_fraction(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell)) and not cell.isdigit()
