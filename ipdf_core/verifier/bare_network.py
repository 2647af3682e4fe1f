"""A network on its own, for comparing recordings when nothing has been trained."""

from pathlib import Path

import numpy as np
import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.frontend.audio import Audio
from ipdf_core.io.networks.front_ends import FrontEndChoice
from ipdf_core.io.networks.network import Network
from ipdf_core.models.vectors import Vectors
from ipdf_core.scoring.model import VectorModel
from ipdf_core.workspace.representation import StoredRepresentation
from ipdf_core.workspace.workspace import Workspace


def bare_workspace(network: Network) -> Workspace:
    """It has no utterances, so its verifier gives the plain cosine and no ratio."""
    noise = np.random.default_rng(0).uniform(-0.1, 0.1, 8000).astype(np.float32)
    dimensions = len(network(Audio(noise, 16_000)))
    nobody = pd.DataFrame(columns=["id", "speaker", "session", "split"], dtype=str)
    model, none = VectorModel(dimensions), Vectors.of(np.empty((0, dimensions)))
    own = StoredRepresentation(model, nobody, none, extractor=network, folder=Path(network.path))
    return Workspace(own.folder, "a network", own, (), {}, "", repr(network))


def workspace_or_network(
    workspace: Workspace | Path | str | None, network: Path | str | None, choice: FrontEndChoice
) -> Workspace:
    """The one that is given, the network alone, or else the demo."""
    if network is None:
        if choice != FrontEndChoice():
            raise InputError("A network's front end or rate was given, but no network. Name one.")
        return workspace if isinstance(workspace, Workspace) else Workspace.open(workspace)
    if workspace is not None:
        raise InputError(
            "Give a workspace or a network, not both. To have ratios from a network, add it to the "
            "workspace: ipdf train WORKSPACE --network MODEL"
        )
    return bare_workspace(Network.open(network, choice))
