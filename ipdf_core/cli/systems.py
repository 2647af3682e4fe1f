"""The options that choose systems and their trials."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ipdf_core.cli.console import warn
from ipdf_core.cli.options import option_group

if TYPE_CHECKING:
    from ipdf_core.scoring.system import System
    from ipdf_core.workspace.workspace import Workspace

SYSTEM_HELP = "Such as gm/nap/nap, or with settings: gm/nap/nap,relevance=4,u=20."
NormOption = Annotated[
    str | None, Parameter(help="none, z, t, zt, s or as. [default: zt; none for vectors]")
]
TrialsOption = Annotated[
    Path | None, Parameter(help="A trial list or key. [default: all of the workspace's]")
]
EnrollByOption = Annotated[
    str, Parameter(help="Pool the enrolment utterances that share this column, such as speaker.")
]


@option_group("Scoring a workspace")
class SystemOptions:
    system: Annotated[
        tuple[str, ...], Parameter(help=f"{SYSTEM_HELP} [default: the paper's Table 1]")
    ] = ()
    norm: NormOption = None
    enroll_by: EnrollByOption = "id"
    trials: TrialsOption = None


def chosen_systems(
    workspace: "Workspace", texts: Sequence[str], norm: str | None
) -> list["System"]:
    """Each once. By default, Table 1's, a network's and those of --plugin."""
    from ipdf_core.paper.findings import TABLE_1
    from ipdf_core.scoring.catalogue import FOR_EMBEDDINGS, plugged_in

    own = workspace.own
    if norm is None and not (own.has_cohort or own.holds_vectors):
        warn(["There are too few training speakers for a cohort, so scores are not normalised."])
    usual = [*(FOR_EMBEDDINGS if own.holds_vectors else TABLE_1), *plugged_in()]
    for added in map(workspace.representation, workspace.representations[1:]):
        usual += [f"{name},on={added.name}" for name in FOR_EMBEDDINGS if added.holds_vectors]
    return list(dict.fromkeys(workspace.system(text, norm) for text in texts or usual))
