"""The systems on show: their curves, their costs and their table."""

from collections.abc import Callable
from dataclasses import astuple, replace

import pandas as pd
import streamlit as st

from ipdf_core.paper.costs import UnitCost, operations, seconds, size_of
from ipdf_core.study.analysis import Analysis
from ipdf_core.study.figures.costs import cost_lines
from ipdf_core.study.plots import Plots
from ipdf_core.study.readings import cost_reading, det_reading
from ipdf_core.study.results import results
from pages.widgets.common import address, controls, session
from pages.widgets.common.markup import text
from pages.widgets.common.results import show_sheet
from pages.widgets.common.shell import show

_HEIGHT = 500
_COST_COLUMNS, _FOLDED = ["Utterance cost", "Trial cost"], ["DCF ×100", "Seconds"]
_UNITS = {"Operations": operations, "Seconds": seconds}
_COUNTED = (
    "As in the paper, only compensation and inner product count. Seconds are measured on one core "
    "of this computer."
)


def errors(analysis: Analysis) -> None:
    st.markdown(text(det_reading(analysis)))
    figure = Plots(analysis, session.colours(analysis.names)).det()
    show(figure.update_layout(height=_HEIGHT), "det")


def costs(analysis: Analysis) -> None:
    if not (systems := _unit_costs(analysis, operations)):
        st.info("Only a system that is computed here has a known cost. A score list has none.")
        return
    utterances, trials = size_of(session.workspace().trials(address.view().enroll_by))
    above, usual = st.container(), "Seconds" if None in systems.values() else "Operations"
    left, right = st.columns([1, 2], vertical_alignment="center")
    with left:
        unit = controls.switch("Cost in", _UNITS, "cost_in", usual)
    right.caption(_COUNTED)
    with above, st.spinner("Measuring", show_time=True):
        known = {name: cost for name, cost in _unit_costs(analysis, _UNITS[unit]).items() if cost}
        reading = cost_reading(analysis, known, utterances)
    above.markdown(text(reading))
    figure = cost_lines(known, utterances, trials, session.colours(known), unit)
    show(figure.update_layout(height=_HEIGHT - 90), "compute-cost", above)
    if uncounted := ", ".join(systems.keys() - known.keys()):
        st.caption(text(f"The operations of {uncounted} cannot be counted. Choose Seconds."))


def table(analysis: Analysis) -> None:
    sheet = results(analysis).sheet()
    table, note = sheet.table, sheet.note
    if counted := {name: c for name, c in _unit_costs(analysis, operations).items() if c}:
        both = pd.DataFrame(map(astuple, counted.values()), list(counted), _COST_COLUMNS)
        table = table.join(both.round().astype("Int64"), on="System")
        note += " An utterance's and a trial's cost are in arithmetic operations."
    rare = (*sheet.rare, *table.columns.intersection(_FOLDED).difference(sheet.rare))
    show_sheet(replace(sheet, table=table, note=note, rare=rare), "error-rates")


def _unit_costs(
    analysis: Analysis, count: Callable[..., UnitCost | None]
) -> dict[str, UnitCost | None]:
    """Of the computed systems, by name."""
    workspace, systems = session.workspace(), session.systems()
    unit = address.view().enroll_by
    return {s.text(): count(workspace, s, unit) for s in systems if s.text() in analysis.names}
