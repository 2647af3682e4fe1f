"""A network's vectors: as a workspace's representation, or of a corpus by itself."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import in_threads
from ipdf_core.common.progress import Progress, counting, silent
from ipdf_core.io.corpora.corpus import Corpus
from ipdf_core.io.corpora.sides import with_sides
from ipdf_core.io.networks.network import Network
from ipdf_core.workspace.extractors import restored, saved
from ipdf_core.workspace.headers import REPRESENTATION, read_header
from ipdf_core.workspace.locations import HEADER
from ipdf_core.workspace.recordings import Row, read_utterance
from ipdf_core.workspace.representation import StoredRepresentation, added_folders, read_description
from ipdf_core.workspace.training.representations import add_representation
from ipdf_core.workspace.workspace import Workspace

NETWORK = "network"  # the representation's name


@dataclass(frozen=True, eq=False)
class Embedded:
    ids: list[str]
    vectors: Array  # (n, D)
    skipped: dict[str, str]  # utterance id: why it was left out


def add_network(
    workspace: Workspace, network: Network, progress: Progress = silent
) -> StoredRepresentation:
    """Given the workspace's network again, it only notes where the file is now."""
    if NETWORK not in workspace.representations:
        return add_representation(workspace, NETWORK, network, progress=progress)
    present = workspace.representation(NETWORK)
    if present.extractor != network:
        source = getattr(present.extractor, "source", "")
        raise InputError(
            f"{workspace.folder} has {present.label}{f' ({source})' * bool(source)} already, and "
            f"{network.source or network.path} is another network or has another front end. To "
            f"replace them, delete {present.folder} first."
        )
    if REPRESENTATION.read(present.folder)["extractor"] != saved(network):
        REPRESENTATION.amend(present.folder, extractor=saved(network))
    return workspace.representation(NETWORK)


def network_in(workspace: Path) -> Network | None:
    """The one that the workspace in this folder has, if there are both."""
    folder = added_folders(workspace).get(NETWORK)
    stored = folder and read_description(folder)["extractor"]
    return found if stored and isinstance(found := restored(stored), Network) else None


def holds(folder: Path, corpus: Corpus) -> bool:
    """Whether `folder` is a finished workspace of just these recordings."""
    if not (folder / HEADER).is_file() or not read_header(folder).get("complete"):
        return False
    workspace = Workspace.open(folder)
    used = corpus.table[~corpus.table["id"].isin(list(workspace.skipped))]
    return set(used["path"]) == set(workspace.utterances.get("path", ()))


def embed(
    table: pd.DataFrame, network: Network, channel: int | None = None, progress: Progress = silent
) -> Embedded:
    """Of each row of a corpus's table that can be used."""
    table = with_sides(table, channel, progress)

    def vector(row: Row) -> Array | str:
        try:
            return network.extract(read_utterance(row), row["path"])
        except InputError as error:
            return str(error)

    found = counting(in_threads(vector, table.to_dict("records")), "Vectors", progress, len(table))
    results = dict(zip(table["id"], found, strict=True))
    skipped = {name: why for name, why in results.items() if isinstance(why, str)}
    if not (ids := [name for name in results if name not in skipped]):
        raise InputError(f"No utterance can be used. {next(iter(skipped.values()), '')}")
    return Embedded(ids, np.array([results[name] for name in ids]), skipped)
