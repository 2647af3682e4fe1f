"""HTK's and SIDEKIT's feature files, plain or compressed."""

import struct
from collections.abc import Iterator
from mmap import mmap

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.io.models.utterance import Utterance
from ipdf_core.io.source import Source

_COMPRESSED, _CHECKSUM = 0o2000, 0o10000
_INTEGER_KINDS = (0, 5, 10)  # waveforms, integer reflection coefficients and VQ symbols
_KINDS = ("cep", "bnf", "fb")  # the first that a show has is used
_CODES = (0, 64, 192, 255)  # of the bytes that stand for the percentiles 0, 25, 75 and 100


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


def holds_features(arrays: dict[str, Array]) -> bool:
    return any("/" in key and key.rpartition("/")[2] in _KINDS for key in arrays)


def features(arrays: dict[str, Array], source: Source, name: str) -> Iterator[Utterance]:
    """The log energy and then the cepstra, as its FeaturesServer joins them, with `vad`."""
    parts = (key.rpartition("/") for key in arrays)
    shows = list(dict.fromkeys(show for show, _, kind in parts if show and kind in _KINDS))
    for show in shows:
        kind = next(kind for kind in _KINDS if f"{show}/{kind}" in arrays)
        keys = [key for key in (f"{show}/energy", f"{show}/{kind}") if key in arrays]
        try:
            with np.errstate(all="ignore"):  # what is not finite is listed later
                frames = np.hstack([_expanded(arrays, key) for key in keys])
            speech = arrays[f"{show}/vad"].ravel() > 0 if f"{show}/vad" in arrays else None
        except (ValueError, TypeError, KeyError, IndexError) as error:
            raise source.error(
                f"the arrays of {show!r} do not fit together. Save them again."
            ) from error
        own = len(shows) == 1 and name.endswith(f"/{show}")  # so its folder names its speaker
        yield Utterance(name if own else show, frames, speech=speech)


def _expanded(arrays: dict[str, Array], key: str) -> Array:
    """(T, D)."""
    stored = arrays[key].astype(float)
    stored = stored[:, None] if stored.ndim == 1 else stored
    if f"{key}_comp" in arrays:  # as HTK does
        scale, offset = arrays[f"{key}_comp"]
        return (stored + offset) / scale
    if f"{key}_header" in arrays:  # as Kaldi does
        least, extent = arrays[f"{key}_min_range"]
        percentiles = least + arrays[f"{key}_header"].reshape(-1, 4) / 65535 * extent
        pairs = zip(stored.T, percentiles, strict=True)
        return np.column_stack([np.interp(codes, _CODES, values) for codes, values in pairs])
    return stored
