"""Who is speaking: identification and clustering."""

import streamlit as st

from pages.widgets.shell import page, switch, text
from pages.widgets.speakers_cluster import cluster
from pages.widgets.speakers_identify import identify
from pages.widgets.systems import explain
from pages.widgets.voices_input import ready_judge

_TASKS = {"Identify": identify, "Cluster": cluster}

with page("Who is speaking", "Name a recording's speaker, or group recordings that have no names."):
    task = switch("Task", list(_TASKS), "task")
    judge = ready_judge()
    if judge.calibration is None:
        st.info(text(judge.why_uncalibrated))
    _TASKS[task](judge)
    explain(judge.system)
