"""Claim a folder for writing, without ever harming what is in it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.workspace.files import PARTIAL, replacing
from ipdf_core.workspace.headers import VERSION, WORKSPACE, Header
from ipdf_core.workspace.locations import (
    LOCK,
    RECORDINGS,
    UTTERANCES,
    VECTORS,
    demo_in,
    folder_named,
)

_OWN_FOLDERS = ("statistics", "model", "work", "features")


def refuse_demo(folder: Path) -> None:
    if demo_in(folder_named(folder).resolve()):
        raise InputError("The demo is read-only. Train a workspace of your own, and name it.")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The operating system releases the lock if its holder is killed."""
    import filelock

    refuse_demo(folder)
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
def claimed(folder: Path, fingerprint: str, kind: Header = WORKSPACE) -> Iterator[bool]:
    """Lock `folder` for the job that `fingerprint` names; yields whether work remains.

    Unfinished work on the same job is kept, and on another job cleared.
    """
    _own_header(folder, kind)
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        header = _own_header(folder, kind)
        # Half-done work of an earlier format was made by other rules, and cannot be continued.
        usable = header.get("complete") or header.get("version") == VERSION
        same_job = usable and header.get("fingerprint") == fingerprint
        if header.get("complete") and not same_job:
            raise InputError(
                f"{folder} holds a {kind.noun} trained on other files or settings. Choose "
                "another workspace, or delete that folder first."
            )
        if not same_job:
            # Disown the old job first, so that a half-cleared folder is never resumed.
            kind.write(folder, complete=False, fingerprint="")
            clear(folder)
            kind.write(folder, complete=False, fingerprint=fingerprint)
        yield not header.get("complete")


def clear(folder: Path) -> None:
    """Remove unfinished work. The features go last, since they tell that the rest is stale."""
    for name in (VECTORS, RECORDINGS):
        (folder / name).unlink(missing_ok=True)
    for name in _OWN_FOLDERS:
        if (folder / name).exists():
            shutil.rmtree(folder / name)


def complete(folder: Path, utterances: pd.DataFrame, **header: Any) -> None:
    """Write the table and then the header, which makes the workspace open."""
    with replacing(folder / UTTERANCES) as file:
        utterances.to_parquet(file, index=False)
    WORKSPACE.write(folder, complete=True, **header)
    tidy(folder)


def tidy(folder: Path) -> None:
    """Remove checkpoints, and what a killed run left half written."""
    shutil.rmtree(folder / "work", ignore_errors=True)
    for leftover in folder.rglob(f".*{PARTIAL}"):
        leftover.unlink(missing_ok=True)


def _own_header(folder: Path, kind: Header) -> dict[str, Any]:
    """Empty for a new or empty folder. Anything else must be of that kind."""
    if (folder / kind.file).is_file():
        return kind.read(folder)
    if folder.is_file() or any(
        path.name != LOCK and path.suffix != PARTIAL for path in folder.glob("*")
    ):
        raise InputError(f"{folder} exists and is not a {kind.noun}. Choose a new or empty folder.")
    return {}
