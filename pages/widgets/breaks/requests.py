"""Choosing a stress test, and running it. An answer is kept for all who have its workspace."""

import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.frontend.channels.kinds import KINDS, RECIPE
from ipdf_core.scoring.system import System
from ipdf_core.stress import simulated, stored
from ipdf_core.stress.survey import Request, Survey, contrast, survey
from ipdf_core.workspace.workspace import Workspace
from pages.widgets.common import address, controls, session
from pages.widgets.common.demos import beside_other_demo
from pages.widgets.common.shell import progress_bar

_AGAINST = {"Channels": "channel", "Noise": "snr", "Duration": "duration"}
_KINDS = "\n".join(f"- **{name}.** {kind.summary}" for name, kind in KINDS.items())


def request_form() -> tuple[tuple[str, ...], Request]:
    """The systems' names, and the test. Without audio, that is all that the stored trials show."""
    workspace = session.workspace()
    usual = contrast(workspace)
    offered = list(dict.fromkeys([*usual, *map(System.text, session.systems())]))
    systems = controls.several(
        "Systems", offered, "stressed", usual, help="Add others on Compare systems."
    )
    if simulated.has_audio(workspace):
        return tuple(systems), _simulation()
    if not stored.has_channels(workspace):
        beside_other_demo(
            "Only a workspace that has its recordings can be put through channels and noise. The "
            "demo on mixed channels has trials that went through them already."
        )
    return tuple(systems), Request()


def answer(systems: tuple[str, ...], request: Request) -> Survey | None:
    """Degrading recordings takes minutes, so it waits for a button."""
    workspace = session.workspace()
    slot = _slot(workspace, workspace.revision, systems, request)
    if not slot and (not request.against or _confirmed()):
        with progress_bar() as progress:
            slot.append(survey(workspace, systems, request, progress))
    return slot[0] if slot else None


def _simulation() -> Request:
    row = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    linked = address.view().word("against")  # as links name it; on Scores that is a rival
    usual, most = linked if linked in _AGAINST else "Channels", simulated.MAX_UTTERANCES
    with row:
        against = controls.switch(
            "What to vary", _AGAINST, "vary", usual, label_visibility="visible"
        )
    about = "At most this many of the trials' recordings are degraded. Fewer are quicker."
    look = {"on": row, "step": 100, "help": about, "width": 150}
    utterances = controls.number("Utterances", "utterances", 2, most, simulated.UTTERANCES, **look)
    channels = []
    if against == "Channels":
        channels = controls.several("Channels", KINDS, "channels", RECIPE, help=_KINDS)
        if not channels:
            raise InputError("Choose at least one channel.")
    return Request((_AGAINST[against],), tuple(channels), utterances=utterances)


def _confirmed() -> bool:
    place = st.empty()
    with place.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button("Degrade and score", type="primary")
        st.caption("This can take a few minutes. Leaving the page stops it.")
    if pressed:
        place.empty()
    return pressed


@memoised(16)
def _slot(
    workspace: Workspace, revision: str, systems: tuple[str, ...], request: Request
) -> list[Survey]:
    """Filled by the caller, who must know whether to wait for the button."""
    return []
