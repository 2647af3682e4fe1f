"""The studies and workspaces that one user has saved from the dashboard."""

import hashlib
import io
import re
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import filelock

from ipdf_core.common.errors import InputError
from ipdf_core.io.corpora.folders import unwrapped
from ipdf_core.io.source import GB, UPLOAD, Source
from ipdf_core.io.unpacking import unpack, unpacked
from ipdf_core.study import saving
from ipdf_core.workspace import locations
from ipdf_core.workspace.files import read_json, write_json
from ipdf_core.workspace.headers import read_header
from ipdf_core.workspace.sharing import forget_paths
from ipdf_core.workspace.workspace import Workspace

STUDIES, WORKSPACES = "studies", "workspaces"
_HEADERS = {STUDIES: saving.HEADER, WORKSPACES: locations.HEADER}
_LONGEST_TITLE = 80
_LARGEST_ZIP = 2 * GB  # it is built in memory


@dataclass(frozen=True)
class Item:
    kind: str  # STUDIES or WORKSPACES
    folder: Path
    title: str
    changed: datetime
    inside: bool  # in the library's own folder; any other is only listed, and never deleted
    finished: bool = True  # false for a workspace whose training is under way, or was cut short


@dataclass(frozen=True)
class Library:
    """A title is kept apart from its folder's name, so that renaming breaks no link."""

    home: Path

    def items(self, kind: str) -> list[Item]:
        """The latest first."""
        titles = self._titles()
        folders = dict.fromkeys([*(self.home / kind).glob("*"), *map(Path, titles)])
        found = [
            Item(
                kind,
                folder,
                titles.get(str(folder), folder.name),
                datetime.fromtimestamp((header if header.exists() else folder).stat().st_mtime),
                self.holds(folder),
                kind == STUDIES or _is_trained(folder),
            )
            for folder in folders
            if (header := folder / _HEADERS[kind]).is_file()
            # Training may have been cut short before it wrote anything.
            or (kind == WORKSPACES and folder.parent == self.home / kind and folder.is_dir())
        ]
        return sorted(found, key=lambda item: item.changed, reverse=True)

    def find(self, kind: str, name: str) -> Path | None:
        """By its folder's name or, failing that, its title."""
        items = self.items(kind)
        by_title = {item.title: item.folder for item in items}
        by_folder = {item.folder.name: item.folder for item in items if item.inside}
        return by_folder.get(name) or by_title.get(name)

    def holds(self, folder: Path) -> bool:
        return folder.parent.parent == self.home

    def title(self, folder: Path) -> str:
        return self._titles().get(str(folder), folder.name)

    def new_folder(self, kind: str, name: str) -> Path:
        """Made at once, so that no other tab or job takes the same one."""
        stem = re.sub(r"[^\w-]+", "-", name).strip("-")[:40] or "untitled"
        for number in count(1):
            folder = self.home / kind / (stem if number == 1 else f"{stem}-{number}")
            with suppress(FileExistsError):
                folder.mkdir(parents=True)
                break
        return folder

    @contextmanager
    def uploaded(self, sources: Sequence[Source], workspace: Path) -> Iterator[Path]:
        """A new folder with these files. It stays for the workspace, unless making that fails."""
        self._uploads(workspace).mkdir(parents=True, exist_ok=True)
        folder = Path(mkdtemp(prefix=UPLOAD, dir=self._uploads(workspace)))
        try:
            unpack(sources, folder)
            yield folder
        except Exception:
            shutil.rmtree(folder, ignore_errors=True)
            raise

    def enter(self, folder: Path, title: str = "") -> None:
        """List a folder from anywhere, or give it a new title."""
        self._retitle(folder, title.strip()[:_LONGEST_TITLE] or self.title(folder))

    def discard(self, folder: Path) -> None:
        """Delete a folder of the library's own, with its uploads. Any other is only unlisted."""
        if self.holds(folder):
            shutil.rmtree(folder, ignore_errors=True)
            shutil.rmtree(self._uploads(folder), ignore_errors=True)
        self._retitle(folder, None)

    def receive(self, archive: Source, trusted: bool = False) -> Path:
        """Take in the zip of a study or a workspace, and give its new folder.

        Unless its sender is `trusted` with this computer's files, a workspace loses its paths.
        """
        name = Path(archive.name).stem
        with unpacked([archive]) as scratch:
            content = unwrapped(scratch)
            if saving.is_study(content):
                with _called(archive.name, content):
                    found = saving.read_study(content)
                saving.write_study(folder := self.new_folder(STUDIES, name), *found)
            elif (content / locations.HEADER).is_file():
                with _called(archive.name, content):
                    if not trusted:
                        forget_paths(content)
                    Workspace.open(content)
                _copy_own(content, folder := self.new_folder(WORKSPACES, name))
            else:
                raise archive.error(
                    "it holds no study or workspace. Give the zip of one, as downloaded here."
                )
        return folder

    def _uploads(self, workspace: Path) -> Path:
        return self.home / "uploads" / hashlib.sha256(bytes(workspace)).hexdigest()[:16]

    def _titles(self) -> dict[str, str]:
        index = self.home / "titles.json"
        return read_json(index) if index.is_file() else {}

    def _retitle(self, folder: Path, title: str | None) -> None:
        self.home.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(self.home / ".lock"):
            titles = self._titles() | {str(folder): title}
            write_json(self.home / "titles.json", {k: v for k, v in titles.items() if v})


def can_zip(folder: Path) -> bool:
    return sum(path.stat().st_size for path in _files(folder)) <= _LARGEST_ZIP


def zipped(folder: Path, private: bool = False) -> bytes:
    """A `private` one has only the folder's own files, and a workspace's name no path."""
    if private:
        with TemporaryDirectory() as scratch:
            _copy_own(folder, copy := Path(scratch, folder.name))
            with _called(folder.name, copy):
                forget_paths(copy)
            return zipped(copy)
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for path in _files(folder):
            archive.write(path, path.relative_to(folder.parent))
    return data.getvalue()


def _is_trained(workspace: Path) -> bool:
    with suppress(InputError):
        return bool(read_header(workspace).get("complete"))
    return (workspace / locations.HEADER).exists()  # damaged or newer, as opening it will say


def _copy_own(folder: Path, copy: Path) -> None:
    """Without what a user has put beside them. The header is last, as in training."""
    header = saving.HEADER if saving.is_study(folder) else locations.HEADER
    for pattern in (*locations.OWN_FILES[header], header):
        for own in folder.glob(pattern):
            for path in _files(own) if own.is_dir() else [own]:
                target = copy / path.relative_to(folder)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target)


@contextmanager
def _called(name: str, scratch: Path) -> Iterator[None]:
    """Errors name the user's file, and not the server's copy of it."""
    try:
        yield
    except InputError as error:
        raise InputError(error.cause.replace(str(scratch), name), error.remedy) from error


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("[!.]*") if path.is_file())
