"""Enrolled speakers on disk: their pooled statistics or vectors, without any audio."""

import io
import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ipdf_core.common.errors import InputError
from ipdf_core.io.containers import numeric, read_arrays
from ipdf_core.io.networks.network import Network
from ipdf_core.io.source import Source
from ipdf_core.models.statistics import Statistics
from ipdf_core.models.vectors import Vectors
from ipdf_core.verifier.model import VoiceModel, bare_workspace
from ipdf_core.verifier.recordings import Recordings
from ipdf_core.workspace.locations import demo_in
from ipdf_core.workspace.workspace import Workspace

FORMAT, VERSION = "ipdf-voiceprints", 1
FILE = "voiceprints.npz"  # the only one in the folder, so that a save is whole or absent


@dataclass(frozen=True, eq=False)
class Voiceprints:
    source: str
    header: dict[str, Any]
    enrolled: Recordings
    reference: Recordings | None

    @classmethod
    def read(cls, source: Source) -> "Voiceprints":
        arrays = read_arrays(source)
        try:
            header = json.loads(arrays["header"].item())
            if (header["format"], header["version"]) != (FORMAT, VERSION):
                raise source.error(f"its format is not {FORMAT} {VERSION}. Upgrade IPDF Lab.")
            header |= {key: str(header[key]) for key in ("identity", "model")}
            reference = _part(arrays, "reference", source) if "reference_names" in arrays else None
            return cls(source.name, header, _part(arrays, "enrolled", source), reference)
        except (KeyError, ValueError, TypeError) as error:
            if isinstance(error, InputError):
                raise
            raise source.error(
                "these are not saved voiceprints. Make them with ipdf enroll."
            ) from error

    def check(self, model: VoiceModel) -> "Voiceprints":
        data, (parts, dimensions) = self.enrolled.data, model.model.shape
        values = data.values if isinstance(data, Vectors) else data.sums
        if (
            self.header["identity"] != model.identity
            or math.prod(values.shape[1:]) != parts * dimensions
        ):
            raise InputError(
                f"{self.source}: these voiceprints are of {self.header['model']}, and cannot be "
                f"compared by {_title(model)}. Use that model, or enrol the speakers again."
            )
        return self

    def workspace(self) -> Workspace:
        """Their model, from where it was when they were saved."""
        network, workspace = self.header.get("network"), self.header.get("workspace")
        try:
            if workspace:
                return Workspace.open(workspace)
            return bare_workspace(
                network and Network.restored(network), self.enrolled.data.values.shape[1]
            )
        except (InputError, TypeError, KeyError, AttributeError) as error:
            raise InputError(
                f"{self.source}: its model, {self.header['model']}, is no longer where it was. "
                "Name it with --workspace or --network."
            ) from error


def saved_in(given: Path | str) -> Voiceprints | None:
    """Those in a folder, or in its file; None if it is anything else."""
    file = Path(given) / FILE if Path(given).is_dir() else Path(given)
    is_ours = file.is_file() and b"header.npy" in Source.of(file).head(64)
    return (
        Voiceprints.read(Source.of(file))
        if is_ours or (file.name == FILE and file.exists())
        else None
    )


def content(
    model: VoiceModel, enrolled: Recordings, reference: Recordings | None, places: bool = True
) -> bytes:
    """Of the file. With `places`, it says where the model lies."""
    header: dict[str, Any] = {"format": FORMAT, "version": VERSION}
    header |= {"identity": model.identity, "model": _title(model)}
    workspace, demo = model.workspace, demo_in(model.workspace.folder)
    if demo or (places and not workspace.utterances.empty):
        header["workspace"] = demo.name if demo else str(workspace.folder)
    elif places and workspace.extractor:
        header["network"] = workspace.extractor.settings()
    arrays: dict[str, Any] = {"header": np.array(json.dumps(header))}
    for part, rows in (("enrolled", enrolled), ("reference", reference)):
        if rows is not None:
            own = {"names": rows.names.astype(str), "seconds": rows.seconds, "narrow": rows.narrow}
            arrays |= {f"{part}_{name}": each for name, each in (own | vars(rows.data)).items()}
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()


def _title(model: VoiceModel) -> str:
    workspace = model.workspace
    return model.representation.label + f" ({workspace.folder.name})" * (
        not workspace.utterances.empty
    )


def _part(arrays: dict[str, Any], part: str, source: Source) -> Recordings:
    own = {name.removeprefix(f"{part}_"): each for name, each in arrays.items()}
    counts = numeric(own["counts"], "counts", source)
    values = numeric(own["sums" if "sums" in own else "values"], "values", source)
    data = Statistics(counts, values) if "sums" in own else Vectors(values, counts)
    if not len(own["names"]) == len(values) == len(counts):
        raise ValueError("the arrays differ in length")
    return Recordings.plain(own["names"].tolist(), data, own["seconds"], own["narrow"])
