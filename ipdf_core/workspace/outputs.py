"""Write a file that the user has named. It never replaces an input or a workspace's own file."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ipdf_core.common.errors import InputError
from ipdf_core.common.serving import application_data
from ipdf_core.io.inputs import recorded_inputs
from ipdf_core.workspace.files import digest, replacing
from ipdf_core.workspace.locations import OWN_FILES


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """A file appears whole or not at all. Symbolic links, pipes and devices are written through."""
    check_output(path)
    if (number := descriptor_of(path)) is not None:
        sys.stdout.flush()
        with os.fdopen(os.dup(number), "wb") as file:  # opened anew, `>> log` would be emptied
            yield file
    elif is_stream(path):
        with path.open("wb") as file:
            yield file
    else:
        with replacing(path.resolve()) as file:
            yield file


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a place that must not be written to. Call it early too, so that no work is lost."""
    mode = _mode(path)
    if owner := _owner(path.resolve()):
        raise InputError(
            f"{path} is among the files that {owner} keeps for itself. Choose another name."
        )
    if not stat.S_ISREG(mode):
        return
    if any(os.path.isfile(p) and path.samefile(p) for p in [*inputs, *recorded_inputs()]):  # noqa: PTH113
        raise InputError(f"{path} is one of the files to read. Save under another name.")
    if not os.access(path, os.W_OK):
        raise InputError(f"{path} is read-only. Save under another name.")


def holds_other_work(path: Path, kind: str) -> bool:
    """Whether it has any content but, byte for byte, that of an earlier output of this kind.

    Its look cannot tell: another toolkit's key, or a table with notes added, looks like ours.
    """
    if not path.is_file() or is_stream(path) or not path.stat().st_size:
        return False
    try:
        return not _receipt(path, kind).exists()
    except OSError:
        return True


def remember_output(path: Path, kind: str) -> None:
    with suppress(OSError):  # it is then taken for other work, which harms nothing
        receipt = _receipt(path, kind)
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.touch()


def _receipt(path: Path, kind: str) -> Path:
    """An empty file named by the content, so an output may be moved, and needs no lock."""
    return application_data() / "outputs" / kind / digest(path)


def is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device or the like, whose name says nothing of a format."""
    kind = stat.S_IFMT(_mode(path))
    return kind not in (0, stat.S_IFREG, stat.S_IFDIR) or descriptor_of(path) is not None


def descriptor_of(path: Path) -> int | None:
    """The number of the open file that a name such as /dev/stdout or /dev/fd/3 stands for."""
    if not path.exists():
        return None
    while path.parent.resolve() != Path("/dev/fd").resolve():
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    return int(path.name)


def _mode(path: Path) -> int:
    try:
        return path.stat().st_mode
    except FileNotFoundError:
        return 0


def _owner(path: Path) -> str:
    """The workspace or study, if any, that has or may later want a file there."""
    for folder in path.parents:
        parts = Path(str(path.relative_to(folder)).lower()).parts  # as macOS and Windows see it
        for header, patterns in OWN_FILES.items():
            starts = (Path("/", *parts[:length]) for length in (1, 2))
            named = any(start.match(f"/{p}") for start in starts for p in (header, *patterns))
            if named and (folder / header).is_file():
                return f"the {Path(header).stem} {folder}"
    return ""
