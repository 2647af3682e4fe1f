"""Leave out imported frames that are wildly out of range."""

from collections.abc import Callable

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.models.outliers import Bounds
from ipdf_core.scoring.trials.splits import evenly
from ipdf_core.workspace.recordings import Row

_SAMPLE_UTTERANCES, _SAMPLE_FRAMES = 300, 200  # the frames are of each


class Screen:
    """Gives the (T, D) frames of a table's row."""

    def __init__(self, frames_of: Callable[[str], Array], ids: Array) -> None:
        self._frames_of, self._outlying = frames_of, dict[str, int]()
        some = map(frames_of, evenly(ids, _SAMPLE_UTTERANCES))
        self._bounds = Bounds.of(np.concatenate([evenly(each, _SAMPLE_FRAMES) for each in some]))

    def __call__(self, row: Row) -> Array:
        frames = self._frames_of(row["id"])
        outside = self._bounds.outside(frames)
        if outside.any():
            self._outlying[row["id"]] = int(outside.sum())
        if not (self._bounds.rare and outside.any()):
            return frames
        if outside.all():
            raise InputError(f"{row['id']} has only frames far outside the range of all others.")
        return frames[~outside]

    @property
    def notes(self) -> list[str]:
        """On the utterances that have been asked for."""
        if not self._outlying:
            return []
        count, example = sum(self._outlying.values()), min(self._outlying)
        found = "1 frame is an outlier" if count == 1 else f"{count:,} frames are outliers"
        done = "Outliers are left out." if self._bounds.rare else "They are too many to leave out."
        return [
            f"{found}, far outside the range of the others, as in {example!r}. {done} Check what "
            "wrote the features."
        ]
