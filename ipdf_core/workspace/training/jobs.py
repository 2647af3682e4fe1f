"""Training in the background. A job belongs to the process, so it outlives a page's reload.

It cannot outlive the process. So it leaves a note in a folder, its journal, and holds a lock on
the note for as long as it runs.
"""

import logging
import secrets
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import filelock

from ipdf_core.common.errors import InputError, explaining_shortages
from ipdf_core.common.progress import Progress
from ipdf_core.workspace.files import read_json, write_json

Work = Callable[[Progress], tuple[Path, Sequence[str]]]  # gives a workspace's folder, and warnings

MAX_RUNNING = 4
_jobs: dict[str, "Job"] = {}


class _Stopped(Exception):
    pass


@dataclass
class Job:
    """Only someone who has its unguessable `token` can find a job."""

    title: str
    token: str = field(default_factory=lambda: secrets.token_urlsafe(16))
    stage: tuple[str, int, int] = ("Starting", 0, 1)
    folder: Path | None = None  # once it has succeeded
    warnings: Sequence[str] = ()
    error: str = ""
    ended: threading.Event = field(default_factory=threading.Event)
    _stopping: bool = False

    def stop(self) -> None:
        """Takes effect at the next report of progress."""
        self._stopping = True

    def _report(self, stage: str, done: int, total: int) -> None:
        if self._stopping:
            raise _Stopped
        self.stage = (stage, done, total)

    def _run(self, work: Work, note: Path | None, lock: filelock.BaseFileLock | None) -> None:
        try:
            with explaining_shortages():
                self.folder, self.warnings = work(self._report)
        except _Stopped:
            self.error = "Stopped before it was done."
        except InputError as error:
            self.error = error.for_page
        except OSError as error:
            self.error = str(error)
        except Exception as error:  # nobody else is there to catch it
            logging.getLogger(__name__).exception("%s failed", self.title)
            self.error = f"It failed unexpectedly ({error!r}). The server's log has the details."
            note = None  # it stays, since this is also how a server that is shutting down ends it
        finally:
            if lock:
                lock.release()
            if note:
                forget(note)
            self.ended.set()


def start(title: str, work: Work, journal: Path | None = None) -> Job:
    if sum(not job.ended.is_set() for job in list(_jobs.values())) >= MAX_RUNNING:
        raise InputError(f"{MAX_RUNNING} jobs are running already. Try again when one has ended.")
    job, note, lock = Job(title), None, None
    if journal:
        write_json(note := journal / f"{job.token}.json", {"version": 1, "title": title})
        (lock := _lock(note)).acquire()
    _jobs[job.token] = job
    threading.Thread(target=job._run, args=(work, note, lock), daemon=True).start()
    return job


def find(token: str) -> Job | None:
    return _jobs.get(token)


def cut_short(journal: Path) -> dict[Path, str]:
    """The note and the title of each job whose process ended before it did."""
    found = {}
    for note in sorted(journal.glob("*.json")):
        if note.stem not in _jobs:
            with suppress(filelock.Timeout, InputError), _lock(note).acquire(timeout=0):
                found[note] = read_json(note)["title"]
    return found


def forget(note: Path) -> None:
    for file in (note, note.with_suffix(".lock")):
        file.unlink(missing_ok=True)


def _lock(note: Path) -> filelock.BaseFileLock:
    return filelock.FileLock(note.with_suffix(".lock"), thread_local=False)
