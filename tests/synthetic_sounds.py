"""Synthetic sounds that are not speech."""

import numpy as np
from scipy.signal import butter, sawtooth, sosfilt

RATE = 16_000


def noise(rng, time, slope):
    spectrum = np.fft.rfft(rng.normal(size=len(time)))
    return np.fft.irfft(spectrum / np.arange(1, len(spectrum) + 1) ** (slope / 2), len(time))


def tune(rng, time, voices):
    note = time[: RATE // 4]
    chords = 110 * 2 ** (rng.integers(0, 24, (len(time) // len(note), voices)) / 12)
    partials = sawtooth(2 * np.pi * chords[..., None] * note).sum(axis=1)
    return (partials * np.exp(-10 * note)).ravel()


def gliding(hertz):
    return 2 * np.pi * np.cumsum(hertz) / RATE


def knocks(rng, time):
    """A few bursts of noise of any colour, which die away."""
    since = (time - rng.uniform(0, time[-1], (rng.integers(2, 15), 1))) * rng.uniform(10, 150)
    return noise(rng, time, rng.uniform(0, 2)) * (
        1e-3 + (np.exp(-np.abs(since)) * (since > 0)).sum(0)
    )


SOUNDS = {
    "knocks": knocks,
    "bursts": lambda rng, t: (
        noise(rng, t, rng.uniform(0, 2))
        * (0.03 + (rng.random(99) < 0.25)[(t * rng.uniform(3, 10)).astype(int)])
    ),
    "pink noise that swells": lambda rng, t: noise(rng, t, 1) * (1 + 0.8 * np.sin(2.5 * t)),
    "noise in syllables": lambda rng, t: noise(rng, t, 2) * np.sin(12 * t) ** 2,
    "whistling noise": lambda rng, t: sosfilt(
        butter(2, [400, 500], "band", fs=RATE, output="sos"), noise(rng, t, 0) * np.sin(12 * t)
    ),
    "clicks": lambda rng, t: (rng.random(len(t)) < 10 / RATE) + 1e-4 * noise(rng, t, 0),
    "beeps": lambda rng, t: np.sin(2 * np.pi * 440 * t) * np.sin(12 * t) ** 2,
    "hum": lambda rng, t: sawtooth(2 * np.pi * 100 * t),
    "siren": lambda rng, t: np.sin(gliding(700 + 300 * np.sin(6 * t))),
    "buzz": lambda rng, t: sawtooth(gliding(130 + 4 * np.sin(35 * t))) * (1.1 + np.sin(20 * t)),
    "melody": lambda rng, t: tune(rng, t, 1),
    "chords": lambda rng, t: tune(rng, t, 3),
}


def sound(kind, seed=0, seconds=5):
    samples = SOUNDS[kind](np.random.default_rng(seed), np.arange(int(seconds * RATE)) / RATE)
    return (0.4 * samples / np.abs(samples).max()).astype(np.float32)
