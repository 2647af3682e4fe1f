"""Scoring dozens of systems once for all visitors, while the page fills in."""

import math
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.paper.survey import Condition, Outline, outline, title_of
from ipdf_core.scoring.normalisation import NORMS
from ipdf_core.scoring.system import OWN, System
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.study.figures.style import captioned
from ipdf_core.study.filtering import Filter
from ipdf_core.workspace.score_store import score_store
from pages.widgets.common import edits, session
from pages.widgets.common.markup import text, warn
from pages.widgets.common.shell import show, show_progress

# The paper's two measures, under the labels that the other pages give them.
MEASURES = {"EER %": "eer", "DCF ×100": "min_dcf_raw"}
_REDRAW_AFTER = 2.5  # seconds; a redraw costs as much as scoring a system

# Each gives its result if that is known or `compute` is set, and otherwise None.
Jobs = dict[Hashable, Callable[..., Any]]


@dataclass(frozen=True)
class Choices:
    """What the visitor has chosen above the tabs."""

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
    def scope(self) -> str:
        """For figures, which lose the controls above them when they are saved."""
        trials = Filter((self.condition,)).condition if self.condition else "All trials"
        scope = f"{trials}; {NORMS[self.norm].label}; costs of sre06; {self.representation.label}."
        return " ".join([scope, *self.session_warnings])

    def error(self, found: Outline | None) -> float:
        """NaN for a system that is not scored yet, or has no such trials."""
        rates = (found or {}).get(title_of(self.condition))
        return 100 * rates[MEASURES[self.measure]] if rates else math.nan


@contextmanager
def filling_in(jobs: Jobs, doing: str) -> Iterator[dict[Any, Any]]:
    """Gives the results so far to draw, then does more jobs and runs the page again."""
    done = results_so_far()
    for key, job in jobs.items():
        if key not in done and (found := _or_problem(job, compute=False)) is not None:
            done[key] = found
    bar, waiting = st.empty(), [key for key in jobs if key not in done]

    def report() -> None:
        show_progress(bar, doing, sum(key in done for key in jobs), len(jobs))

    if waiting:
        report()
    known = {key: done[key] for key in jobs if key in done}
    yield {key: value for key, value in known.items() if not isinstance(value, str)}
    warn(*dict.fromkeys(value for value in known.values() if isinstance(value, str)))
    if waiting:
        started = time.monotonic()
        for key in waiting:
            done[key] = _or_problem(jobs[key], compute=True)
            report()
            if time.monotonic() > started + _REDRAW_AFTER:
                break
        st.rerun()


def outlines(systems: Sequence[System]) -> Jobs:
    summary = partial(score_store().summary, session.workspace())
    return {system: partial(summary, [system], outline) for system in systems}


def surveyed(systems: Sequence[System]) -> AbstractContextManager[dict[System, Outline]]:
    return filling_in(outlines(systems), "Scoring systems")


def results_so_far() -> dict[Hashable, Any]:
    """This tab's, so that a store which cannot be written to costs nothing but time."""
    workspace = session.workspace()
    return session.cached("survey", (workspace, workspace.revision), dict)


def show_choosable(figure: go.Figure, key: str, choices: Choices) -> None:
    """Choosing a point adds its system to the visitor's."""
    figure = captioned(figure, [choices.scope]).update_layout(dragmode=False)
    show(figure, key, st.container(key=f"wide_{key}"))


def add_picked(names: list[str]) -> None:
    for name in names:
        edits.add_system(System.parse(name))
        st.toast(f"{text(name)} is now on Compare systems.", icon=":material/add:")


def _or_problem(job: Callable[..., Any], compute: bool) -> Any:
    """One system that cannot run must not stop the others."""
    try:
        return job(compute=compute)
    except InputError as error:
        return str(error)
