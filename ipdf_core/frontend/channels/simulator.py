"""Put a recording through a channel, the same way every time."""

import hashlib
from dataclasses import dataclass, field, replace

import numpy as np

from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.channels.kinds import Draw, stages_of, through
from ipdf_core.frontend.channels.signals import coded
from ipdf_core.frontend.channels.sounds import Sounds


@dataclass(frozen=True, eq=False)
class Degraded:
    audio: Audio  # of the source's rate and length
    description: str  # such as "babble of 6 talkers at 9 dB SNR"


@dataclass(frozen=True, eq=False)
class Simulator:
    """Simulated channels, whose settings are drawn from `seed` and the name of a session.

    Without `noises` and `rooms` it synthesises them. Without `talkers`, babble is made of the
    recording itself. Use `for_training` and `for_trials` to keep the two apart:

        output = Simulator(seed=1).for_trials().degrade(audio, "room+noise", session="kitchen")
    """

    seed: int = 0
    talkers: Sounds = field(default_factory=Sounds)  # named by speaker
    noises: Sounds = field(default_factory=Sounds)
    rooms: Sounds = field(default_factory=Sounds)  # impulse responses
    realistic: bool = True  # rounded to 16 bits as a file is, and in training on varied lines
    _any_line: bool = False
    _side: str = ""

    def for_training(self) -> "Simulator":
        """A simulator that shares no talker, noise, room or random number with `for_trials`."""
        return replace(self._half(0), _any_line=self.realistic)

    def for_trials(self) -> "Simulator":
        return self._half(1)

    def degrade(
        self,
        audio: Audio,
        channel: str,
        session: str = "",
        utterance: str = "",
        *,
        speaker: str = "",
        snr: float | None = None,
    ) -> Degraded:
        """`channel` is a key of `KINDS`, or several joined by +.

        Recordings of one `session` share the room, the talkers and the kind and level of noise.
        Each `utterance` has a stretch of noise of its own. `speaker` is left out of the babble,
        and `snr`, in dB, replaces the drawn level of noise or babble.
        """
        settings, take = self.random(channel, session), self.random(channel, session, utterance)
        sounds = self.talkers, self.noises, self.rooms
        draw = Draw(settings, take, *sounds, speaker, snr, self._any_line)
        output, words = through(stages := stages_of(channel), audio, draw)
        rounded = self.realistic and stages != ["clean"]
        return Degraded(coded(output, "WAV", "PCM_16") if rounded else output, words)

    def random(self, *names: str) -> np.random.Generator:
        """Random numbers that depend only on the seed, the side and `names`."""
        digest = hashlib.sha256(repr((self.seed, self._side, *map(str, names))).encode()).digest()
        return np.random.default_rng(int.from_bytes(digest))

    def _half(self, which: int) -> "Simulator":
        talkers, noises, rooms = (s.half(which) for s in (self.talkers, self.noises, self.rooms))
        return replace(
            self, talkers=talkers, noises=noises, rooms=rooms, _side=f"{self._side}{which}"
        )
