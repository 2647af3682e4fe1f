"""Decode a recording to one channel of samples."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soundfile
import soxr

from ipdf_core.arrays import Array, blocks
from ipdf_core.errors import InputError

MAX_SECONDS = 2 * 3600
RATES = range(2_000, 384_001)
_SPHERE_HEADER = 1024


@dataclass(frozen=True, eq=False)
class Audio:
    samples: Array  # (n,) float32, full scale at 1
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def at_rate(self, rate: int) -> "Audio":
        if rate == self.rate:
            return self
        return Audio(soxr.resample(self.samples, self.rate, rate), rate)


def read_audio(
    source: Path | BinaryIO,
    *,
    channel: int | None = None,
    start: float | None = None,
    end: float | None = None,
    name: str = "",
) -> Audio:
    """Read `start` to `end` seconds of `channel` (from 0), or of the mean of all channels."""
    name = name or str(getattr(source, "name", "the recording"))
    with _opened(source, name) as sound:
        rate = sound.samplerate
        if channel is not None and not 0 <= channel < sound.channels:
            raise InputError(f"{name} has only {sound.channels} channel(s). Choose one of those.")
        first = min(max(round((start or 0) * rate), 0), sound.frames)
        last = sound.frames if end is None or math.isinf(end) else round(end * rate)
        length = min(last, sound.frames) - first
        if length <= 0:
            where = " in the stretch asked for" if sound.frames else ""
            raise InputError(f"{name} has no samples{where}.")
        if length > MAX_SECONDS * rate:
            raise InputError(
                f"{name} is longer than {MAX_SECONDS // 3600} hours, or does not state its "
                "length. Cut it into segments."
            )
        if first:
            sound.seek(first)
        pieces = []
        for block in blocks(length, 2**22 // sound.channels):
            piece = sound.read(block.stop - block.start, dtype="float32", always_2d=True)
            mixed = channel is None and sound.channels > 1
            pieces.append(piece.mean(axis=1) if mixed else piece[:, channel or 0].copy())
    samples = np.concatenate(pieces)
    if not np.isfinite(samples).all():
        raise InputError(f"{name} has samples that are not finite numbers. Export it again.")
    return Audio(samples, rate)


def sample_rate(path: Path) -> int:
    """The rate in a recording's header."""
    with _opened(path, path.name) as sound:
        return int(sound.samplerate)


@contextmanager
def _opened(source: Path | BinaryIO, name: str) -> Iterator[soundfile.SoundFile]:
    header = b""
    try:
        with ExitStack() as stack:
            if isinstance(source, str | Path):
                file = stack.enter_context(Path(source).open("rb", buffering=0))
                # A descriptor has no name, so that the content alone decides the format.
                handle: int | BinaryIO = file.fileno()
            else:
                handle = file = source  # type: ignore[assignment]
            file.seek(0)
            header = file.read(_SPHERE_HEADER)
            file.seek(0)
            sound = stack.enter_context(soundfile.SoundFile(handle, closefd=False))
            if sound.samplerate not in RATES:
                raise InputError(
                    f"{name} is sampled at {sound.samplerate} Hz. Resample it to 8 or 16 kHz."
                )
            yield sound
    except OSError as error:
        raise InputError(f"Cannot open {name}: {error.strerror}.") from error
    except (soundfile.SoundFileError, TypeError) as error:
        if header.startswith(b"PK\x03\x04"):
            raise InputError(f"{name} is a zip. Unpack it, and give its folder.") from error
        if header.startswith(b"NIST_1A") and b"shorten" in header:
            raise InputError(
                f"{name} is shorten-compressed SPHERE. Convert it first: "
                "sph2pipe -f wav IN.sph OUT.wav"
            ) from error
        raise InputError(
            f"{name} is damaged, or is not WAV, FLAC, Ogg, Opus, MP3 or SPHERE audio. "
            "Convert it to one of those, for example with ffmpeg."
        ) from error
