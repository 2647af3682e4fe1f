"""Beyond the paper's rows: every pair, accuracy against time, and sweeps of a setting."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from ipdf_core.paper.findings import TABLE_1
from ipdf_core.paper.survey import Outline, pairs, sweeps
from ipdf_core.scoring.compensations import COMPENSATIONS
from ipdf_core.scoring.method import Card
from ipdf_core.scoring.system import System
from ipdf_core.study.figures.tables import heat_map, pareto_figure, sweep_figure
from ipdf_core.workspace.score_store import score_store
from pages.widgets.common import controls, edits, session
from pages.widgets.common.choices import coded_choice
from pages.widgets.common.markup import text
from pages.widgets.common.surveys import Choices, fill_in, outlines, show_choosable

_SAME = "as enrolment"


def every_pair(choices: Choices) -> None:
    plot, side = st.columns([4, 1], gap="medium")
    test = coded_choice(
        side, "Test compensation", {_SAME: Card("", ""), **COMPENSATIONS}, _SAME, "pair_test"
    )
    side.markdown(
        "**Choose a cell** to add its system. Framed cells are on Compare systems, where each "
        "name's formula is shown."
    )
    side.caption("Lower and lighter is better. The worst few share the darkest colour.")
    names = pairs(choices.representation.holds_vectors, None if test == _SAME else test)
    grid, chosen = names.map(choices.system), {system.text() for system in session.systems()}

    def draw(known: dict[System, Outline], ending: str) -> None:
        errors = grid.map(lambda system: choices.error(known.get(system)))
        figure = heat_map(errors, grid.map(System.text), chosen, choices.measure)
        show_choosable(figure, f"heat-map{ending}", choices)

    with plot:
        fill_in(outlines(grid.to_numpy().T.flat), draw)


def against_time(choices: Choices) -> None:
    own = session.systems()
    systems = [*(choices.system(name) for name in TABLE_1), *own]
    seconds = partial(score_store().seconds, session.workspace())
    jobs: dict[Any, Any] = {}
    for system, job in outlines(systems).items():
        jobs |= {(system, "seconds"): partial(seconds, system), system: job}  # one run does both

    def draw(known: dict[Any, Any], ending: str) -> None:
        errors = {system: choices.error(known.get(system)) for system in systems}
        shown = [s for s, error in errors.items() if error >= 0 and known.get((s, "seconds"))]
        times, rates = [known[s, "seconds"] for s in shown], [errors[s] for s in shown]
        names, colours = [*map(System.text, shown)], session.colours(map(System.text, own))
        figure = pareto_figure(names, np.array(times), np.array(rates), colours, choices.measure)
        show_choosable(figure, f"accuracy-against-time{ending}", choices)

    fill_in(jobs, draw, "Scoring and timing systems")
    st.caption(
        "Table 1's systems, with yours in colour; choose a point to add it. Each time is one run "
        "of all trials on this server, so close times may swap. It counts normalisation, whose "
        "many trials favour `q/jfa/fa`: see Compute cost on Compare systems. It does not count "
        "start-up, or turning audio into statistics or vectors."
    )


def sweep(choices: Choices) -> None:
    representation = choices.representation
    offered = sweeps(representation.model, representation.nuisance_rank)
    plot, side = st.columns([3, 1], gap="medium")
    label = controls.radio("Setting", offered, "sweep", side)
    chosen = offered[label]
    names = controls.several(
        "Systems", TABLE_1, f"swept_{chosen.setting}", chosen.systems, side, max_selections=4
    )
    side.markdown(chosen.sentence)
    side.caption(
        "Choose a point to add its system. These are the evaluation trials, so the best point "
        "flatters: `ipdf tune` chooses settings on training speakers."
    )
    grid = pd.DataFrame(
        {system.text(): chosen.of(system) for system in map(choices.system, names)},
        pd.Index(chosen.values, name=label),
    )

    def draw(known: dict[System, Outline], ending: str) -> None:
        errors = grid.map(lambda system: choices.error(known.get(system)))
        colours = session.colours(grid.columns)
        figure = sweep_figure(errors, grid.map(System.text), chosen.usual, colours, choices.measure)
        show_choosable(figure, f"sweep-of-setting{ending}", choices)

    with plot:
        fill_in(outlines(grid.to_numpy().flat), draw)


def add_picked(names: list[str]) -> None:
    for name in names:
        edits.add_system(System.parse(name))
        st.toast(f"{text(name)} is now on Compare systems.", icon=":material/add:")
