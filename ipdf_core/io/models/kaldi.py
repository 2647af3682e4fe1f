"""Kaldi's archives, script files and tagged objects, in text or binary.

kaldiio's own loaders run pipes and pickles, so it is handed binary matrices and nothing else.
"""

import codecs
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.io.corpora.kaldi_data import locate, read_entries
from ipdf_core.io.source import Source, confine, shown

_TOKEN = re.compile(rb"\s*(\S{1,1000})[ \t\r\n]?")
_OPENING = re.compile(rb"\s*\[")
_BINARY = re.compile(rb"(\0B)?(?=([FD][MV]|CM[23]?) )")
_FLOATS = re.compile(rb"\0BFV \x04(.{4})", re.DOTALL)
_ARCHIVE = re.compile(rb"\s*[^\s\0\[{\"][^\s\0,]* (\0B|\s*\[|PKL|NPY|RIFF|AUDIO)")
_POSITION = re.compile(
    r"([^:\[]*+.*?)(?::(\d{1,18}))?(?:\[(\d{1,9}:\d{1,9}|:)?(?:,(\d{1,9}:\d{1,9}|:))?\])?",
    re.DOTALL,
)


class _Cursor:
    """A place in a file. No size that the file declares is believed beyond its end."""

    def __init__(self, source: Source) -> None:
        self.source, self.data = source, source.buffer()
        self.at = 3 * (self.data[:3] == codecs.BOM_UTF8)
        self.pending = b""

    def read(self, size: int) -> bytes:
        if self.pending:
            marker, self.pending = self.pending, b""
            return marker
        if not 0 <= size <= len(self.data) - self.at:
            raise ValueError("the file ends early")
        self.at += size
        return self.data[self.at - size : self.at]

    def token(self) -> str:
        if not (match := _TOKEN.match(self.data, self.at)):
            return ""
        self.at = match.end()
        return match[1].decode(errors="backslashreplace")

    def follows(self, name: str, offset: int) -> bool:
        """Whether the id before `offset` is `name`, to which recipes add prefixes or suffixes."""
        before, own = self.data[max(offset - 1000, 0) : offset], name.encode()[:900]
        cuts = [mark.start() for mark in re.finditer(rb"[-_]", own)]
        parts = [*(own[:cut] for cut in cuts), *(own[cut + 1 :] for cut in cuts)]
        whole = (re.search(rb"(?<![-_])" + re.escape(part) + rb" \Z", before) for part in parts)
        return before.endswith(own + b" ") or any(whole)

    def at_array(self) -> bool:
        return bool(_BINARY.match(self.data, self.at) or _OPENING.match(self.data, self.at))

    def array(self, name: str) -> Array:
        if self.data[self.at : self.at + 3] == b"PKL":
            raise self.source.error(
                f"{name!r} is a pickle, and pickles are never loaded. Write plain Kaldi matrices."
            )
        try:
            if floats := _FLOATS.match(self.data, self.at):  # embeddings come by the million
                self.at = floats.end()
                return np.frombuffer(self.read(4 * int.from_bytes(floats[1], "little")), "<f4")
            if binary := _BINARY.match(self.data, self.at):
                from kaldiio.matio import read_matrix_or_vector

                self.at, self.pending = binary.end(), b"\0B"  # objects have one marker for all
                return read_matrix_or_vector(self)
            return self._text_array()
        except (ValueError, AssertionError) as error:
            raise self.source.error(
                f"{name!r} is not a whole Kaldi matrix or vector. Write the file again."
            ) from error

    def _text_array(self) -> Array:
        opening = _OPENING.match(self.data, self.at)
        if not opening or (end := self.data.find(b"]", self.at)) < 0:
            raise ValueError("no brackets")
        text, self.at = self.data[opening.end() : end], end + 1
        rows = [line.split() for line in text.splitlines() if line.strip()]
        return np.array(rows if len(text.splitlines()) > 1 else text.split(), dtype=float)


