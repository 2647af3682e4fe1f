import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import butter, sosfilt

from ipdf_core.common.errors import InputError
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.quality import narrowness
from ipdf_core.scoring.catalogue import build_ipdf
from ipdf_core.study.figures.voices import envelope, spectrogram
from ipdf_core.verifier.explanation import explain
from ipdf_core.verifier.model import model_of
from ipdf_core.verifier.recordings import from_audio, from_row
from ipdf_core.verifier.verification import Verdict, verify
from tests.synthetic_corpus import utterance


def heard(workspace, *pieces):
    return from_audio(
        model_of(workspace), Audio(np.concatenate(pieces), 16_000), "it", with_sound=True
    )


def test_the_score_is_normalised_against_the_other_training_speakers(trained):
    model = model_of(trained)
    cosines = trained.model.score("gm-cosine/nap/nap", trained.own.data[:], trained.own.data[:])
    # Row 0 is of a training speaker, whose four utterances are left out of the reference.
    usual = (np.sort(cosines[0, 4:48])[22:].mean() + np.sort(cosines[50, :48])[24:].mean()) / 2
    chance, sides = 1 / trained.model.size, (cosines[0, 4:48], cosines[50, :48])
    floors = (0.01 + 40 * chance) * np.minimum([1 - side.mean() for side in sides], 1)
    pooled = [(len(s) * s.var() + 8 * chance + 0.0025) / (len(s) + 3) for s in sides]
    variance = np.mean(pooled + floors**2)
    verdict = verify(model, from_row(model, 0), from_row(model, 50))
    assert verdict.score == pytest.approx((cosines[0, 50] - usual) / math.sqrt(variance), abs=1e-3)
    assert "reference of 12 other people" in verdict.sentence


def test_a_new_recording_has_no_reference_unless_one_is_given(trained):
    model, pair = model_of(trained), [heard(trained, utterance(20, take)) for take in (0, 1)]
    alone, referenced = verify(model, *pair), verify(model, *pair, model.population)
    assert alone.score == pytest.approx(explain(model, *pair).raw, abs=1e-5)
    assert "within 10:1" in alone.sentence and "would allow more" in alone.sentence
    assert 0 < alone.llr < math.log(10) and referenced.people == 12


@pytest.mark.parametrize("seed", range(3))
def test_every_kind_of_share_sums_to_the_raw_score(trained, seed):
    verifier = model_of(trained)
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
        *map(verifier.model.supervectors, statistics)
    )
    assert found.shares == pytest.approx(terms[0].sum(axis=1), abs=1e-5)
    assert [part.shares.sum() for part in found.stretches] == pytest.approx([raw] * 2, abs=1e-4)
    assert found.stretches[1].shares[:4].tolist() == [0] * 4  # the pause
    plain = verifier.model.score("gm-cosine/none/none", *statistics).item()
    assert found.uncompensated.sum() == pytest.approx(plain, abs=1e-5)
    after, across, before = (
        verifier.model.score(f"gm/{pair}", statistics[0], statistics[0]).item()
        for pair in ("nap/nap", "nap/none", "none/none")
    )
    assert found.removed[0] == pytest.approx((before + after - 2 * across) / before, abs=1e-3)


def test_the_stretches_of_the_same_talker_carry_the_score(trained):
    own, other = utterance(20, 1), utterance(21, 1)
    pair = heard(trained, utterance(20, 0)), heard(trained, own, other)
    part = explain(model_of(trained), *pair).stretches[1]
    early = part.edges[1:] <= len(own) / 16_000
    assert part.shares[early].sum() > max(part.shares[~early].sum(), 0)


def test_one_talker_beats_two_in_either_order(trained):
    verifier = model_of(trained)
    a, b, c = (from_row(model_of(trained), row) for row in (48, 49, 53))
    assert verify(verifier, a, b).llr > 0 > verify(verifier, a, c).llr
    assert verify(verifier, a, b).score == pytest.approx(verify(verifier, b, a).score, abs=1e-5)


def test_audio_that_changed_since_training_is_not_passed_off(trained):
    assert from_row(model_of(trained), 0, with_sound=True).sound is not None
    moved = trained.utterances.assign(path=trained.utterances["path"].iloc[-1])
    changed = replace(trained, own=replace(trained.own, utterances=moved))
    recording = from_row(model_of(changed), 0, with_sound=True)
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
    assert narrowness(Audio(speech, 8_000).at_rate(16_000)) == 1
    assert narrowness(Audio(speech, 8_000)) == narrowness(Audio(hiss / 1e4, 16_000)) == 0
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
