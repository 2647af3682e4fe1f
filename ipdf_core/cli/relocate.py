"""ipdf relocate"""

from pathlib import Path

from ipdf_core.cli.console import note, print_json, progress_bars
from ipdf_core.cli.options import JsonFlag


def relocate(workspace: Path, folder: Path, /, *, as_json: JsonFlag = False) -> None:
    """Tell a workspace where its recordings have moved to.

    Args:
        workspace: A workspace that was trained on recordings.
        folder: The folder that holds them now.
    """
    from ipdf_core.workspace.training import originals
    from ipdf_core.workspace.workspace import Workspace

    with progress_bars() as progress:
        moved = originals.relocate(Workspace.open(workspace), folder, progress)
    count = moved.utterances["path"].nunique()
    note(f"All {count:,} recordings are in {folder}, unchanged. {workspace} now reads them there.")
    if as_json:
        print_json({"recordings": count, "warnings": []})
