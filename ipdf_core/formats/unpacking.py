"""Uploaded files and zips, written into one folder and nowhere else."""

import io
import shutil
import stat
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import IO

from ipdf_core.errors import InputError
from ipdf_core.formats.source import GB, Source

MAX_UNPACKED = 20 * GB
MAX_FILES = 200_000


def unpack(sources: Sequence[Source], folder: Path) -> None:
    """Zips are opened and other files are copied. All is checked before anything is written."""
    plan: dict[Path, tuple[Source, zipfile.ZipFile | None, zipfile.ZipInfo | None]] = {}
    size = 0
    for source in sources:
        archive = _archive(source)
        for member in archive.infolist() if archive else [None]:
            if member and member.is_dir():
                continue
            target = _target(folder, member.filename if member else source.name, source)
            if member and (stat.S_ISLNK(member.external_attr >> 16) or member.flag_bits & 1):
                raise source.error(f"{member.filename!r} is a link or encrypted. Zip plain files.")
            if target in plan:
                raise source.error(f"{target.name!r} is given twice. Rename or remove one.")
            plan[target] = (source, archive, member)
            size += member.file_size if member else len(source.buffer())
    if size > MAX_UNPACKED or len(plan) > MAX_FILES:
        raise InputError(
            f"The upload unpacks to {size / GB:.1f} GB in {len(plan):,} files; the limit is "
            f"{MAX_UNPACKED / GB:g} GB in {MAX_FILES:,}. Use the ipdf command on the files instead."
        )
    folder.mkdir(parents=True, exist_ok=True)
    if 2 * size > shutil.disk_usage(folder).free:
        raise InputError(f"The disk has too little room to unpack {size / GB:.1f} GB. Free some.")
    for target, (source, archive, member) in plan.items():
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            if archive and member:  # zipfile reads no more than the size that was declared
                _copy(archive.open(member), target)
            else:
                target.write_bytes(source.buffer())
        except (OSError, EOFError, NotImplementedError, zipfile.BadZipFile, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise source.error(f"cannot unpack {target.name!r} ({cause}). Zip it again.") from error


def _copy(stream: IO[bytes], target: Path) -> None:
    with stream, target.open("wb") as out:
        shutil.copyfileobj(stream, out)


def _archive(source: Source) -> zipfile.ZipFile | None:
    """The file as a zip, unless it is none, or is an npz."""
    if not source.head().startswith(b"PK\x03\x04"):
        return None
    try:
        archive = zipfile.ZipFile(io.BytesIO(source.buffer()))
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise source.error("the zip is damaged or cut short. Upload it again.") from error
    arrays = all(name.endswith(".npy") and "/" not in name for name in archive.namelist())
    return None if arrays or source.name.lower().endswith(".npz") else archive


def _target(folder: Path, name: str, source: Source) -> Path:
    path = PureWindowsPath(name)  # which takes either slash
    if path.anchor or ".." in path.parts or not path.parts or ":" in name or "\0" in name:
        raise source.error(f"{name!r} would lie outside its folder. Zip the folder itself.")
    return folder.joinpath(*path.parts)
