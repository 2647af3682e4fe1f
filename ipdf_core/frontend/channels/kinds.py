"""The kinds of channel. Each is one function and one entry in `KINDS`.

A model that hears only one telephone line takes its filters for a voice. So each training copy
draws its own filters and resampler, whereas trials have steep filters and an exact resampler.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ipdf_core.common.errors import InputError
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.channels import signals
from ipdf_core.frontend.channels.sounds import Sounds

TALKERS = 6
_LINE_RATE = 8000
_BAND_DB = np.array([-60, 0, 0, -60])


@dataclass(frozen=True, eq=False)
class Draw:
    """What a channel may draw on."""

    session: np.random.Generator  # settings, which a session's utterances share
    take: np.random.Generator  # the noise itself, new for each utterance
    talkers: Sounds
    noises: Sounds
    rooms: Sounds
    speaker: str  # who must not talk in the background
    snr: float | None
    any_line: bool  # telephone lines differ from session to session

    def noise_level(self) -> float:
        drawn = self.session.uniform(5, 15)
        return drawn if self.snr is None else self.snr

    def one_of(self, names: list[str]) -> str:
        return names[self.session.integers(len(names))]


Output = tuple[Audio, str]  # the sound that comes out, and the settings in words


def _clean(audio: Audio, draw: Draw) -> Output:
    return audio, "unchanged"


def _line(audio: Audio, draw: Draw, codec: str) -> Audio:
    """Real lines agree on the band, but not on how much their filters let pass outside it."""
    below, above, mirrored = draw.session.random(3) ** 2 if draw.any_line else np.zeros(3)
    hertz = np.array([200 / 20**below, 300, 3400, 3700 * 3**above])
    band = signals.equalised(audio.at_rate(_LINE_RATE), hertz, _BAND_DB)
    output = signals.coded(band, "WAV", codec)
    return signals.doubled(output, 4**mirrored) if draw.any_line else output


def _telephone(audio: Audio, draw: Draw) -> Output:
    return _line(audio, draw, "GSM610"), "300 to 3,400 Hz, GSM codec"


def _landline(audio: Audio, draw: Draw) -> Output:
    return _line(audio, draw, "ULAW"), "300 to 3,400 Hz, mu-law codec"


def _voip(audio: Audio, draw: Draw) -> Output:
    kilobits = int(draw.session.integers(8, 17))
    compression = 1 - (kilobits - 6) / 250  # libsndfile's scale runs from 256 down to 6 kbit/s
    output = signals.coded(audio.at_rate(16_000), "OGG", "OPUS", compression)
    return output, f"Opus codec at {kilobits} kbit/s"


def _room(audio: Audio, draw: Draw) -> Output:
    if draw.rooms.names:
        name = draw.one_of(draw.rooms.names)
        response, words = draw.rooms.samples(name, audio.rate), f"the room of {name}"
    else:
        rt60, direct = draw.session.uniform(0.3, 0.8), draw.session.uniform(-3, 6)
        response = signals.room_response(audio.rate, rt60, direct, draw.session)
        words = f"a room with an RT60 of {rt60:.2f} s and direct sound at {direct:+.0f} dB"
    wet = signals.convolved(audio.samples, response, int(np.abs(response).argmax()))
    return Audio(wet * (signals.level(audio.samples) / signals.level(wet)), audio.rate), words


def _babble(audio: Audio, draw: Draw) -> Output:
    snr = draw.noise_level()
    if others := [name for name in draw.talkers.names if name != draw.speaker]:
        names = np.resize(draw.session.permutation(others), TALKERS)
        voices = [draw.talkers.samples(str(name), audio.rate) for name in names]
        words = f"babble of {TALKERS} talkers"
    else:
        backwards = Audio(audio.samples[::-1].copy(), audio.rate)
        speeds = np.geomspace(0.7, 1.4, TALKERS)
        voices = [signals.at_speed(backwards, speed).samples for speed in speeds]
        words = f"babble made of the recording itself, backwards at {TALKERS} speeds,"
    length = len(audio.samples)
    crowd = [signals.looped(voice, length, draw.take) / signals.level(voice) for voice in voices]
    return signals.with_noise(audio, np.sum(crowd, axis=0), snr), f"{words} at {snr:.0f} dB SNR"


def _noise(audio: Audio, draw: Draw) -> Output:
    snr, length = draw.noise_level(), len(audio.samples)
    if draw.noises.names:
        name = draw.one_of(draw.noises.names)
        noise = signals.looped(draw.noises.samples(name, audio.rate), length, draw.take)
        words = f"the noise of {name}"
    else:
        slope = draw.session.uniform(0, 2)
        noise = signals.coloured_noise(length, audio.rate, slope, draw.take)
        words = f"noise that falls by {3 * slope:.1f} dB an octave"
    return signals.with_noise(audio, noise, snr), f"{words} at {snr:.0f} dB SNR"


def _microphone(audio: Audio, draw: Draw) -> Output:
    low, high = draw.session.uniform(50, 300), draw.session.uniform(4000, 8000)
    gains = draw.session.uniform(-9, 9, 10)
    hertz = np.array([low / 4, *np.geomspace(low, high, len(gains)), 2 * high])
    output = signals.equalised(audio, hertz, np.array([-30, *gains, -30]))
    return output, f"a microphone that is uneven by {np.ptp(gains):.0f} dB, {low:.0f}-{high:.0f} Hz"


def _level(audio: Audio, draw: Draw) -> Output:
    peak = draw.session.uniform(-40, 10)
    gain = 10 ** (peak / 20) / max(float(np.abs(audio.samples).max()), 1e-12)
    steps = np.round(np.clip(gain * audio.samples, -1, 1) * 2**15)
    words = f"16 bits with peaks at {peak:+.0f} dB of full scale"
    return Audio(steps / 2**15, audio.rate), words + (", clipped" if peak > 0 else "")


def _mixture(audio: Audio, draw: Draw) -> Output:
    """Two or three stages, in the order in which sound meets them."""
    stages = (["room"], ["babble", "noise"], ["microphone"], ["telephone", "landline"])
    chosen = np.sort(draw.session.permutation(len(stages))[: draw.session.integers(2, 4)])
    return through([draw.one_of(stages[stage]) for stage in chosen], audio, draw)


@dataclass(frozen=True)
class Kind:
    apply: Callable[[Audio, Draw], Output]
    summary: str


KINDS = {
    "clean": Kind(_clean, "The recording as it is."),
    "telephone": Kind(_telephone, "A mobile call: 300 to 3,400 Hz, 8 kHz and the GSM codec."),
    "room": Kind(_room, "A distant microphone in a room that rings for 0.3 to 0.8 s."),
    "babble": Kind(_babble, "Six people talking in the background, at 5 to 15 dB SNR."),
    "noise": Kind(_noise, "Steady noise, from white to brown, at 5 to 15 dB SNR."),
    "landline": Kind(_landline, "A fixed line: 300 to 3,400 Hz, 8 kHz and the mu-law codec."),
    "voip": Kind(_voip, "An internet call: the Opus codec at 8 to 16 kbit/s."),
    "microphone": Kind(_microphone, "A cheap microphone, with an uneven frequency response."),
    "level": Kind(_level, "A wrong recording level, from 40 dB too low to clipping."),
    "mixture": Kind(_mixture, "Two or three of a room, noise, a microphone and a line."),
}
RECIPE = ("clean", "telephone", "room", "babble", "noise")


def stages_of(channel: str) -> list[str]:
    """The kinds in a channel's name, such as `room+telephone`."""
    stages = [stage.strip().lower() for stage in channel.split("+")]
    if not set(stages) <= set(KINDS):
        raise InputError(
            f"There is no channel named {channel!r}. Choose from {', '.join(KINDS)}, or join "
            "several with +."
        )
    return stages


def through(stages: list[str], audio: Audio, draw: Draw) -> Output:
    settings = []
    for stage in stages:
        output, words = KINDS[stage].apply(audio, draw)
        samples = output.at_rate(audio.rate).samples[: len(audio.samples)]
        audio = Audio(np.pad(samples, (0, len(audio.samples) - len(samples))), audio.rate)
        settings.append(words)
    return audio, "; then ".join(settings)
