"""The JSON files that say what a workspace, and each of its representations, holds."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.workspace.files import UNCHECKED, Checksums, read_json, write_checksums, write_json
from ipdf_core.workspace.locations import DESCRIPTION, HEADER, RECORDINGS, UTTERANCES, VECTORS

VERSION = 2


@dataclass(frozen=True)
class Header:
    """It is written last, so that a folder is never taken for finished before it is."""

    file: str
    noun: str
    covers: tuple[str, ...]  # patterns of the files whose checksums it keeps

    def read(self, folder: Path) -> dict[str, Any]:
        header = read_json(folder / self.file) if (folder / self.file).is_file() else None
        if not isinstance(header, dict) or header.get("format") != f"ipdf-{self.noun}":
            raise InputError(
                f"{folder} is not a {self.noun}.",
                Remedy(
                    "Make one with: ipdf train CORPUS --out WORKSPACE",
                    "Train one on the Data page.",
                ),
            )
        if header.get("version") not in range(1, VERSION + 1):
            raise InputError(
                f"{folder} has workspace format {header.get('version')}, and this IPDF Lab reads "
                f"formats up to {VERSION}. Upgrade IPDF Lab."
            )
        return header

    def write(self, folder: Path, **content: Any) -> None:
        """A complete one takes the checksums of the files that it covers, as they are now."""
        if content["complete"]:
            content["checksum"] = write_checksums(self._listing(folder), self.covered(folder))
        write_json(
            folder / self.file, {"format": f"ipdf-{self.noun}", "version": VERSION, **content}
        )

    def covered(self, folder: Path) -> list[Path]:
        return sorted(path for pattern in self.covers for path in folder.glob(pattern))

    def amend(self, folder: Path, **changes: Any) -> None:
        write_json(folder / self.file, {**self.read(folder), **changes})

    def checksums(self, folder: Path, header: dict[str, Any]) -> Checksums:
        """Format 1 has none."""
        if "checksum" not in header:
            return UNCHECKED
        return Checksums.read(self._listing(folder), header["checksum"])

    def _listing(self, folder: Path) -> Path:
        return folder / f"{self.noun}.sha256"


WORKSPACE = Header(HEADER, "workspace", (UTTERANCES, RECORDINGS))
REPRESENTATION = Header(
    DESCRIPTION, "representation", (VECTORS, "model/*.npy", "statistics/*.npy", "features/[0-9]*")
)
read_header = WORKSPACE.read


def fingerprint_of(header: dict[str, Any], description: dict[str, Any]) -> str:
    """Of a workspace's content, where it has checksums; or else of the job that made it."""
    if "checksum" not in header:
        return header["fingerprint"]
    content = json.dumps([header["checksum"], description], sort_keys=True)
    return hashlib.sha256(content.encode()).hexdigest()[:32]
