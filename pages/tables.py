"""Paper's tables: whether Tables 1 and 2, and the findings drawn from them, hold on this data."""

import streamlit as st

from pages.widgets.common import controls
from pages.widgets.common.choices import glossary
from pages.widgets.common.picks import on_pick
from pages.widgets.common.shell import page
from pages.widgets.common.surveys import choices_row
from pages.widgets.tables.explore import add_picked, against_time, every_pair, sweep
from pages.widgets.tables.paper import findings, table_1, table_2

_TABS = {
    "Table 1": table_1,
    "Findings": findings,
    "Every pair": every_pair,
    "Accuracy against time": against_time,
    "Sweeps": sweep,
    "Table 2": table_2,
}

with page("Paper's tables", "Do the paper's tables and findings hold on this data?"):
    on_pick(add_picked)
    chosen, _ = choices_row()
    above = st.container()
    glossary()  # first, since a table may take long to fill in
    with above:
        controls.tabbed(_TABS, "table", chosen, as_fragments=False)
