"""Paper's tables: whether Tables 1 and 2, and the findings drawn from them, hold on this data."""

import streamlit as st

from ipdf_core.evaluation.trials import ScoredTrials, session_warnings
from ipdf_core.scoring.model import rank
from ipdf_core.scoring.normalisation import NORMS
from ipdf_core.scoring.system import System
from ipdf_core.study.filtering import Filter, choices
from pages.widgets.common import address, controls, session
from pages.widgets.common.choices import coded_choice, glossary
from pages.widgets.common.filters import condition_picker, trial_list_notice
from pages.widgets.common.markup import text, warn
from pages.widgets.common.picks import on_pick
from pages.widgets.common.shell import page
from pages.widgets.common.systems import key_for, representation_row
from pages.widgets.tables.explore import against_time, every_pair, sweep
from pages.widgets.tables.paper import findings, table_1, table_2
from pages.widgets.tables.survey import MEASURES, Choices, add_picked

_TABS = {
    "Table 1": table_1,
    "Findings": findings,
    "Every pair": every_pair,
    "Accuracy against time": against_time,
    "Sweeps": sweep,
    "Table 2": table_2,
}


def _choices() -> Choices:
    workspace = session.workspace()
    on, row = representation_row("on", [2, 2, 2, 3])
    listed = workspace.trials()
    trials = ScoredTrials("These trials", listed.table)
    trial_list_notice()
    warnings = workspace.warnings(System("gm/nap/nap", on=on.name), listed)
    warn(*warnings)
    with row[0]:
        condition_picker([trials])
    chosen = Filter(address.view().filter.where)
    condition = next((each for each in choices([trials]) if (each,) == chosen.where), None)
    if condition:
        chosen.apply([trials])  # refuses a condition that lacks targets or non-targets
    elif chosen.where:
        st.info(
            text(f"These tables cannot be narrowed to {chosen.condition}, so all trials count.")
        )
    norms = NORMS if on.has_cohort else {"none": NORMS["none"]}
    about = "\n\n".join(f"**{n.label}.** {n.sentence} ${n.formula}$" for n in NORMS.values())
    key = key_for("norm", on)
    norm = coded_choice(row[1], "Normalisation", norms, on.usual_norm, key, help=about)
    about = "The equal error rate, or the least detection cost as the paper prints it."
    measure = controls.select("Measure in figures", MEASURES, "measure", on=row[2], help=about)
    if on.holds_vectors:
        row[3].caption("Vectors have no mixture weights, so many systems are the same.")
    if not (on.nuisance_rank and rank(on.model.speaker)):
        row[3].caption("A subspace has rank 0 here, so it can neither remove nor keep anything.")
    return Choices(norm, condition, measure, on.name, session_warnings(warnings))


with page("Paper's tables", "Do the paper's tables and findings hold on this data?"):
    on_pick(add_picked)
    chosen = _choices()
    above = st.container()
    glossary()  # first, since a table that fills in runs the page again
    with above:
        controls.tabbed(_TABS, "table", chosen)
