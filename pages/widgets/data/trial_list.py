"""Evaluating the open workspace on a trial list of the visitor's own."""

import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.io.trial_lists import read_trials
from pages.widgets.common import edits, session
from pages.widgets.common.markup import text
from pages.widgets.common.own_trials import trial_list_notice
from pages.widgets.data.inputs import one_table, taken, way_picker

_LIST = (
    "Lines of enrolment id and test id, with or without labels. An enrolment id may name an "
    "utterance, a speaker or a session of this workspace."
)


def trial_list_form() -> None:
    trial_list_notice()
    if listed := session.workspace().listed:
        for warning in listed.trials.warnings:
            st.warning(text(warning))
    with st.expander("Evaluate this workspace on your own trial list"):
        given = one_table(
            "Your trial list", "own trials", way_picker("own trials way"), _LIST, "trials"
        )
        if not st.button("Use this list", icon=":material/checklist:"):
            return
        if given is None:
            raise InputError("Choose the trial list first.")
        edits.use_trials(read_trials(given))
        taken("own trials")
        st.rerun()
