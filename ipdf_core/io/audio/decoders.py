"""Open a recording: plain samples with soundfile, and everything else with FFmpeg, through PyAV."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any, BinaryIO, Protocol

import numpy as np

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.errors import InputError

_BLOCK = 2**21  # samples of all channels together
_PLAIN = re.compile(
    rb"""
      RIFF....WAVE (?! .*? fmt\ [\x10-\x40]\0\0\0 (?! [\1\2\3\6\7\x11\x31\x38\x40]\0 | \xfe\xff))
    | RIFX | RF64 | riff | FORM | \.snd | dns\. | caff.{24}(lpcm|ulaw|alaw)
    | NIST_1A (?! .*? embedded-)
    | .{4} \0\0.. \0\x02\0\0  # an HTK waveform
    """,
    re.DOTALL | re.VERBOSE,
)
# Only containers that hold their own sound: playlists and scripts name other files and URLs.
_CONFINED = {
    "format_whitelist": "aac,ac3,amr,ape,asf,avi,avr,caf,dss,flac,flv,ircam,loas,matroska,mov,mp3,"
    "mpeg,mpegts,nistsphere,ogg,pvf,shn,tta,voc,wav,wv",
    "protocol_whitelist": "none",
}
_OPUS_RATES = (8_000, 12_000, 16_000, 24_000, 48_000)
_RUN_IN_SECONDS = 1  # after a seek, a lossy decoder needs the packets that went before
_STRAY_PACKETS = 3  # tags, and the broken ends of a captured stream


class Decoder(Protocol):
    rate: int
    channels: int
    length: int | None  # in samples, where the file states it

    def read(self, first: int, last: int) -> Iterator[Array]:
        """Samples `first` to `last`, or as many as there are, in blocks (n, channels)."""


@contextmanager
def decoder_of(file: BinaryIO, name: str) -> Iterator[Decoder]:
    """The first bytes choose the library. The file's name plays no part."""
    file.seek(0)
    header = file.read(1024)
    file.seek(0)
    opened = _plain if _PLAIN.match(header) else _compressed
    try:
        with opened(file, name) as decoder:
            yield decoder
    except _Undecodable as error:
        raise InputError(f"{name} {_cause(header)}") from error


class _Undecodable(Exception):
    pass


def _cause(header: bytes) -> str:
    if not header:
        return "is empty. Check that it was saved in full."
    if header.startswith((b"PK\x03\x04", b"\x1f\x8b")):
        return "is a zip or gzip archive. Unpack it, and give what it holds."
    if header.startswith(b"NIST_1A") and b"shorten" in header:
        return (
            "is shorten-compressed SPHERE of a kind that FFmpeg cannot decode. Convert it first: "
            "sph2pipe -f wav IN.sph OUT.wav"
        )
    if header.startswith((b"#EXTM3U", b"ffconcat", b"[playlist]")):
        return "is a playlist, and the files that it names are never opened. Give those instead."
    if header.startswith(b"version https://git-lfs"):
        return "is only Git LFS's pointer to a recording. Fetch it with: git lfs pull"
    return "is damaged or cut short, or is not audio. Check that it plays, and export it again."


@contextmanager
def _plain(file: BinaryIO, name: str) -> Iterator[Decoder]:
    import soundfile

    handle = file.fileno() if isinstance(file, io.FileIO) else _nameless(file)
    try:
        with soundfile.SoundFile(handle, closefd=False) as sound:
            yield _Plain(sound)
    except soundfile.SoundFileError as error:
        raise _Undecodable from error


