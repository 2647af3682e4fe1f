"""The way from one demo to the other."""

import streamlit as st

from ipdf_core.workspace.locations import DEMOS
from pages.widgets.common import controls, edits, session


def beside_other_demo(words: str) -> None:
    """A box with `words` and, on a demo, a button that opens the other."""
    workspace, box = session.workspace(), st.container(border=True)
    other = next((demo for demo in DEMOS.values() if demo.folder != workspace.folder), None)
    if workspace.is_demo and other:
        box, right = box.columns([3, 1], vertical_alignment="center")
        with right:
            label, opening = f"Show {other.title.lower()}", edits.open_workspace
            controls.action(label, opening, other.folder, help=other.summary, width="stretch")
    box.markdown(words)
