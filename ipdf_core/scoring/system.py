"""A system with its settings, and the text that stands for it in commands and URLs."""

import math
from dataclasses import dataclass, replace
from typing import Any

from ipdf_core.errors import InputError
from ipdf_core.scoring.catalogue import terms_of
from ipdf_core.scoring.normalisation import NORMS

_SETTINGS: dict[str, tuple[str, type]] = {
    "norm": ("norm", str),
    "relevance": ("relevance", float),
    "u": ("nuisance_rank", int),
    "v": ("speaker_rank", int),
    "ridge": ("ridge", float),
}


@dataclass(frozen=True)
class System:
    """None leaves a setting to the workspace."""

    name: str
    norm: str = "zt"
    relevance: float | None = None
    nuisance_rank: int | None = None
    speaker_rank: int | None = None
    ridge: float | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", "".join(self.name.lower().split()))
        object.__setattr__(self, "norm", self.norm.lower())
        terms_of(self.name)
        if self.norm not in NORMS:
            raise InputError(
                f"There is no normalisation {self.norm!r}. Choose from {', '.join(NORMS)}."
            )

    @classmethod
    def parse(cls, text: str, norm: str = "zt") -> "System":
        """From a name with any settings after it, as in "gm/nap/nap,norm=s,relevance=4,u=20"."""
        name, *settings = text.lower().split(",")
        values: dict[str, Any] = {}
        for setting in settings:
            key, _, value = (part.strip() for part in setting.partition("="))
            try:
                attribute, kind = _SETTINGS[key]
                values[attribute] = kind(value)
                if kind is not str and not 0 <= values[attribute] < math.inf:
                    raise ValueError(value)
            except (KeyError, ValueError):
                raise InputError(
                    f"Cannot use {setting!r} in {text!r}. The settings are norm, relevance, u, v "
                    "and ridge, none negative, as in gm/nap/nap,relevance=4,u=20."
                ) from None
        return replace(cls(name, norm), **values)

    def text(self, usual_norm: str = "zt") -> str:
        """What `parse` reads back, given the same normalisation."""
        settings = [
            f"{key}={value:g}" if kind is float else f"{key}={value}"
            for key, (attribute, kind) in _SETTINGS.items()
            if (value := getattr(self, attribute)) not in (None, usual_norm)
        ]
        return ",".join([self.name, *settings])
