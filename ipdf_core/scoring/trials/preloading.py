"""Adapt utterances once, and fit them to a subspace once, for all the systems that follow."""

from collections.abc import Hashable, Iterable
from dataclasses import replace

import numpy as np

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.memo import Memo, memoised
from ipdf_core.common.parallel import for_each
from ipdf_core.scoring import clock
from ipdf_core.scoring.projection import Fit
from ipdf_core.scoring.scorer import Side
from ipdf_core.scoring.supervectors import Supervectors

MOST_BYTES = 320 * 2**20  # 2,700 utterances at 512 x 60
_BLOCK = 64
# The latest enrolments, tests and cohort of the whole process, so that memory has a fixed bound.
_latest = Memo(3)


def preloaded(
    owner: object, relevance: float, role: Hashable, side: Side, fits: Iterable[Fit]
) -> tuple[Side, float]:
    """`side` in memory with `fits` done, and the seconds that those took, now or earlier.

    The first three arguments tell it from every other side.
    """
    loaded = _latest.get((owner, relevance, role), lambda: _loaded(side))
    vectors, seconds = replace(loaded), 0.0
    for fit in dict.fromkeys(fits):
        vectors.fitted[fit], taken = _coordinates(loaded, fit)
        seconds += taken
    return Side(len(vectors), vectors.__getitem__, side.speakers), seconds


@memoised(8)
def _coordinates(vectors: Supervectors, fit: Fit) -> tuple[Array, float]:
    (projection, ridge), started = fit, clock.now()
    side = Side(len(vectors), vectors.__getitem__)
    return side.mapped(lambda part: projection.coordinates(part, ridge)), clock.now() - started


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
