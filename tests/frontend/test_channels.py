import numpy as np
import pytest
import scipy.signal
import soundfile

from ipdf_core.common.errors import InputError
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.channels import signals
from ipdf_core.frontend.channels.kinds import KINDS
from ipdf_core.frontend.channels.simulator import Simulator
from ipdf_core.frontend.channels.sounds import Sounds
from ipdf_core.io.audio.sounds import sounds_in

RATE = 16_000


def hiss(seconds=1.0, rate=RATE):
    return Audio(np.random.default_rng(0).normal(0, 0.05, int(seconds * rate)).astype("f4"), rate)


def tone(hertz):
    return Audio(np.sin(2 * np.pi * hertz * np.arange(RATE) / RATE).astype("f4") / 10, RATE)


def band_db(samples, low, high):
    hertz, power = scipy.signal.welch(samples, RATE, nperseg=1024)
    return 10 * np.log10(power[(low <= hertz) & (hertz <= high)].mean())


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "audio", [hiss(0.31, 44_100), hiss(0.2, 8000), hiss(0.001), Audio(np.zeros(900, "f4"), RATE)]
)
def test_a_channel_keeps_rate_and_length_and_repeats(kind, audio):
    first, again = (Simulator(3).degrade(audio, kind, "s").audio for _ in range(2))
    assert (first.rate, len(first.samples)) == (audio.rate, len(audio.samples))
    assert first.samples.dtype == np.float32
    assert np.isfinite(first.samples).all()
    np.testing.assert_array_equal(first.samples, again.samples)


@pytest.mark.parametrize("kind", ["telephone", "landline"])
def test_a_line_passes_only_the_telephone_band(kind):
    heard = Simulator().degrade(hiss(), kind).audio.samples
    assert band_db(heard, 400, 3300) == pytest.approx(band_db(hiss().samples, 400, 3300), abs=3)
    assert band_db(heard, 4200, 8000) < band_db(heard, 400, 3300) - 50
    assert band_db(heard, 30, 150) < band_db(heard, 400, 3300) - 8  # the codec's own noise


@pytest.mark.parametrize("kind", ["noise", "babble"])
def test_noise_is_at_the_ratio_asked_for_or_from_5_to_15_db(kind):
    def ratio(session, snr=None):
        added = Simulator().degrade(hiss(), kind, session, snr=snr).audio.samples - hiss().samples
        return 10 * np.log10(np.mean(hiss().samples ** 2) / np.mean(added**2))

    assert ratio("a", 20) == pytest.approx(20, abs=0.01)
    drawn = [ratio(str(session)) for session in range(20)]
    assert 5 <= min(drawn) < 7 and 13 < max(drawn) <= 15


def test_brown_noise_falls_by_6_db_an_octave():
    noise = signals.coloured_noise(10 * RATE, RATE, 2, np.random.default_rng(0))
    assert band_db(noise, 450, 550) - band_db(noise, 1800, 2200) == pytest.approx(12, abs=0.7)


def test_a_room_has_its_decay_by_schroeders_method():
    response = signals.room_response(RATE, 0.5, 3, np.random.default_rng(0))
    decay = 10 * np.log10(np.cumsum(response[:0:-1] ** 2)[::-1])
    assert decay[0] == pytest.approx(-3)
    assert 2 * np.argmax(decay < decay[0] - 30) / RATE == pytest.approx(0.5, rel=0.05)


def test_a_session_shares_its_settings_but_not_its_noise():
    one, two, other = (
        Simulator().degrade(hiss(), "room+noise", *names) for names in ("a1", "a2", "b1")
    )
    assert one.description == two.description != other.description
    assert not np.allclose(one.audio.samples, two.audio.samples)


def test_training_and_trials_share_no_recording_and_no_room(tmp_path):
    for hertz in (1000, 2000):
        soundfile.write(tmp_path / f"{hertz}.WAV", tone(hertz).samples, RATE)
    sounds = sounds_in(tmp_path)
    simulator = Simulator(talkers=sounds, noises=sounds)
    for side, hertz in ((simulator.for_training(), 1000), (simulator.for_trials(), 2000)):
        for kind in ("noise", "babble"):
            added = side.degrade(hiss(), kind, "s").audio.samples - hiss().samples
            assert band_db(added, hertz - 50, hertz + 50) > 40 + band_db(
                added, 2950 - hertz, 3050 - hertz
            )
    rooms = [s.degrade(hiss(), "room") for s in (simulator.for_training(), simulator.for_trials())]
    assert rooms[0].description != rooms[1].description


def test_a_speaker_is_not_in_the_babble_behind_them():
    simulator = Simulator(talkers=Sounds({"a": lambda: tone(1000), "b": lambda: tone(2000)}))
    added = simulator.degrade(hiss(), "babble", speaker="a").audio.samples - hiss().samples
    assert band_db(added, 1950, 2050) > band_db(added, 950, 1050) + 40


def test_a_recorded_room_does_not_delay_the_speech(tmp_path):
    soundfile.write(tmp_path / "hall.flac", np.eye(1, 400, 123)[0] / 2, RATE)
    heard = Simulator(rooms=sounds_in(tmp_path)).degrade(hiss(), "room").audio
    np.testing.assert_allclose(heard.samples, hiss().samples, atol=5e-5)


def test_bad_input_is_named(tmp_path):
    with pytest.raises(InputError, match="telephone"):
        Simulator().degrade(hiss(), "phone")
    with pytest.raises(InputError, match="not a folder with"):
        sounds_in(tmp_path)
