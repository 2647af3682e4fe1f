"""Kaldi's cepstra and filterbanks: Povey windows of 25 ms every 10 ms, without dither."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.memo import memoised
from ipdf_core.common.parallel import for_each
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.spectra import cosine_transform, power_spectra

WINDOW_SECONDS = 0.025
HOP_SECONDS = 0.010
_PREEMPHASIS = np.float32(0.97)
_LIFTER = 22
_FULL_SCALE = 32768  # Kaldi works on 16-bit sample values
_TINY = np.finfo(np.float32).eps
_WINDOWS = {"povey": lambda width: np.hanning(width) ** 0.85, "hamming": np.hamming}


def cepstra(
    audio: Audio, count: int, filters: int, band: tuple[float, float], scale: str = "mel"
) -> Array:
    """(T, count), with c0 first."""
    return cepstra_of(filter_energies(audio, filters, band, scale), count)


@memoised()
def frame_levels(audio: Audio) -> Array:
    """Each frame's level in dB of full scale, (T,)."""
    width, hop = len(_window(audio.rate)[0]), int(audio.rate * HOP_SECONDS)
    if len(audio.samples) < width:
        return np.empty(0, np.float32)
    frames = sliding_window_view(audio.samples, width)[::hop]
    offset = np.einsum("tw->t", frames) / width
    variance = np.einsum("tw,tw->t", frames, frames) / width - offset**2
    return 10 * np.log10(np.maximum(variance.astype(np.float32), 1e-12))


def filter_energies(audio: Audio, filters: int, band: tuple[float, float], scale: str) -> Array:
    """(T, filters)"""
    (window, size), hop = _window(audio.rate), int(audio.rate * HOP_SECONDS)
    width = len(window)
    count = max((len(audio.samples) - width) // hop + 1, 0)
    bank = _filterbank(audio.rate, size, filters, band, scale)
    result = np.empty((count, filters), np.float32)

    def analyse(block: slice) -> None:
        samples = audio.samples[block.start * hop : (block.stop - 1) * hop + width]
        plain = sliding_window_view(samples, width)[::hop]
        offset = np.einsum("tw->t", plain) / width
        # The window starts at zero, so emphasis need not restart in each frame.
        emphasised = samples.copy()
        emphasised[1:] -= _PREEMPHASIS * samples[:-1]
        frames = sliding_window_view(emphasised, width)[::hop]
        frames = frames - (offset * (1 - _PREEMPHASIS))[:, None]
        result[block] = power_spectra(frames, window, size) @ bank

    for_each(analyse, blocks(count, 512))
    return result


def cepstra_of(energies: Array, cepstra: int) -> Array:
    """(T, filters) to (T, cepstra), with c0 first."""
    return np.log(np.maximum(energies, _TINY)) @ _liftered_cosines(energies.shape[1], cepstra)


@cache
def white_noise(rate: int, filters: int, band: tuple[float, float], scale: str) -> Array:
    """The mean energy in each filter (filters,) of white noise whose level is 0 dB."""
    window, size = _window(rate)
    emphasis = np.abs(np.fft.rfft(np.array([1, -_PREEMPHASIS]), size)) ** 2
    bank = _filterbank(rate, size, filters, band, scale)
    return (window @ window * emphasis @ bank).astype(np.float32)


def deltas(frames: Array) -> Array:
    """The regression slope over five frames, with the edges repeated; (T, D) to (T, D)."""
    padded = np.concatenate([frames[:1], frames[:1], frames, frames[-1:], frames[-1:]])
    return (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10


@cache
def _window(rate: int) -> tuple[Array, int]:
    """The window (width,), and the size of the Fourier transform."""
    width = int(rate * WINDOW_SECONDS)
    window = np.hanning(width) ** 0.85 * _FULL_SCALE
    return window.astype(np.float32), 1 << (width - 1).bit_length()


@cache
def _filterbank(rate: int, size: int, filters: int, band: tuple[float, float], scale: str) -> Array:
    """Triangles evenly spaced on the mel or linear scale, (size / 2 + 1, filters)."""
    hertz = np.concatenate([band, np.fft.rfftfreq(size, 1 / rate)])
    low, high, *bins = np.log1p(hertz / 700) if scale == "mel" else hertz
    edges, step = np.linspace(low, high, filters + 2, retstep=True)
    distance = np.abs(np.array(bins)[:, None] - edges[1:-1]) / step
    return np.maximum(1 - distance, 0).astype(np.float32)


@cache
def _liftered_cosines(filters: int, cepstra: int) -> Array:
    """The orthonormal DCT and the lifter in one matrix, (filters, cepstra)."""
    lifter = 1 + _LIFTER / 2 * np.sin(np.pi * np.arange(cepstra) / _LIFTER)
    # Kaldi's lifter passes through zero beyond its own length, which would erase cepstra.
    lifter[_LIFTER:] = 1
    return (cosine_transform(filters)[:, :cepstra] * lifter).astype(np.float32)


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
        frames -= _PREEMPHASIS * np.hstack([frames[:, :1], frames[:, :-1]])
        power = power_spectra(frames, _WINDOWS[self.window](width), size)
        bank = _filterbank(self.rate, size, self.filters, (20.0, self.rate / 2), "mel")
        energies = np.log(np.maximum(power @ bank, _TINY))
        return (energies - energies.mean(axis=0)).astype(np.float32)
