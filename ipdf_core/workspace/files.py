"""Atomic writes, pickle-free reads and checksums. A file is either whole or absent."""

import hashlib
import json
import os
import shutil
import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO

import numpy as np
from numpy.lib.format import open_memmap

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, is_shortage
from ipdf_core.common.parallel import in_threads

PARTIAL = ".partial"
_DEEPEST = 32  # levels of JSON; far more could be parsed, but then neither copied nor written
_SCALARS = (str, int, float, type(None))
_header_lock = threading.Lock()  # NumPy parses headers with ast, which 3.11 cannot do in threads


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if path.is_file():
            with suppress(OSError):  # some file systems have no modes
                shutil.copymode(path, partial)
        partial.replace(path)
    except OSError as error:
        error.filename = os.fspath(path)  # the user knows no other
        raise
    finally:
        partial.unlink(missing_ok=True)


def write_array(path: Path, values: Array) -> None:
    with replacing(path) as file:
        # Given a real file, NumPy writes to it from C, and loses the cause of a failure.
        np.save(SimpleNamespace(write=file.write), values, allow_pickle=False)


def write_json(path: Path, value: Any) -> None:
    with replacing(path) as file:
        file.write(json.dumps(value, indent=2).encode() + b"\n")


def map_array(path: Path) -> Array:
    """Memory-mapped. Callers copy what they need and let go, so that the pages are released."""
    with reading(path), _header_lock:
        return open_memmap(os.fspath(path), "r")  # given a Path, it would resolve each folder


def read_json(path: Path) -> Any:
    with reading(path):
        value = json.loads(path.read_bytes())
        level = [value]
        for _ in range(_DEEPEST):
            inner = (each.values() if isinstance(each, dict) else each for each in level)
            level = [part for each in inner if not isinstance(each, _SCALARS) for part in each]
        if level:
            raise ValueError("it nests too deeply")
        return value


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn any failure to read a workspace's own file into a message that names it."""
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, EOFError, KeyError, TypeError, RecursionError) as error:
        if is_shortage(error):
            raise
        raise InputError(
            f"{path} is missing or damaged. Restore it, or train into a new folder."
        ) from error


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def changed(path: Path) -> InputError:
    return InputError(
        f"{path} is damaged or was edited: it does not match the checksum that was stored with it. "
        "Restore it from a copy, or train into a new folder."
    )


def write_checksums(listing: Path, files: Sequence[Path]) -> str:
    """List files that lie beside or below `listing`, as sha256sum does. Gives its own checksum."""
    names = (path.relative_to(listing.parent).as_posix() for path in files)
    lines = map("{}  {}\n".format, in_threads(digest, files), names)
    with replacing(listing) as file:
        file.write("".join(lines).encode())
    return digest(listing)


@dataclass(frozen=True)
class Checksums:
    """Those of files that are yet to be checked. With none, every file is taken as it is."""

    unchecked: dict[Path, str] = field(default_factory=dict)

    @classmethod
    def read(cls, listing: Path, expected: str) -> "Checksums":
        cls({listing: expected}).checked(listing)
        lines = (line.split("  ") for line in listing.read_text().splitlines())
        return cls({listing.parent / name: checksum for checksum, name in lines})

    def checked(self, path: Path) -> Path:
        if expected := self.unchecked.get(path):
            with reading(path):
                if digest(path) != expected:
                    raise changed(path)
            self.unchecked.pop(path, None)
        return path

    def array(self, path: Path) -> Array:
        return map_array(self.checked(path))


UNCHECKED = Checksums()
