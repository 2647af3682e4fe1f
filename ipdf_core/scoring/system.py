"""A system with its settings, and the text that stands for it in commands and URLs."""

import math
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any

from ipdf_core.common.errors import InputError
from ipdf_core.scoring.catalogue import parse_method
from ipdf_core.scoring.comparisons import MOST_POWER, POWER, USUAL_POWER
from ipdf_core.scoring.method import Method
from ipdf_core.scoring.normalisation import NORMS

OWN = "own"  # the representation that a workspace was made with

_SETTINGS: dict[str, tuple[str, type]] = {
    "a": ("a", float),
    "b": ("b", float),
    "on": ("on", str),
    "norm": ("norm", str),
    "top": ("top", int),
    "relevance": ("relevance", float),
    "u": ("nuisance_rank", int),
    "v": ("speaker_rank", int),
    "ridge": ("ridge", float),
}


@dataclass(frozen=True)
class System:
    """A way to score trials: a name such as "gm/nap/nap", and its settings.

    Whatever takes a system also takes its text, so these two are the same:

        workspace.run(System("power/nap/nap", norm="s", a=0.25, b=0.25))
        workspace.run("power/nap/nap,a=0.25,b=0.25,norm=s")

    None leaves a setting to the workspace, so a name without it means the same everywhere.
    """

    name: str
    norm: str | None = None
    relevance: float | None = None
    nuisance_rank: int | None = None
    speaker_rank: int | None = None
    ridge: float | None = None
    on: str | None = None  # the representation that it scores
    top: int | None = None  # normalise against only so many of the closest cohort members
    a: float | None = None  # the power comparison's power of the enrolment's weights; None is 1/2
    b: float | None = None  # and of the test's
    method: Method = field(init=False, repr=False, compare=False)  # the name, parsed
    # A plug-in that has changed makes another system, so that no memo answers for the old one.
    _code: tuple[object, ...] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        powers = _power("a", self.a), _power("b", self.b)
        object.__setattr__(self, "method", parse_method(self.name, powers))
        if (self.a, self.b) != (None, None) and not self.method.takes_powers:
            raise InputError(
                f"{self.method.name} has no settings a and b. They belong to the {POWER} "
                f"comparison, as in {POWER}/nap/nap,a=0.25,b=0.25."
            )
        object.__setattr__(self, "name", self.method.name)
        object.__setattr__(self, "_code", (self.method.plugins, self.method.version))
        object.__setattr__(self, "norm", self.norm and self.norm.lower())
        object.__setattr__(self, "on", None if self.on == OWN else self.on)
        if self.norm is not None and self.norm not in NORMS:
            raise InputError(
                f"There is no normalisation {self.norm!r}. Choose from {', '.join(NORMS)}."
            )
        if self.top is not None and not (isinstance(self.top, Integral) and self.top >= 2):
            raise InputError(f"top is {self.top!r}. Give a whole number of at least 2.")

    def __reduce__(self) -> tuple[Any, tuple[Any, ...]]:
        """Caches copy and hash a system by its fields; the method is parsed again."""
        return System, tuple(getattr(self, part.name) for part in fields(self) if part.init)

    @classmethod
    def parse(cls, text: str, norm: str | None = None) -> "System":
        """From a name with any settings after it, as in "gm/nap/nap,norm=s,relevance=4,u=20".

        `norm` is for a text that gives none.
        """
        name, *settings = str(text).lower().split(",")
        values: dict[str, Any] = {}
        for setting in settings:
            key, _, value = (part.strip() for part in setting.partition("="))
            try:
                attribute, kind = _SETTINGS[key]
                values[attribute] = kind(value)
                if not value or (kind is not str and not 0 <= values[attribute] < math.inf):
                    raise ValueError(value)
            except (KeyError, ValueError):
                raise InputError(
                    f"Cannot use {setting!r} in {text!r}. The settings are on, norm, top, "
                    "relevance, u, v, ridge, a and b, none negative, as in "
                    "gm/nap/nap,relevance=4,u=20."
                ) from None
        return cls(name, **{"norm": norm, **values})

    def term(self, method: Method, **changes: Any) -> "System":
        """One term of its sum as a system of its own, with the settings that bear on it."""
        a, b = (self.a, self.b) if method.takes_powers else (None, None)
        return replace(self, name=method.name, a=a, b=b, **changes)

    def text(self) -> str:
        """What `parse` reads back."""
        settings = [
            f"{key}={value:.15g}" if kind is float else f"{key}={value}"
            for key, (attribute, kind) in _SETTINGS.items()
            if (value := getattr(self, attribute)) is not None
        ]
        return ",".join([self.name, *settings])


def _power(name: str, value: Any) -> float:
    if value is None:
        return USUAL_POWER
    if not (isinstance(value, Real) and 0 <= float(value) <= MOST_POWER):
        raise InputError(f"{name} is {value!r}. Give a power from 0 to {MOST_POWER:g}.")
    return float(value)
