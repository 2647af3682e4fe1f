"""Uploaded files, zips and tars, written into one folder and nowhere else."""

import hashlib
import lzma
import os
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import IO, Any

from ipdf_core.common.errors import InputError
from ipdf_core.io.shards import files_of, shards_in
from ipdf_core.io.source import GB, UPLOAD, Source

MAX_UNPACKED = 20 * GB
MAX_FILES = 200_000
_ZIP, _PACKED = b"PK\x03\x04", (b"BZh", b"\xfd7zXZ")
_UNREAD = {b"7z\xbc\xaf": "7-Zip", b"Rar!\x1a": "RAR"}
_WORKBOOK = {"[Content_Types].xml", "mimetype"}
_DAMAGE = (
    *(OSError, EOFError, ValueError, OverflowError, NotImplementedError, RecursionError),
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
)


@dataclass(frozen=True)
class _Member:
    name: str
    size: int
    open: Callable[[], Any]  # gives a stream of its bytes
    is_plain: bool = True


def is_archive(source: Source) -> bool:
    """A tar, or a zip that is neither an npz nor a workbook."""
    head = source.head()
    if maker := next((name for magic, name in _UNREAD.items() if head.startswith(magic)), None):
        raise source.error(f"archives of {maker} are not read. Pack the files as a zip or a tar.")
    if head.startswith(_ZIP):
        with _explained(source), source.open() as stream:
            names = zipfile.ZipFile(stream).namelist()
        arrays = all(name.endswith(".npy") and "/" not in name for name in names)
        return not (arrays or source.name.lower().endswith(".npz") or _WORKBOOK & set(names))
    if head.startswith(_PACKED):
        with _explained(source), source.open() as stream:
            return tarfile.is_tarfile(stream)
    return head[257:262] == b"ustar"


def is_packed(path: Path) -> bool:
    """Whether its recordings must be unpacked: from an archive, or from Parquet."""
    source = Source(str(path), path)
    return (path.is_file() and is_archive(source)) or bool(shards_in(source))


def unpack(sources: Sequence[Source], folder: Path, limited: bool = True) -> None:
    """Archives are opened and other files are copied. All is checked before anything is written.

    Recordings in Parquet come last, and are checked as they come. Where it is not `limited`, the
    disk is the only limit.
    """
    found = [(source, shards_in(source)) for source in sources]
    sources = [source for source, own in found if not own]
    with ExitStack() as stack:
        plan: dict[Path, tuple[Source, _Member]] = {}
        size, room = 0, shutil.disk_usage(next(filter(Path.exists, (folder, *folder.parents)))).free
        for source in sources:
            with _explained(source):
                for member in _members(source, stack):
                    if (target := _target(folder, member, source)) in plan:
                        raise source.error(f"{target.name!r} is given twice. Rename or remove one.")
                    plan[target] = source, member
                    _check_room(source, size := size + member.size, len(plan), room, limited)
        folder.mkdir(parents=True, exist_ok=True)
        for target, (source, member) in plan.items():
            with _explained(source, f"{target.name!r} cannot be unpacked"):
                target.parent.mkdir(parents=True, exist_ok=True)
                # Neither library reads more than the size that was declared.
                with member.open() as stream, target.open("wb") as out:
                    shutil.copyfileobj(stream, out)
    if shards := [shard for _, own in found for shard in own]:
        for files, (name, content) in enumerate(files_of(shards), len(plan) + 1):
            _check_room(shards[0], size := size + len(content), files, room, limited)
            with _explained(shards[0], f"{name!r} cannot be unpacked"):
                (folder / name).parent.mkdir(exist_ok=True)
                with (folder / name).open("xb") as out:
                    out.write(content)


@contextmanager
def unpacked(sources: Sequence[Source], limited: bool = True) -> Iterator[Path]:
    """A folder with these files, for as long as they are being read."""
    with TemporaryDirectory(prefix=UPLOAD) as scratch:
        unpack(sources, folder := Path(scratch).resolve(), limited)
        yield folder


def unpacked_beside(workspace: Path, archive: Source) -> Path:
    """The archive's files, in a folder that the same archive finds again."""
    states = [Path(source.name).stat() for source in shards_in(archive) or [archive]]
    text = " ".join(f"{status.st_size} {status.st_mtime_ns}" for status in states)
    workspace, mark = workspace.resolve(), hashlib.sha256(text.encode()).hexdigest()[:8]
    folder = workspace.parent / f"{workspace.name}-recordings-{mark}"
    if not folder.is_dir():
        workspace.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".unpacking-", dir=workspace.parent) as scratch:
            unpack([archive], Path(scratch, "files"), limited=False)
            Path(scratch, "files").rename(folder)
    return folder


@contextmanager
def _explained(source: Source, what: str = "the archive is damaged or cut short") -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or str(error).splitlines()[:1] or "it ends early"
        raise source.error(f"{what} ({''.join(cause)}). Pack or copy it again.") from error


def _members(source: Source, stack: ExitStack) -> Iterator[_Member]:
    if not is_archive(source):
        yield _Member(source.name, len(source.buffer()), source.open)
    elif source.head().startswith(_ZIP):
        archive = zipfile.ZipFile(stack.enter_context(source.open()))
        for info in archive.infolist():
            plain = not (stat.S_ISLNK(info.external_attr >> 16) or info.flag_bits & 1)
            if not info.filename.endswith(("/", "\\")):
                yield _Member(info.filename, info.file_size, partial(archive.open, info), plain)
    else:
        yield from _tar_members(stack.enter_context(source.open()))


def _tar_members(stream: IO[bytes]) -> Iterator[_Member]:
    tar = tarfile.open(fileobj=stream)  # noqa: SIM115  its stream is the caller's to close
    for info in tar:
        if info.size < 0:
            raise ValueError("a size is negative")
        if not info.isdir():
            yield _Member(info.name, info.size, partial(tar.extractfile, info), info.isfile())
    # tarfile takes a broken header for the end, and stops short of the compression's checksum.
    inner: Any = tar.fileobj
    inner.seek(tar.offset)
    if not (end := inner.read(1 << 20)) or end.strip(b"\0"):
        raise ValueError("it does not end as a tar does")


def _check_room(source: Source, size: int, files: int, room: int, limited: bool) -> None:
    if limited and (size > MAX_UNPACKED or files > MAX_FILES):
        raise source.error(
            f"the upload unpacks to more than the limit of {MAX_UNPACKED / GB:g} GB in "
            f"{MAX_FILES:,} files. Use the ipdf command on the files instead."
        )
    if 2 * size > room:
        raise source.error(
            f"the disk has too little room to unpack {size / GB:.1f} GB or more. Free some."
        )


def _target(folder: Path, member: _Member, source: Source) -> Path:
    name, path = member.name, PureWindowsPath(member.name)  # which takes either slash
    streams = ":" in name and os.name == "nt"
    if path.anchor or ".." in path.parts or not path.parts or streams or "\0" in name:
        raise source.error(f"{name!r} would lie outside its folder. Pack the folder itself.")
    if not member.is_plain:
        raise source.error(f"{name!r} is a link, a device or encrypted. Pack plain files.")
    return folder.joinpath(*path.parts)
