"""What compare, identify and cluster share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ipdf_core.cli.console import progress_bars, warn

if TYPE_CHECKING:
    from ipdf_core.tasks.collection import Collection
    from ipdf_core.tasks.judge import Judge
    from ipdf_core.workspace.store import Workspace

WorkspaceOption = Annotated[
    Path | None, typer.Option(help="The workspace whose model listens.", show_default="the demo")
]
RecordingsArgument = Annotated[
    list[str] | None,
    typer.Argument(
        help="Audio files, folders, manifests or utterance ids.",
        show_default="measure on the workspace's trial speakers",
    ),
]


def ready_judge(workspace: "Workspace") -> "Judge":
    from ipdf_core.tasks.judge import judge_of

    with progress_bars() as progress:
        judge = judge_of(workspace, progress)
    if judge.calibration is None:
        warn([judge.why_uncalibrated])
    warn(judge.warnings if workspace.front_end else [])
    return judge


def collected(workspace: "Workspace", names: list[str]) -> "Collection":
    from ipdf_core.tasks.collection import collect

    with progress_bars() as progress:
        collection = collect(workspace, names, progress)
    warn(collection.warnings)
    return collection
