"""How a recording was saved must not move its features or its scores."""

import io
import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.signal import resample, resample_poly, welch

from ipdf_core import Workspace
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.cepstra import cepstra, filter_energies, white_noise
from ipdf_core.frontend.channels.simulator import Simulator
from ipdf_core.frontend.features import FrontEnd
from ipdf_core.io.audio.reading import read_audio
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.run import score_all
from ipdf_core.workspace.recordings import recipe_of, simulator_of
from tests.synthetic_corpus import utterance

RATE = 16_000
FORMS = [(16_000, "PCM_16", 1), (8000, "PCM_16", 1), (48_000, "PCM_24", 1), (16_000, "PCM_16", 0.1)]


def call(audio):
    """In floating point, with nothing at all above 4 kHz."""
    whole_seconds = Audio(audio.samples[: int(audio.seconds) * RATE], RATE)
    return Simulator(realistic=False).degrade(whole_seconds, "telephone").audio


def saved(audio, rate, subtype, peak):
    samples = resample(audio.samples, int(audio.seconds) * rate)
    samples *= 0.9 * peak / np.abs(samples).max()
    soundfile.write(file := io.BytesIO(), samples, rate, subtype, format="WAV")
    file.seek(0)
    return read_audio(file)


@pytest.mark.parametrize("normalise", ["mean-variance", "none"])
@pytest.mark.parametrize(("rate", "subtype", "peak"), FORMS)
def test_a_call_gives_the_same_frames_in_any_file(rate, subtype, peak, normalise):
    audio, front_end = call(Audio(utterance(1, 0), RATE)), FrontEnd(vad=False, normalise=normalise)
    frames, again = front_end.frames(audio), front_end.frames(saved(audio, rate, subtype, peak))
    assert np.mean(np.abs(again - frames) / frames.std(axis=0)) < 0.04


@pytest.mark.parametrize("scale", ["mel", "linear"])
def test_the_floor_is_as_loud_as_white_noise(scale):
    hiss = np.random.default_rng(0).standard_normal(60 * RATE).astype(np.float32)
    energies = filter_energies(Audio(hiss, RATE), 30, (100, 7600), scale)
    expected = white_noise(RATE, 30, (100, 7600), scale)
    np.testing.assert_allclose(energies.mean(axis=0), expected, rtol=0.08)


def test_a_stored_front_end_that_names_no_floor_has_none():
    settings = asdict(FrontEnd(deltas=0, vad=False, normalise="none"))
    del settings["floor_db"]
    audio = Audio(utterance(1, 0), RATE)
    kaldi = cepstra(audio, 20, 30, (20, 7600))
    np.testing.assert_array_equal(FrontEnd.stored(settings).frames(audio), kaldi)


def test_copies_have_a_files_rounding_unless_their_recipe_is_older():
    recipe = json.loads(recipe_of(0, {}, None, None))
    older = {name: value for name, value in recipe.items() if name != "realistic"}
    audio, values = Audio(utterance(1, 0, syllables=60), RATE), []
    for each in (recipe, older):
        heard = simulator_of(json.dumps(each)).for_training().degrade(audio, "telephone").audio
        values.append(len(np.unique(heard.samples)))
    assert values[0] <= 2**15 < values[1]


def test_only_training_hears_lines_that_differ_outside_the_band():
    hiss = Audio(np.random.default_rng(0).standard_normal(RATE).astype(np.float32), RATE)

    def leaks(simulator):
        """The range of what lines leave of 100 Hz and of 5 kHz, against 1 kHz, in dB."""
        calls = [
            simulator.degrade(hiss, "landline", session).audio.samples for session in range(30)
        ]
        powers = 10 * np.log10(welch(np.array(calls), RATE, nperseg=800)[1][:, [5, 250, 50]])
        return np.ptp(powers[:, :2] - powers[:, 2:], axis=0)

    assert (leaks(Simulator().for_training()) > 15).all()
    assert (leaks(Simulator().for_trials()) == 0).all()
    assert (leaks(Simulator(realistic=False).for_training()) == 0).all()


@pytest.mark.slow
def test_strangers_on_the_telephone_stay_strangers_in_a_file(shared):
    table = pd.read_csv(shared / "librispeech/manifest.csv").query("split == 'test' and sex == 'm'")
    paths = table.drop_duplicates("speaker")["path"][:14]
    calls = [call(read_audio(shared / "librispeech" / path)) for path in paths]
    demo = Workspace.open(":channels").representation()

    def cosines(recordings):
        rows = [demo.extract(audio) for audio in recordings]
        rows = rows[0].joined(rows)
        scores = score_all(demo, System("gm/nap/nap", "none"), rows, rows)
        return (scores / np.sqrt(np.outer(*[np.diag(scores)] * 2)))[np.triu_indices(14, 1)]

    plain = cosines(calls)
    for form in FORMS:
        again = cosines([saved(audio, *form) for audio in calls])
        assert again.mean() < 0.05
        assert again == pytest.approx(plain, abs=0.02)
    # Joining the samples with straight lines is the crudest way to raise a call's rate.
    joined = [resample_poly(audio.samples[::2], 2, 1, window=[0.25, 0.5, 0.25]) for audio in calls]
    assert cosines([Audio(samples, RATE) for samples in joined]).mean() < 0.08
