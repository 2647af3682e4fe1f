"""HTK feature files: plain or compressed to 16 bits (_C), with or without a checksum (_K)."""

import struct
from mmap import mmap

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.io.source import Source

_COMPRESSED, _CHECKSUM = 0o2000, 0o10000
_INTEGER_KINDS = (0, 5, 10)  # waveforms, integer reflection coefficients and VQ symbols


def read_htk(source: Source) -> Array | None:
    """(T, D) float32, or None for any other file."""
    data = source.buffer()
    if (order := _byte_order(data)) is None:
        return None
    frames, _, width, kind = struct.unpack(order + "iiHH", data[:12])
    if kind & 0o77 in _INTEGER_KINDS:
        raise source.error("this HTK file holds no feature vectors. Make them with HCopy.")
    body = data[12 : 12 + frames * width]
    if not kind & _COMPRESSED:
        return np.frombuffer(body, order + "f4").reshape(frames, width // 4).astype(np.float32)
    # A scale and an offset come first, and count as four frames.
    scale, offset = np.frombuffer(body, order + "f4", width).reshape(2, -1)
    packed = np.frombuffer(body, order + "i2").reshape(frames, -1)[4:]
    with np.errstate(all="ignore"):  # the caller checks that frames are finite
        return ((packed + offset) / scale).astype(np.float32)


def _byte_order(data: bytes | mmap) -> str | None:
    """The format has no signature, but its header gives the file's length."""
    for order in "><" if len(data) >= 12 else "":
        frames, _, width, kind = struct.unpack(order + "iiHH", data[:12])
        size, least = (2, 4) if kind & _COMPRESSED else (4, 0)
        spare = len(data) - 12 - frames * width
        whole = spare == 0 or (spare == 2 and kind & _CHECKSUM)
        if whole and width and width % size == 0 and frames >= least and kind & 0o77 < 13:
            return order
    return None
