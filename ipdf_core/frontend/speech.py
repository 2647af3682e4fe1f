"""Find the frames that hold speech, whatever the recording's level.

A voice is periodic, which noise is not. Its harmonics glide, where an instrument holds its notes.
And its envelope changes from sound to sound, which that of a tone, a buzz or a siren does not.
"""

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.cepstra import HOP_SECONDS, cepstra, frame_levels
from ipdf_core.frontend.voicing import Voicing, voicing

SILENCE_DB = -80.0

_CONTEXT = 401  # frames over which the cues are averaged
_REACH = 80  # frames from a vowel within which a loud sound is taken for a consonant
_FEWEST_VOICED = 10
_HELD = 0.78  # over 50 ms: speech averages 0.6, speech in a room 0.7 and music 0.9
_HELD_VOWEL = 0.95
_MONOTONE, _HELD_LONG = 0.16, 0.8  # the spread of log pitch, and harmonics held over 120 ms
_SHAPE_DB = 1.8  # the envelope's variation: 5 in clean speech, and 3 in as much noise as speech
_ONE_NOTE, _VOWELS_DB = 0.1, 3.5  # on a single note, no instrument varies as much as vowels do
_PURE = 0.9
_WORD_FRAMES, _WORD_HELD = 150, 0.7
_WORD_COLOUR = 4.0  # the variation of the cepstra; chance gives a burst of noise about 3
_LEAST_SHARE = 0.4  # of the periodic frames, that behave as a voice does


@memoised()
def speech_frames(audio: Audio, vouched: bool = False) -> Array:
    """The loud frames near a voice's vowels, (T,) bool.

    A few people hold their vowels as an instrument holds its notes. Where the recording is
    `vouched` for as somebody's speech, they get the benefit of the doubt: dropping such trials
    would flatter a system.
    """
    speech = np.zeros(len(levels := frame_levels(audio)), bool)
    if not len(levels):
        return speech
    cues = voicing(audio, len(levels))
    possible, likely = _like_a_voice(cues)
    voiced = cues.voiced & likely
    if _is_one_word(audio, cues):
        voiced |= cues.loud
    # A few bars of any long piece of music pass for a voice.
    if voiced.sum() <= _LEAST_SHARE * cues.voiced.sum():
        voiced = cues.voiced & possible & vouched
    if voiced.any():
        near = maximum_filter1d(voiced, 2 * _REACH + 1)
        speech[near] = loud_frames(levels[near], levels[near].max() + SILENCE_DB)
    return speech


def seconds_of_speech(audio: Audio, name: str) -> float:
    """A recording with under 0.1 s is refused, whichever front end goes on to analyse it."""
    if (frames := int(speech_frames(audio.at_rate(8000)).sum())) < _FEWEST_VOICED:
        raise InputError(
            f"{name} has no speech, or under 0.1 s of it: it seems to be silence, noise, a tone or "
            "music. Check the microphone, or choose another recording."
        )
    return frames * HOP_SECONDS


def loud_frames(levels: Array, silence: float = SILENCE_DB) -> Array:
    """Frames in the top three quarters of the range from the pauses to the peaks; (T,) in dB."""
    audible = levels > silence
    if not audible.any():
        return audible
    pauses, peaks = np.percentile(levels[audible], [5, 99])
    return audible & (levels > peaks - np.clip(0.75 * (peaks - pauses), 10, 40))


def _is_one_word(audio: Audio, cues: Voicing) -> bool:
    """A word such as "six" may lack a clear pitch. Unlike a burst of noise, it changes colour."""
    if cues.span > _WORD_FRAMES:
        return False
    if not len(levels := frame_levels(audio := audio.at_rate(8000))):
        return False
    loudest = cepstra(audio, 10, 24, (20, 3800))[levels > levels.max() - 15]
    colour = uniform_filter1d(loudest[:, 1:], 5, axis=0)
    changing = colour.var(axis=0).mean() > _WORD_COLOUR**2
    return bool(changing and cues.held(5)[cues.loud].mean() < _WORD_HELD)


def _like_a_voice(cues: Voicing) -> tuple[Array, Array]:
    """Whether the periodic frames around each frame may be a voice, and whether they also move as
    one does; both (T,) bool."""
    near, nearer = _Around(cues.voiced, _CONTEXT), _Around(cues.voiced, _CONTEXT // 4)
    # One word may be one steady vowel, so less is asked of a sound of under two seconds.
    asked = min(cues.span / 200, 1)
    held = near.mean(cues.held(5))
    gliding = held < np.interp(asked, [0.3, 1], [_HELD_VOWEL, _HELD])
    # A monotone voice holds its pitch as well, but it plays no tune, and soon changes its vowel.
    monotone = near.mean(nearer.spread(cues.pitch)) < _MONOTONE
    monotone &= near.mean(cues.held(12)) < _HELD_LONG
    variation = near.spread(uniform_filter1d(cues.shape, 5, axis=0))
    one_note = near.spread(cues.pitch) < _ONE_NOTE  # so no tune, though perhaps a sustained vowel
    monotone |= one_note & (variation > _VOWELS_DB)
    changing = variation > _SHAPE_DB * asked
    harmonic = near.mean(cues.purity) < _PURE
    voice = (near.count >= _FEWEST_VOICED * asked) & harmonic & changing
    return voice & (one_note | (held < _HELD_VOWEL)), voice & (gliding | monotone)


class _Around:
    """Statistics over the `chosen` frames in a window of `width` frames around each frame."""

    def __init__(self, chosen: Array, width: int) -> None:
        self._chosen, self._width = chosen, width
        self.count = self._total(chosen).round()

    def mean(self, values: Array) -> Array:
        return self._total(values) / self.count.clip(1)

    def spread(self, values: Array) -> Array:
        """The standard deviation (T,) of (T,) values, or its root mean square over (T, K)."""
        variances = np.atleast_2d(self.mean(np.square(values)) - np.square(self.mean(values)))
        return np.sqrt(variances.mean(axis=0).clip(0))

    def _total(self, values: Array) -> Array:
        chosen = np.where(self._chosen, values.T, 0).astype(np.float64)
        return uniform_filter1d(chosen, self._width, mode="constant") * self._width
