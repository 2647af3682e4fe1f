"""ipdf app"""

import json
import os
from pathlib import Path
from typing import Annotated

from ipdf_core.cli.options import FrontEndOption, RateOption, Whole, up_to
from ipdf_core.common.serving import LOOPBACK, NETWORK_VARIABLE, STUDY_VARIABLE, WORKSPACE_VARIABLE


def app(
    workspace: Path | None = None,
    /,
    *,
    port: Annotated[Whole | None, up_to(65535)] = None,
    headless: bool = False,
    address: str = LOOPBACK[0],
    network: str | None = None,
    network_front_end: FrontEndOption = None,
    network_rate: RateOption = None,
) -> None:
    """Open the dashboard, by a secret link that makes a browser its owner.

    Args:
        workspace: A workspace or a saved study. [default: the demos]
        port: [default: 8501, or the next free one]
        headless: Open no browser.
        address: Listen here. 0.0.0.0 lets in a class on other computers.
        network: A speaker network for the voice pages, which a class gets too: an ONNX file, a
            folder with one, or a Hugging Face name to download.
    """
    from ipdf_core.cli.server import serve

    if network:
        from ipdf_core.io.networks.front_ends import FrontEndChoice
        from ipdf_core.io.networks.network import Network

        found = Network.open(network, FrontEndChoice(network_front_end, network_rate))
        os.environ[NETWORK_VARIABLE] = json.dumps(found.settings())
    if workspace:
        _start_on(workspace)
    serve(address, port, headless)


def _start_on(folder: Path) -> None:
    """One that cannot be opened is refused here, and not on the page."""
    from ipdf_core.study import saving
    from ipdf_core.workspace.workspace import Workspace

    if saving.is_study(folder):
        saving.read_header(folder)
        os.environ[STUDY_VARIABLE] = str(folder.resolve())
    else:
        os.environ[WORKSPACE_VARIABLE] = str(Workspace.open(folder).folder)
