"""The model of the voice pages: the open workspace, or a network on its own."""

import json
import os
from functools import cache

import streamlit as st

from ipdf_core.common.serving import NETWORK_VARIABLE
from ipdf_core.io.networks.hub import SUGGESTED
from ipdf_core.io.networks.network import Network
from ipdf_core.verifier.model import VoiceModel, bare_workspace, model_of
from ipdf_core.workspace.workspace import Workspace
from pages.widgets.common import address, controls, session, systems
from pages.widgets.common.failures import messages
from pages.widgets.common.markup import text
from pages.widgets.common.shell import progress_bar
from pages.widgets.common.visitor import is_local, memory
from pages.widgets.data.inputs import front_end_fields

# Not in the URL, since a link must not make the server download and run a network.
_CHOSEN = "network_alone"  # None stands for the workspace
_PAIR = ("enroll", "test")


def voice_workspace() -> Workspace:
    """A network, if there is one; but a link to two utterances is to those of the workspace."""
    word = address.view().word
    linked = all(word(side) and not word(f"{side}_from") for side in _PAIR)
    return (not linked and memory().get(_CHOSEN, _served())) or session.workspace()


def voice_model() -> VoiceModel:
    return model_of(voice_workspace())


def is_network_alone() -> bool:
    return voice_workspace().utterances.empty


def show_model() -> VoiceModel:
    """Name it. A network is a program for this server, so only its owner may name one."""
    with progress_bar() as progress:
        model = model_of(voice_workspace(), progress)
    st.caption(text(model.sentence), width="content")
    if is_network_alone():
        controls.action("Use the workspace", memory().update, {_CHOSEN: None}, type="tertiary")
    elif _served():
        controls.action("Use the network", _use, _served(), type="tertiary")
    elif is_local():
        with st.popover("Use a network", type="tertiary"), messages():
            _network_form()
    return model


def explain_model(model: VoiceModel) -> None:
    """Its comparison and compensation. The reference, and no cohort, normalises its scores."""
    if not model.representation.holds_vectors:
        systems.explain(model.system, with_norm=False)


def _use(network: Workspace) -> None:
    memory()[_CHOSEN] = network
    address.choose(**{side: [] for side in _PAIR})


def _served() -> Workspace | None:
    return _opened(settings) if (settings := os.environ.get(NETWORK_VARIABLE)) else None


@cache
def _opened(settings: str) -> Workspace:
    return bare_workspace(Network.restored(json.loads(settings)))


def _network_form() -> None:
    with st.form("network_alone", border=False):
        st.caption("It errs far less. For a class, start with `ipdf app --network MODEL`.")
        model = st.text_input(
            "An ONNX file, a folder with one, or a Hugging Face name to download",
            placeholder=f"Such as {SUGGESTED}",
        ).strip()
        choice = front_end_fields()
        if st.form_submit_button("Use it") and model:
            with st.spinner("Fetching the network"):
                _use(bare_workspace(Network.open(model, choice)))
            st.rerun()
