"""Synthetic "words": vowel-like buzzes whose resonances glide, said by made-up voices."""

from dataclasses import replace
from itertools import product

import numpy as np

from ipdf_core.augmented.classifier import Settings
from ipdf_core.augmented.clips import Clips
from ipdf_core.augmented.runs import ClassifierRun, clip_frames, train_and_test
from ipdf_core.common.memo import memoised
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.channels.simulator import Simulator
from ipdf_core.frontend.features import WordFrontEnd

RATE = 8000
# The first two formants, in Hz, at the start and at the end.
WORDS = {
    "ai": ((700, 1250), (400, 1950)),
    "ei": ((560, 1650), (370, 2050)),
    "oi": ((560, 1000), (400, 1900)),
    "au": ((700, 1300), (430, 1000)),
    "ou": ((560, 1080), (400, 930)),
}


def synthetic_word(word: str, voice: int, take: int, spread: float = 0.08) -> Audio:
    """A voice fixes the pitch and the size of the tract; takes vary the formants by `spread`."""
    pitch, tract = np.random.default_rng(voice).uniform((90, 0.9), (220, 1.1))
    rng = np.random.default_rng([list(WORDS).index(word), voice, take])
    time = np.linspace(0, 1, int(RATE * rng.uniform(0.25, 0.45)))
    start, end = np.array(WORDS[word]) * tract * rng.lognormal(0, spread, (2, 2))
    formants = start + np.outer(time ** rng.uniform(0.6, 1.6), end - start)
    harmonics = np.arange(pitch, 3000, pitch) * rng.uniform(0.9, 1.1)
    gains = (1 / (1 + ((harmonics - formants[..., None]) / 110) ** 2)).sum(axis=1)
    phases = 2 * np.pi * np.outer(np.arange(len(time)) / RATE, harmonics)
    voiced = (gains * np.sin(phases)).sum(axis=1) * np.sin(np.pi * time) ** 0.3
    return Audio((0.1 * voiced + rng.normal(0, 0.01, len(time))).astype(np.float32), RATE)


class NoisyWords:
    """A corpus that is made on the spot: 5 words, 4 voices and 25 takes.

    It is built to show a gain. Each take has a noise of its own, which shifts all its frames
    together, while an HMM takes every frame for new evidence.
    """

    @memoised(4)
    def run(self, settings: Settings, by_speaker: bool) -> ClassifierRun:
        front_end, shortest = WordFrontEnd(RATE), settings.topology.shortest
        said = list(product(WORDS, range(4), range(25)))
        sequences = [clip_frames(_noisy_word(*each), "", front_end, shortest) for each in said]
        words, voices, takes = map(np.array, zip(*said, strict=True))
        speakers = np.char.add("voice ", voices.astype(str))
        clips = replace(Clips.of(sequences, words), speakers=speakers)
        test = None if by_speaker else takes >= 10
        result = train_and_test(clips, test, "the later takes", settings, front_end)
        return replace(result, division=f"Synthetic words in noise. {result.division}")


def _noisy_word(word: str, voice: int, take: int) -> Audio:
    clean = synthetic_word(word, voice, take, spread=0.03)
    return Simulator().degrade(clean, "noise", session=str((word, voice, take))).audio
