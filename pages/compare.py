"""Compare systems: DET curves, error rates and costs for any systems and score lists."""

from functools import partial

import streamlit as st

from ipdf_core.study.ahead import resample_if_quick
from pages.widgets.common import controls, session
from pages.widgets.common.ahead import ahead
from pages.widgets.common.filters import chosen_analysis
from pages.widgets.common.shell import page
from pages.widgets.common.systems import chosen_list
from pages.widgets.compare.picker import system_picker
from pages.widgets.compare.views import costs, errors, table

_PLOTS = {"Errors": errors, "Compute cost": costs}

with page("Compare systems", "Are two recordings of one speaker? See how often each system errs."):
    chosen_list()
    main, side = st.columns([4, 3], gap="medium")
    notices, picker, rates = side.container(), side.container(key="broad"), side.container()
    folded = side.popover("Trials and detection cost", icon=":material/tune:", type="tertiary")
    analysis = chosen_analysis([folded.container() for _ in range(4)], notices)
    if analysis:
        with rates:
            controls.fragment(table, analysis)
        with main:
            controls.fragment(controls.tabbed, _PLOTS, "shown", analysis)
    elif not session.names():
        main.info("Add a system here, or a score list on the Data and models page.")
    with picker:
        controls.fragment(system_picker)
    if analysis:
        ahead("intervals", partial(resample_if_quick, analysis), first_after=6)
