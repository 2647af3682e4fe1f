"""Many recordings at once: files, folders, manifests and embeddings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.calibration.ratios import FEWEST_PEOPLE
from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import in_threads
from ipdf_core.common.progress import Progress, counting, silent
from ipdf_core.io.corpora.corpus import described, is_manifest, read_corpus
from ipdf_core.io.corpora.folders import check_names, is_recording, speakers_in_names
from ipdf_core.io.corpora.sides import calls_in, on_channel
from ipdf_core.io.models.embeddings import Embeddings, LabelsLike, read_embeddings
from ipdf_core.io.source import Source
from ipdf_core.models.vectors import Vectors
from ipdf_core.scoring.trials.splits import evenly
from ipdf_core.verifier.clustering import MAX_RECORDINGS, grow
from ipdf_core.verifier.model import MOST_REFERENCE, VoiceModel, model_of
from ipdf_core.verifier.recordings import (
    Recording,
    Recordings,
    from_audio,
    named,
    require_extractor,
    speaker_of,
)
from ipdf_core.workspace.locations import HEADER, folder_named
from ipdf_core.workspace.workspace import Workspace, read_utterance

_MANIFEST = r"(?i)\.(csv|tsv|txt|scp|jsonl?|xlsx|parquet)(\.gz)?$"
_ARRAYS = r"(?i)\.(np[yz]|ark|h5|hdf5|mat)$"
_NUMBERS, _PATHS = r"(?:[.,]\d\d++[^\n.]{1,12}?){12}", r"(?i)\.(wav|flac|mp3|m4a|ogg|opus|sph)\b"

Entry = dict[Any, Any]  # a row of a corpus's table, or only the `id` that names a recording


@dataclass(frozen=True, eq=False)
class Collection:
    recordings: Recordings
    labels: Array  # each one's speaker, or "" where it is not known
    warnings: list[str]  # of the whole; each recording has its own
    unclear: Sequence[str] = ()  # folders whose own may be speakers' or sessions'

    def speakers(self, source: str) -> tuple[Array, list[str]]:
        """The labels, or else what the names show; and a warning if it is that."""
        if self.labels.all():
            return self.labels, []
        if self.unclear:
            raise InputError(
                f"{self.unclear[0]}: the folders in it could be speakers, or one speaker's "
                "sessions. Give one folder that holds a folder for each speaker, or enrol one "
                "speaker at a time by name."
            )
        names = self.recordings.names
        guessed = np.array(speakers_in_names(list(names)), "O")
        if np.isnan(self.recordings.seconds).all() and len(set(guessed)) == 1:
            guessed = names  # embeddings that are numbered, as spk1 and spk2 are
        else:
            check_names(guessed, source)
        listed = ", ".join(sorted(set(guessed))[:20])
        return guessed, [f"Took the speakers from the file names: {listed}."]


def holds_embeddings(name: str) -> bool:
    """Arrays, Kaldi's archives and scripts, a table of many numbers a row, or their folder."""
    if (path := Path(name)).is_dir():
        files = [file for pattern in ("*vector.scp", "*.np[yz]") for file in path.glob(pattern)]
        return bool(files) and not any(map(is_recording, path.glob("*")))
    if not (path.is_file() and re.search(_MANIFEST, name)):
        return path.is_file() and bool(re.search(_ARRAYS, name))
    head = Source.of(path).head(2**16).replace(b"\0", b"").decode("latin-1")
    return ".ark:" in head or bool(re.search(_NUMBERS, head) and not re.search(_PATHS, head))


