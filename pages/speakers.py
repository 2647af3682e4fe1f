"""Who is speaking: identification and clustering."""

import streamlit as st

from pages.widgets.shell import kept, page, text
from pages.widgets.speakers_cluster import cluster
from pages.widgets.speakers_identify import identify
from pages.widgets.systems import explain
from pages.widgets.voices_input import ready_judge

_TASKS = {"Identify": identify, "Cluster": cluster}

with page("Who is speaking", "Name a recording's speaker, or group recordings that have no names."):
    task = st.segmented_control(
        "Task",
        list(_TASKS),
        default="Identify",
        required=True,
        label_visibility="collapsed",
        **kept("task"),
    )
    judge = ready_judge()
    if judge.calibration is None:
        st.info(
            text(f"{judge.why_uncalibrated} Rejecting strangers and counting speakers need one.")
        )
    _TASKS[task](judge)
    explain(judge.system)
