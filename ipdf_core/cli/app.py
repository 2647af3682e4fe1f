"""ipdf app"""

import os
from pathlib import Path
from typing import Annotated

from ipdf_core.cli.console import progress_bars
from ipdf_core.cli.options import Whole, up_to
from ipdf_core.common.serving import LOOPBACK, STUDY_VARIABLE, WORKSPACE_VARIABLE


def app(
    workspace: Path | None = None,
    /,
    *,
    port: Annotated[Whole | None, up_to(65535)] = None,
    headless: bool = False,
    address: str = LOOPBACK[0],
) -> None:
    """Open the dashboard, by a secret link that makes a browser its owner.

    Args:
        workspace: A workspace or a saved study. [default: the demo]
        port: [default: 8501, or the next free one]
        headless: Open no browser.
        address: Listen here. 0.0.0.0 lets in a class on other computers.
    """
    from ipdf_core.cli.server import serve
    from ipdf_core.study import saving
    from ipdf_core.study.opening import score_ahead
    from ipdf_core.workspace.workspace import Workspace

    if workspace and saving.is_study(workspace):
        saving.read_header(workspace)
        os.environ[STUDY_VARIABLE] = str(workspace.resolve())
    else:
        opened = Workspace.open(workspace)
        os.environ[WORKSPACE_VARIABLE] = str(opened.folder)
        with progress_bars() as progress:
            score_ahead(opened, progress)
    serve(address, port, headless)
