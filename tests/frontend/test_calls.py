"""Which recordings have a person on each side. benchmarks/calls.py counts them on real speech."""

import numpy as np
import pytest
import soundfile

from ipdf_core.io.audio.calls import SeveralSides, read_voice, sides_of
from tests.synthetic_calls import CALLS, RATE, STEREO, turns
from tests.synthetic_codecs import encoded
from tests.synthetic_corpus import utterance

A, B = (utterance(speaker, 0, syllables=24) for speaker in (1, 2))


def saved(samples, folder):
    soundfile.write(path := folder / "take.wav", 0.7 * samples / np.abs(samples).max(), RATE)
    return path


@pytest.mark.parametrize("kind", CALLS)
def test_a_call_is_not_mixed(kind, tmp_path):
    path = saved(CALLS[kind](A, B, np.random.default_rng(0)), tmp_path)
    with pytest.raises(SeveralSides, match=r"1 \(left\) and 2 \(right\).*--channel 2"):
        read_voice(path, None, "take.wav")
    assert np.array_equal(read_voice(path, 1, "take.wav").samples, soundfile.read(path)[0][:, 1])


@pytest.mark.parametrize("kind", STEREO)
def test_one_source_has_no_sides(kind, tmp_path):
    assert sides_of(saved(STEREO[kind](A, B, np.random.default_rng(0)), tmp_path)) == ()


@pytest.mark.parametrize("form", [("mp3", "libmp3lame"), ("ogg", "libopus")])
def test_a_joint_stereo_codec_changes_neither(form, tmp_path):
    for samples, sides in ((turns(A, B, None), (0, 1)), (np.outer(A, [1, 0.05]), ())):
        (tmp_path / "take").write_bytes(encoded(samples, RATE, *form))
        assert sides_of(tmp_path / "take") == sides


def test_among_many_channels_those_with_voices_are_offered(tmp_path):
    assert sides_of(saved(np.insert(turns(A, B, None), 1, 0, axis=1), tmp_path)) == (0, 2)


@pytest.mark.parametrize("length", [0, 1, 700, 4000])
def test_a_moment_of_stereo_has_no_sides(length, tmp_path):
    soundfile.write(tmp_path / "take.wav", np.column_stack([A[:length], B[:length]]), RATE)
    assert sides_of(tmp_path / "take.wav") == ()
