"""Kaldi's log mel filterbank, which is what speaker networks take as input."""

from dataclasses import dataclass

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from ipdf_core.common.arrays import Array
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.cepstra import HOP_SECONDS, WINDOW_SECONDS, _filterbank

_WINDOWS = {"povey": lambda width: np.hanning(width) ** 0.85, "hamming": np.hamming}


@dataclass(frozen=True)
class Filterbank:
    """25 ms frames every 10 ms, with no dither or padding, and filters from 20 Hz upwards."""

    window: str  # povey or hamming
    full_scale: float  # the value of the loudest possible sample
    rate: int = 16_000
    filters: int = 80

    def __call__(self, audio: Audio) -> Array:
        """(T, filters) float32, less each filter's mean. The audio is at least one frame long."""
        samples = audio.at_rate(self.rate).samples * np.float32(self.full_scale)
        width, hop = int(self.rate * WINDOW_SECONDS), int(self.rate * HOP_SECONDS)
        size = 1 << (width - 1).bit_length()
        frames = sliding_window_view(samples, width)[::hop]
        frames = frames - frames.mean(axis=1, keepdims=True)
        frames -= np.float32(0.97) * np.hstack([frames[:, :1], frames[:, :-1]])
        frames *= _WINDOWS[self.window](width).astype(np.float32)
        power = np.square(np.abs(scipy.fft.rfft(frames, size)))
        bank = _filterbank(self.rate, size, self.filters, (20.0, self.rate / 2), "mel")
        energies = np.log(np.maximum(power @ bank, np.finfo(np.float32).eps))
        return (energies - energies.mean(axis=0)).astype(np.float32)
