"""The figures and tables of a stress test."""

import pandas as pd
import streamlit as st

from ipdf_core.stress.survey import Survey, warnings_of
from ipdf_core.study.figures.stress import against, channel_grid
from pages.widgets.common import session
from pages.widgets.common.markup import text
from pages.widgets.common.results import show_table
from pages.widgets.common.shell import show

_NOTES = {
    "channel": "The equal error rate (EER) of each pair of channels. Off the diagonal the two "
    "recordings went through different kinds, which is what compensation is for.",
    "snr": "Enrolments are clean, and tests have steady noise. Further left is noisier.",
    "duration": "Enrolments are whole, and tests are as long as the axis says.",
}
_HEADINGS = {
    "system": "System",
    "enroll_channel": "Enrolment channel",
    "test_channel": "Test channel",
    "snr": "SNR dB",
    "seconds": "Test seconds",
    "speech_seconds": "Seconds of speech",
    "eer": "EER %",
    "targets": "Targets",
    "nontargets": "Non-targets",
    "unheard": "No speech found",
}


def draw(found: Survey) -> None:
    for varied, rates in found.tables.items():
        if varied == "channel":
            _grids(rates)
        else:
            (column,) = rates.columns.intersection(["snr", "seconds", "speech_seconds"])
            colours = session.colours(rates["system"].unique())
            show(against(rates, column, colours), f"eer-by-{varied}")
        note = " ".join([_NOTES[varied], *found.warnings, *warnings_of(rates)])
        st.caption(text(note))
        with st.expander("The numbers, to read or export"):
            table = rates.assign(eer=100 * rates["eer"]).rename(columns=_HEADINGS)
            show_table(table, f"eer-by-{varied}", note)


def _grids(rates: pd.DataFrame) -> None:
    grid = st.grid(2, min_column_width=330, gap=("small", "medium"))
    for number, system in enumerate(rates["system"].unique(), 1):
        show(channel_grid(rates, system), f"eer-by-channel-{number}", grid)
