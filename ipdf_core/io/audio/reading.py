"""Decode a recording to one channel of samples."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import counted
from ipdf_core.frontend.audio import RATES, Audio
from ipdf_core.io.audio.decoders import Decoder, decoder_of

MAX_SECONDS = 2 * 3600
_LATEST_SECONDS = 10**7


@dataclass(frozen=True, eq=False)
class Decoded(Audio):
    channels: int  # that its file has


def read_audio(
    source: Path | BinaryIO,
    *,
    channel: int | None = None,
    start: float | None = None,
    end: float | None = None,
    name: str = "",
) -> Decoded:
    """Read `start` to `end` seconds of `channel` (from 0), or of the mean of all channels.

    A file of one channel is read whichever is named. Only `calls` knows whether several may be
    mixed. Channels that would cancel, as when one is wired backwards, are not mixed: the
    loudest is read.
    """
    name = name or str(getattr(source, "name", "the recording"))
    with _opened(source, name) as decoder:
        channel = channel if decoder.channels > 1 else 0
        if channel is not None and not 0 <= channel < decoder.channels:
            raise InputError(
                f"{name} has only {counted(decoder.channels, 'channel')}. Choose one of those."
            )
        mixed = channel is None
        pieces, energies = [np.zeros(0, np.float32)], np.zeros(decoder.channels)
        for block in _stretch(decoder, start, end, name):
            if not np.isfinite(block if mixed else block[:, channel or 0]).all():
                raise InputError(f"{name} has samples that are not finite. Export it again.")
            if mixed:
                energies += np.einsum("nc,nc->c", block, block)
            pieces.append(block.mean(axis=1) if mixed else block[:, channel or 0].copy())
    samples = np.concatenate(pieces)
    if not len(samples):
        raise InputError(
            f"{name} has no samples{' in the stretch asked for' * bool(start or end)}."
        )
    # Unrelated channels add up to the sum of their energies.
    if mixed and len(energies) ** 2 * np.dot(samples, samples) < energies.sum() / 2:
        return read_audio(source, channel=int(energies.argmax()), start=start, end=end, name=name)
    return Decoded(samples, decoder.rate, decoder.channels)


def decodes(source: Path | BinaryIO) -> bool:
    """Whether this is a recording, whatever it is called."""
    try:
        read_audio(source, channel=0, end=0.5)
    except InputError:
        return False
    return True


@dataclass(frozen=True)
class Header:
    rate: int
    channels: int


def read_header(path: Path, name: str = "") -> Header:
    with _opened(path, name or path.name) as decoder:
        return Header(decoder.rate, decoder.channels)


@contextmanager
def channel_blocks(path: Path) -> Iterator[tuple[Header, Iterator[Array]]]:
    """Blocks (n, channels), decoded as they are asked for, as far as a recording may last."""
    with _opened(path, path.name) as decoder:
        blocks = _stretch(decoder, None, MAX_SECONDS, path.name)
        yield Header(decoder.rate, decoder.channels), blocks


def sample_rate(path: Path) -> int:
    return read_header(path).rate


def _stretch(
    decoder: Decoder, start: float | None, end: float | None, name: str
) -> Iterator[Array]:
    """Blocks (n, channels). Where a file states no length, decoding stops at the limit."""
    first, last = (
        round(min(max(seconds, 0), _LATEST_SECONDS) * decoder.rate)
        for seconds in (start or 0, _LATEST_SECONDS if end is None else end)
    )
    room = MAX_SECONDS * decoder.rate
    too_long = InputError(f"{name} is longer than {MAX_SECONDS // 3600} hours. Cut it in segments.")
    if min(last, decoder.length or 0) - first > room:
        raise too_long
    for block in decoder.read(first, last):
        if (room := room - len(block)) < 0:
            raise too_long
        yield block


@contextmanager
def _opened(source: Path | BinaryIO, name: str) -> Iterator[Decoder]:
    try:
        with ExitStack() as stack:
            if isinstance(source, str | Path):
                source = stack.enter_context(Path(source).open("rb", buffering=0))
            decoder = stack.enter_context(decoder_of(source, name))
            if decoder.rate not in RATES:
                raise InputError(
                    f"{name} is sampled at {decoder.rate} Hz. Resample it to 8 or 16 kHz."
                )
            yield decoder
    except OSError as error:
        raise InputError(f"Cannot open {name}: {error.strerror}.") from error
