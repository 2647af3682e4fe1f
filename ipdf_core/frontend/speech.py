"""Which frames to use, by their level alone; and whether a recording is speech at all.

The second is decided by a small classifier, which `benchmarks/speech.py` trains. It is set to let
nearly all speech through, so it refuses only what is clearly something else.

The range of loud frames reaches 10 to 40 dB below the peaks. The classifier has one hidden layer,
and judges up to six stretches of 3 s. It learnt from every second speaker of LibriSpeech, AN4,
speechocean762 and the Free Spoken Digit Dataset, and from the other sounds that NOTICE names.
"""

import json
from functools import cache
from importlib.resources import files
from itertools import islice

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.cepstra import HOP_SECONDS, frame_levels
from ipdf_core.frontend.spectra import cosine_transform, power_spectra

SILENCE_DB = -80.0
NO_SPEECH = (
    "has no speech, or under 0.1 s of it: it seems to be silence, noise, a tone or music. Check "
    "the microphone, or choose another recording."
)
FEWEST_FRAMES = 10
STRETCH_SECONDS = 3.0
IN_A_CORPUS = 3.0  # log odds: someone has labelled it as speech, and to drop it flatters a system
_STRETCHES = 6  # of a long recording, which are listened to
_RATE, _WIDTH, _HOP, _BINS = 8000, 320, 160, slice(6, 218)  # 40 ms, 20 ms, 100 to 3,400 Hz
_LAGS = np.array([[1], [2], [4], [8], [16]])  # frames
_ENVELOPE = 14  # cepstra; the later ones hold the harmonics


def loud_frames(levels: Array, silence: float = SILENCE_DB) -> Array:
    """Frames in the top three quarters of the range from the pauses to the peaks; (T,) in dB."""
    audible = levels > silence
    if not audible.any():
        return audible
    pauses, peaks = np.percentile(levels[audible], [5, 99])
    return audible & (levels > peaks - np.clip(0.75 * (peaks - pauses), 10, 40))


def speech_frames(audio: Audio, prior: float = 0.0) -> Array:
    """The loud frames, (T,) bool, whatever the recording's level. None, if it is not speech.

    `prior` is added to the log odds that it is.
    """
    levels = frame_levels(audio)
    loud = loud_frames(levels, levels.max(initial=-np.inf) + SILENCE_DB)
    return loud & (loud.sum() >= FEWEST_FRAMES and _is_speech(audio, loud, prior))


def require_speech(audio: Audio, name: str) -> Array:
    """The same; but a recording without any is refused, whichever extractor it is meant for."""
    if not (found := speech_frames(audio)).any():
        raise InputError(f"{name} {NO_SPEECH}")
    return found


def cues(audio: Audio) -> Array:
    """How the level, the spectrum's envelope and its harmonics move in a few seconds; (cues,).

    A voice is periodic, which noise is not. Its harmonics glide, where an instrument holds its
    notes. And its envelope changes from sound to sound, which that of a tone or a buzz does not.
    """
    samples = audio.at_rate(_RATE).samples
    samples = np.pad(samples / np.abs(samples).max(initial=1e-30), _WIDTH // 2)
    frames = sliding_window_view(samples, _WIDTH)[::_HOP]
    power = power_spectra(frames, np.hanning(_WIDTH), 512)[:, _BINS] + 1e-12
    levels = np.log10(power.sum(axis=1) / power.sum(axis=1).max()).clip(-4)
    loud = levels > -1.5
    logs = np.log(power / power.max(axis=1, keepdims=True) + 1e-4)
    cepstra = (logs - logs.mean(axis=1, keepdims=True)) @ cosine_transform(logs.shape[1])
    envelope, harmonics = cepstra[:, 1:_ENVELOPE], cepstra[:, _ENVELOPE:]
    depth = np.linalg.norm(harmonics, axis=1) + 1e-6
    harmonics = harmonics / depth[:, None]
    periodic, pure = harmonics[loud].max(axis=1), (power.max(axis=1) / power.sum(axis=1))[loud]
    found = [np.log(len(loud)), np.log(loud.sum()), levels.std(), depth[loud].mean()]
    found += [*np.percentile([periodic, pure], [20, 80], axis=1).ravel()]
    found += [*np.log(envelope[loud].std(axis=0)[[0, 1, 2, 3, 5, 8]] + 0.1)]
    later = np.minimum(np.flatnonzero(loud) + _LAGS, len(loud) - 1)
    alike = np.vecdot(harmonics[loud], harmonics[later])
    moved = np.linalg.norm(envelope[loud] - envelope[later], axis=2).mean(axis=1)
    swing = np.abs(levels[loud] - levels[later]).mean(axis=1)
    by_lag = np.column_stack([alike.mean(axis=1), alike.std(axis=1), np.log(moved + 0.1), swing])
    return np.append(found, by_lag)


def _is_speech(audio: Audio, loud: Array, prior: float) -> bool:
    """A third of the stretches will do, as between other sounds. The rest are then not heard."""
    starts, length = np.flatnonzero(loud) * HOP_SECONDS, STRETCH_SECONDS
    count = min(int(np.ptp(starts) / length) + 1, _STRETCHES)
    middles = starts[np.round((np.arange(count) + 0.5) / count * (len(starts) - 1)).astype(int)]
    firsts = (middles - length / 2).clip(0, max(audio.seconds - length, 0)) * audio.rate
    spoken = (first for first in firsts.astype(int) if _odds(audio, first) + prior > 0)
    return len([*islice(spoken, needed := -(-count // 3))]) == needed


@memoised()
def _odds(audio: Audio, first: int) -> float:
    """Log odds, less the threshold, that the stretch from this sample is speech."""
    stretch = Audio(audio.samples[first : first + int(STRETCH_SECONDS * audio.rate)], audio.rate)
    hidden, hidden_bias, output, output_bias = _classifier()
    return (np.maximum(cues(stretch) @ hidden + hidden_bias, 0) @ output + output_bias).item()


@cache
def _classifier() -> list[Array]:
    return list(map(np.array, json.loads(files(__package__).joinpath("speech.json").read_text())))
