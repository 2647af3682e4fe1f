"""ipdf relocate"""

from pathlib import Path
from typing import Annotated

import typer

from ipdf_core.cli.console import JsonFlag, note, print_json, progress_bars


def relocate(
    workspace: Annotated[Path, typer.Argument(help="A workspace that was trained on recordings.")],
    folder: Annotated[Path, typer.Argument(help="The folder that holds them now.")],
    as_json: JsonFlag = False,
) -> None:
    """Tell a workspace where its recordings have moved to."""
    from ipdf_core.workspace.store import Workspace
    from ipdf_core.workspace.training import originals

    with progress_bars() as progress:
        moved = originals.relocate(Workspace.open(workspace), folder, progress)
    count = moved.utterances["path"].nunique()
    note(f"All {count:,} recordings are in {folder}, unchanged. {workspace} now reads them there.")
    if as_json:
        print_json({"recordings": count, "warnings": []})
