import io

import numpy as np
import pytest
import soundfile

from ipdf_core import InputError
from ipdf_core.io.audio import reading
from ipdf_core.io.audio.reading import read_audio

RATE = 48_000
TONE = 0.5 * np.sin(2 * np.pi * 440 * np.arange(RATE) / RATE)


@pytest.mark.parametrize(
    ("container", "coding"),
    [
        ("WAV", "PCM_16"),
        ("WAV", "ULAW"),
        ("FLAC", "PCM_24"),
        ("OGG", "VORBIS"),
        ("OGG", "OPUS"),
        ("MP3", "MPEG_LAYER_III"),
        ("NIST", "PCM_16"),
    ],
)
def test_every_format_is_read_whatever_its_name(tmp_path, container, coding):
    path = tmp_path / "take.raw"
    soundfile.write(path, TONE, RATE, coding, format=container)
    for source in (path, io.BytesIO(path.read_bytes())):
        sound = read_audio(source).at_rate(8000)
        spectrum = np.abs(np.fft.rfft(sound.samples, 8000))
        assert spectrum.argmax() == 440
        assert sound.seconds == pytest.approx(1, abs=0.06)
        assert sound.samples.std() == pytest.approx(TONE.std(), rel=0.1)


def test_channels_and_segments(tmp_path):
    path = tmp_path / "call.wav"
    soundfile.write(path, np.column_stack([TONE, 0 * TONE]), RATE, "FLOAT")
    assert read_audio(path).samples == pytest.approx(TONE / 2, abs=1e-6)
    assert not read_audio(path, channel=1).samples.any()
    segment = read_audio(path, channel=0, start=0.25, end=0.5).samples
    assert segment == pytest.approx(TONE[RATE // 4 : RATE // 2], abs=1e-6)
    with pytest.raises(InputError, match="only 2 channel"):
        read_audio(path, channel=2)
    with pytest.raises(InputError, match="no samples"):
        read_audio(path, start=2)


def test_bad_files_are_named(tmp_path, monkeypatch):
    (tmp_path / "text.wav").write_text("not audio")
    soundfile.write(tmp_path / "nan.wav", [0, np.nan], RATE, "FLOAT")
    soundfile.write(tmp_path / "long.wav", np.tile(TONE, 2), RATE)
    monkeypatch.setattr(reading, "MAX_SECONDS", 1)
    causes = {"text": "damaged", "nan": "not finite", "long": "longer than", "gone": "No such file"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"{name}.wav.*{cause}"):
            read_audio(tmp_path / f"{name}.wav")


def test_real_sphere_files(shared):
    folder = shared / "formats" / "audio"
    assert read_audio(folder / "123_2alaw.sph", channel=1).samples.std() > 0
    assert read_audio(folder / "stereo.sph").seconds == 1
    with pytest.raises(InputError, match="sph2pipe"):
        read_audio(folder / "123_1ulaw_shn.sph")
