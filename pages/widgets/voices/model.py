"""The model of the voice pages: the open workspace, or a network on its own."""

import streamlit as st

from ipdf_core.io.networks.hub import SUGGESTED
from ipdf_core.io.networks.network import Network
from ipdf_core.verifier.bare_network import bare_workspace
from ipdf_core.verifier.ratios.plain import best_representation
from ipdf_core.verifier.verifier import model_in_use
from ipdf_core.workspace.workspace import Workspace
from pages.widgets.common import session
from pages.widgets.common.failures import messages
from pages.widgets.common.markup import text
from pages.widgets.common.shell import progress_bar
from pages.widgets.common.visitor import is_local, memory
from pages.widgets.data.inputs import front_end_fields

# Not in the URL, since a link must not make the server download and run a network.
_ALONE = "network_alone"


def voice_workspace() -> Workspace:
    return memory().get(_ALONE) or session.workspace()


def is_network_alone() -> bool:
    return _ALONE in memory()


def show_model() -> None:
    """Name it. A network is a program for this server, so only its owner may name one."""
    with progress_bar() as progress:
        best_representation(voice_workspace(), progress)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(text(model_in_use(voice_workspace())), width="content")
        if is_network_alone():
            st.button("Use the workspace", type="tertiary", on_click=memory().pop, args=[_ALONE, 0])
        elif is_local():
            with st.popover("Use a network alone", type="tertiary"), messages():
                _network_form()


def _network_form() -> None:
    with st.form("network_alone", border=False):
        st.caption("It gives cosines and no ratios. For ratios, add it on Data and models.")
        model = st.text_input(
            "An ONNX file, a folder with one, or a Hugging Face name to download",
            placeholder=f"Such as {SUGGESTED}",
        ).strip()
        choice = front_end_fields()
        if st.form_submit_button("Use it") and model:
            with st.spinner("Fetching the network"):
                memory()[_ALONE] = bare_workspace(Network.open(model, choice))
            st.rerun()
