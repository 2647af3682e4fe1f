"""Check imported frames, and leave out those that are wildly out of range."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.models.outliers import Bounds
from ipdf_core.scoring.trials.splits import evenly
from ipdf_core.workspace.recordings import Row

_SAMPLE_UTTERANCES, _SAMPLE_FRAMES = 300, 200  # the frames are of each


class Screen:
    """Gives the (T, D) frames of a table's row. Each utterance must have `dimensions`."""

    def __init__(
        self, frames_of: Callable[[str], Array], ids: Sequence[str], dimensions: int
    ) -> None:
        self._frames_of, self._dimensions = frames_of, dimensions
        self._outlying: dict[str, int] = {}
        sample = []
        for row in evenly(np.arange(len(ids)), _SAMPLE_UTTERANCES):
            with suppress(InputError):  # it is listed when its turn comes
                frames = self._checked(ids[row])
                sample.append(frames[evenly(np.arange(len(frames)), _SAMPLE_FRAMES)])
        self._bounds = Bounds.of(np.concatenate(sample) if sample else np.zeros((1, dimensions)))

    def __call__(self, row: Row) -> Array:
        frames = self._checked(row["id"])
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

    def _checked(self, name: str) -> Array:
        frames = np.asarray(self._frames_of(name))
        if frames.ndim != 2 or frames.shape[1] != self._dimensions:
            raise InputError(
                f"{name} has features of shape {frames.shape}, but the model has "
                f"{self._dimensions} dimensions."
            )
        if not len(frames) or not np.isfinite(frames).all():
            raise InputError(f"{name} has no frames, or values that are not finite.")
        return frames
