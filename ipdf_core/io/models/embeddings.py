"""A set of embeddings in memory, who speaks in them, and which of them enrol each model."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.io.containers import is_container, read_arrays, strings
from ipdf_core.io.models.text import is_table
from ipdf_core.io.models.utterance import Utterance
from ipdf_core.io.models.utterances import Intake
from ipdf_core.io.source import Source, SourceLike, shown
from ipdf_core.io.tables import manifest
from ipdf_core.io.tables.delimited import text_lines
from ipdf_core.io.tables.loading import read_table
from ipdf_core.io.tables.matching import find_ids
from ipdf_core.io.tables.rules import propose
from ipdf_core.io.tables.vocabulary import IGNORE, UTTERANCE_TITLES

EmbeddingsLike = str | Path | Sequence[str | Path] | Mapping[str, Any] | Array
LabelsLike = SourceLike | Mapping[str, Any]
ModelsLike = SourceLike | Mapping[str, Sequence[str]]


@dataclass(frozen=True, eq=False)
class Labels:
    name: str
    table: pd.DataFrame  # `id` and `speaker`, and whatever else a manifest may have
    warnings: list[str]

    def of_rows(self, stack: str, rows: int) -> list[str]:
        """The ids of a matrix that has none: nothing but their order can tie the two."""
        if rows != len(self.table):
            raise InputError(
                f"{stack} has {rows:,} rows and no ids, but {self.name} labels "
                f"{len(self.table):,}. Give a line for each row, in order, or save its ids too: "
                "numpy.savez(FILE, vectors=..., ids=...)."
            )
        self.warnings.append(f"{stack} has no ids, so its rows take {self.name}'s lines in order.")
        return self.table["id"].tolist()


def read_speakers(source: Source) -> Labels:
    """A table of ids and speakers; or, for a matrix's rows, a table or an array of speakers."""
    if is_container(source) and not is_table(source):
        arrays = [array for array in read_arrays(source).values() if array.ndim]
        if len(arrays) != 1 or not 0 < arrays[0].size == max(arrays[0].shape):
            raise source.error("it is not one list of speakers. Give a table of id and speaker.")
        speakers = strings(arrays[0])
        frame = pd.DataFrame({"id": _row_ids(len(speakers)), "speaker": speakers})
        return Labels(source.name, frame, [])
    table = read_table(source, UTTERANCE_TITLES)
    names = list(propose(table, "labels").columns)
    if len(names) == 1 and names[0] not in ("id", "path"):
        names = ["speaker"]
        if len(table.columns[0].unique()) == len(table):
            raise source.error("it has one column, and no speaker twice. Give id and speaker.")
    if {"speaker", "label"} & set(names) and not {"id", "path"} & set(names):
        columns = [*table.columns, pa.chunked_array([_row_ids(len(table))])]
        header = (*table.header, IGNORE) if table.header else ()
        reading = replace(table.reading, columns=[*names, "id"])
        table = replace(table, columns=columns, header=header, reading=reading)
    frame, warnings = manifest.utterances(table, "labels")
    manifest.check_ids(frame, table)
    return Labels(source.name, frame, warnings)


def _row_ids(rows: int) -> list[str]:
    return [f"row-{row}" for row in range(rows)]


@dataclass(frozen=True, eq=False)
class Embeddings:
    name: str  # in messages
    ids: pd.Index
    vectors: Array  # (n, D) float32
    speakers: Array  # (n,) text, empty where unknown
    labels_beside: Path | None = None  # the utt2spk that Kaldi's recipes leave with the vectors
    skipped: pd.Index = field(default_factory=lambda: pd.Index([], dtype="str"))  # bad vectors
    warnings: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, keep: Array) -> "Embeddings":
        """Those picked by a boolean mask, (n,)."""
        if keep.all():
            return self
        return replace(
            self, ids=self.ids[keep], vectors=self.vectors[keep], speakers=self.speakers[keep]
        )

    def fingerprints(self) -> Array:
        """(n,) numbers that are equal where vectors are, whatever their ids."""
        return np.fromiter((hash(row.tobytes()) for row in self.vectors), np.int64, len(self))

    def labelled(self, labels: pd.Series) -> "Embeddings":
        """With the speakers that `labels` gives its ids."""
        places = find_ids(self.ids, labels.index)
        return replace(self, speakers=np.append(labels.to_numpy(object), "")[places])

    def labels(self, given: LabelsLike | None = None) -> tuple[pd.Series, list[str]]:
        """Speakers by id, and any warnings: as given, else beside the files, else in them."""
        given = self.labels_beside if given is None else given
        if given is None:
            return pd.Series(self.speakers, self.ids), []
        if isinstance(given, Mapping):
            return pd.Series({str(key): str(value) for key, value in given.items()}), []
        known = read_speakers(Source.of(given))
        return known.table.set_index("id")["speaker"], known.warnings


