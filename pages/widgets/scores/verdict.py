"""Which two systems are compared, the verdict on them, and the error rates behind it."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ipdf_core.evaluation.columns import main_measures
from ipdf_core.study.analysis import Analysis
from ipdf_core.study.export import explanations
from ipdf_core.study.results import results
from ipdf_core.study.rows import Question
from pages.widgets.common import controls
from pages.widgets.common.markup import text
from pages.widgets.common.results import beside_a_table, show_sheet
from pages.widgets.common.shell import show
from pages.widgets.scores.selection import Selection, decision_picker, measures_picker

_TESTING = "Resampling speakers"
_METHOD = r"""Speakers are drawn with replacement, and both systems are judged on each draw.
A lead is real if its 95% interval leaves out 0.

$$\Delta_b=\mathrm{EER}_b(\text{one})-\mathrm{EER}_b(\text{other})$$"""


def pair_picker(
    analysis: Analysis, left: DeltaGenerator, right: DeltaGenerator
) -> tuple[str, str | None]:
    """A default is only a placeholder, so that it follows the data as systems come and go."""
    order = analysis.ranking()
    chosen = controls.optional("System", order, "of", order[0], left)
    system, rival = analysis.pair(chosen)
    others = [name for name in order if name != system]
    about = f"{_METHOD}\n\n{explanations.MANY_TESTS}"
    against = controls.optional("Against", others, "against", rival or "None", right, help=about)
    return system, against or rival


def verdict(view: Selection) -> None:
    """By the EER and, since that ignores spoofs, by the a-DCF where there are any."""
    for measure in main_measures([view.analysis[name] for name in view.pair]):
        with st.spinner(_TESTING, show_time=True):
            found = view.analysis.verdict(view.system, view.rival, measure.key)
        (st.success if found.winner else st.info)(text(found), icon=":material/balance:")


def error_rates(view: Selection) -> None:
    plot, side = beside_a_table("rates")
    show(view.plots.det(view.pair, bands=True).update_layout(height=420), "det", plot)
    plot.caption(explanations.DET)
    with side:
        with st.container(horizontal=True):
            question = Question(True, show=measures_picker(), decision=decision_picker())
        table = results(view.analysis, question)
        with st.spinner(_TESTING, show_time=True):
            sheet = table.sheet()
        show_sheet(sheet, "error-rates")
        with st.spinner(_TESTING, show_time=True):
            further = table.further_verdicts(view.system, view.rival)
        for sentence in further:
            st.markdown(text(sentence))
