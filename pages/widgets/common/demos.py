"""The way from one demo to the other."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ipdf_core.workspace.locations import DEMOS
from pages.widgets.common import controls, edits, session


def beside_other_demo(words: str) -> DeltaGenerator:
    """A box with `words` and, on a demo, a button that opens the other. Returns their place."""
    workspace, box = session.workspace(), st.container(border=True)
    other = next((demo for demo in DEMOS.values() if demo.folder != workspace.folder), None)
    if not (workspace.is_demo and other):
        return box.markdown(words)
    left, right = box.columns([3, 1], vertical_alignment="center")
    with right:
        label, opening = f"Show {other.title.lower()}", edits.open_workspace
        controls.action(label, opening, other.folder, help=other.summary, width="stretch")
    return left.markdown(words)
