"""A number for each distinct text. Import this only when it is needed: Numba loads slowly.

The hash tables of Arrow and Polars wait for memory at each id of a shuffled list, and take three
times as long or more. This one asks early for what later cells will need, so the waits overlap.
"""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, register_jitable

from ipdf_core.common.arrays import Array
from ipdf_core.common.compiled import compiled

_FREE = -1  # any other slot has a text's hash in its high half, and its code in the low one
_AHEAD = 16  # cells between one step of a lookup and its next, while memory answers
_WORD = 8  # bytes that are hashed or compared in one step
_MIXER = np.uint64(0x9E3779B97F4A7C15)
# Counting references to the arrays at each call would take many times as long as the work.
_inlined = register_jitable(_nrt=False, forceinline=True)


class _Texts(NamedTuple):
    """Arrow's layout: text i is octets[offsets[i] : offsets[i + 1]]."""

    offsets: Array
    octets: Array


class Codebook:
    """Texts are numbered as they first appear."""

    def __init__(self) -> None:
        self._known, self._count = _Texts(np.zeros(1, np.int64), np.zeros(0, np.uint8)), 0
        self._slots = np.full(1, _FREE, np.int64)

    @property
    def texts(self) -> pa.LargeStringArray:
        return pa.LargeStringArray.from_buffers(self._count, *map(pa.py_buffer, self._known))

    def codes(self, cells: pa.StringArray) -> Array:
        """(cells,) int32. No cell may be null."""
        _, bounds, content = (memoryview(part or b"").toreadonly() for part in cells.buffers())
        offsets = np.frombuffer(bounds, np.int32, len(cells) + 1, 4 * cells.offset)
        given = _Texts(offsets, np.frombuffer(content, np.uint8))

        # Compiled code checks no bounds, so there must be room for every cell to be new.
        most, size = self._count + len(cells), self._known.offsets[self._count] + len(content)
        self._known = _Texts(*map(_grown, self._known, (most + 1, size)))
        if 2 * most > len(self._slots):
            self._slots = _spread(self._slots, np.full(2 << most.bit_length(), _FREE, np.int64))
        codes, self._count = _look_up(given, self._known, self._count, self._slots)
        return codes


def _grown(values: Array, size: int) -> Array:
    if size <= len(values):
        return values
    larger = np.zeros(2 * size, values.dtype)
    larger[: len(values)] = values
    return larger


@compiled()
def _spread(slots: Array, larger: Array) -> Array:
    mask = len(larger) - 1
    for entry in slots:
        if entry != _FREE:
            slot = (entry >> 32) & mask
            while larger[slot] != _FREE:
                slot = (slot + 1) & mask
            larger[slot] = entry
    return larger


@compiled()
def _look_up(cells: _Texts, known: _Texts, count: int, slots: Array) -> tuple[Array, int]:
    """The codes, and the `count` of known texts once the new ones have been added."""
    mask, rows = len(slots) - 1, len(cells.offsets) - 1
    hashes, codes = np.empty(rows, np.int64), np.empty(rows, np.int32)
    for newest in range(rows + 3 * _AHEAD):
        guessed, fetched, row = newest - _AHEAD, newest - 2 * _AHEAD, newest - 3 * _AHEAD
        if newest < rows:
            hashes[newest] = hashed = _hash(cells, newest)
            _prefetch(slots, hashed & mask)
        if 0 <= guessed < rows:  # by the hash alone, which says what to fetch
            hashed = hashes[guessed]
            slot = hashed & mask
            while slots[slot] != _FREE and slots[slot] >> 32 != hashed:
                slot = (slot + 1) & mask
            codes[guessed] = np.int32(slots[slot])
            _prefetch(known.offsets, codes[guessed])
        if 0 <= fetched < rows:
            _prefetch(known.octets, known.offsets[codes[fetched]])
            _prefetch(known.octets, known.offsets[codes[fetched] + 1])
        if row >= 0:
            hashed = hashes[row]
            slot = hashed & mask
            while slots[slot] != _FREE:
                if slots[slot] >> 32 == hashed and _same(cells, row, known, np.int32(slots[slot])):
                    break
                slot = (slot + 1) & mask
            else:
                _copy(cells, row, known, count)
                slots[slot] = hashed << 32 | count
                count += 1
            codes[row] = np.int32(slots[slot])
    return codes, count


@_inlined
def _hash(texts: _Texts, row: int) -> np.int64:
    """31 bits."""
    start, end = texts.offsets[row], texts.offsets[row + 1]
    mixed = _last_word(texts.octets, start, end)
    while start < end - _WORD:
        mixed *= _MIXER
        mixed ^= (mixed >> 32) ^ _word(texts.octets, start)
        start += _WORD
    mixed *= _MIXER
    return np.int64(((mixed ^ (mixed >> 32)) * _MIXER) >> 33)


@_inlined
def _same(cells: _Texts, row: int, known: _Texts, code: np.int32) -> bool:
    start, end = cells.offsets[row], cells.offsets[row + 1]
    shift = known.offsets[code] - start
    if known.offsets[code + 1] != end + shift:
        return False
    differ = _last_word(cells.octets, start, end)
    differ ^= _last_word(known.octets, start + shift, end + shift)
    while start < end - _WORD:
        differ |= _word(cells.octets, start) ^ _word(known.octets, start + shift)
        start += _WORD
    return not differ


@_inlined
def _copy(cells: _Texts, row: int, known: _Texts, code: int) -> None:
    start, size = cells.offsets[row], cells.offsets[row + 1] - cells.offsets[row]
    known.offsets[code + 1] = known.offsets[code] + size
    for byte in range(size):
        known.octets[known.offsets[code] + byte] = cells.octets[start + byte]


@_inlined
def _word(octets: Array, at: int) -> np.uint64:
    word = np.uint64(0)
    for byte in range(_WORD):  # the compiler makes one load of this loop
        word |= np.uint64(octets[np.uint64(at + byte)]) << 8 * byte
    return word


@_inlined
def _last_word(octets: Array, start: int, end: int) -> np.uint64:
    """A text's last 8 bytes, or all of a shorter one."""
    if end - start >= _WORD:
        return _word(octets, end - _WORD)
    word = np.uint64(0)
    for at in range(start, end):
        word = word << 8 | octets[np.uint64(at)]
    return word


def _prefetching(_: Any, values: Any, at: Any) -> Any:
    """Starts to bring `values[at]` into the cache. Any `at` is harmless."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        start = context.make_array(values)(context, builder, arguments[0]).data
        flags = map(ir.IntType(32), (0, 3, 1))  # to be read, kept close, and of data
        given = [builder.gep(start, [arguments[1]]), *flags]
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in given])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", kind.args[:1], kind), given)

    return types.void(values, types.int64), emit


_prefetch: Any = intrinsic(_prefetching)
