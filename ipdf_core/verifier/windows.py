"""Short windows of a recording's speech, and whether they fall into two voices."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ipdf_core.calibration.ratios import CONTRAST
from ipdf_core.common.arrays import Array
from ipdf_core.common.parallel import in_threads
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.cepstra import HOP_SECONDS
from ipdf_core.frontend.features import Cepstra
from ipdf_core.frontend.speech import speech_frames
from ipdf_core.scoring.trials.splits import evenly
from ipdf_core.verifier.model import VoiceModel

WIDTH = 150  # frames of speech
_MOST, _FEWEST = 48, 2  # windows that are looked at; windows of a voice
_LEAST_GAP = 0.05  # between cosines; a smaller one may be chance


def windows_of(
    model: VoiceModel, audio: Audio, found: Array | None
) -> tuple[Array, Callable[[slice], Any]]:
    """The 10 ms frames that are speech, (T,), and what gives a row of data for a stretch of them.

    The frames of cepstra that were `found` in the whole recording are used again.
    """
    representation = model.representation
    if isinstance(extractor := representation.extractor, Cepstra):
        frames = extractor(audio) if found is None else found
        speech = np.flatnonzero(extractor.front_end.speech(audio))
        return speech, lambda part: representation.row_of(frames[part])
    speech = np.flatnonzero(speech_frames(audio))
    return speech, lambda part: representation.extract(only(audio, speech[part]))


def only(audio: Audio, frames: Array) -> Audio:
    hop = int(audio.rate * HOP_SECONDS)
    return Audio(audio.samples[(frames[:, None] * hop + np.arange(hop)).ravel()], audio.rate)


def contrast(model: VoiceModel, audio: Audio, found: Array | None = None) -> float:
    """Divides the windows in two: how much of their likeness is lost from one part to the other."""
    speech, row = windows_of(model, audio, found)
    starts = evenly(np.arange(0, len(speech) - WIDTH + 1, WIDTH), _MOST)
    if (count := len(starts)) < 2 * _FEWEST:
        return 0.0
    rows = list(in_threads(lambda start: row(slice(start, start + WIDTH)), starts))
    points, apart = model.points(rows[0].joined(rows))[0], ~np.eye(count, dtype=bool)
    cosines = np.where(apart, products := points @ points.T, products[apart].mean())
    centring = np.eye(count) - 1 / count
    places = np.argsort(np.argsort(np.linalg.eigh(centring @ cosines @ centring)[1][:, -1]))

    def divided(size: int) -> tuple[float, float]:
        first = places < size
        together = first[:, None] == first
        within, between = cosines[together & apart].mean(), cosines[~together].mean()
        looser = min(cosines[np.outer(part, part) & apart].mean() for part in (first, ~first))
        lost = 1 - between / max(within, _LEAST_GAP) if looser - between > _LEAST_GAP else 0
        return (within - between) * np.sqrt(size * (count - size)), float(lost)

    return max(map(divided, range(_FEWEST, count - _FEWEST + 1)))[1]


def has_several_voices(model: VoiceModel, audio: Audio, found: Array) -> bool:
    return contrast(model, audio, found) > (model.ratios.contrast if model.ratios else CONTRAST)
