"""Notice a file that has changed since it was written. Each is checked once, when first read."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.workspace.files import map_array, reading, replacing


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def changed(path: Path) -> InputError:
    return InputError(
        f"{path} is damaged or was edited: it does not match the checksum that was stored with it. "
        "Restore it from a copy, or train into a new folder."
    )


def write_checksums(listing: Path, files: Iterable[Path]) -> str:
    """List files that lie beside or below `listing`, as sha256sum does. Gives its own checksum."""
    lines = (f"{digest(path)}  {path.relative_to(listing.parent).as_posix()}\n" for path in files)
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