def collect(
    model: VoiceModel,
    names: Sequence[str],
    channel: int | None = None,
    progress: Progress = silent,
    sample: int | None = None,
) -> Collection:
    """Each name is a recording, an utterance's id, a folder of recordings or a corpus.

    Among several, one that cannot be used is left out with a warning. So is a call that has no side
    from its corpus or from `channel`. A `sample` of so many is spread evenly.
    """
    warnings: list[str] = []
    listed = {name: _entries(name, channel, warnings) for name in dict.fromkeys(names)}
    unclear = _speakers_or_sessions(listed)
    listed |= {name: [e | {"speaker": ""} for e in listed[name]] for name in unclear}
    entries = [entry for own in listed.values() for entry in own]
    entries = [entries[at] for at in evenly(np.arange(len(entries)), sample or len(entries))]
    if len(entries) > MAX_RECORDINGS:
        raise InputError(
            f"These are {len(entries):,} recordings, and the limit is {MAX_RECORDINGS:,}. "
            "Divide them."
        )
    calls = dict(calls_in(pd.DataFrame(entries), progress))

    def read(entry: Entry) -> Recording | InputError:
        try:
            if "path" not in entry:
                return named(model, entry["id"], channel)
            if entry["path"] in calls and pd.isna(entry.get("channel")):
                return calls[entry["path"]]
            require_extractor(model)
            speaker = speaker_of(model.workspace, Path(entry["path"]), entry.get("channel"))
            return replace(from_audio(model, read_utterance(entry), entry["id"]), speaker=speaker)
        except InputError as error:
            return InputError(str(error))  # without the traceback, which holds the samples

    results = list(counting(in_threads(read, entries), "Recordings", progress, len(entries)))
    errors = [each for each in results if isinstance(each, InputError)]
    if len(errors) == len(results):
        raise errors[0]
    kept = [(e, r) for e, r in zip(entries, results, strict=True) if isinstance(r, Recording)]
    known = np.array([str(e.get("speaker") or r.speaker or "") for e, r in kept], object)
    warnings += [f"Left out: {error}" for error in errors]
    return Collection(Recordings.of([r for _, r in kept]), known, warnings, unclear)


def of_embeddings(
    model: VoiceModel, found: Embeddings, labels: LabelsLike | None = None
) -> Collection:
    if not model.representation.holds_vectors or found.vectors.shape[1] != model.model.size:
        raise InputError(
            f"{found.name} holds embeddings of {found.vectors.shape[1]} dimensions, which cannot "
            f"be compared by {model.representation.label}. Give their network with --network."
        )
    speakers, warnings = found.labels(labels)
    recordings = Recordings.plain(found.ids, Vectors.of(found.vectors))
    return Collection(recordings, found.labelled(speakers).speakers, [*found.warnings, *warnings])


def read_reference(
    model: VoiceModel, name: str, progress: Progress = silent
) -> tuple[Recordings, list[str]]:
    """Other people, each recording under its speaker's name; and any warnings.

    A workspace stands for its training speakers.
    """
    if (folder_named(Path(name)) / HEADER).is_file():
        other = model_of(Workspace.open(name), progress)
        if other.identity != model.identity:
            raise InputError(f"{name} has another model. Give its recordings as the reference.")
        rows = other.population_rows
        people = other.workspace.utterances["speaker"].iloc[rows]
        return Recordings.plain(people, other.representation.data[rows], speakers=people), []
    if holds_embeddings(name):
        found = of_embeddings(model, read_embeddings(name))
    else:
        found = collect(model, [name], None, progress, MOST_REFERENCE)
    rows = evenly(np.arange(len(found.labels)), MOST_REFERENCE)
    sample, labels = found.recordings[rows], found.labels[rows]
    people = labels if labels.all() else people_in(model, sample)
    if len(set(people)) < FEWEST_PEOPLE:
        raise InputError(
            f"{name} has one speaker, and a reference is other people. Give about ten."
        )
    return replace(sample, names=people), found.warnings


def people_in(model: VoiceModel, recordings: Recordings) -> Array:
    """Whose each is, (n,): by the files' names or, where those are only numbered, by the voices."""
    people = speakers_in_names(list(recordings.names))
    if len(set(people)) == 1 < len(people):
        tree = grow(model, recordings.voices(model))
        groups = tree.cut(tree.likely_speakers() if tree.calibrated else len(tree))
        people = [f"voice {group}" for group in groups]
    return np.array(people, object)


def _speakers_or_sessions(listed: dict[str, list[Entry]]) -> list[str]:
    """Of several folders, each may be one speaker's. These have only one level of folders."""
    folders = [name for name in listed if described(Path(name)).is_dir()]
    flat = (n for n in folders if any("speaker" in e and "session" not in e for e in listed[n]))
    return [*flat] if len(folders) > 1 else []


def _entries(name: str, channel: int | None, warnings: list[str]) -> list[Entry]:
    path = Path(name)
    if path.is_dir():
        visible = sorted(entry for entry in path.iterdir() if not entry.name.startswith("."))
        loose = [entry for entry in visible if is_recording(entry)]
        is_corpus = any(e.is_dir() or e.name == "wav.scp" or is_manifest(e) for e in visible)
        try:
            if is_corpus or not loose:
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
