"""Scores: is a difference real, where to put the threshold, and who fails."""

import streamlit as st

from pages.widgets.common import controls, session
from pages.widgets.common.failures import messages
from pages.widgets.common.filters import chosen_analysis
from pages.widgets.common.shell import page
from pages.widgets.scores.audit import audit
from pages.widgets.scores.calibration import calibration
from pages.widgets.scores.export import export
from pages.widgets.scores.failures import conditions, speakers, worst
from pages.widgets.scores.selection import Selection
from pages.widgets.scores.threshold import threshold
from pages.widgets.scores.verdict import error_rates, pair_picker, verdict

_TABS = {
    "Error rates": error_rates,
    "Audit": audit,
    "Threshold": threshold,
    "Calibration and fusion": calibration,
    "Conditions": conditions,
    "Speakers": speakers,
    "Worst trials": worst,
    "Export": export,
}

with page("Scores", "Is the difference real? Which threshold, how well calibrated, who fails?"):
    row = st.container(horizontal=True, gap="xsmall")
    choices = [row.container(width=195), row.container(width=195), row.container(), row.container()]
    enrolment = row.container(width=140) if session.systems() else row  # lists have no choice
    more = st.popover("More costs and weights", icon=":material/tune:", type="tertiary")
    analysis = chosen_analysis([*choices[2:], enrolment, more], st.container())
    if analysis:
        selection = Selection(analysis, *pair_picker(analysis, choices[0], choices[1]))
        with messages():
            verdict(selection)
        controls.tabbed(_TABS, "view", selection)
    elif not session.names():
        st.info("Add a system on Compare systems, or a score list on Data and models.")