def read_embeddings(given: EmbeddingsLike, within: Path | None = None) -> Embeddings:
    """From files or folders, which no script may lead out of `within`; or from id: vector."""
    if isinstance(given, np.ndarray):
        given = {"the array": given}
    if isinstance(given, Mapping):
        return _gathered("the vectors", (_typed(*entry) for entry in given.items()), {})
    paths = [given] if isinstance(given, str | PathLike) else list(given)
    if not all(isinstance(path, str | PathLike) for path in paths):
        raise InputError("Give embeddings as files, or as a dictionary from each id to its vector.")
    files = [Path(path) for path in paths]
    name = ", ".join(file.name if within else str(file) for file in files)
    beside = {(file if file.is_dir() else file.parent) / "utt2spk" for file in files}
    labels = next(filter(Path.is_file, beside), None) if len(beside) == 1 else None

    def row_ids(stack: str, rows: int) -> list[str]:
        known = read_speakers(Source(shown(labels, within), labels)) if labels else None
        if known is None or len(known.table) != rows:
            return [f"{stack}-{row}" for row in range(rows)]
        ids = known.of_rows(stack, rows)
        intake.notes += known.warnings
        return ids

    intake = Intake(within, "embeddings", row_ids)
    found = _gathered(name, intake.read(files), intake.skipped)
    if len(intake.crops) > 1:
        raise InputError(
            f"{name}: its utterances have {min(intake.crops)} to {max(intake.crops)} rows, so they "
            "look like frames, and not one embedding each. Save a vector for each utterance."
        )
    skipped = pd.Index(list(intake.skipped), dtype="str").difference(found.ids)
    return replace(found, labels_beside=labels, skipped=skipped, warnings=tuple(intake.warnings))


def read_models(given: ModelsLike) -> dict[str, list[str]]:
    """Each model's utterances, from Kaldi's spk2utt. A model may take several lines."""
    if isinstance(given, Mapping):
        lines = [[name, *([ids] if isinstance(ids, str) else ids)] for name, ids in given.items()]
    else:
        lines = [re.findall(r'[^\s,;"]+', line) for line in text_lines(Source.of(given))]
    models: dict[str, list[str]] = {}
    for name, *ids in filter(None, lines):
        models.setdefault(str(name), []).extend(map(str, ids))
    return models


def _typed(name: object, values: Any) -> Utterance:
    try:
        return Utterance(str(name), np.asarray(values, np.float32))
    except (TypeError, ValueError):
        raise InputError(f"The embedding of {name!r} is not a vector of numbers.") from None


def _gathered(name: str, utterances: Iterable[Utterance], skipped: Mapping[str, str]) -> Embeddings:
    rows: dict[str, int] = {}
    speakers: list[str] = []
    values, width = bytearray(), 0
    for utterance in utterances:
        vector = _vector(name, utterance)
        if len(vector) != (width := width or len(vector)):
            raise InputError(
                f"{name}: {utterance.id!r} has {len(vector)} dimensions, but "
                f"{next(iter(rows))!r} has {width}. Give the embeddings of one model."
            )
        row, raw = rows.setdefault(utterance.id, len(rows)), vector.tobytes()
        if row == len(speakers):
            speakers.append(utterance.speaker)
            values += raw
        elif values[row * len(raw) : (row + 1) * len(raw)] != raw:
            raise InputError(
                f"{name}: {utterance.id!r} is given twice, with different vectors. Give each "
                "utterance an id of its own."
            )
    if not rows:
        cause = next((f"{id_!r} {why}" for id_, why in skipped.items()), "Check the path")
        raise InputError(f"{name}: no usable embeddings were found. {cause}.")
    ids, vectors = pd.Index(list(rows)), np.frombuffer(values, np.float32).reshape(-1, width)
    if (bad := ids[~np.isfinite(vectors).all(axis=1)]).size:
        raise InputError(f"{name}: {bad[0]!r} has values that are not finite. Extract it again.")
    return Embeddings(name, ids, vectors, np.array(speakers, object))


def _vector(name: str, utterance: Utterance) -> Array:
    """(D,). Some toolkits keep the batch's axis, and write (1, D)."""
    shape = utterance.values.shape
    if utterance.counts is not None or not 0 < utterance.values.size == max(shape, default=0):
        raise InputError(
            f"{name}: {utterance.id!r} has shape {shape}, so it is not one embedding. Save a "
            "vector for each utterance, or a matrix with its ids: "
            "numpy.savez(FILE, vectors=..., ids=...)."
        )
    return utterance.values.astype(np.float32, copy=False).ravel()
