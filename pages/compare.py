"""Compare systems: DET curves and error rates for any systems and score lists."""

import streamlit as st

from ipdf_core.study.plots import Plots
from ipdf_core.study.results import results
from pages.widgets.common import session
from pages.widgets.common.filters import chosen_analysis
from pages.widgets.common.results import show_sheet
from pages.widgets.common.shell import page, show
from pages.widgets.common.systems import chosen_list, explain, system_picker
from pages.widgets.compare.gain import gain_above

_SHOWS = (
    "Each curve shows how often one system errs when asked whether two recordings are of one "
    "speaker; lower is better."
)

with page("Compare systems", _SHOWS), gain_above():
    chosen_list()
    plot, side = st.columns([3, 4], gap="medium")
    with side:
        system = system_picker()
    notices, table = side.container(), side.container()
    analysis = chosen_analysis(side.columns(3), notices)
    if analysis:
        show(Plots(analysis, session.colours(analysis.names)).det(), "det", plot)
        with table:
            show_sheet(results(analysis).sheet(), "error-rates")
    elif not session.names():
        plot.info("Add a system here, or a score list on the Data and models page.")
    if system:
        with side:
            explain(system)