class _Plain:
    def __init__(self, sound: Any) -> None:
        self.sound, self.rate, self.channels = sound, sound.samplerate, sound.channels
        self.length = sound.frames

    def read(self, first: int, last: int) -> Iterator[Array]:
        if (count := min(last, self.length) - first) <= 0:
            return
        if first:
            self.sound.seek(first)
        for block in blocks(count, _BLOCK // self.channels):
            yield self.sound.read(block.stop - block.start, dtype="float32", always_2d=True)


@contextmanager
def _compressed(file: BinaryIO, name: str) -> Iterator[Decoder]:
    import av

    stream: Any = _nameless(file)
    try:
        with av.open(stream, "r", container_options=_CONFINED, metadata_errors="ignore") as box:
            if not box.streams.audio:
                raise InputError(f"{name} has no sound track. Give a recording with one.")
            yield _Compressed(box, name)
    except av.FFmpegError as error:
        raise _Undecodable from error


def _nameless(file: BinaryIO) -> SimpleNamespace:
    """Both libraries would take a hint from an extension."""

    def seek(offset: int, whence: int = 0) -> int:
        try:
            return file.seek(offset, whence)
        except (OSError, ValueError, OverflowError):  # where a damaged index points
            return -1

    return SimpleNamespace(read=file.read, seek=seek, tell=file.tell)


class _Compressed:
    def __init__(self, container: Any, name: str) -> None:
        self.container, self.name = container, name
        self.stream = container.streams.best("audio") or container.streams.audio[0]
        codec = self.stream.codec_context
        if codec is None or not codec.sample_rate or not codec.channels:
            raise _Undecodable
        self.channels, self.step = codec.channels, _opus_step(codec)
        self.rate = codec.sample_rate // self.step
        self.lossless = container.format.name == "flac"
        if self.lossless:
            codec.options = {"err_detect": "crccheck+explode"}
        # The other containers' lengths are estimates, or count the gaps in a call.
        exact = container.format.name.split(",")[0] in ("flac", "mov") and self.stream.duration
        self.length = self._samples(self.stream.duration) if exact else None

    def read(self, first: int, last: int) -> Iterator[Array]:
        last = min(last, self.length or last)  # AAC pads its last frame
        if first >= last:
            return
        at = None
        for start, block in self._blocks(first, last):
            at = start if at is None else at
            yield block[max(first - at, 0) : max(last - at, 0)]
            at += len(block)
        if self.length and last - (at or 0) > (0 if self.lossless else self.rate // 2):
            raise _Undecodable

    def _blocks(self, first: int, last: int) -> Iterator[tuple[int, Array]]:
        """Blocks that cover the stretch, each with the place at which decoding began."""
        from av import AudioFifo

        origin = 0
        if (skipped := first / self.rate - _RUN_IN_SECONDS) > 0:
            origin = next((frame.pts or 0 for frame in self._frames()), 0)
            self.container.seek(origin + int(skipped / self.stream.time_base), stream=self.stream)
        waiting, start, wanted = AudioFifo(), None, 0
        size = _BLOCK // self.channels * self.step
        for frame in self._frames():
            if start is None:
                start = self._samples((frame.pts or 0) - origin) if skipped > 0 else 0
                wanted = (last - start) * self.step
            frame.pts = None
            try:
                waiting.write(frame)
            except ValueError:
                raise InputError(
                    f"{self.name} changes its rate or channels part way. Export it as one WAV file."
                ) from None
            if (wanted := wanted - frame.samples) <= 0:
                break
            if waiting.samples >= size:
                yield start, self._floats(waiting.read(size))
        if start is not None and waiting.samples:
            yield start, self._floats(waiting.read())

    def _frames(self) -> Iterator[Any]:
        from av import InvalidDataError

        decode, strays = self.stream.codec_context.decode, 0
        for count, packet in enumerate(self.container.demux(self.stream)):
            try:
                yield from decode(packet)
            except InvalidDataError:
                if (strays := strays + 1) > _STRAY_PACKETS + count // 100 or self.lossless:
                    raise

    def _floats(self, frame: Any) -> Array:
        """(n, channels), full scale at 1."""
        values = frame.to_ndarray()
        values = values.T if frame.format.is_planar else values.reshape(frame.samples, -1)
        if values.shape[1] != self.channels or frame.rate != self.rate * self.step:
            raise _Undecodable
        values = values[:: self.step]
        if values.dtype.kind == "f":
            return values.astype(np.float32, copy=False)
        scaled = values.astype(np.float32) / 2 ** (8 * values.itemsize - 1)
        return scaled - 1 if values.dtype.kind == "u" else scaled

    def _samples(self, ticks: int) -> int:
        return round(ticks * self.stream.time_base * self.rate)


def _opus_step(codec: Any) -> int:
    """FFmpeg gives all Opus at 48 kHz. Its header has the rate that it was recorded at.

    Nothing was coded above half that rate, so no filter is needed: libopus also just drops samples.
    """
    if codec.codec.canonical_name != "opus":
        return 1
    recorded = int.from_bytes((codec.extradata or b"")[12:16], "little") or _OPUS_RATES[-1]
    return next((_OPUS_RATES[-1] // rate for rate in _OPUS_RATES if rate >= recorded), 1)
