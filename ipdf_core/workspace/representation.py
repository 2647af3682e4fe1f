"""A representation as it lies in a workspace's folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.models.gmm import GMM, PARTS
from ipdf_core.models.statistics import RowSource
from ipdf_core.models.vectors import Vectors
from ipdf_core.scoring.model import AnyModel, Model, VectorModel
from ipdf_core.scoring.parameters import DIAGONALS, SUBSPACES
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.workspace import format_1
from ipdf_core.workspace.blocks import StoredBlocks
from ipdf_core.workspace.extractors import restored
from ipdf_core.workspace.files import UNCHECKED, Checksums, reading, write_array
from ipdf_core.workspace.headers import REPRESENTATION, read_header
from ipdf_core.workspace.locations import ADDED, DESCRIPTION, HEADER, VECTORS


@dataclass(frozen=True, eq=False, kw_only=True)
class StoredRepresentation(Representation):
    folder: Path
    notes: tuple[str, ...] = ()
    for_tuning: bool = False  # ipdf tune made it, and removes it if it is not chosen

    @classmethod
    def open(cls, name: str, folder: Path, utterances: pd.DataFrame) -> "StoredRepresentation":
        about = read_description(folder)
        with reading(folder / (HEADER if about["version"] == 1 else DESCRIPTION)):
            checksums = REPRESENTATION.checksums(folder, about)
            model, data, frames = _read(folder, about, checksums)
            if len(data) != len(utterances):
                raise ValueError("the table and the data differ in length")
            extractor = about["extractor"] and restored(about["extractor"])
            return cls(
                *(model, utterances, data, about["nuisance_rank"], frames, name, extractor),
                folder=folder,
                notes=tuple(about["notes"]),
                for_tuning=about["for_tuning"],
            )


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


def _read(
    folder: Path, about: dict[str, Any], checksums: Checksums
) -> tuple[AnyModel, RowSource, Any]:
    """The model, the data, and what gives the frames of rows, if they are kept."""
    learnt: dict[str, Any] = {"relevance": about["relevance"]}
    for name in SUBSPACES + DIAGONALS:
        learnt[name] = np.array(checksums.array(model_path(folder, name)))
    if about["holds"] == "statistics":
        model = Model(read_ubm(folder, checksums), **learnt)
        stored = StoredBlocks(folder, about["blocks"], model.ubm, about["compact"], checksums)
        return model, stored, stored.frames if (folder / "features").is_dir() else None
    if about["holds"] != "vectors":
        raise ValueError("it holds neither statistics nor vectors")
    if about["version"] == 1:
        vectors = Vectors.of(format_1.vectors(folder, len(about["blocks"])))
    else:
        vectors = Vectors.of(np.array(checksums.array(folder / VECTORS)))
    return VectorModel(vectors.values.shape[1], **learnt), vectors, None
