"""What the dashboard opens on: a workspace, and its first systems."""

from pathlib import Path

from ipdf_core.common.memo import Memo, file_state
from ipdf_core.scoring.catalogue import FOR_EMBEDDINGS
from ipdf_core.scoring.system import System
from ipdf_core.stress.stored import has_channels
from ipdf_core.workspace.locations import HEADER
from ipdf_core.workspace.training.networks import NETWORK
from ipdf_core.workspace.workspace import Workspace

_FIRST_SYSTEMS = ("gm/nap/nap", "kl-kernel/nap/nap", "q/jfa/fa")
_FIRST_ON_CHANNELS = ("gm/nap/nap", "gm/none/none", "q/jfa/fa")  # to show what compensation buys
_workspaces = Memo(6)


def load_workspace(folder: Path) -> Workspace:
    """One for all visitors, with all that is derived from it, until it is trained again."""
    return _workspaces.get((folder, file_state(folder / HEADER)), lambda: Workspace.open(folder))


def first_systems(workspace: Workspace) -> list[System]:
    """A network that was added to the workspace is among them."""
    for_gmm = _FIRST_ON_CHANNELS if has_channels(workspace) else _FIRST_SYSTEMS
    first = FOR_EMBEDDINGS[:2] if workspace.kind == "embeddings" else for_gmm
    return [*map(System, first), *network_systems(workspace)]


def network_systems(workspace: Workspace) -> list[System]:
    """The usual system on its network, if it has one."""
    return [System(FOR_EMBEDDINGS[0], on=NETWORK)] * (NETWORK in workspace.representations)
