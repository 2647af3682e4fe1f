"""The only cache of results. One that is missing, damaged or full costs nothing but time."""

import hashlib
import json
import os
import platform
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from threading import BoundedSemaphore
from typing import Any

import numpy as np
import platformdirs

from ipdf_core.common.memo import Memo
from ipdf_core.common.parallel import cores
from ipdf_core.common.serving import HOME_VARIABLE
from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.lists import TrialList
from ipdf_core.workspace.files import replacing
from ipdf_core.workspace.locations import RESULTS
from ipdf_core.workspace.shipped import Shipped
from ipdf_core.workspace.workspace import Workspace

MOST_BYTES = 256 * 2**20
_MOST_TRIALS = 1_500_000  # a longer list would crowd everything else out
_IN_MEMORY = 48
_AT_ONCE = 4  # runs, which bounds their memory
_DISK_BLOCK = 4096  # the least that a file takes
_CODE = ("calibration", "evaluation", "models", "paper", "scoring", "workspace")


@dataclass(frozen=True)
class Summary:
    """A little JSON that stands for many scores: `of(*results, *settings)`."""

    of: Callable[..., Any]
    systems: tuple[System, ...]
    settings: tuple[Hashable, ...] = ()

    def key(self, workspace: Workspace) -> str:
        trials, labels = workspace.trials(), workspace.listed and workspace.listed.digest
        scores = [scores_key(workspace, system, trials) for system in self.systems]
        names = [system.text() for system in self.systems] * (len(scores) > 1)  # a test names both
        return _key(scores, names, labels, self.of.__qualname__, repr(self.settings))


class ScoreStore:
    """Scores, by the content of the workspace, the trials, the system and the scoring code.

    Nothing of the machine is in that key, so `scores` and `summaries` may be copied to another, and
    the demos come with theirs. A time belongs to its machine, and is kept apart in `times`.
    """

    def __init__(self, folder: Path, shipped: Shipped | None = None) -> None:
        self.folder, self._shipped, self._recent = folder, shipped or Shipped(), Memo(_IN_MEMORY)
        self._turns, self._running = BoundedSemaphore(_AT_ONCE), set[object]()
        self._last_started: object = None

    def scored(
        self, workspace: Workspace, system: System, enroll_by: str = "id", timed: bool = False
    ) -> ScoredTrials:
        """What `Workspace.run` gives. Only if it is `timed` has it the `seconds` of a run here."""
        system, trials = workspace.system(system), workspace.trials(enroll_by)
        key = scores_key(workspace, system, trials)

        def fetch() -> ScoredTrials:
            if not timed and key in self._shipped.scores:
                scores = self._shipped.scores[key].astype(float)
                return workspace.scored(system, trials, scores, None)
            record, content = self._time(workspace, key), self._read("scores", key)
            if record is None or content is None or (timed and not record.get("seconds")):
                return self._run(workspace, system, trials, timed)
            seconds = record["seconds"] if timed else None
            return workspace.scored(system, trials, np.frombuffer(content, "<f8"), seconds)

        return self._recent.get((key, system, trials, timed), fetch)

    def seconds(self, workspace: Workspace, system: System, compute: bool = True) -> float | None:
        """Of one run that had this machine to itself. Without `compute`, only if it is known."""
        system, trials = workspace.system(system), workspace.trials()
        known = (self._time(workspace, scores_key(workspace, system, trials)) or {}).get("seconds")
        return self._run(workspace, system, trials).seconds if known is None and compute else known

    def summary(self, workspace: Workspace, wanted: Summary, compute: bool = True) -> Any:
        """As JSON gives it back. Without `compute`, only if it is known, and otherwise None."""
        if (key := wanted.key(workspace)) in self._shipped.summaries:
            return self._shipped.summaries[key]
        if (content := self._read("summaries", key)) is None and compute:
            results = [self.scored(workspace, system) for system in wanted.systems]
            content = json.dumps(wanted.of(*results, *wanted.settings)).encode()
            self._write("summaries", key, content)
        return content and json.loads(content)

    def _run(
        self, workspace: Workspace, system: System, trials: TrialList, timed: bool = True
    ) -> ScoredTrials:
        """No run waits for a slow one. So they may overlap, and then have no time of their own."""
        key, files = scores_key(workspace, system, trials), workspace.file_states()
        with self._turns:
            self._running.add(this := object())
            self._last_started, alone = this, len(self._running) == 1
            try:
                result = workspace.run(system, trials)
            finally:
                self._running.remove(this)
        if not (timed and alone and self._last_started is this):
            result = replace(result, seconds=None)
        if len(result.table) <= _MOST_TRIALS:
            self._write("scores", key, result.table["score"].to_numpy("<f8").tobytes())
        record = {"seconds": result.seconds, "files": _key(files)}
        self._write("times", _machine_key(key), json.dumps(record).encode())
        return result

    def _time(self, workspace: Workspace, key: str) -> dict[str, Any] | None:
        """This machine's record of a run; None if a file was touched since, and must be checked."""
        if (content := self._read("times", _machine_key(key))) is None:
            return {}
        record = json.loads(content)
        return record if record["files"] == _key(workspace.file_states()) else None

    def _path(self, kind: str, key: str) -> Path:
        return self.folder / kind / _key(code_version(), key)

    def _read(self, kind: str, key: str) -> bytes | None:
        path = self._path(kind, key)
        with suppress(OSError):
            checksum, _, content = path.read_bytes().partition(b"\n")
            if checksum == hashlib.sha256(content).hexdigest().encode():
                with suppress(OSError):
                    os.utime(path)
                return content
        return None

    def _write(self, kind: str, key: str, content: bytes) -> None:
        """Past the size limit, what has gone unused for longest is removed."""
        with suppress(OSError):
            with replacing(self._path(kind, key)) as file:
                file.write(hashlib.sha256(content).hexdigest().encode() + b"\n" + content)
            files = {path: path.stat() for path in self.folder.rglob("[!.]*") if path.is_file()}
            used = 0
            for path in sorted(files, key=lambda path: -files[path].st_mtime_ns):
                if (used := used + max(files[path].st_size, _DISK_BLOCK)) > MOST_BYTES:
                    path.unlink(missing_ok=True)


def score_store() -> ScoreStore:
    """The user's own, which commands, pages and studies share."""
    home = os.environ.get(HOME_VARIABLE)
    return _opened(Path(home, "cache") if home else platformdirs.user_cache_path("ipdf-lab"))


@lru_cache(maxsize=1)
def _opened(cache_folder: Path) -> ScoreStore:
    return ScoreStore(cache_folder / "results", _shipped())


@cache
def _shipped() -> Shipped:
    return Shipped.open(RESULTS, code_version())


def scores_key(workspace: Workspace, system: System, trials: TrialList) -> str:
    """Two names of one system, such as gm/fa/fa and gm/matched/fa, share it."""
    plain = replace(workspace.system(system), name=system.method.plainest_name).text()
    plugins = "+".join(plugin.key for plugin in system.method.plugins)
    return _key(workspace.revision, trials.digest, plain, plugins)


@cache
def code_version() -> str:
    """It changes with any line of the packages that scores and their summaries come from."""
    core = Path(__file__).parents[1]
    sources = (file for name in _CODE for file in (core / name).rglob("*.py"))
    return _key(sorted(file.read_text("utf-8") for file in sources))


def _machine_key(key: str) -> str:
    return _key(key, platform.node(), cores())  # several machines may share a home folder


def _key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
