"""Tell a call, which has a person on each side, from stereo of one source.

With one source, a side is a louder or softer copy of the other. If the left is at most g dB above
the right, the right is at most -g dB above the left, so the two greatest leads add up to about
nothing, whatever the gains. In a call, each side has moments far above the other.
"""

from collections.abc import Iterable
from itertools import combinations

import numpy as np
import scipy

from ipdf_core.common.arrays import Array

APART_DB = 15.0  # benchmarks/calls.py measures both kinds of recording against it

_FRAME_SECONDS = 0.04
_EDGES_HZ = np.geomspace(300, 3400, 17)  # of bands that every telephone passes
_ABOVE_NOISE_DB, _BELOW_PEAK_DB = 8, 30  # where a side's own sound lies
_DELAY_FRAMES = 2  # by which one microphone may lag another
_DECAY_DB = 3.0  # a frame: a room that takes 0.8 s to fall by 60 dB
_FEWEST_FRAMES, _LEAST_SHARE = 6, 0.01  # of a side's own sound, for which its lead must hold


def band_levels(blocks: Iterable[Array], rate: int, channels: int) -> Array:
    """(channels, bands, T) in dB, from blocks of samples (n, channels)."""
    width = round(rate * _FRAME_SECONDS)
    window = np.hanning(width).astype(np.float32)
    edges = np.round(_FRAME_SECONDS * _EDGES_HZ[rate / 2 >= _EDGES_HZ]).astype(int)
    parts = [np.zeros((channels, 0, len(edges) - 1), np.float32)]
    for block in blocks:
        count = len(block) // width
        frames = np.nan_to_num(block[: count * width], posinf=0, neginf=0).T.reshape(
            channels, count, width
        )
        spectra = scipy.fft.rfft(frames * window)[..., : edges[-1]]
        parts.append(np.add.reduceat(np.square(np.abs(spectra)), edges[:-1], axis=-1))
    powers = np.concatenate(parts, axis=1).swapaxes(1, 2)
    # Over three frames, since a room makes a single one's level a matter of chance.
    return 10 * np.log10(scipy.ndimage.uniform_filter1d(powers, 3).clip(1e-20))


def distances(levels: Array) -> dict[tuple[int, int], float]:
    """For each pair of channels, the sum of their leads over each other, in dB.

    It is what a quarter of the bands reach, since noise may hide the rest. It is -inf where one
    channel has only silence or steady noise.
    """
    if levels.shape[-1] < _FEWEST_FRAMES:
        return {}
    noise, peak = np.percentile(levels, [10, 99], axis=-1, keepdims=True)
    own = (levels > noise + _ABOVE_NOISE_DB) & (levels > peak - _BELOW_PEAK_DB)
    ranks = np.maximum(_FEWEST_FRAMES, _LEAST_SHARE * own.sum(axis=-1, keepdims=True)).astype(int)
    explained = _lingering(levels)

    def lead(side: int, other: int) -> Array:
        leads = np.sort(np.where(own[side], levels[side] - explained[other], -np.inf))
        return np.take_along_axis(leads, -ranks[side], axis=-1)

    pairs = combinations(range(len(levels)), 2)
    return {
        (a, b): float(np.quantile(lead(a, b) + lead(b, a), 0.75, method="lower")) for a, b in pairs
    }


def _lingering(levels: Array) -> Array:
    """The most that a sound could give at another microphone of the same gain, late or echoed."""
    fallen = _DECAY_DB * np.arange(levels.shape[-1])
    echoed = np.maximum.accumulate(levels + fallen, axis=-1) - fallen
    return scipy.ndimage.maximum_filter1d(echoed, 2 * _DELAY_FRAMES + 1)
