"""A number for each distinct text in a column, kept from one block of rows to the next.

Arrow's own dictionary waits for memory at every cell, which was half the time of reading a long
list. Here the look-ups of many cells wait together. Text i is `data[bounds[i] : bounds[i + 1]]`.
"""

import secrets

import numpy as np
import pyarrow as pa

from ipdf_core.common.arrays import Array
from ipdf_core.common.compiled import compiled

_FEWEST_SLOTS = 1 << 21  # so that the ids of a corpus such as VoxCeleb seldom share one
_TOGETHER = 64
_USUAL = 40  # bytes that are fetched from the end of a text
_MIX, _HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)


class Codebook:
    """Codes count up from 0 in the order in which texts first appear, whatever the hash's salt."""

    def __init__(self) -> None:
        self._slots = np.full(0, -1, np.int32)
        self._bounds, self._data = np.zeros(1, np.int64), np.zeros(0, np.uint8)
        self._count, self._salt = 0, np.uint64(secrets.randbits(64))

    @property
    def values(self) -> pa.Array:
        used = self._bounds[: self._count + 1], self._data[: self._bounds[self._count]]
        buffers = (pa.py_buffer(array.copy()) for array in used)
        return pa.LargeStringArray.from_buffers(self._count, *buffers)

    def codes(self, cells: pa.StringArray) -> Array:
        """(n,) int32."""
        _, bounds, data = cells.buffers()
        bounds = np.frombuffer(bounds, np.int32, len(cells) + 1, 4 * cells.offset).astype(np.int64)
        self._make_room(len(cells), int(bounds[-1] - bounds[0]))
        return self._look_up(bounds, np.frombuffer(data, np.uint8))

    def _look_up(self, bounds: Array, data: Array) -> Array:
        words = _words(np.concatenate([data, np.zeros(8, np.uint8)]))
        codes = _places(bounds, words, self._salt, len(self._slots) - 1)
        known = self._bounds, _words(self._data), self._slots, self._count
        self._count = _code(codes, bounds, words, *known)[0]
        return codes

    def _make_room(self, cells: int, size: int) -> None:
        """For the case that every one of these cells is new."""
        used, needed = int(self._bounds[self._count]), self._count + cells + 1
        if used + size + 8 > len(self._data):
            self._data = np.pad(self._data[:used], (0, used + 8 * size + 8))
        if 2 * needed > len(self._slots):
            bounds = self._bounds[: self._count + 1]
            slots = max(2 << needed.bit_length(), _FEWEST_SLOTS)
            self._slots, self._bounds = np.full(slots, -1, np.int32), np.zeros(slots // 2, np.int64)
            self._count = 0
            self._look_up(bounds, self._data[:used])


def _words(data: Array) -> Array:
    """The 8 bytes from each byte on. Shifted left, a text's last word loses what lies beyond."""
    return np.ndarray(len(data) - 7, "<u8", data, strides=1)


@compiled()
def _places(bounds: Array, words: Array, salt: np.uint64, mask: int) -> Array:
    """(n,) the slot at which the search for each text starts."""
    places = np.empty(len(bounds) - 1, np.int32)
    for row in range(len(places)):
        value, end = salt, bounds[row + 1]
        for at in range(bounds[row], end, 8):
            value = (value ^ (words[at] << np.uint64(8 * max(at + 8 - end, 0)))) * _MIX
            value ^= value >> _HALF
        places[row] = np.int64(value * _MIX >> _HALF) & mask
    return places


@compiled()
def _code(
    places: Array, bounds: Array, words: Array, ends: Array, known: Array, slots: Array, count: int
) -> tuple[int, np.uint64]:
    """Turns `places` into codes, adds new texts to the `count` known ones, and counts again.

    The second result means nothing. It keeps the compiler from dropping the early loads.
    """
    fetched, guesses = np.uint64(0), np.empty(_TOGETHER, np.int64)
    for row in range(len(places)):
        if row % _TOGETHER == 0:  # brings what will be compared into the cache
            ahead = min(_TOGETHER, len(places) - row)
            for at in range(ahead):
                guesses[at] = slots[places[row + at]]
            for at in range(ahead):
                guesses[at] = ends[guesses[at] + 1]
            for at in range(ahead):
                fetched ^= known[guesses[at]] ^ known[max(guesses[at] - _USUAL, 0)]
        place, start, size = np.int64(places[row]), bounds[row], bounds[row + 1] - bounds[row]
        while True:
            code = slots[place]
            if code < 0:
                for at in range(0, size, 8):
                    known[ends[count] + at] = words[start + at]
                ends[count + 1], slots[place] = ends[count] + size, count
                count += 1
                break
            if ends[code + 1] - ends[code] == size:
                differ = np.uint64(0)
                for at in range(0, size, 8):
                    unlike = words[start + at] ^ known[ends[code] + at]
                    differ |= unlike << np.uint64(8 * max(at + 8 - size, 0))
                if differ == 0:
                    break
            place = (place + 1) & (len(slots) - 1)
        places[row] = slots[place]
    return count, fetched
