"""Claim a folder for writing, without ever harming what is in it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock
import pandas as pd

from ipdf_core.errors import InputError
from ipdf_core.workspace.files import PARTIAL, replacing, write_json
from ipdf_core.workspace.locations import DEMO, HEADER, LOCK, UTTERANCES
from ipdf_core.workspace.store import FORMAT, VERSION, read_header

_OWN_FOLDERS = ("features", "statistics", "model", "work")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The operating system releases the lock if its holder is killed."""
    if folder.resolve() == DEMO:
        raise InputError("The demo is read-only. Train a workspace of your own, and name it.")
    lock = filelock.FileLock(folder / LOCK)
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(f"Another process is writing to {folder}. Wait for it to end.") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def claimed(folder: Path, fingerprint: str) -> Iterator[bool]:
    """Lock `folder` for the job that `fingerprint` names; yields whether work remains.

    Unfinished work on the same job is kept, and on another job cleared.
    """
    _own_header(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        header = _own_header(folder)
        same_job = header.get("fingerprint") == fingerprint
        if header.get("complete") and not same_job:
            raise InputError(
                f"{folder} holds a workspace trained on other files or settings. Choose another "
                "folder, or delete that one first."
            )
        if not same_job:
            # Disown the old job first, so that a half-cleared folder is never resumed.
            _write_header(folder, complete=False, fingerprint="")
            for name in _OWN_FOLDERS:
                if (folder / name).exists():
                    shutil.rmtree(folder / name)
            _write_header(folder, complete=False, fingerprint=fingerprint)
        yield not header.get("complete")


def complete(folder: Path, utterances: pd.DataFrame, **header: Any) -> None:
    """Write the table and then the header, which makes the workspace open."""
    with replacing(folder / UTTERANCES) as file:
        utterances.to_parquet(file, index=False)
    _write_header(folder, complete=True, **header)
    shutil.rmtree(folder / "work", ignore_errors=True)
    for leftover in folder.rglob(f".*{PARTIAL}"):
        leftover.unlink(missing_ok=True)


def _write_header(folder: Path, **header: Any) -> None:
    write_json(folder / HEADER, {"format": FORMAT, "version": VERSION, **header})


def _own_header(folder: Path) -> dict[str, Any]:
    """Empty for a new or empty folder. Anything else must be a workspace."""
    if (folder / HEADER).is_file():
        return read_header(folder)
    if folder.is_file() or any(
        path.name != LOCK and path.suffix != PARTIAL for path in folder.glob("*")
    ):
        raise InputError(f"{folder} exists and is not a workspace. Choose a new or empty folder.")
    return {}
