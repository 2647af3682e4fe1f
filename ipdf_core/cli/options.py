"""Kinds of value, and the options that unrelated commands share.

Cyclopts makes a command of a function: its signature gives the arguments and options, and its
docstring their help.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar, dataclass_transform

from cyclopts import Group, Parameter, Token
from cyclopts.validators import Number

Options = TypeVar("Options")


@dataclass_transform(frozen_default=True)
def option_group(title: str) -> Callable[[type[Options]], type[Options]]:
    """Makes a dataclass that stands for its fields in a command's signature."""
    flattened = Parameter(name="*", group=Group.create_ordered(title))
    return lambda options: flattened(dataclass(frozen=True)(options))


def _whole(_: type, tokens: Sequence[Token]) -> int:
    if not tokens[0].value.strip().lstrip("+-").isdecimal():
        raise ValueError(f"{tokens[0].value!r} is not a whole number.")
    return int(tokens[0].value)


def _split(_: type, tokens: Sequence[Token]) -> tuple[str, ...]:
    """A number after a comma is an edge of the name before it, as in age:12,18."""
    comma = r",(?!\s*-?[\d.]+\s*(?:,|$))"
    parts = (part.strip() for token in tokens for part in re.split(comma, token.value))
    return tuple(dict.fromkeys(filter(None, parts)))


def up_to(most: int) -> Parameter:
    return Parameter(validator=Number(gte=1, lte=most))


Whole = Annotated[int, Parameter(converter=_whole)]  # a plain int would round 1.5
Count = Annotated[Whole, Parameter(validator=Number(gte=1))]
# The option may be repeated, or list its values with commas, or both.
Commas = Annotated[tuple[str, ...], Parameter(converter=_split)]
REQUIRED = Parameter(required=True)  # at least one, of an argument that takes any number

JsonFlag = Annotated[
    bool, Parameter("--json", help="Print only JSON; rates are fractions.", allow_repeating=True)
]
# A command with an output must have this. `destinations.guarding` is what reads it.
ForceFlag = Annotated[
    bool,
    Parameter(help="Replace other work that is in the way, but never an input or a workspace."),
]
WorkspaceArgument = Annotated[
    Path | None,
    Parameter(help="A workspace folder, or :channels for the second demo. [default: the demo]"),
]
ChannelOption = Annotated[
    Count | None,
    Parameter(
        help="The side to use, from 1, of each recording that has several and whose manifest names "
        "none. [default: mix them, unless they have different voices]"
    ),
]
JobsOption = Annotated[Count | None, Parameter(help="Cores. [default: all]")]
NETWORK = Parameter(
    help="A speaker network: an ONNX file, a folder with one, or a Hugging Face name to download, "
    "such as Wespeaker/wespeaker-voxceleb-resnet34-LM."
)
FrontEndOption = Annotated[
    str | None,
    Parameter(help="The network's maker: wespeaker or 3d-speaker. [default: as it shows]"),
]
RateOption = Annotated[
    Whole | None, Parameter(help="The network's sample rate, in Hz. [default: as it shows]")
]
