"""The front end for short clips, such as single words, whose frames keep their order."""

from dataclasses import dataclass

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.cepstra import frame_levels
from ipdf_core.frontend.features import FrontEnd
from ipdf_core.frontend.speech import SILENCE_DB


@dataclass(frozen=True)
class WordFrontEnd:
    """Only loudness is normalised: a short clip's mean spectrum is much of what was said."""

    rate: int = 16_000
    cepstra: int = 10
    filters: int = 24
    deltas: int = 2
    trim_db: float = 35.0  # quiet ends are cut at this much below the peak; pauses stay
    margin: int = 2  # frames kept beyond each cut

    @property
    def analysis(self) -> FrontEnd:
        sizes = self.rate, self.cepstra, self.filters
        return FrontEnd(*sizes, deltas=self.deltas, vad=False, normalise="none", floor_db=None)

    def frames(self, audio: Audio, shortest: int = 1) -> Array | None:
        """(T, D) float32, or None for silence. Trimming stops short of fewer than `shortest`."""
        audio = audio.at_rate(self.rate)
        frames = self.analysis.frames(audio)
        if not len(frames):
            return frames
        levels = frame_levels(audio)
        if levels.max() <= SILENCE_DB:
            return None
        first, last = np.flatnonzero(levels > levels.max() - self.trim_db)[[0, -1]]
        start = max(min(first - self.margin, len(frames) - shortest), 0)
        frames = frames[start : max(last + 1 + self.margin, start + shortest)]
        frames[:, 0] -= frames[:, 0].max()
        return frames
