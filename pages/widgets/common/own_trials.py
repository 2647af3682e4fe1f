"""Showing that the workspace is evaluated on a visitor's own trial list, and offering that."""

import streamlit as st

from ipdf_core.evaluation.alignment import has_ids
from ipdf_core.io.trial_lists import trials_of
from ipdf_core.study.entries import Entry
from pages.widgets.common import controls, edits, session
from pages.widgets.common.failures import messages
from pages.widgets.common.markup import text


def trial_list_notice() -> None:
    if not (listed := session.workspace().listed):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f":material/checklist: Computed systems are scored on the list **{text(listed.name)}**"
            f": {len(listed.trials.table):,} trials."
        )
        label = "Use the workspace's own trials"
        controls.action(label, edits.use_trials, None, icon="undo", type="tertiary")


def offer_trials_of(entry: Entry) -> None:
    """A button that puts the computed systems on a score list's trials."""
    label = f"Score the workspace on the trials of {text(entry.name)}"
    if has_ids(entry.result) and st.button(label, f"trials of {entry.name}"):
        with messages():
            edits.use_trials(trials_of(entry.result, entry.name))
            st.rerun()
