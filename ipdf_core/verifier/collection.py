"""Many recordings at once: files, folders and manifests."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import in_threads
from ipdf_core.common.progress import Progress, silent
from ipdf_core.io.corpora.corpus import is_manifest, read_corpus
from ipdf_core.io.corpora.folders import is_recording
from ipdf_core.io.corpora.sides import calls_in, on_channel
from ipdf_core.verifier.recordings import (
    Recording,
    from_audio,
    named,
    require_extractor,
    training_speaker,
)
from ipdf_core.workspace.workspace import Workspace, read_utterance

MAX_RECORDINGS = 5000
_MANIFEST = r"(?i)\.(csv|tsv|txt|scp|jsonl?|xlsx|parquet)(\.gz)?$"

Entry = dict[Any, Any]  # a row of a corpus's table, or only the `id` that names a recording


@dataclass(frozen=True, eq=False)
class Collection:
    recordings: list[Recording]
    labels: list[str] | None  # each one's speaker, where all are known
    warnings: list[str]


def collect(
    workspace: Workspace,
    names: Sequence[str],
    channel: int | None = None,
    progress: Progress = silent,
) -> Collection:
    """Each name is a recording, an utterance's id, a folder of recordings or a corpus.

    Among several, one that cannot be used is left out with a warning. So is a call that has no side
    from its corpus or from `channel`.
    """
    warnings: list[str] = []
    entries = [
        entry for name in dict.fromkeys(names) for entry in _entries(name, channel, warnings)
    ]
    if len(entries) > MAX_RECORDINGS:
        raise InputError(
            f"These are {len(entries):,} recordings, and the limit is {MAX_RECORDINGS:,}. "
            "Divide them."
        )

    calls = dict(calls_in(pd.DataFrame(entries), progress))

    def read(entry: Entry) -> Recording | InputError:
        try:
            if "path" not in entry:
                return named(workspace, entry["id"], channel)
            if entry["path"] in calls and pd.isna(entry.get("channel")):
                return calls[entry["path"]]
            require_extractor(workspace)
            recording = from_audio(workspace, read_utterance(entry), entry["id"], with_sound=False)
            speaker = training_speaker(workspace, Path(entry["path"]), entry.get("channel"))
            return replace(recording, speaker=speaker)
        except InputError as error:
            return InputError(str(error))  # without the traceback, which holds the samples

    recordings, labels, errors = [], [], []
    for done, (entry, result) in enumerate(zip(entries, in_threads(read, entries), strict=True)):
        progress("Recordings", done + 1, len(entries))
        if isinstance(result, InputError):
            errors.append(result)
            continue
        recordings.append(result)
        labels.append(str(entry.get("speaker") or result.speaker or ""))
        warnings += result.warnings
    if not recordings:
        raise errors[0]
    warnings += [f"Left out: {error}" for error in errors]
    return Collection(recordings, labels if all(labels) else None, warnings)


def _entries(name: str, channel: int | None, warnings: list[str]) -> list[Entry]:
    path = Path(name)
    if path.is_dir():
        visible = sorted(entry for entry in path.iterdir() if not entry.name.startswith("."))
        loose = [entry for entry in visible if is_recording(entry)]
        described = any(e.is_dir() or e.name == "wav.scp" or is_manifest(e) for e in visible)
        try:
            if described or not loose:
                return _corpus(path, channel, warnings)
        except InputError as error:
            if not loose:
                raise
            warnings.append(f"Reading only the recordings directly in {name}. {error}")
        return [{"id": str(file)} for file in loose]
    if path.is_file() and re.search(_MANIFEST, name):
        return _corpus(path, channel, warnings)
    return [{"id": name}]


def _corpus(path: Path, channel: int | None, warnings: list[str]) -> list[Entry]:
    corpus = read_corpus(path)
    warnings += corpus.warnings
    return on_channel(corpus.table, channel).to_dict("records")
