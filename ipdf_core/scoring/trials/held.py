"""Adapt utterances once, and fit them to a subspace once, for all the systems that follow.

Only the latest run's utterances are held, in the whole process, so memory has a fixed bound.
"""

import threading
from collections.abc import Hashable, Iterable
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.parallel import for_each
from ipdf_core.scoring import clock
from ipdf_core.scoring.projection import Fit, Projection
from ipdf_core.scoring.scorer import Side
from ipdf_core.scoring.supervectors import Supervectors

MOST_BYTES = 320 * 2**20  # 2,700 utterances at 512 x 60
_BLOCK = 64


class Held:
    """A side's supervectors in memory, with their coordinates in the subspaces fitted so far."""

    def __init__(self, side: Side) -> None:
        self._speakers, self._vectors = side.speakers, _loaded(side)
        self._fits: WeakKeyDictionary[Projection, tuple[float, Array, float]] = WeakKeyDictionary()

    def side(self, fits: Iterable[Fit]) -> tuple[Side, float]:
        """The side with `fits` done, and the seconds that those took, now or in an earlier run."""
        vectors, seconds = replace(self._vectors), 0.0
        for fit in dict.fromkeys(fits):
            vectors.fitted[fit], taken = self._coordinates(*fit)
            seconds += taken
        return Side(len(vectors), vectors.__getitem__, self._speakers), seconds

    def _coordinates(self, projection: Projection, ridge: float) -> tuple[Array, float]:
        known = self._fits.get(projection)
        if known is None or known[0] != ridge:
            side, started = Side(len(self._vectors), self._vectors.__getitem__), clock.now()
            found = side.mapped(lambda vectors: projection.coordinates(vectors, ridge))
            known = self._fits[projection] = (ridge, found, clock.now() - started)
        return known[1:]


_lock = threading.Lock()
_latest: WeakKeyDictionary[object, dict[Hashable, Held]] = WeakKeyDictionary()


def hold(owner: object, sides: dict[Hashable, Side]) -> list[Held]:
    """Each side, in place of whatever else was held. Equal keys of one owner mean equal sides."""
    with _lock:
        kept = {key: held for key, held in _latest.get(owner, {}).items() if key in sides}
        _latest.clear()
        _latest[owner] = {key: kept.get(key) or Held(side) for key, side in sides.items()}
        return list(_latest[owner].values())


def _loaded(side: Side) -> Supervectors:
    empty = side.load(slice(0, 0))
    parts = (empty.offsets, empty.weights, empty.frames)
    offsets, weights, frames = (np.empty((side.length, *p.shape[1:]), p.dtype) for p in parts)

    def fill(block: slice) -> None:
        part = side.load(block)
        offsets[block], weights[block], frames[block] = part.offsets, part.weights, part.frames

    for_each(fill, blocks(side.length, _BLOCK))
    for shared in (offsets, weights, frames):
        shared.flags.writeable = False
    return Supervectors(offsets, weights, frames)