def is_archive(source: Source) -> bool:
    return bool(_ARCHIVE.match(source.head()))


def read_object(source: Source) -> dict[str, Array]:
    """A model's arrays by their tags, such as "WEIGHTS". A bare matrix is named "array"."""
    cursor = _Cursor(source)
    if cursor.at_array():
        return {"array": cursor.array("the matrix")}
    arrays = {}
    if b"<FullGMM>" in source.head(20):
        raise source.error("this GMM has full covariances. Convert it with fgmm-global-to-gmm.")
    if re.match(rb"(\0B|\xef\xbb\xbf)?\s*<", source.head()):
        for tag in re.finditer(rb"<([A-Z_]{1,20})>[ \t\r\n]", cursor.data):
            if tag.start() >= cursor.at:
                cursor.at = tag.end()
                if cursor.at_array():
                    name = tag[1].decode()
                    if name in arrays:
                        raise source.error("it holds several models. Save one by itself.")
                    arrays[name] = cursor.array(name)
    return arrays


def read_untagged(source: Source, kind: str, names: Sequence[str]) -> list[Array]:
    """The arrays that follow one another in an object such as <Plda>."""
    cursor = _Cursor(source)
    if cursor.token().removeprefix("\0B") != f"<{kind}>":
        raise source.error(f"it does not start with <{kind}>. Give the file that Kaldi wrote.")
    return [cursor.array(name) for name in names]


def is_binary_array(source: Source) -> bool:
    """One matrix or vector with no id before it, such as mean.vec."""
    head = source.head()
    return head.startswith(b"\0B") and bool(_BINARY.match(head))


def read_archive(source: Source) -> Iterator[tuple[str, Array]]:
    cursor = _Cursor(source)
    while name := cursor.token():
        yield name, cursor.array(name)


class Script:
    """Lines of "id file.ark:offset[rows,columns]". An array is read when it is asked for."""

    def __init__(self, path: Path, within: Path | None = None) -> None:
        self.ids, self._within = read_entries(path, within), within
        self._places = {name: _position(text) for name, (text, _) in self.ids.items()}
        firsts = {place[0]: self.ids[name][1] for name, place in reversed(self._places.items())}
        files = {name: _found(name, where, path.parent, within) for name, where in firsts.items()}
        self._moved = {target: file for target, (file, was_moved) in files.items() if was_moved}
        self._opened = lru_cache(64)(lambda target: _Cursor(Source(target, files[target][0])))

    def __getitem__(self, name: str) -> Array:
        target, offset, ranges = self._places[name]
        try:
            cursor = self._opened(target)
            if (
                (moved := self._moved.pop(target, None))
                and offset
                and not cursor.follows(name, offset)
            ):
                raise InputError(
                    f"{target} is not there, and {shown(moved, self._within)} is another archive, "
                    f"without {name!r} in that place. Mend the path."
                )
            cursor.at = offset
            array = cursor.array(name)
        except InputError as error:
            raise error.about(self.ids[name][1]) from error
        return array[ranges[: array.ndim]]


def _found(target: str, where: str, folder: Path, within: Path | None) -> tuple[Path, bool]:
    """The archive, and whether it was moved: only then will a shorter ending of its path do."""
    if written := locate(target, where, folder, within):
        return written, False
    parts = Path(target).parts if target.endswith(".ark") else ()
    for start in range(1, min(len(parts), 50)):
        if moved := locate(str(Path(*parts[start:])), where, folder, within):
            return moved, True
    return confine(folder / target, within, where), False


def _position(text: str) -> tuple[str, int, tuple[slice, ...]]:
    match = _POSITION.fullmatch(text)
    assert match  # every part but the first is optional
    target, offset, rows, columns = match.groups()
    return target, int(offset or 0), (_range(rows), _range(columns))


def _range(text: str | None) -> slice:
    first, _, last = (text or "").partition(":")
    return slice(int(first), int(last) + 1) if first else slice(None)
