"""What every page says of the open workspace and study."""

import streamlit as st

from ipdf_core.common.wording import counted
from ipdf_core.workspace.locations import DEMOS, Demo, demo_in
from pages.widgets.common import controls, edits, places, session
from pages.widgets.common.failures import safely
from pages.widgets.common.markup import text
from pages.widgets.common.saving import save_button


def sidebar() -> None:
    workspace = session.workspace()
    table, demo = workspace.utterances, demo_in(workspace.folder)
    save_button()
    if demo:
        _demo_switch(demo)
    st.caption(
        f"**{demo.title if demo else text(places.library().title(workspace.folder))}**: "
        f"{counted(len(table), 'utterance')} of "
        f"{counted(table['speaker'].nunique(), 'speaker')}. "
        f"{text(workspace.credit)}"
    )
    controls.switch(
        "Save figures as",
        ["SVG", "PNG"],
        "figure_format",
        help="The camera button above a figure saves it.",
        label_visibility="visible",
    )


def _demo_switch(demo: Demo) -> None:
    st.radio(
        "Demo",
        list(DEMOS),
        list(DEMOS).index(demo.name),
        format_func=lambda name: DEMOS[name].title,
        help="\n\n".join(f"**{each.title}.** {each.summary}" for each in DEMOS.values()),
        key=controls.showing("demo", demo.name),
        on_change=safely(lambda: edits.open_workspace(DEMOS[st.session_state["demo"]].folder)),
    )
