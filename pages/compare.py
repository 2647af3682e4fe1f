"""Compare systems: DET curves and error rates for any systems and score lists."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from ipdf_core.paper.survey import outline, title_of
from ipdf_core.scoring.system import System
from ipdf_core.stress.survey import contrast
from ipdf_core.study.plots import Plots
from ipdf_core.study.results import results
from ipdf_core.workspace.locations import DEMOS, Demo
from ipdf_core.workspace.score_store import score_store
from pages.widgets.common import places, session
from pages.widgets.common.demos import beside_other_demo
from pages.widgets.common.filters import chosen_analysis
from pages.widgets.common.results import show_sheet
from pages.widgets.common.shell import page, show
from pages.widgets.common.systems import chosen_list, explain, system_picker

_LEAD = (
    "**What compensation buys.** Removing what differs between one speaker's recordings takes "
    "the equal error rate"
)
_SHOWS = (
    "Each curve shows how often one system errs when asked whether two recordings are of one "
    "speaker; lower is better."
)


@contextmanager
def gain_above() -> Iterator[None]:
    """The rates are computed after the rest of the page, so that no curve waits for them.

    A visitor with data of their own is shown nothing of the demos.
    """
    if not session.workspace().is_demo or session.added():
        yield
        return
    words = beside_other_demo(known := _sentence(compute=False))
    yield
    if (whole := _sentence(compute=True)) != known:
        words.markdown(whole)


def _sentence(compute: bool) -> str:
    return f"{_LEAD} {', and '.join(_change(demo, compute) for demo in DEMOS.values())}."


def _change(demo: Demo, compute: bool) -> str:
    workspace, store = places.load_workspace(demo.folder), score_store()
    found = (
        store.summary(workspace, [System(name)], outline, compute=compute)
        for name in contrast(workspace)
    )
    after, before = (f"{each[title_of(None)]['eer']:.1%}" if each else "…" for each in found)
    return f"from **{before}** to **{after}** on {demo.title.lower()}"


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
