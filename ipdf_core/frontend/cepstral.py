"""The paper's front end, as an extractor."""

from dataclasses import asdict, dataclass
from typing import Any, Self

from ipdf_core.common.arrays import Array
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.extractor import Extractor, Unusable
from ipdf_core.frontend.features import FrontEnd

FEWEST_FRAMES = 10


@dataclass(frozen=True)
class Cepstra(Extractor):
    name = "cepstra"
    gives_vectors = False

    front_end: FrontEnd

    def __call__(self, audio: Audio) -> Array:
        frames = self.front_end.frames(audio)
        if len(frames) < FEWEST_FRAMES:
            raise Unusable("is silent or too short: under 0.1 s of speech.")
        return frames

    def settings(self) -> dict[str, Any]:
        return asdict(self.front_end)

    @classmethod
    def restored(cls, settings: dict[str, Any]) -> Self:
        return cls(FrontEnd.stored(settings))
