"""The signal processing of the channels. Samples are (n,) float32."""

import io

import numpy as np
import scipy
import soundfile

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.frontend.audio import Audio

_LOWEST_HERTZ = 20.0
_FILTER_SECONDS = 0.032


def level(samples: Array) -> float:
    """The root mean square, kept above zero so that silence can be scaled."""
    return max(float(np.sqrt(np.mean(np.square(samples), dtype=np.float64))), 1e-12)


def convolved(samples: Array, response: Array, delay: int = 0) -> Array:
    """`samples` through an impulse response whose first `delay` samples are not waited for."""
    # Overlap-add. SciPy's takes half a second to import, and ipdf compare comes this way.
    size = scipy.fft.next_fast_len(8 * len(response), real=True)
    gains = scipy.fft.rfft(response.astype(np.float32), size)
    result = np.zeros(len(samples) + size, np.float32)
    for part in blocks(len(samples), size - len(response) + 1):
        spectrum = scipy.fft.rfft(samples[part], size) * gains
        result[part.start : part.start + size] += scipy.fft.irfft(spectrum, size)
    return result[delay : delay + len(samples)]


def equalised(audio: Audio, hertz: Array, decibels: Array) -> Audio:
    """A linear-phase filter whose gain joins the given points, on a logarithmic frequency axis."""
    size = 2 * round(_FILTER_SECONDS * audio.rate / 2)
    bins = np.maximum(np.fft.rfftfreq(size, 1 / audio.rate), 1)
    gains = 10 ** (np.interp(np.log(bins), np.log(hertz), decibels) / 20)
    response = np.roll(np.fft.irfft(gains), size // 2) * np.hanning(size + 1)[:-1]
    return Audio(convolved(audio.samples, response, size // 2), audio.rate)


def doubled(audio: Audio, reach: float) -> Audio:
    """At twice the rate, by a resampler that leaves some of the sound's mirror image above it.

    Its filter is 60 dB down at `reach` times the highest frequency that the sound can have.
    """
    spaced = np.zeros(2 * len(audio.samples), np.float32)
    spaced[::2] = 2 * audio.samples
    hertz = audio.rate / 2 * np.array([0.93, reach, 2 * reach])
    return equalised(Audio(spaced, 2 * audio.rate), hertz, np.array([0, -60, -400]))


def coded(audio: Audio, container: str, codec: str, compression: float | None = None) -> Audio:
    """Encode with one of libsndfile's codecs, at half of full scale, and decode again."""
    gain = 0.5 / max(float(np.abs(audio.samples).max()), 1e-12)
    file = io.BytesIO()
    with soundfile.SoundFile(
        file, "w", audio.rate, 1, codec, format=container, compression_level=compression
    ) as sound:
        sound.write(audio.samples * gain)
    file.seek(0)
    decoded, _ = soundfile.read(file, frames=len(audio.samples), dtype="float32")
    return Audio(decoded / gain, audio.rate)


def room_response(rate: int, rt60: float, direct_db: float, rng: np.random.Generator) -> Array:
    """A direct sound, `direct_db` above a tail of noise that falls by 60 dB in `rt60` seconds."""
    seconds = np.arange(round(rt60 * rate)) / rate
    response = rng.standard_normal(len(seconds)) * 10 ** (-3 * seconds / rt60)
    response[0] = 0
    response *= 10 ** (-direct_db / 20) / np.linalg.norm(response)
    response[0] = 1
    return response


def coloured_noise(length: int, rate: int, slope: float, rng: np.random.Generator) -> Array:
    """Power falls as frequency to the power `slope`: 0 is white, 1 pink and 2 brown.

    It is flat below 20 Hz. Otherwise nearly all of brown noise's power would be inaudible.
    """
    size = scipy.fft.next_fast_len(length + 1, real=True)
    hertz = np.maximum(np.fft.rfftfreq(size, 1 / rate), _LOWEST_HERTZ).astype(np.float32)
    spectrum = rng.standard_normal(2 * len(hertz), np.float32).view(np.complex64)
    return scipy.fft.irfft(spectrum * hertz ** np.float32(-slope / 2), size)[:length]


def looped(samples: Array, length: int, rng: np.random.Generator) -> Array:
    """`length` samples from a random place, going round as often as it takes."""
    start = int(rng.integers(len(samples)))
    head = samples[start : start + length]
    return np.concatenate([head, np.resize(samples, length - len(head))])


def with_noise(audio: Audio, noise: Array, snr: float) -> Audio:
    """The signal-to-noise ratio is in dB, between the mean powers of the whole signals."""
    gain = level(audio.samples) / level(noise) * 10 ** (-snr / 20)
    return Audio(audio.samples + gain * noise, audio.rate)


def at_speed(audio: Audio, speed: float) -> Audio:
    """Played `speed` times as fast, which moves pitch and formants together: another voice."""
    faster = Audio(audio.samples, round(audio.rate * speed))
    return faster.at_rate(audio.rate)
