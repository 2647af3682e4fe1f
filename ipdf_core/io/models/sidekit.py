"""SIDEKIT's feature files: a group for each show, plain or compressed in one of two ways."""

from collections.abc import Iterator

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.io.models.utterance import Utterance
from ipdf_core.io.source import Source

_KINDS = ("cep", "bnf", "fb")  # the first that a show has is used
_CODES = (0, 64, 192, 255)  # of the bytes that stand for the percentiles 0, 25, 75 and 100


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
