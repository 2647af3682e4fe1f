"""Who is speaking: identification and clustering."""

import streamlit as st

from pages.widgets.common import controls
from pages.widgets.common.markup import text
from pages.widgets.common.shell import page
from pages.widgets.common.systems import explain
from pages.widgets.speakers.cluster import cluster
from pages.widgets.speakers.identify import identify
from pages.widgets.voices.input import ready_verifier
from pages.widgets.voices.model import show_model

_TASKS = {"Identify": identify, "Cluster": cluster}

with page("Who is speaking", "Name a recording's speaker, or group recordings that have no names."):
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        task = controls.switch("Task", _TASKS, "task")
        show_model()
    verifier = ready_verifier()
    if verifier.calibration is None:
        st.info(text(verifier.why_uncalibrated))
    _TASKS[task](verifier)
    explain(verifier.system)
