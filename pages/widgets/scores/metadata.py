"""Joining a table of speakers or utterances to the study's score lists."""

import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.study.entries import described
from pages.widgets.common import edits, session
from pages.widgets.data.inputs import one_table, taken, way_picker

_TABLE = (
    "A row for each speaker or utterance, such as VoxCeleb's vox1_meta.csv. One column holds the "
    "ids. Each other column, such as gender, becomes a condition."
)


def metadata_form(expanded: bool = False) -> None:
    """A computed system has its manifest's columns already, so this is only for lists."""
    if not session.lists():
        return
    with st.expander("Add a table of speakers or utterances", expanded):
        table = one_table("The table", "metadata", way_picker("metadata way"), _TABLE, "metadata")
        if not st.button("Join it to the score lists", icon=":material/join_inner:"):
            return
        if table is None:
            raise InputError("Choose the table first.")
        with st.spinner("Joining", show_time=True):
            edits.set_lists(described(session.lists(), table))
        taken("metadata")
        st.rerun()
