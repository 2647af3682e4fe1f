"""A signal on which to try an extractor where there is no recording."""

from functools import cache

import numpy as np

from ipdf_core.frontend.audio import Audio

_SECONDS, _RATE = 10, 16_000


@cache
def _samples() -> bytes:
    t = np.arange(_SECONDS * _RATE) / _RATE
    phase = 2 * np.pi * np.cumsum(130 + 30 * np.sin(4.4 * t)) / _RATE
    resonance = 7 + 4 * np.sin(11 * t)  # in harmonics
    buzz = sum(np.sin(k * phase) / (1 + (k - resonance) ** 2 / 4) for k in range(1, 25))
    noise = np.random.RandomState(0).normal(0, 1e-3, len(t))  # a stream that NumPy never changes
    return (0.05 * buzz * np.sin(12 * t) ** 2 + noise).astype(np.float32).tobytes()


def synthetic_voice() -> Audio:
    """Syllables of a buzz whose pitch and resonance glide, which speech detection accepts.

    Workspaces record what plug-ins make of it, so it must stay as it is.
    """
    return Audio(np.frombuffer(_samples(), np.float32).copy(), _RATE)
