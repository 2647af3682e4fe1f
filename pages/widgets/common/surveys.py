"""Dozens of systems under the same choices, drawn as their results arrive."""

import math
import textwrap
import time
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.trials import ScoredTrials, session_warnings
from ipdf_core.paper.survey import Condition, Outline, outline_of, title_of
from ipdf_core.scoring.model import rank
from ipdf_core.scoring.normalisation import NORMS
from ipdf_core.scoring.system import OWN, System
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.study.figures.style import captioned
from ipdf_core.study.filtering import Filter, choices
from ipdf_core.workspace.score_store import Summary, score_store
from pages.widgets.common import address, controls, session
from pages.widgets.common.choices import coded_choice
from pages.widgets.common.filters import condition_picker, trial_list_notice
from pages.widgets.common.markup import text, warn
from pages.widgets.common.shell import show, show_progress
from pages.widgets.common.systems import key_for, representation_row

# The paper's two measures, under the labels that the other pages give them.
MEASURES = {"EER %": "eer", "DCF ×100": "min_dcf_raw"}
_BROWSER_SECONDS = 1.5  # between drawings, since a figure is blank for a moment at each
_CAPTION_WIDTH = 76  # letters

# Each gives its result if that is known or `compute` is set, and otherwise None.
Jobs = Mapping[Any, Callable[..., Any]]


@dataclass(frozen=True)
class Choices:
    norm: str
    condition: Condition | None
    measure: str
    on: str = OWN  # the representation
    session_warnings: tuple[str, ...] = ()

    @property
    def representation(self) -> Representation:
        return session.workspace().representation(self.on)

    def system(self, name: str) -> System:
        return session.workspace().system(System(name, self.norm, on=self.on))

    @property
    def scope(self) -> list[str]:
        """Lines for figures, which lose the controls above them when they are saved."""
        trials = Filter((self.condition,)).condition if self.condition else "All trials"
        scope = f"{trials}; {NORMS[self.norm].label}; costs of sre06; {self.representation.label}."
        return textwrap.wrap(" ".join([scope, *self.session_warnings]), _CAPTION_WIDTH)

    def error(self, found: Outline | None) -> float:
        """NaN for a system that is not scored yet, or has no such trials."""
        rates = (found or {}).get(title_of(self.condition))
        return 100 * rates[MEASURES[self.measure]] if rates else math.nan


def choices_row() -> tuple[Choices, Any]:
    """With the row's last column, which is left to the page."""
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
        st.info(text(f"This page cannot be narrowed to {chosen.condition}, so all trials count."))
    norms = NORMS if on.has_cohort else {"none": NORMS["none"]}
    about = "\n\n".join(f"**{n.label}.** {n.sentence} ${n.formula}$" for n in NORMS.values())
    key = key_for("norm", on)
    norm = coded_choice(row[1], "Normalisation", norms, on.usual_norm, key, help=about)
    about = "The equal error rate, or the least detection cost as the paper prints it."
    measure = controls.select("Measure in figures", MEASURES, "measure", on=row[2], help=about)
    if on.holds_vectors:
        st.caption("Vectors have no mixture weights, so many systems are the same.")
    if not (on.nuisance_rank and rank(on.model.speaker)):
        st.caption("A subspace has rank 0 here, so it can neither remove nor keep anything.")
    return Choices(norm, condition, measure, on.name, session_warnings(warnings)), row[3]


def summary(wanted: Summary) -> Callable[..., Any]:
    return partial(score_store().summary, session.workspace(), wanted)


def outlines(systems: Iterable[System]) -> Jobs:
    """The quickest first: those on show have their scores, and an SVM has to be trained."""
    shown = session.systems()
    order = sorted(systems, key=lambda each: (each not in shown, each.method.needs_background))
    return {system: summary(outline_of(system)) for system in order}


def fill_in(jobs: Jobs, draw: Callable[[dict, str], Any], doing: str = "Scoring systems") -> dict:
    """Draws the results that are known, and again in the same place as others arrive.

    `draw` also gets an ending for its keys, which Streamlit lets nothing use twice in a run. Use
    this outside fragments, since their controls would wait for it where others interrupt it.
    """
    address.publish()  # now, since a reload may come before the end
    bar, place, done = st.empty(), st.empty(), results_so_far()

    def attempt(key: Hashable, compute: bool) -> None:
        try:
            done[key] = done.get(key) or jobs[key](compute=compute)
        except InputError as error:  # one system that cannot run must not stop the others
            done[key] = str(error)

    def redraw(ending: str) -> dict:
        known = {key: done[key] for key in jobs if not isinstance(done[key], str | None)}
        with place.container():
            draw(known, ending)
        return known

    for key in jobs:
        attempt(key, compute=False)
    waiting, drawn = [key for key in jobs if done[key] is None], 0.0
    for turn, key in enumerate(waiting):
        show_progress(bar, doing, len(jobs) - len(waiting) + turn, len(jobs))
        if turn < 2 or time.monotonic() > drawn + _BROWSER_SECONDS:
            redraw(f"-{turn}")
            drawn = time.monotonic()
        attempt(key, compute=True)
    bar.empty()
    known = redraw("")
    warn(*dict.fromkeys(done[key] for key in jobs if isinstance(done[key], str)))
    return known


def results_so_far() -> dict[Hashable, Any]:
    """This tab's, so that a store which cannot be written to costs nothing but time."""
    workspace = session.workspace()
    return session.cached("survey", (workspace, workspace.revision), dict)


def show_choosable(figure: go.Figure, key: str, choices: Choices, wide: bool = True) -> None:
    """For `on_pick`, which is told of a click on any of its points."""
    figure = captioned(figure, choices.scope).update_layout(dragmode=False)
    show(figure, key, st.container(key=f"wide_{key}") if wide else st)
