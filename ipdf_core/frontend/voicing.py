"""What each 10 ms frame shows of a voice: harmonics, their pitch, and the envelope over them."""

from dataclasses import dataclass

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import binary_opening

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.cepstra import HOP_SECONDS, WINDOW_SECONDS

_RATE = 4000  # a voice's clearest harmonics are below 2 kHz, and every channel passes some
_HOP, _WIDTH, _SIZE = int(_RATE * HOP_SECONDS), 160, 256
_BINS = slice(5, 119)  # 80 to 1,850 Hz
_HERTZ = np.fft.rfftfreq(_SIZE, 1 / _RATE)[_BINS]
_PITCHES = np.geomspace(60, 500, 170)
_COMBS = np.cos(2 * np.pi * _HERTZ[:, None] / _PITCHES).astype(np.float32)
_NEARBY = np.maximum(1 - np.abs(_HERTZ[:, None] - _HERTZ) / 300, 0)
_SMOOTHING = (_NEARBY / _NEARBY.sum(axis=0)).astype(np.float32)

_PERIODIC = 0.25  # noise of any colour seldom passes 0.2, and a clean vowel reaches 0.7
_PITCH_STEP = 0.05  # the most that a voice's log pitch moves from one frame to the next
_RANGE_DB, _SPAN_DB = 30, 20
_BLOCK = 256  # frames, few enough to stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Voicing:
    span: int  # frames from the first to the last that is within 20 dB of the peaks
    loud: Array  # (T,) bool
    voiced: Array  # (T,) bool: loud and periodic, at a pitch that lasts for 30 ms
    pitch: Array  # (T,) log Hz
    ripple: Array  # (T, bins) of unit length: the spectrum less its envelope, so the harmonics
    shape: Array  # (T, bands): the envelope in dB, less its mean
    purity: Array  # (T,): the share of the power that is in the strongest peak

    def held(self, frames: int) -> Array:
        """How like each frame's harmonics are to those `frames` before or after; 1 is the same."""
        alike = np.einsum("tb,tb->t", self.ripple[frames:], self.ripple[:-frames])
        gap = len(self.voiced) - len(alike)
        return np.maximum(np.pad(alike, (gap, 0)), np.pad(alike, (0, gap)))


def voicing(audio: Audio, count: int) -> Voicing:
    """For the recording's first `count` frames, centred as the cepstra's are."""
    spectra = _spectra(audio, count)
    # Hum, which never stops, would otherwise lend its harmonics to every frame.
    steady = np.percentile(spectra[:: 1 + count // 1000], 10, axis=0).astype(np.float32)
    parts = [_cues(spectra[block], steady) for block in blocks(count, _BLOCK)]
    power, periodicity, pitch, *rest = map(np.concatenate, zip(*parts, strict=True))
    below = 10 * np.log10(np.percentile(power, 99) / power)
    loud, span = below < _RANGE_DB, int(np.ptp(np.flatnonzero(below < _SPAN_DB))) + 1
    periodic = loud & (periodicity > _PERIODIC)
    periodic &= np.abs(np.diff(pitch, prepend=pitch[0])) < _PITCH_STEP
    return Voicing(span, loud, binary_opening(periodic, np.ones(3)), pitch, *rest)


def _spectra(audio: Audio, count: int) -> Array:
    """Magnitudes (count, bins) of 40 ms windows, with the recording's peak taken as 1."""
    samples = audio.at_rate(_RATE).samples
    samples = (samples - samples.mean()) / max(np.abs(audio.samples).max(), 1e-30)
    lead = (_WIDTH - int(_RATE * WINDOW_SECONDS)) // 2
    frames = sliding_window_view(np.pad(samples, (lead, _WIDTH + count)), _WIDTH)[::_HOP]
    window = np.hanning(_WIDTH).astype(np.float32)
    spectra = (scipy.fft.rfft(frames[block] * window, _SIZE) for block in blocks(count, _BLOCK))
    return np.concatenate([np.abs(spectrum[:, _BINS]) for spectrum in spectra])


def _cues(spectra: Array, steady: Array) -> tuple[Array, ...]:
    """Each frame's power, periodicity, pitch, ripple, shape and purity."""
    spectra = np.maximum(spectra - steady, 0.1 * spectra) + np.float32(1e-7)
    envelope = spectra @ _SMOOTHING
    # Half whitened: one strong formant does not decide, and neither do the empty bands.
    weight = np.sqrt(envelope)
    ripple = (spectra - envelope) / weight
    combs = ripple @ _COMBS
    shape = 20 * np.log10(envelope[:, 3::8])
    squares = np.square(spectra)
    power = squares.sum(axis=1)
    peak = squares.argmax(axis=1).clip(3, len(_HERTZ) - 4)[:, None] + np.arange(-3, 4)
    return (
        power,
        combs.max(axis=1) / weight.sum(axis=1),
        np.log(_PITCHES)[combs.argmax(axis=1)],
        ripple / np.linalg.norm(ripple, axis=1, keepdims=True).clip(1e-20),
        shape - shape.mean(axis=1, keepdims=True),
        np.take_along_axis(squares, peak, axis=1).sum(axis=1) / power,
    )
