"""A recording, reduced to what a screen can show."""

import numpy as np
import scipy.fft

from ipdf_core.common.arrays import Array
from ipdf_core.frontend.audio import Audio

RANGE_DB = 70
_COLUMNS = 700
_WINDOW = 256


def envelope(audio: Audio) -> tuple[Array, Array, Array]:
    """Seconds, and the lowest and highest sample from each to the next; (columns,) each."""
    starts = np.unique(np.linspace(0, len(audio.samples), _COLUMNS, endpoint=False).astype(int))
    low, high = (extreme.reduceat(audio.samples, starts) for extreme in (np.minimum, np.maximum))
    return starts / audio.rate, low, high


def spectrogram(audio: Audio) -> tuple[Array, Array, Array]:
    """Seconds (columns,), hertz (bins,), and dB below the peak (bins, columns)."""
    samples = np.pad(audio.samples, _WINDOW // 2)
    centres = np.linspace(0, len(audio.samples) - 1, _COLUMNS).astype(int)
    frames = samples[centres[:, None] + np.arange(_WINDOW)] * np.hanning(_WINDOW)
    levels = 20 * np.log10(np.abs(scipy.fft.rfft(frames)).clip(1e-10))
    hertz = np.fft.rfftfreq(_WINDOW, 1 / audio.rate)
    return centres / audio.rate, hertz, (levels - levels.max()).clip(-RANGE_DB).T
