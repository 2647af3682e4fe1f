import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import butter, sosfilt

from ipdf_core.common.errors import InputError
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.conditions import bandwidth
from ipdf_core.frontend.quality import signal_faults
from ipdf_core.scoring.catalogue import build_ipdf
from ipdf_core.scoring.trials.run import score_all
from ipdf_core.study.figures.voices import envelope, spectrogram
from ipdf_core.verifier.recordings import from_audio, from_row
from ipdf_core.verifier.verification import Verdict, explain, verify
from ipdf_core.verifier.verifier import verifier_of
from tests.synthetic_corpus import utterance


def heard(workspace, *pieces):
    return from_audio(workspace, Audio(np.concatenate(pieces), 16_000), "it")


def test_the_judge_scores_as_the_experiment_does(trained):
    verifier, statistics = verifier_of(trained), trained.own.data
    enroll, test = statistics[50:55], statistics[55:70]
    expected = score_all(trained.own, verifier.system, enroll, test)
    assert verifier.scores(verifier.voices(enroll), verifier.voices(test)) == pytest.approx(
        expected, abs=1e-3
    )


def test_a_training_speaker_is_left_out_of_their_own_cohort(trained):
    verifier = verifier_of(trained)
    raw = verifier.model.score(verifier.system.name, *(trained.own.data[:48],) * 2)
    assert verifier.of_rows(np.array([0])).moments[0] == pytest.approx(
        [raw[0, 4:].mean(), raw[0, 4:].std(ddof=1)], abs=1e-4
    )


@pytest.mark.parametrize("seed", range(3))
def test_every_kind_of_share_sums_to_the_raw_score(trained, seed):
    verifier = verifier_of(trained)
    pause = np.zeros(20_000, np.float32)
    pair = (
        heard(trained, utterance(20, seed), pause),
        heard(trained, pause, utterance(20 + seed, 9)),
    )
    found = explain(verifier, *pair)
    statistics = [recording.statistics for recording in pair]
    raw = verifier.model.score(verifier.system.name, *statistics).item()
    assert found.raw == pytest.approx(raw, abs=1e-5)
    terms = build_ipdf(verifier.system.name, verifier.model).terms(
        *map(verifier.supervectors, statistics)
    )
    assert found.shares == pytest.approx(terms[0].sum(axis=1), abs=1e-5)
    assert [part.shares.sum() for part in found.stretches] == pytest.approx([raw] * 2, abs=1e-4)
    assert found.stretches[1].shares[:4].tolist() == [0] * 4  # the pause
    plain = verifier.model.score("gm-cosine/none/none", *statistics).item()
    assert found.uncompensated.sum() == pytest.approx(plain, abs=1e-5)
    lengths = [
        verifier.model.score(f"gm/{c}/{c}", statistics[0], statistics[0]) for c in ("fa", "none")
    ]
    assert found.removed[0] == pytest.approx(1 - (lengths[0] / lengths[1]).item(), abs=1e-3)


def test_the_stretches_of_the_same_talker_carry_the_score(trained):
    own, other = utterance(20, 1), utterance(21, 1)
    pair = heard(trained, utterance(20, 0)), heard(trained, own, other)
    part = explain(verifier_of(trained), *pair).stretches[1]
    early = part.edges[1:] <= len(own) / 16_000
    assert part.shares[early].sum() > max(part.shares[~early].sum(), 0)


def test_one_talker_beats_two_in_either_order(trained):
    verifier = verifier_of(trained)
    a, b, c = (from_row(trained, row) for row in (48, 49, 53))
    assert verify(verifier, a, b).llr > 0 > verify(verifier, a, c).llr
    assert verify(verifier, a, b).score == pytest.approx(verify(verifier, b, a).score, abs=1e-5)


def test_audio_that_changed_since_training_is_not_passed_off(trained):
    assert from_row(trained, 0, with_sound=True).sound is not None
    moved = trained.utterances.assign(path=trained.utterances["path"].iloc[-1])
    changed = replace(trained, own=replace(trained.own, utterances=moved))
    recording = from_row(changed, 0, with_sound=True)
    assert recording.sound is None
    assert "changed since training" in recording.warnings[-1]


@pytest.mark.parametrize(
    ("ratio", "words"),
    [
        (1234, "1,200 times as likely from one speaker"),
        (870_000, "870,000 times"),
        (1 / 2.5, "2.5 times as likely from two speakers"),
        (1.5, "about as likely"),
    ],
)
def test_the_ratio_in_words(ratio, words):
    assert words in Verdict(0, math.log(ratio)).sentence


def test_faults(trained):
    hiss = np.random.default_rng(0).normal(0, 0.1, 64_000).astype(np.float32)
    speech = utterance(1, 9, syllables=40)[:64_000] + hiss / 50
    speech = np.tile(speech, 2)
    telephone = sosfilt(butter(16, 3400, fs=16_000, output="sos"), speech).astype(np.float32)
    assert heard(trained, speech).faults == ()
    assert "clipped" in heard(trained, speech.clip(-0.1, 0.1) / 10).warnings[0]
    assert "narrow-band" in heard(trained, telephone).warnings[0]
    assert (
        "narrow-band"
        in signal_faults(Audio(speech, 8_000), bandwidth(Audio(speech, 8_000).at_rate(16_000)))[0]
    )
    assert signal_faults(Audio(speech, 8_000), bandwidth(Audio(speech, 8_000))) == []
    assert "only 0." in heard(trained, speech[:16_000]).warnings[0]
    for nothing in (hiss, 0 * speech, speech[:100]):
        with pytest.raises(InputError, match="no speech"):
            heard(trained, nothing)


def test_a_tone_is_drawn_at_its_pitch_and_level():
    audio = Audio(0.5 * np.sin(2 * np.pi * 1000 * np.arange(32_000) / 16_000), 16_000)
    _, hertz, levels = spectrogram(audio)
    assert set(hertz[levels.argmax(axis=0)]) == {1000}
    _, low, high = envelope(audio)
    assert np.allclose([-low, high], 0.5)
