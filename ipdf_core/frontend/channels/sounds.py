"""Recordings that channels are made from: talkers, noises and rooms' impulse responses."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.frontend.audio import Audio

_KEPT = 128


@dataclass(frozen=True, eq=False)
class Sounds:
    """Named recordings, each decoded when it is first needed."""

    readers: Mapping[str, Callable[[], Audio]] = field(default_factory=dict)
    _decoded: dict[tuple[str, int], Array] = field(default_factory=dict, repr=False)

    @property
    def names(self) -> list[str]:
        return list(self.readers)

    def samples(self, name: str, rate: int) -> Array:
        if (samples := self._decoded.get((name, rate))) is None:
            samples = self.readers[name]().at_rate(rate).samples
            if not samples.any():
                raise InputError(f"{name} is silent, so no channel can be made from it.")
            if len(self._decoded) < _KEPT:
                self._decoded[name, rate] = samples
        return samples

    def half(self, which: int) -> "Sounds":
        """Every other recording, from the first (0) or the second (1)."""
        return Sounds({name: self.readers[name] for name in self.names[which::2]})
