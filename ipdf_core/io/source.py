"""A user's file, on disk or uploaded, and the limits on its size."""

import gzip
import hashlib
import io
import json
import mmap
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from ipdf_core.common.errors import InputError, Remedy, as_path
from ipdf_core.io.inputs import note_input

GB = 10**9
MAX_BYTES = 4 * GB  # of a table, a model or an array held in memory, once unpacked
MAX_ROWS = 50_000_000
UPLOAD = "ipdf-upload-"  # starts the name of a folder that holds what a visitor sent


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{name}: it holds more than {MAX_BYTES / GB:g} GB once unpacked, which is the limit. "
            "Split it into smaller files."
        )


def _read_all(stream: io.BufferedIOBase, name: str) -> bytes:
    whole = io.BytesIO()
    while block := stream.read(1 << 24):
        whole.write(block)
        check_size(name, whole.tell())
    return whole.getvalue()


@dataclass(frozen=True)
class Source:
    """`name` is what messages call the file. `content` is its path, or an upload's bytes."""

    name: str
    content: Path | bytes = field(repr=False)

    @classmethod
    def of(cls, source: "Source | Path | str") -> "Source":
        if isinstance(source, Source):
            return source
        if as_path(source, "A file").is_fifo():  # as from <(command), which can be read only once
            with Path(source).open("rb") as stream:
                return cls(str(source), _read_all(stream, str(source)))
        return cls(str(source), Path(source))

    def error(self, message: str, remedy: Remedy | None = None) -> InputError:
        return InputError(message, remedy).about(self.name)

    def sha256(self) -> str:
        """Of the file as it is stored, gzipped or not."""
        with self._raw() as raw:
            return hashlib.file_digest(raw, "sha256").hexdigest()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The bytes, gunzipped if they are gzipped."""
        try:
            with self._raw() as raw:
                packed = raw.read(3) == b"\x1f\x8b\x08"
                raw.seek(0)
                stream: Any = gzip.GzipFile(fileobj=raw) if packed else raw
                yield stream
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise self.error("the file is damaged or cut short. Copy it again.") from error

    @contextmanager
    def decoded(self) -> Iterator[io.TextIOWrapper]:
        """UTF-8, 16 or 32. Any other byte is kept as an escape, so that ids stay distinct."""
        encoding = json.detect_encoding(self.head())
        with self.open() as stream:
            yield io.TextIOWrapper(stream, encoding, errors="backslashreplace")

    def text(self, size: int = MAX_BYTES + 1) -> str:
        with self.decoded() as stream:
            check_size(self.name, len(text := stream.read(size)))
        return text

    def head(self, size: int = 1024) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def buffer(self) -> bytes | mmap.mmap:
        """All the bytes. A plain file is mapped, so it may be larger than memory."""
        with self.open() as stream:
            if isinstance(stream, gzip.GzipFile):
                return _read_all(stream, self.name)
            if isinstance(self.content, bytes):
                return self.content
            empty = not self.content.stat().st_size
            return b"" if empty else mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)

    def _raw(self) -> io.BufferedIOBase:
        if isinstance(self.content, bytes):
            return io.BytesIO(self.content)
        try:
            if self.content.is_file():
                note_input(self.content)
                return self.content.open("rb")
            if self.content.is_dir():
                raise self.error("this is a folder. Give the file inside it.")
            if self.content.exists():
                raise self.error("this is not a regular file. Save it as one first.")
        except OSError as error:
            raise self.error(f"cannot be read ({error.strerror}). Check the path.") from error
        raise self.error("no such file. Check the path.")


SourceLike = Source | Path | str


def shown(path: Path, within: Path | None = None) -> str:
    """What messages call a file. That of an upload has its own name, and not the server's."""
    uploads = (folder for folder in (path, *path.parents) if folder.name.startswith(UPLOAD))
    if (within := next(uploads, within)) is None or not path.is_relative_to(within):
        return str(path)
    return "The upload" if path == within else path.relative_to(within).as_posix()


def is_file(path: Path) -> bool:
    """False, where `Path.is_file` would raise, for a name that no file could have."""
    return os.path.isfile(path)  # noqa: PTH113


def is_inside(path: Path, within: Path | None) -> bool:
    if within is None:
        return True
    return "\0" not in str(path) and Path(os.path.realpath(path)).is_relative_to(within.resolve())


def confine(path: Path, within: Path | None, where: str) -> Path:
    """The absolute path. A path named inside an upload must stay inside that upload."""
    if not is_inside(path, within):
        raise InputError(
            f"{where}: the path leads outside the upload. "
            "Use paths relative to this file, and upload the files with it."
        )
    return path.absolute()
