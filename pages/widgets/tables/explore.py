"""Beyond the paper's rows: every pair, accuracy against time, and sweeps of a setting."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from ipdf_core.paper.findings import TABLE_1
from ipdf_core.paper.survey import sweeps
from ipdf_core.scoring.comparisons import COMPARISONS
from ipdf_core.scoring.compensations import COMPENSATIONS
from ipdf_core.scoring.method import Card
from ipdf_core.scoring.system import System
from ipdf_core.study.figures.tables import heat_map, pareto_figure, sweep_figure
from ipdf_core.workspace.score_store import score_store
from pages.widgets.common import controls, session
from pages.widgets.common.choices import coded_choice
from pages.widgets.tables.survey import Choices, filling_in, outlines, show_choosable, surveyed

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
    rows = [*COMPARISONS, *(["cosine"] if choices.representation.holds_vectors else [])]
    pairs = {enroll: f"{enroll}/{enroll if test == _SAME else test}" for enroll in COMPENSATIONS}
    grid = pd.DataFrame({n: [f"{row}/{pair}" for row in rows] for n, pair in pairs.items()}, rows)
    grid = grid.map(choices.system)
    with plot, surveyed(list(grid.to_numpy().T.flat)) as known:
        errors = grid.map(lambda system: choices.error(known.get(system)))
        chosen = {system.text() for system in session.systems()}
        figure = heat_map(errors, grid.map(System.text), chosen, choices.measure)
        show_choosable(figure, "heat-map", choices)


def against_time(choices: Choices) -> None:
    own = session.systems()
    systems = [*(choices.system(name) for name in TABLE_1), *own]
    seconds = partial(score_store().seconds, session.workspace())
    jobs: dict[Any, Any] = {}
    for system in systems:
        jobs |= outlines([system]) | {(system, "seconds"): partial(seconds, system)}
    with filling_in(jobs, "Scoring and timing systems") as known:
        errors = {system: choices.error(known.get(system)) for system in systems}
        shown = [s for s, error in errors.items() if error >= 0 and known.get((s, "seconds"))]
        times, rates = [known[s, "seconds"] for s in shown], [errors[s] for s in shown]
        names, colours = [*map(System.text, shown)], session.colours(map(System.text, own))
        figure = pareto_figure(names, np.array(times), np.array(rates), colours, choices.measure)
        show_choosable(figure, "accuracy-against-time", choices)
        st.caption(
            "Table 1's systems, with yours in colour; choose a point to add it. Each time is one "
            "run of all trials on this server, kept from when the system was first scored, so "
            "close times may swap. It counts normalisation, but neither start-up nor turning audio "
            "into statistics or vectors. `q/jfa/fa` can be quickest: it pays most for each "
            "utterance, but its pairs meet within V, whose rank is far below a supervector's "
            "length. Table 2 repeats its runs, and times compensation and inner product alone."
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

    def at(name: str, value: float) -> System:
        setting: dict[str, Any] = {chosen.setting: None if value == chosen.usual else value}
        return replace(choices.system(name), **setting)

    grid = pd.DataFrame(
        {choices.system(n).text(): [at(n, value) for value in chosen.values] for n in names},
        pd.Index(chosen.values, name=label),
    )
    with plot, surveyed(list(grid.to_numpy().flat)) as known:
        errors = grid.map(lambda system: choices.error(known.get(system)))
        colours = session.colours(grid.columns)
        figure = sweep_figure(errors, grid.map(System.text), chosen.usual, colours, choices.measure)
        show_choosable(figure, "sweep-of-setting", choices)
