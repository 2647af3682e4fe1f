"""Data and models: what is loaded, and ways to load more."""

import streamlit as st

from pages.widgets.common import controls
from pages.widgets.common.failures import messages
from pages.widgets.common.shell import page
from pages.widgets.data.embeddings import embeddings_form
from pages.widgets.data.jobs import job_panel
from pages.widgets.data.lists import list_form, loaded_lists
from pages.widgets.data.saved import open_form, saved_work
from pages.widgets.data.training import import_form, training_form
from pages.widgets.data.workspace import trial_list_form, workspace_summary

_FORMS = {
    "Score lists": list_form,
    "Score embeddings": embeddings_form,
    "Train on audio": training_form,
    "Models and embeddings": import_form,
    "Open": open_form,
}

with page("Data and models", "What is loaded? Add score lists, recordings, models or embeddings."):
    loaded, adding = st.columns(2, gap="large")
    with adding:
        for tab, form in zip(controls.tabs(_FORMS, "form"), _FORMS.values(), strict=True):
            with tab, messages():
                form()
    with loaded:
        with messages():
            job_panel()
        loaded_lists()
        workspace_summary()
        with messages():
            trial_list_form()
    with adding, messages():
        saved_work()
