"""A recording with a person on each side is never mixed: its user chooses a side."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from numbers import Integral
from pathlib import Path

from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.memo import file_state
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.sides import APART_DB, band_levels, distances
from ipdf_core.frontend.speech import speech_frames
from ipdf_core.io.audio.reading import MAX_SECONDS, channel_blocks, read_audio

_STEREO = ("left", "right")


class SeveralSides(InputError):
    """`sides` are the channels to choose from, counted from 0."""

    def __init__(self, name: str, sides: Sequence[int]) -> None:
        self.sides = tuple(sides)
        flags = " or ".join(f"--channel {side + 1}" for side in sides)
        in_manifest = "A manifest can name each row's side in a column channel, as A or B."
        super().__init__(
            f"{name} has a different voice on each side, {' and '.join(side_names(sides))}, so it "
            "is not one speaker's recording.",
            Remedy(f"Choose one with {flags}. {in_manifest}", "Choose the side to use."),
        )


def side_names(sides: Sequence[int]) -> list[str]:
    """Such as "1 (left)"."""
    return [f"{side + 1} ({_STEREO[side]})" if max(sides) < 2 else f"{side + 1}" for side in sides]


def from_zero(channel: object) -> int | None:
    """People count channels from 1, and the code and its stored tables from 0."""
    if channel is None:
        return None
    if not isinstance(channel, Integral) or int(channel) < 1:
        raise InputError(f"A channel is a whole number from 1, not {channel!r}.")
    return int(channel) - 1


def read_voice(path: Path, channel: int | None, name: str, end: float | None = None) -> Audio:
    """`read_audio`, except that a call needs its `channel`."""
    audio = read_audio(path, channel=channel, end=end, name=name)
    if channel is None and audio.channels > 1 and (sides := sides_of(path)):
        raise SeveralSides(name, sides)
    return audio


def sides_of(path: Path) -> tuple[int, ...]:
    """The channels that have different voices. There are none in a recording of one source.

    Nor are there any in a file that cannot be read: whoever reads it next says why.
    """
    return _sides(path, file_state(path))


@lru_cache(maxsize=1024)
def _sides(path: Path, state: object) -> tuple[int, ...]:
    with suppress(InputError), channel_blocks(path) as (header, blocks):
        if header.channels > 1:
            found = distances(band_levels(blocks, header.rate, header.channels))
            apart = [set(pair) for pair, distance in found.items() if distance > APART_DB]
            speaking = {side for side in set().union(*apart) if _has_speech(path, side)}
            return tuple(sorted(set().union(*(pair for pair in apart if pair <= speaking))))
    return ()


def _has_speech(path: Path, side: int) -> bool:
    return bool(speech_frames(read_audio(path, channel=side, end=MAX_SECONDS)).any())
