from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ipdf_core.common.errors import InputError
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.features import FrontEnd
from ipdf_core.frontend.speech import require_speech
from ipdf_core.io.audio.reading import read_audio
from ipdf_core.workspace.workspace import Workspace
from tests.synthetic_corpus import utterance
from tests.synthetic_sounds import RATE, SOUNDS, sound


def kept(samples, detector="voice"):
    return FrontEnd(detector=detector).analyse(Audio(samples.astype(np.float32), RATE))[1]


@pytest.mark.parametrize("kind", SOUNDS)
def test_other_sounds_are_not_speech(kind):
    assert kept(sound(kind), "energy").any()
    assert not kept(sound(kind)).any()


@pytest.mark.parametrize("decibels", [-60, -40, 40])
def test_level_does_not_matter(decibels):
    samples = utterance(4, 0, syllables=30)
    assert np.mean(kept(samples * 10 ** (decibels / 20)) == kept(samples)) > 0.99


def test_speech_between_other_sounds_is_not_refused():
    assert kept(
        np.concatenate([sound("chords"), utterance(1, 0, syllables=30), sound("hum", seconds=3)])
    ).any()


def test_real_speech_keeps_its_consonants_and_is_found_in_noise(shared):
    table = pd.read_csv(shared / "librispeech/manifest.csv").query("split == 'train'")
    rng = np.random.default_rng(0)
    for path in table["path"].iloc[::400]:
        samples = read_audio(shared / "librispeech" / path, end=6).samples
        assert kept(samples).sum() > 0.9 * kept(samples, "energy").sum()
        assert kept(samples + rng.normal(0, samples.std() / 2, len(samples))).mean() > 0.15


def test_a_released_workspace_keeps_its_detector(trained):
    released = Workspace.open(Path(__file__).parents[1] / "workspace/format-1")
    assert (released.front_end.detector, trained.front_end.detector) == ("energy", "voice")


def test_a_corpus_keeps_a_reader_who_holds_the_vowels(shared):
    audio = read_audio(shared / "librispeech/1630/73710/1630-73710-0017.opus")
    assert kept(audio.samples).mean() > 0.3


def on_one_note(formants):
    """A quarter of a second of each synthetic vowel."""
    time = np.arange(RATE // 4) / RATE
    harmonics = 120 * np.arange(1, 30)[:, None]
    gains = [sum(1 / (1 + ((harmonics - f) / 90) ** 2) for f in pair) for pair in formants]
    vowels = [(gain * np.sin(2 * np.pi * harmonics * time)).sum(axis=0) for gain in gains]
    return np.concatenate(vowels, dtype=np.float32) / 9


def test_a_level_voice_is_speech():
    samples = on_one_note([(300, 2200), (700, 1200), (400, 800), (550, 1800)] * 4)
    assert require_speech(Audio(samples, RATE), "It").sum() > 300
    with pytest.raises(InputError, match="It has no speech"):
        require_speech(Audio(sound("hum"), RATE), "It")


@pytest.mark.slow
@pytest.mark.parametrize("corpus", ["an4", "speechocean"])
def test_hardly_any_real_speech_is_refused(shared, corpus):
    table = pd.read_csv(shared / corpus / "manifest.csv", dtype=str)
    unseen = table["path"][pd.factorize(table["speaker"])[0] % 2 == 1][:340]
    assert sum(not kept(read_audio(shared / corpus / path).samples).any() for path in unseen) <= 1
