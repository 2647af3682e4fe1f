"""ipdf app"""

import os
from pathlib import Path
from typing import Annotated

import typer

from ipdf_core.cli.console import progress_bars
from ipdf_core.common.serving import LOOPBACK, STUDY_VARIABLE, WORKSPACE_VARIABLE


def app(
    workspace: Annotated[
        Path | None, typer.Argument(help="A workspace or a saved study.", show_default="the demo")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, show_default="8501, or the next free one")
    ] = None,
    headless: Annotated[bool, typer.Option("--headless", help="Open no browser.")] = False,
    address: Annotated[
        str, typer.Option(help="Listen here. 0.0.0.0 lets in a class on other computers.")
    ] = LOOPBACK[0],
) -> None:
    """Open the dashboard, by a secret link that makes a browser its owner."""
    from ipdf_core.cli.server import serve
    from ipdf_core.study import saving
    from ipdf_core.study.opening import score_ahead
    from ipdf_core.workspace.store import Workspace

    if workspace and saving.is_study(workspace):
        saving.read_header(workspace)
        os.environ[STUDY_VARIABLE] = str(workspace.resolve())
    else:
        opened = Workspace.open(workspace)
        os.environ[WORKSPACE_VARIABLE] = str(opened.folder)
        with progress_bars() as progress:
            score_ahead(opened, progress)
    serve(address, port, headless)
