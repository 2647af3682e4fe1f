"""Unsaved work: the score lists and the trial list that a user has added, kept apart from studies.

A draft never changes. It is named by a digest of its content, and an edit makes another, so an old
name still opens what it stood for. Drafts share their tables.
"""

import hashlib
import json
import re
import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import filelock
import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.io.tables.listing import Listing
from ipdf_core.study import saving
from ipdf_core.study.entries import Entry
from ipdf_core.workspace.files import read_json, replacing, write_json

FORMAT, VERSION = "ipdf-draft", 1
KEPT_DAYS = 30  # after its last use, for a draft that has been edited or saved since
_NAME = re.compile("[0-9a-f]{12}")
_LATEST = ".latest"  # an empty file beside a draft that nothing has taken the place of


@dataclass(frozen=True, eq=False)
class Draft:
    lists: tuple[Entry, ...] = ()
    trials: Listing | None = None  # in place of a workspace's own

    def __bool__(self) -> bool:
        return bool(self.lists or self.trials)


@dataclass(frozen=True)
class Drafts:
    folder: Path

    def keep(self, draft: Draft) -> str:
        """Returns its name."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(self.folder / ".lock"):
            header = {
                "format": FORMAT,
                "version": VERSION,
                "lists": [saving.write_entry(self.folder, entry) for entry in draft.lists],
                "trials": draft.trials and self._written(draft.trials),
            }
            name = hashlib.sha256(json.dumps(header).encode()).hexdigest()[:12]
            write_json(self._header(name), header)
            self._trim()
        return name

    def open(self, name: str) -> Draft:
        try:
            header = read_json(self._header(name))
            lists = tuple(saving.read_entry(self.folder, each) for each in header["lists"])
            trials = header["trials"] and self._read(header["trials"])
            self._header(name).touch()
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(
                "The link's unsaved lists are not here. They may be another visitor's, or have "
                "been deleted."
            ) from error
        return Draft(lists, trials)

    def supersede(self, old: str, new: str) -> None:
        """`new` is now the latest form of the work that `old` was. Either may be empty."""
        if old:
            self._header(old).with_suffix(_LATEST).unlink(missing_ok=True)
        if new:
            self._header(new).with_suffix(_LATEST).touch()

    def latest(self) -> dict[str, tuple[list[str], datetime]]:
        """The names in each piece of unsaved work, and when it last changed; the newest first."""
        found = {}
        for mark in sorted(self.folder.glob(f"*{_LATEST}"), key=lambda p: -p.stat().st_mtime):
            if parts := self._parts(self._header(mark.stem)):
                changed = datetime.fromtimestamp(mark.stat().st_mtime)
                found[mark.stem] = [part["name"] for part in parts], changed
        return found

    def discard(self, name: str) -> None:
        with filelock.FileLock(self.folder / ".lock"):
            self.supersede(name, "")
            self._header(name).unlink(missing_ok=True)
            self._trim()

    def _header(self, name: str) -> Path:
        if not _NAME.fullmatch(name):
            raise InputError(f"{name!r} is not the name of a draft.")
        return self.folder / f"{name}.json"

    def _parts(self, path: Path) -> list[dict[str, Any]]:
        """The records of its lists; none, if it is damaged."""
        try:
            header = read_json(path)
            return [*header["lists"], *filter(None, [header["trials"]])]
        except (InputError, KeyError, TypeError):
            return []

    def _written(self, trials: Listing) -> dict[str, Any]:
        content = trials.frame.to_parquet(index=False)
        file = f"{hashlib.sha256(content).hexdigest()}.parquet"
        with replacing(self.folder / "scores" / file) as opened:
            opened.write(content)
        return {"name": trials.name, "warnings": trials.warnings, "files": {"table": file}}

    def _read(self, record: dict[str, Any]) -> Listing:
        frame = pd.read_parquet(self.folder / "scores" / record["files"]["table"])
        return Listing(record["name"], frame, None, "", tuple(record["warnings"]))

    def _trim(self) -> None:
        used, oldest = set(), time.time() - KEPT_DAYS * 24 * 3600
        for path in self.folder.glob("*.json"):
            if path.stat().st_mtime < oldest and not path.with_suffix(_LATEST).exists():
                path.unlink()
            used |= {file for part in self._parts(path) for file in part["files"].values()}
        for table in self.folder.glob("scores/*.parquet"):
            if table.name not in used:
                table.unlink()
