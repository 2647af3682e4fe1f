"""What every extractor is."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.frontend.audio import Audio


class Unusable(InputError):
    """What is wrong with a recording, as it goes on from its name: "is silent." """


@dataclass(frozen=True)
class Extractor(ABC):
    """Turns a recording into one vector, or into frames on which a GMM is then trained.

    For one of your own, write a frozen dataclass with a `name`, `gives_vectors` and `__call__`, and
    give it to `register_extractor`. Its fields are its settings. A workspace stores them as JSON,
    so that it analyses new audio alike. `audio` has `samples` (n,), a `rate` and `at_rate(rate)`.
    """

    name: ClassVar[str]
    gives_vectors: ClassVar[bool]

    @abstractmethod
    def __call__(self, audio: Audio) -> Array:
        """One vector (D,) if it `gives_vectors`, and otherwise frames (T, D).

        Audio that it cannot use raises `Unusable`.
        """

    def extract(self, audio: Audio, name: str) -> Array:
        """The same, with the recording's `name` in any complaint about it."""
        try:
            return self(audio)
        except Unusable as fault:
            raise Unusable(f"{name} {fault}") from None

    @property
    def at_hand(self) -> bool:
        """False where it stands for a plug-in that is absent or has changed."""
        return True

    @property
    def warnings(self) -> tuple[str, ...]:
        """What must go with the scores of what it extracted."""
        return ()

    @property
    def label(self) -> str:
        """For a reader."""
        return self.name

    def settings(self) -> dict[str, Any]:
        """As JSON can hold them."""
        return asdict(self)

    @classmethod
    def restored(cls, settings: dict[str, Any]) -> Self:
        return cls(**settings)
