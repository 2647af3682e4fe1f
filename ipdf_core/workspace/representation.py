"""One way of describing a workspace's utterances: a GMM's statistics, or fixed-length vectors."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.errors import InputError
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.extractor import Extractor
from ipdf_core.models.gmm import GMM, PARTS
from ipdf_core.models.statistics import RowSource, Statistics
from ipdf_core.models.vectors import Vectors
from ipdf_core.scoring.model import AnyModel, Model, VectorModel
from ipdf_core.scoring.parameters import DIAGONALS, SUBSPACES
from ipdf_core.scoring.trials.experiment import Experiment
from ipdf_core.workspace import format_1
from ipdf_core.workspace.blocks import StoredBlocks
from ipdf_core.workspace.checksums import UNCHECKED, Checksums
from ipdf_core.workspace.extractors import restored
from ipdf_core.workspace.files import reading, write_array
from ipdf_core.workspace.headers import REPRESENTATION, read_header
from ipdf_core.workspace.locations import ADDED, DESCRIPTION, HEADER, VECTORS


@dataclass(frozen=True, eq=False)
class Representation:
    name: str
    folder: Path
    experiment: Experiment
    extractor: Extractor | None  # None where the data came from another toolkit
    notes: tuple[str, ...] = ()
    for_tuning: bool = False  # ipdf tune made it, and removes it if it is not chosen

    @classmethod
    def open(cls, name: str, folder: Path, utterances: pd.DataFrame) -> "Representation":
        about = read_description(folder)
        with reading(folder / (HEADER if about["version"] == 1 else DESCRIPTION)):
            checksums = REPRESENTATION.checksums(folder, about)
            model, data, frames = _READERS[about["holds"]](folder, about, checksums)
            if len(data) != len(utterances):
                raise ValueError("the table and the data differ in length")
            return cls(
                name,
                folder,
                Experiment(model, utterances, data, about["nuisance_rank"], frames, name),
                about["extractor"] and restored(about["extractor"]),
                tuple(about["notes"]),
                about["for_tuning"],
            )

    @property
    def holds_vectors(self) -> bool:
        return self.experiment.holds_vectors

    @property
    def label(self) -> str:
        """What it holds, for a reader, such as "a GMM of 128 components on cepstra"."""
        parts, dimensions = self.experiment.model.shape
        source = self.extractor.label if self.extractor else "imported data"
        if self.holds_vectors:
            return f"vectors of {dimensions} dimensions from {source}"
        return f"a GMM of {parts} components on {source}"

    def extract(self, audio: Audio, name: str = "The recording") -> Statistics | Vectors:
        """A new recording, as one row like those that are stored."""
        if self.extractor is None:
            raise InputError(
                "This representation was imported, so it cannot analyse audio. Use the workspace's "
                "own utterances, or a workspace that was trained on recordings."
            )
        heard = self.extractor.hear(audio, name)
        if self.holds_vectors:
            return Vectors.of(heard[None])
        return _statistics_of_one(self.experiment.model.ubm, heard)


def _statistics_of_one(ubm: GMM, frames: Array) -> Statistics:
    """As `ubm.statistics` gives them, but done long before its compiled loop would have loaded."""
    counts, sums = np.zeros(ubm.weights.shape), np.zeros(ubm.means.shape)
    for block in blocks(len(frames), 512):
        posteriors = ubm.posteriors(frames[block])
        counts += posteriors.sum(axis=0)
        sums += posteriors.T @ frames[block]
    return Statistics(counts[None], sums[None])


def read_description(folder: Path) -> dict[str, Any]:
    """Of the representation in `folder`, in either format."""
    if (folder / HEADER).is_file() and (header := read_header(folder))["version"] == 1:
        return format_1.description(header)
    with reading(folder / DESCRIPTION):
        (folder / DESCRIPTION).stat()
    return REPRESENTATION.read(folder)


def added_folders(workspace: Path) -> dict[str, Path]:
    """The finished representations beside a workspace's own, by name."""
    files = [
        *workspace.glob(f"{format_1.VIEWS}/*/{HEADER}"),
        *workspace.glob(f"{ADDED}/*/{DESCRIPTION}"),
    ]
    folders = sorted(file.parent for file in files)
    return {folder.name: folder for folder in folders if read_description(folder).get("complete")}


def model_path(folder: Path, name: str) -> Path:
    return folder / "model" / f"{name}.npy"


def read_ubm(folder: Path, checksums: Checksums = UNCHECKED) -> GMM:
    return GMM(*(checksums.array(model_path(folder, name)) for name in PARTS))


def write_ubm(folder: Path, ubm: GMM) -> None:
    """The variances are written last, and mark the UBM as done."""
    for name in PARTS:
        write_array(model_path(folder, name), getattr(ubm, name))


def _statistics(
    folder: Path, about: dict[str, Any], checksums: Checksums
) -> tuple[AnyModel, RowSource, Any]:
    """The model, the data, and what gives the frames of rows, if they are kept."""
    model = Model(read_ubm(folder, checksums), **_learnt(folder, about, checksums))
    stored = StoredBlocks(folder, about["blocks"], model.ubm, about["compact"], checksums)
    return model, stored, stored.frames if (folder / "features").is_dir() else None


def _vectors(
    folder: Path, about: dict[str, Any], checksums: Checksums
) -> tuple[AnyModel, RowSource, Any]:
    if about["version"] == 1:
        vectors = Vectors.of(format_1.vectors(folder, len(about["blocks"])))
    else:
        vectors = Vectors.of(np.array(checksums.array(folder / VECTORS)))
    return VectorModel(vectors.values.shape[1], **_learnt(folder, about, checksums)), vectors, None


def _learnt(folder: Path, about: dict[str, Any], checksums: Checksums) -> dict[str, Any]:
    arrays = {
        name: np.array(checksums.array(model_path(folder, name))) for name in SUBSPACES + DIAGONALS
    }
    return {**arrays, "relevance": about["relevance"]}


_READERS = {"statistics": _statistics, "vectors": _vectors}
