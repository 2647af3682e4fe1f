import io
import os
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from scipy.signal import chirp

from ipdf_core import InputError
from ipdf_core.io.audio import decoders, reading
from ipdf_core.io.audio.reading import read_audio
from tests.synthetic_codecs import encoded, shortened_sphere

RATE = 16_000


def sweep(rate=RATE, seconds=6):
    return 0.4 * chirp(np.arange(seconds * rate) / rate, 200, seconds, 1400)


def read(data, **options):
    return read_audio(io.BytesIO(data), name="take", **options)


def likeness(a, b):
    return np.corrcoef(a, b)[0, 1]


KINDS = {
    "m4a": ("ipod", "aac", {}),
    "alac": ("ipod", "alac", {}),
    "aac": ("adts", "aac", {}),
    "video": ("mp4", "aac", {"video": True}),
    "webm": ("webm", "libopus", {}),
    "browser's webm": ("webm", "libopus", {"streamed": True}),
    "opus": ("ogg", "libopus", {}),
    "mp3": ("mp3", "libmp3lame", {}),
    "streamed mp3": ("mp3", "libmp3lame", {"streamed": True}),
    "mp3 in wav": ("wav", "libmp3lame", {}),
    "flac": ("flac", "flac", {}),
    "streamed flac": ("flac", "flac", {"streamed": True}),
    "wma": ("asf", "wmav2", {}),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_read_whole_and_a_segment_is_that_part_of_it(kind, monkeypatch):
    monkeypatch.setattr(decoders, "_BLOCK", 10_000)
    container, codec, options = KINDS[kind]
    data = encoded(sweep(), RATE, container, codec, **options)
    whole = read(data)
    assert whole.rate == RATE
    assert whole.seconds == pytest.approx(6, abs=0.15)
    assert whole.samples.std() == pytest.approx(sweep().std(), rel=0.1)
    for start in (0.5, 4.25):
        part = read(data, start=start, end=start + 1).samples
        assert len(part) == RATE
        # These containers keep time to the millisecond, and WMA's decoder lags its packets.
        slack = {"webm": 16, "asf": 1024}.get(container, 0)
        first = round(start * RATE)
        around = whole.samples[max(first - slack, 0) : first + RATE + slack]
        assert np.correlate(around, part).max() == pytest.approx(part @ part, rel=0.01)
    with pytest.raises(InputError, match="no samples in the stretch"):
        read(data, start=60)


def test_a_voice_memo_has_its_own_length_and_timing():
    samples = read(encoded(sweep(), RATE, "ipod", "aac")).samples
    assert likeness(samples, sweep()) > 0.99


def test_amr_from_a_telephone():
    frames = (b"\x3c" + np.random.default_rng(n).bytes(31) for n in range(50))  # of 20 ms each
    sound = read(b"#!AMR\n" + b"".join(frames))
    assert (sound.rate, sound.seconds) == (8000, 1)


def test_shorten_is_lossless():
    samples = (sweep()[:2560] * 2**15).astype(np.int16)
    assert np.array_equal(read(shortened_sphere(samples, RATE)).samples * 2**15, samples)


@pytest.mark.parametrize(
    ("container", "coding", "rate"),
    [
        *(("OGG", "OPUS", rate) for rate in (8000, 16_000, 24_000, 48_000)),
        ("OGG", "VORBIS", RATE),
        ("MP3", "MPEG_LAYER_III", RATE),
        ("FLAC", "PCM_16", RATE),
        ("FLAC", "PCM_24", RATE),
        ("WAV", "GSM610", 8000),
        ("HTK", "PCM_16", RATE),
    ],
)
def test_rate_length_and_samples_are_those_of_libsndfile(tmp_path, container, coding, rate):
    soundfile.write(path := tmp_path / "take", sweep(rate, 3)[:-7], rate, coding, format=container)
    expected, _ = soundfile.read(path, frames=10**6, dtype="float32")
    sound = read_audio(path)
    padding = 512 if coding == "VORBIS" else 0  # which FFmpeg leaves on a file of one page
    assert sound.rate == rate
    assert 0 <= len(sound.samples) - len(expected) <= padding
    assert likeness(sound.samples[: len(expected)], expected) > 0.99
    if container == "FLAC":
        assert np.array_equal(sound.samples, expected)
    if coding != "GSM610":  # in which libsndfile cannot seek
        assert likeness(read_audio(path, start=2).samples[:999], expected[2 * rate :][:999]) > 0.9


def test_mp3_captured_from_mid_frame_or_joined_to_another_is_read_whole():
    data = encoded(sweep(), RATE, "mp3", "libmp3lame")
    assert read(data[1000:]).seconds == pytest.approx(5.9, abs=0.15)
    assert read(data + data).seconds == pytest.approx(12.1, abs=0.2)
    with pytest.raises(InputError, match="changes its rate"):
        read(data + encoded(sweep(), 8000, "mp3", "libmp3lame"))


@pytest.mark.parametrize("kind", ["flac", "m4a"])
def test_damage_is_refused_and_not_read_short(kind):
    data = encoded(sweep(), RATE, *KINDS[kind][:2])
    half = len(data) // 2
    for broken in (data[:half], data[:half] + bytes(8000) + data[half + 8000 :]):
        with pytest.raises(InputError, match="take is damaged or cut short"):
            read(broken)


def test_one_wrong_bit_of_flac_is_noticed():
    data = bytearray(encoded(sweep(), RATE, "flac", "flac"))
    for place in range(len(data) // 2, len(data) // 2 + 500, 50):
        with pytest.raises(InputError, match="damaged"):
            read(bytes([*data[:place], data[place] ^ 1, *data[place + 1 :]]))


def test_refusals_name_the_cause(monkeypatch):
    with pytest.raises(InputError, match="no sound track"):
        read(encoded(sweep(), RATE, "mp4", None, video=True))
    with pytest.raises(InputError, match="empty"):
        read(b"")
    monkeypatch.setattr(reading, "MAX_SECONDS", 1)
    with pytest.raises(InputError, match="longer than"):
        read(encoded(sweep(), RATE, "flac", "flac", streamed=True))


@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile other.mp3\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\nother.mp3\n#EXT-X-ENDLIST\n",
    ],
)
@pytest.mark.parametrize("guard", [None, *decoders._CONFINED])
def test_a_playlist_never_opens_the_file_that_it_names(tmp_path, monkeypatch, text, guard):
    """With both guards, and with each alone. Reading the other file would move its access time."""
    if guard:
        monkeypatch.setattr(decoders, "_CONFINED", {guard: decoders._CONFINED[guard]})
    monkeypatch.chdir(tmp_path)
    (other := tmp_path / "other.mp3").write_bytes(encoded(sweep(), RATE, "mp3", "libmp3lame"))
    os.utime(other, (0, 1))
    (tmp_path / "list.m3u8").write_text(text)
    with pytest.raises(InputError, match="is a playlist"):
        read_audio(tmp_path / "list.m3u8")
    assert other.stat().st_atime == 0


def test_channels_that_cancel_are_not_mixed():
    data = encoded(np.column_stack([-0.8 * sweep(), sweep()]), RATE, "flac", "flac")
    assert read(data).samples == pytest.approx(sweep(), abs=1e-4)
    assert read(data, channel=0).samples == pytest.approx(-0.8 * sweep(), abs=1e-4)


def test_plain_audio_does_not_load_ffmpeg(tmp_path):
    soundfile.write(path := tmp_path / "take.wav", sweep(), RATE)
    script = (
        "import sys; from ipdf_core.io.audio.reading import read_audio; "
        "read_audio(sys.argv[1]); sys.exit('av' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 0


@pytest.mark.parametrize(
    "name", ["m4a/b.m4a", "mp3_no_length_header/streamed.mp3", "stereo_inverted/stereo.flac"]
)
def test_files_from_the_field(shared, name):
    path = shared / "formats" / "field" / name
    sound, original = read_audio(path), read_audio(path.with_name("b.flac"))
    assert sound.seconds == pytest.approx(4, abs=0.15)
    assert sound.samples.std() == pytest.approx(original.samples.std(), rel=0.15)
