import math
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ipdf_core.calibration.calibration import bounded
from ipdf_core.frontend import conditions
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.channels.simulator import Simulator
from ipdf_core.io.audio.reading import read_audio
from ipdf_core.verifier.identification import Ranking, shared_lift
from ipdf_core.verifier.ratios.fitting import assumed_calibration
from ipdf_core.verifier.ratios.plain import plain_calibration
from ipdf_core.verifier.recordings import from_audio
from ipdf_core.verifier.verification import verify
from ipdf_core.verifier.verifier import verifier_of
from ipdf_core.workspace.workspace import Workspace
from tests.synthetic_corpus import utterance

RELEASED = Path(__file__).parents[1] / "workspace/format-1"


@pytest.fixture(scope="module")
def demo():
    return Workspace.open()


@pytest.fixture(scope="module")
def women(shared):
    """Eight seconds of each of six trial speakers, and the first again in another session."""
    table = pd.read_csv(shared / "librispeech/manifest.csv").query(
        "split != 'train' and sex == 'f'"
    )
    rows = table.drop_duplicates("session")
    paths = [*rows.drop_duplicates("speaker")["path"][:6], rows["path"].iloc[1]]
    assert rows["speaker"].iloc[0] == rows["speaker"].iloc[1]
    return [read_audio(shared / "librispeech" / path, end=8) for path in paths]


def test_the_bound_keeps_small_ratios_and_their_order():
    ratios = np.exp(bounded(np.array([-50, -5, 0, 5, 50]), np.array([99, 999])))
    assert ratios[[0, 2, 4]] == pytest.approx([1 / 100, 1, 1000], rel=0.01)
    assert (np.diff(ratios) > 0).all()


def test_a_ratio_shrinks_and_is_then_withheld_beyond_the_calibration():
    fitted = assumed_calibration(plain_calibration(Workspace.open(RELEASED).own), 4)
    inputs = np.tile(fitted.channels.typical, (4, 1))
    inputs[:, 0] = np.log([600, 2, 2**0.5, 1])  # seconds of speech; the range starts at 2
    llrs = fitted.llr_on_channels(
        np.full(4, 5.0), np.zeros(4), inputs, fitted.channels.typical[None]
    )
    assert llrs[1:] / llrs[1] == pytest.approx([1, 0.5, 0])
    assert llrs[0] > llrs[1] > 0  # a few seconds are discounted
    assert ["less speech" in fitted.channels.reason(row) for row in inputs[[0, 3]]] == [False, True]


def test_conditions_are_measured_whatever_the_level():
    rng, time = np.random.default_rng(0), np.arange(64_000) / 16_000
    bursts = rng.normal(size=len(time)) * np.where(time % 1 < 0.5, 1, 0.1)
    for gain in (1, 1e-4):
        audio = Audio((gain * bursts).astype(np.float32), 16_000)
        assert conditions.signal_to_noise(audio) == pytest.approx(20, abs=2)
        assert conditions.bandwidth(audio) == pytest.approx(0, abs=0.5)
    line = conditions.through_standard_line(audio)
    assert [conditions.bandwidth(each) for each in conditions.stand_ins(line)] == [-50, -50]


@pytest.mark.parametrize("channel", ["noise", "room", "landline"])
def test_strangers_on_one_channel_are_not_taken_for_one_speaker(demo, women, channel):
    simulator, verifier = Simulator(3).for_trials(), verifier_of(demo)
    sounds = [simulator.degrade(a, channel, "one", str(n)).audio for n, a in enumerate(women[:6])]
    voices = verifier.of_recordings([from_audio(demo, audio, "") for audio in sounds])
    pairs = np.triu_indices(6, 1)
    assert verifier.calibration.llr(verifier.scores(voices, voices))[pairs].mean() > 1
    llrs = verifier.llrs(voices, voices)
    assert llrs == pytest.approx(llrs.T, abs=1e-3)
    assert llrs[pairs].mean() < 0
    assert llrs[pairs].max() < math.log(100)


def test_clean_speech_keeps_its_ratio_when_turned_down(demo, women):
    verifier, first = verifier_of(demo), from_audio(demo, women[0], "a")
    quiet = replace(women[6], samples=women[6].samples / 100)
    loud, soft = (
        verify(verifier, first, from_audio(demo, each, "b")) for each in (women[6], quiet)
    )
    assert loud.llr > 1 > verify(verifier, first, from_audio(demo, women[1], "c")).llr
    assert soft.llr == pytest.approx(loud.llr, abs=0.05)


@pytest.mark.slow
def test_a_workspace_saves_its_calibration_and_reads_it_back(trained, tmp_path):
    pair = [from_audio(trained, Audio(utterance(30, take), 16_000), "") for take in (0, 1)]
    expected = verify(verifier_of(trained), *pair).llr
    assert (trained.folder / "results/conditions.npz").exists()
    copy = Workspace.open(shutil.copytree(trained.folder, tmp_path / "copy"))
    assert verify(verifier_of(copy), *pair).llr == pytest.approx(expected)


@pytest.mark.parametrize(
    ("ratios", "outcome", "probability"),
    [
        ([96, 0.5, 0.5], "named", 0.96),
        ([6, 0.5, 0.5], "narrow", 0.6),
        ([50, 46, 1], "narrow", 0.5),
        ([2, 2, 1], "unsure", 0.25),
        ([1, 1, 1], "unsure", 1 / 6),
        ([0.1, 0.05, 0.05], "stranger", 1 / 32),
    ],
)
def test_a_narrow_pass_reads_as_narrow(ratios, outcome, probability):
    ranking = Ranking(np.array(list("abc")), np.log(ratios), np.log(ratios))
    assert (ranking.outcome, ranking.probability) == (outcome, pytest.approx(probability))


def test_a_gallery_that_all_resembles_the_recording_shows_a_shared_channel():
    assert shared_lift(np.array([6, 4, 3, 3, 1])) == 3
    assert shared_lift(np.array([6, 1, -2, -3, -3])) == shared_lift(np.array([6, 5])) == 0


def test_a_long_recordings_ratio_rests_on_an_excerpt_and_its_score_on_all(demo):
    heard = from_audio(demo, Audio(np.tile(utterance(12, 0, syllables=30), 8), 16_000), "", False)
    assert heard.analysis.versions[0].counts.sum() == pytest.approx(2500, rel=0.15)
    assert heard.statistics.counts.sum() > 3500


def test_without_its_audio_a_released_workspace_withholds_on_telephone_speech():
    released = Workspace.open(RELEASED)
    fitted = assumed_calibration(plain_calibration(released.own), 4)
    inputs = np.array([[2, -20, 40, 0], [2, conditions.NARROW_DB, 40, 0]])
    assert fitted.channels.trust(inputs).tolist() == [1, 0]
    assert "narrower band" in fitted.channels.reason(inputs[1])
