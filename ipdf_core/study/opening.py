"""The systems that the dashboard opens on."""

from ipdf_core.common.progress import Progress, counting
from ipdf_core.scoring.catalogue import FOR_EMBEDDINGS
from ipdf_core.scoring.system import System
from ipdf_core.stress.stored import has_channels
from ipdf_core.stress.survey import contrast
from ipdf_core.workspace.locations import DEMOS
from ipdf_core.workspace.score_store import score_store
from ipdf_core.workspace.training.networks import NETWORK
from ipdf_core.workspace.workspace import Workspace

_FIRST_SYSTEMS = ("gm/nap/nap", "kl-kernel/nap/nap", "q/jfa/fa")
_FIRST_ON_CHANNELS = ("gm/nap/nap", "gm/none/none", "q/jfa/fa")  # to show what compensation buys


def first_systems(workspace: Workspace) -> list[System]:
    """A network that was added to the workspace is among them."""
    for_gmm = _FIRST_ON_CHANNELS if has_channels(workspace) else _FIRST_SYSTEMS
    first = FOR_EMBEDDINGS[:2] if workspace.kind == "embeddings" else for_gmm
    return [*map(System, first), *network_systems(workspace)]


def network_systems(workspace: Workspace) -> list[System]:
    """The usual system on its network, if it has one."""
    return [System(FOR_EMBEDDINGS[0], on=NETWORK)] * (NETWORK in workspace.representations)


def score_ahead(workspace: Workspace, progress: Progress) -> None:
    """Cache what a demo's first page shows, before a starting server can disturb the times.

    Other workspaces may take long, and are left to the page.
    """
    if not workspace.is_demo:
        return
    wanted = [(workspace, system) for system in first_systems(workspace)]
    for demo in DEMOS.values():
        opened = workspace if demo.folder == workspace.folder else Workspace.open(demo.folder)
        wanted += [(opened, opened.system(name)) for name in contrast(opened)]
    for pair in counting(list(dict.fromkeys(wanted)), "Scoring the demo", progress):
        score_store().scored(*pair)
