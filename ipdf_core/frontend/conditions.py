"""What a recording's channel is like, and how another voice would sound through it."""

import numpy as np
import scipy.fft
from scipy.ndimage import uniform_filter1d

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.channels import signals

NARROW_DB = -50.0  # the level above the telephone band, against that within it
_TELEPHONE, _ABOVE = (300, 3400), (4500, 7000)
_LINE = np.array([200, 300, 3400, 3700]), np.array([-60, 0, 0, -60])
_SPEEDS = (0.82, 1.22)  # far enough that little of the speaker is left
_MOST_GAIN_DB = 20
_QUIET_DB = 45  # pauses further than this below the speech are as good as silent


def bandwidth(audio: Audio) -> float:
    """The level from 4.5 to 7 kHz, in dB above the telephone band's; 0 if the rate lacks it."""
    if audio.rate < 2 * _ABOVE[1]:
        return 0.0
    within, above = (_band_powers(audio, band).mean() for band in (_TELEPHONE, _ABOVE))
    return max(float(10 * np.log10(above / within)), NARROW_DB)


def signal_to_noise(audio: Audio) -> float:
    """How far the loud frames are above the pauses, in dB. Noise and echoes both lower it."""
    pauses, speech = np.percentile(_band_powers(audio, _TELEPHONE), [10, 95])
    return min(float(10 * np.log10(speech / pauses)), _QUIET_DB)


def through_standard_line(audio: Audio) -> Audio:
    """A narrow-band recording, cut to the telephone band.

    What is left in the empty band depends on how a file was resampled and saved, and a wide-band
    model sees it clearly. After this filter, all narrow-band recordings have the same there.
    """
    return signals.equalised(audio.at_rate(8000), *_LINE).at_rate(audio.rate)


def stand_ins(audio: Audio) -> list[Audio]:
    """A lower and a higher voice, saying the same words through the same channel.

    A change of speed moves pitch and formants, and keeps the noise, the room and the codec. It
    also moves the edges of the band, so a filter restores the long-term spectrum.
    """
    hertz, own = _long_term_spectrum(audio)
    others = [signals.at_speed(audio, speed) for speed in _SPEEDS]
    gains = [(own - _long_term_spectrum(other)[1]).clip(-80, _MOST_GAIN_DB) for other in others]
    return [
        signals.equalised(other, hertz, uniform_filter1d(gain, 3))
        for other, gain in zip(others, gains, strict=True)
    ]


def _long_term_spectrum(audio: Audio) -> tuple[Array, Array]:
    """Hertz and dB, (bins,) each."""
    hertz, powers = _spectra(audio, 0.016)
    return hertz[1:], 10 * np.log10(powers.mean(axis=0)[1:])


def _band_powers(audio: Audio, band: tuple[int, int]) -> Array:
    hertz, powers = _spectra(audio, 0.032)
    return powers[:, (band[0] <= hertz) & (hertz <= band[1])].mean(axis=1)


def _spectra(audio: Audio, seconds: float) -> tuple[Array, Array]:
    """Hertz (bins,), and the power (frames, bins) of frames that do not overlap."""
    width = round(seconds * audio.rate)
    samples = np.pad(audio.samples, (0, -len(audio.samples) % width)).reshape(-1, width)
    window = np.blackman(width).astype(np.float32) / np.abs(samples).max().clip(1e-20)
    parts = [np.abs(scipy.fft.rfft(samples[part] * window)) for part in blocks(len(samples), 1024)]
    return np.fft.rfftfreq(width, 1 / audio.rate), np.square(np.concatenate(parts)) + 1e-18
