"""Downloads of the figures that are drawn for a paper."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from ipdf_core.study.analysis import Analysis
from ipdf_core.study.figures.print_files import FORMATS, PLOTS
from ipdf_core.study.printing import figure_file
from pages.widgets.common import controls, session
from pages.widgets.common.failures import messages


def print_figures(analysis: Analysis, systems: Sequence[str]) -> None:
    """A preview, and the very files that `--figure` writes."""
    titles = {plot.title: name for name, plot in PLOTS.items()}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        plot = titles[controls.switch("Plot", list(titles), "plot")]
        by = controls.several(
            "A curve for each", analysis.conditions, "plot_by", placeholder="system", width=240
        )
        bands = plot == "det" and controls.flag(st.toggle, "95% intervals", "plot_bands")
    colours = session.colours(analysis.names)
    draw = partial(
        figure_file, analysis, plot, systems=systems, by=by, bands=bands, colours=colours
    )
    with messages():
        with st.spinner("Drawing the figure"):
            preview = draw("png")
        with st.container(horizontal=True):
            st.image(preview, width=420)
            for ending in FORMATS:
                file, icon = f"{plot}.{ending}", ":material/download:"
                st.download_button(
                    ending.upper(), partial(draw, ending), file, on_click="ignore", icon=icon
                )
