"""The front ends that give frames: their settings, and the paper's as an extractor.

The cepstra are Kaldi's but for the floor, from 30 filters (24 at 8 kHz). The floor drowns the
rounding of 16-bit speech down to about 45 dB below full scale; coarser samples and lossy codecs
still act as a channel. Its 50 dB was chosen on held-out training speakers: a higher floor cost
accuracy, and a lower one let quiet files move the scores. It costs about 0.2 points of clean EER.
"""

from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.cepstra import (
    cepstra_of,
    deltas,
    filter_energies,
    frame_levels,
    white_noise,
)
from ipdf_core.frontend.extractor import Extractor, Unusable
from ipdf_core.frontend.speech import (
    FEWEST_FRAMES,
    IN_A_CORPUS,
    NO_SPEECH,
    SILENCE_DB,
    loud_frames,
    speech_frames,
)


@dataclass(frozen=True)
class FrontEnd:
    """Stored with a model, so that new audio is analysed as its training audio was."""

    rate: int = 16_000
    cepstra: int = 20
    filters: int = 30
    scale: Literal["mel", "linear"] = "mel"
    deltas: int = 2  # 1 adds deltas, 2 accelerations too
    vad: bool = True
    normalise: Literal["mean-variance", "mean", "none"] = "mean-variance"
    detector: Literal["voice", "energy"] = "voice"  # "energy" takes any loud sound for speech
    floor_db: float | None = -50.0  # of the spectrum, against the speech; None is Kaldi's way

    @classmethod
    def stored(cls, settings: dict[str, Any]) -> "FrontEnd":
        """From a workspace's header, which lacks the settings that are newer than it is."""
        return cls(**{"detector": "energy", "floor_db": None, **settings})

    def __post_init__(self) -> None:
        if not 1 <= self.cepstra <= self.filters:
            raise InputError(f"{self.filters} filters give 1 to {self.filters} cepstra.")

    @property
    def dimensions(self) -> int:
        return self.cepstra * (1 + self.deltas)

    @property
    def band(self) -> tuple[float, float]:
        """In Hz. It stops short of half the rate, where resamplers and codecs differ."""
        return 20.0, 0.475 * self.rate

    def frames(self, audio: Audio) -> Array:
        """The normalised speech frames, (T, D) float32. T is 0 where there is no speech."""
        return self.analyse(audio)[0]

    def analyse(self, audio: Audio) -> tuple[Array, Array]:
        """The speech frames (T, D), and which of all the 10 ms frames they are (all,) bool."""
        audio = audio.at_rate(self.rate)
        speech = self.speech(audio)
        if not speech.any():
            return np.empty((0, self.dimensions), np.float32), speech
        energies = filter_energies(audio, self.filters, self.band, self.scale)
        orders = [cepstra_of(self._floored(energies, frame_levels(audio)[speech]), self.cepstra)]
        for _ in range(self.deltas):
            orders.append(deltas(orders[-1]))
        frames = np.hstack(orders)[speech]
        if self.normalise != "none":
            frames -= frames.mean(axis=0, dtype=np.float64).astype(np.float32)
        if self.normalise == "mean-variance":
            frames /= np.maximum(frames.std(axis=0), 1e-3)
        return frames, speech

    def _floored(self, energies: Array, speech_levels: Array) -> Array:
        """(T, filters), relative to the speech, over a floor of white noise.

        The logarithm would magnify whatever fills an empty band, such as a telephone's above
        4 kHz. That is the file's rounding and resampling, which the floor drowns.
        """
        if self.floor_db is None:
            return energies
        noise = white_noise(self.rate, self.filters, self.band, self.scale)
        return energies / np.mean(10 ** (speech_levels / 10)) + noise * 10 ** (self.floor_db / 10)

    def speech(self, audio: Audio) -> Array:
        """Which of the 10 ms frames it uses, (all,) bool."""
        if not self.vad:
            return np.ones(len(frame_levels(audio)), bool)
        if self.detector == "energy":
            return loud_frames(frame_levels(audio))
        return speech_frames(audio, IN_A_CORPUS)


@dataclass(frozen=True)
class Cepstra(Extractor):
    name = "cepstra"
    gives_vectors = False

    front_end: FrontEnd

    def __call__(self, audio: Audio) -> Array:
        frames = self.front_end.frames(audio)
        if len(frames) < FEWEST_FRAMES:
            raise Unusable(NO_SPEECH)
        return frames

    def settings(self) -> dict[str, Any]:
        return asdict(self.front_end)

    @classmethod
    def restored(cls, settings: dict[str, Any]) -> Self:
        return cls(FrontEnd.stored(settings))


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
