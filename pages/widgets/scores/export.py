"""The Export tab: the report, the scores and the figures for a paper."""

from functools import partial

import streamlit as st

from ipdf_core.study import reproduce
from ipdf_core.study.auditing import training_ids
from ipdf_core.study.figures.print_files import FORMATS, PLOTS, TREND
from ipdf_core.study.report import html_report
from ipdf_core.study.rows import Question
from pages.widgets.common import controls, session
from pages.widgets.common.failures import messages
from pages.widgets.common.markup import text
from pages.widgets.common.results import download_button
from pages.widgets.common.visitor import is_local
from pages.widgets.scores.audit import training_file
from pages.widgets.scores.selection import Selection, decision_picker, measures_picker

_REPORT = "report.html"


def export(view: Selection) -> None:
    analysis, pair = view.analysis, (view.system, view.rival)
    left, right = st.columns(2, gap="medium")
    with left.container(border=True):
        st.subheader("Report", anchor=False)
        st.markdown(
            "One HTML file with this verdict, and the tables, figures and settings of all these "
            "systems. It opens without a network."
        )
        with st.container(horizontal=True):
            by = controls.several(
                "Groups", analysis.splits, "report_by", placeholder="Each condition"
            )
            question = Question(False, tuple(by), decision_picker(), measures_picker())
        file = training_file()
        # A command names paths on the server, which are of no use to a class.
        command = reproduce.command(analysis, pair, _REPORT, question, file) if is_local() else ""
        colours = session.colours(analysis.names)
        report = partial(
            html_report, analysis, pair, command, colours, question, training_ids(file)
        )
        download_button("Report (HTML)", report, _REPORT)
        if command:
            st.code(command, None, wrap_lines=True)
    with right.container(border=True):
        st.subheader("Scores", anchor=False)
        st.markdown(
            f"The {len(view.result.table):,} trials of {text(view.system)}, with labels, "
            "speakers and conditions, in a file that loads here again."
        )
        download_button("Scores (CSV)", partial(analysis.scores_csv, view.system), "scores.csv")
    with st.container(border=True):
        st.subheader("Figures for a paper", anchor=False)
        _print_figures(view)
    st.caption(
        "Each table has its own Export button, and each figure a camera button. A saved study "
        "downloads from Data and models."
    )


def _print_figures(view: Selection) -> None:
    """A preview, and the very files that `--figure` writes."""
    titles = {plot.title: name for name, plot in PLOTS.items()} | {"Trend": TREND}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        plot = titles[controls.switch("Plot", titles, "plot")]
        label, unset = ("Against", "a number") if plot == TREND else ("A curve for each", "system")
        by = controls.several(label, view.analysis.splits, "plot_by", placeholder=unset, width=240)
        bands = plot == "det" and controls.toggle("95% intervals", "plot_bands")
    draw = partial(view.plots.printed, plot, question=Question(bands, tuple(by)))
    with messages():
        with st.spinner("Drawing the figure"):
            preview = draw("png")
        with st.container(horizontal=True):
            st.image(preview, width=420)
            for ending in FORMATS:
                download_button(ending.upper(), partial(draw, ending), f"{plot}.{ending}")
