"""Naming a speaker network: for a new workspace, or for the open one."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import streamlit as st

from ipdf_core.common.progress import Progress
from ipdf_core.io.networks.front_ends import Told
from ipdf_core.io.networks.hub import SUGGESTED
from ipdf_core.io.networks.network import Network
from ipdf_core.workspace.store import Workspace
from ipdf_core.workspace.training.networks import add_network, network_in
from pages.widgets.common import session
from pages.widgets.common.visitor import is_local
from pages.widgets.data.front_ends import front_end_fields
from pages.widgets.data.jobs import begin, check_idle

# It opens the network first, so that a wrong one wastes no training; the result then adds it.
Step = Callable[[Progress], Callable[[Workspace], object]]


def network_fields() -> Step:
    """A network is a program for this server to run, so a class's visitors cannot name one."""
    if not is_local():
        return partial(_opened, "", Told())
    model = st.text_input(
        "A speaker network beside the GMM, if you like",
        placeholder=f"Such as {SUGGESTED}",
        help="An ONNX file, a folder with one, or a Hugging Face name, which is then downloaded.",
        key="network",
        persist_state="session",
    ).strip()
    told = front_end_fields(disabled=not model)
    workspace = session.workspace()
    if model and "path" in workspace.utterances and st.button("Add it to the open workspace"):
        check_idle()
        begin("Adding the network", partial(_add, model, told, workspace))
        st.rerun()
    return partial(_opened, model, told)


def _opened(model: str, told: Told, progress: Progress) -> Callable[[Workspace], object]:
    if not model:
        return lambda workspace: None
    progress("Fetching the network", 0, 1)
    return partial(add_network, network=Network.open(model, told), progress=progress)


def _add(
    model: str, told: Told, workspace: Workspace, progress: Progress
) -> tuple[Path, Sequence[str]]:
    progress("Fetching the network", 0, 1)
    add_network(workspace, Network.open(model, told, network_in(workspace.folder)), progress)
    return workspace.folder, []
