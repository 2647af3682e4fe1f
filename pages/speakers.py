"""Who is speaking: identification and clustering."""

import streamlit as st

from pages.widgets.common import controls
from pages.widgets.common.markup import warn_briefly
from pages.widgets.common.shell import page
from pages.widgets.speakers.cluster import cluster
from pages.widgets.speakers.identify import identify
from pages.widgets.speakers.turns import turns
from pages.widgets.voices.input import model_row
from pages.widgets.voices.model import explain_model

_TASKS = {"Identify": identify, "Turns": turns, "Cluster": cluster}

with page("Who is speaking", "Name a speaker, see who speaks when, or group unnamed recordings."):
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        task = controls.switch("Task", _TASKS, "task")
        model, reference = model_row()
    warn_briefly(model.warnings)
    _TASKS[task](model, reference)
    explain_model(model)
