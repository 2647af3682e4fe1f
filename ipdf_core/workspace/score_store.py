"""The only cache of results. One that is missing, damaged or full costs nothing but time."""

import hashlib
import json
import os
import platform
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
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
from ipdf_core.workspace.workspace import Workspace

MOST_BYTES = 256 * 2**20
_MOST_TRIALS = 1_500_000  # a longer list would crowd everything else out
_IN_MEMORY = 48
_AT_ONCE = 4  # runs, which bounds their memory
_DISK_BLOCK = 4096  # the least that a file takes
_SCORING_CODE = ("calibration", "models", "scoring", "workspace")


class ScoreStore:
    """Scores, by the content of the workspace, the trials, the system and the scoring code.

    Nothing of the machine is in that key, so `scores` and `summaries` may be copied to another.
    A time belongs to its machine, and is kept apart in `times`.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self._recent = folder, Memo(_IN_MEMORY)
        self._turns, self._running = BoundedSemaphore(_AT_ONCE), set[object]()
        self._last_started: object = None

    def scored(self, workspace: Workspace, system: System, enroll_by: str = "id") -> ScoredTrials:
        """What `Workspace.run` gives. Its `seconds` are None where `seconds` would have to run."""
        system, trials = workspace.system(system), workspace.trials(enroll_by)
        key = _scores_key(workspace, system, trials)

        def fetch() -> ScoredTrials:
            record, scores = self._time(workspace, key), self._read("scores", key)
            if record is None or scores is None:
                return self._run(workspace, system, trials)
            return workspace.scored(
                system, trials, np.frombuffer(scores, "<f8"), record.get("seconds")
            )

        return self._recent.get((key, system, trials), fetch)

    def seconds(self, workspace: Workspace, system: System, compute: bool = True) -> float | None:
        """Of one run that had this machine to itself. Without `compute`, only if it is known."""
        system, trials = workspace.system(system), workspace.trials()
        known = (self._time(workspace, _scores_key(workspace, system, trials)) or {}).get("seconds")
        return self._run(workspace, system, trials).seconds if known is None and compute else known

    def summary(
        self,
        workspace: Workspace,
        systems: Sequence[System],
        summarise: Callable[..., Any],
        *settings: object,
        compute: bool = True,
    ) -> Any:
        """`summarise(*results, *settings)`, through JSON. Without `compute`, only if known."""
        trials, labels = workspace.trials(), workspace.listed and workspace.listed.digest
        scores = [_scores_key(workspace, workspace.system(system), trials) for system in systems]
        names = [system.text() for system in systems] * (len(systems) > 1)  # a test names both
        key = _key(_code_version(), scores, names, labels, summarise.__qualname__, repr(settings))
        if (content := self._read("summaries", key)) is None and compute:
            results = [self.scored(workspace, system) for system in systems]
            content = json.dumps(summarise(*results, *settings)).encode()
            self._write("summaries", key, content)
        return content and json.loads(content)

    def _run(self, workspace: Workspace, system: System, trials: TrialList) -> ScoredTrials:
        """No run waits for a slow one. So they may overlap, and then have no time of their own."""
        key, files = _scores_key(workspace, system, trials), workspace.file_states()
        with self._turns:
            self._running.add(this := object())
            self._last_started, alone = this, len(self._running) == 1
            try:
                result = workspace.run(system, trials)
            finally:
                self._running.remove(this)
        if not alone or self._last_started is not this:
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

    def _read(self, kind: str, key: str) -> bytes | None:
        path = self.folder / kind / key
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
            with replacing(self.folder / kind / key) as file:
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
    return ScoreStore(cache_folder / "results")


def _scores_key(workspace: Workspace, system: System, trials: TrialList) -> str:
    """Two names of one system, such as gm/fa/fa and gm/matched/fa, share it."""
    plain = replace(system, name=system.method.plainest_name).text()
    return _key(_code_version(*_SCORING_CODE), workspace.revision, trials.digest, plain)


def _machine_key(key: str) -> str:
    return _key(key, platform.node(), cores())  # several machines may share a home folder


@cache
def _code_version(*packages: str) -> str:
    """It changes with any line of these packages, or of the whole core."""
    core = Path(__file__).parents[1]
    sources = (file for name in packages or [""] for file in (core / name).rglob("*.py"))
    return _key(sorted(file.read_text("utf-8") for file in sources))


def _key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
