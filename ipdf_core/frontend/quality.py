"""Faults in a recording that make a comparison less trustworthy."""

import numpy as np

from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.spectra import power_spectra

SHORT_SECONDS = 3.0
_CLIPPED = 0.001  # the share of samples at the peak
_TELEPHONE, _ABOVE = (300, 3400), (4500, 7000)
_NARROW_DB, _WIDE_DB = -44, -32  # the level above the telephone band, against that within it
_WIDTH, _MOST_FRAMES = 512, 2000


def narrowness(audio: Audio) -> float:
    """1 if only the telephone band is filled, and 0 if more is, or if the rate holds no more."""
    if audio.rate < 2 * _ABOVE[1]:
        return 0.0
    frames = np.pad(audio.samples, (0, -len(audio.samples) % _WIDTH)).reshape(-1, _WIDTH)
    power = power_spectra(frames[:: len(frames) // _MOST_FRAMES + 1], np.blackman(_WIDTH), _WIDTH)
    hertz = np.fft.rfftfreq(_WIDTH, 1 / audio.rate)
    within, above = (power[:, (a <= hertz) & (hertz <= b)].mean() for a, b in (_TELEPHONE, _ABOVE))
    level = 10 * np.log10((above + 1e-30) / (within + 1e-30))
    return float(np.interp(level, [_NARROW_DB, _WIDE_DB], [1, 0]))


def length_faults(speech_seconds: float) -> list[str]:
    """Each fault, here and below, ends a sentence that starts with the recording's name."""
    text = f"has only {speech_seconds:.1f} s of speech. Ten seconds give a steadier score."
    return [text] * (speech_seconds < SHORT_SECONDS)


def signal_faults(audio: Audio, narrow: float) -> list[str]:
    faults = []
    sizes = np.abs(audio.samples)
    # Against the peak, not full scale: clipping survives turning the volume down.
    if (share := np.mean(sizes >= 0.999 * sizes.max())) > _CLIPPED:
        faults.append(f"is clipped in {share:.1%} of its samples. Record it at a lower level.")
    if narrow == 1:
        faults.append("is narrow-band, like a telephone call, so it says less about the speaker.")
    return faults
