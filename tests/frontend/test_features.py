import kaldi_native_fbank as knf
import numpy as np
import pytest

from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.cepstra import cepstra, deltas
from ipdf_core.frontend.features import FrontEnd
from tests.synthetic_corpus import utterance


def kaldi_mfcc(samples, front_end):
    options = knf.MfccOptions()
    options.frame_opts.samp_freq, options.frame_opts.dither = front_end.rate, 0
    options.mel_opts.num_bins = front_end.filters
    options.mel_opts.low_freq, options.mel_opts.high_freq = front_end.band
    options.num_ceps, options.use_energy = front_end.cepstra, False
    computer = knf.OnlineMfcc(options)
    computer.accept_waveform(front_end.rate, samples * 32768)
    computer.input_finished()
    return np.array([computer.get_frame(t) for t in range(computer.num_frames_ready)])


@pytest.mark.parametrize("front_end", [FrontEnd(), FrontEnd(rate=8000, filters=24)])
def test_mfcc_matches_kaldi(front_end):
    samples = utterance(1, 0, front_end.rate, syllables=40) + np.float32(0.01)
    sound = Audio(samples, front_end.rate)
    ours = cepstra(sound, front_end.cepstra, front_end.filters, front_end.band)
    np.testing.assert_allclose(ours, kaldi_mfcc(samples, front_end), atol=0.02)


def test_deltas_of_a_ramp():
    slopes = deltas(3.0 * np.arange(8)[:, None])[:, 0]
    assert slopes == pytest.approx([1.5, 2.4, 3, 3, 3, 3, 2.4, 1.5])


def test_frames_are_normalised_and_ignore_gain():
    samples = utterance(2, 0)
    frames = FrontEnd().frames(Audio(samples, 16_000))
    assert frames.shape[1] == 60
    assert frames.mean(axis=0) == pytest.approx(0, abs=1e-4)
    np.testing.assert_allclose(FrontEnd().frames(Audio(samples / 2, 16_000)), frames, atol=1e-2)


def test_pauses_are_dropped():
    speech = utterance(3, 0)
    hiss = 3e-4 * np.random.default_rng(0).standard_normal(16_000).astype(np.float32)
    _, kept = FrontEnd().analyse(Audio(np.concatenate([hiss, speech, 0 * hiss]), 16_000))
    assert not kept[:95].any()
    assert not kept[-95:].any()
    assert kept[100:-100].mean() > 0.7


@pytest.mark.parametrize("samples", [np.zeros(16_000), np.full(16_000, 0.01), np.ones(100)])
def test_silence_gives_no_frames(samples):
    assert FrontEnd().frames(Audio(samples.astype(np.float32), 16_000)).shape == (0, 60)
