"""Scoring dozens of systems once for all visitors, while the page fills in."""

import math
import threading
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.paper.kept import Job, Kept
from ipdf_core.paper.survey import Condition, Outline
from ipdf_core.scoring.normalisation import NORMS
from ipdf_core.scoring.system import OWN, System
from ipdf_core.study.figures.style import captioned
from ipdf_core.study.filtering import Filter
from ipdf_core.workspace.representation import Representation
from pages.widgets.common import edits, session
from pages.widgets.common.markup import text
from pages.widgets.common.shell import show

# The paper's two measures, under the labels that the other pages give them.
MEASURES = {"EER %": "eer", "DCF ×100": "min_dcf_raw"}
_REDRAW_AFTER = 2.5  # seconds; a redraw costs as much as scoring a system
# One job at a time bounds the memory, and keeps visitors out of each other's timings.
_turn = threading.Lock()

Jobs = dict[Hashable, Job[Any]]


@dataclass(frozen=True)
class Choices:
    """What the visitor has chosen above the tabs."""

    norm: str
    condition: Condition | None
    measure: str
    on: str = OWN  # the representation

    @property
    def representation(self) -> Representation:
        return session.workspace().representation(self.on)

    def system(self, name: str) -> System:
        return session.workspace().system(System(name, self.norm, on=self.on))

    @property
    def filter(self) -> Filter:
        return Filter((self.condition,) if self.condition else ())

    @property
    def scope(self) -> str:
        """For figures, which lose the controls above them when they are saved."""
        trials, norm = self.filter.condition or "All trials", NORMS[self.norm].label
        scope = f"{trials}; {norm}; costs of sre06; {self.representation.label}."
        return " ".join([scope, *session.workspace().doubts])

    def error(self, found: Outline | None) -> float:
        """NaN for a system that is not scored yet, or has no such trials."""
        if found is None or self.condition not in found.rates:
            return math.nan
        return 100 * getattr(found.rates[self.condition], MEASURES[self.measure])


@contextmanager
def filling_in(jobs: Jobs, doing: str) -> Iterator[dict[Any, Any]]:
    """Gives the results so far to draw, then does more jobs and runs the page again."""
    kept = results_so_far()
    for key, job in jobs.items():
        if key not in kept and (found := job.recalled()) is not None:
            kept[key] = found
    done = {key: kept[key] for key in jobs if key in kept}
    bar = st.empty()

    def report() -> None:
        count = sum(key in kept for key in jobs)
        bar.progress(count / len(jobs), f"{doing}: {count} of {len(jobs)}")

    if len(done) < len(jobs):
        report()
    yield {key: value for key, value in done.items() if not isinstance(value, str)}
    for problem in dict.fromkeys(value for value in done.values() if isinstance(value, str)):
        st.warning(text(problem))
    if len(done) < len(jobs):
        started = time.monotonic()
        for key, job in jobs.items():
            once(kept, key, partial(_or_problem, job))
            if key not in done:
                report()
                if time.monotonic() > started + _REDRAW_AFTER:
                    break
        st.rerun()


@contextmanager
def surveyed(systems: Sequence[System]) -> Iterator[dict[System, Outline]]:
    kept = Kept(session.workspace())
    jobs: Jobs = {system: kept.outline(system) for system in systems}
    with filling_in(jobs, "Scoring systems") as known:
        yield known


def results_so_far() -> dict[Hashable, Any]:
    """Of the open workspace, from all visitors."""
    return _results(session.workspace().revision)


def once(kept: dict[Any, Any], key: Hashable, job: Callable[[], Any]) -> Any:
    if key not in kept:
        with _turn:
            if key not in kept:  # another visitor may have done it meanwhile
                kept[key] = job()
    return kept[key]


def show_choosable(figure: go.Figure, key: str, choices: Choices) -> None:
    """Choosing a point adds its system to the visitor's."""
    with st.container(key=f"wide_{key}"):
        show(captioned(figure, [choices.scope]).update_layout(dragmode=False), key)


def add_picked(names: list[str]) -> None:
    for name in names:
        edits.add_system(System.parse(name))
        st.toast(f"{text(name)} is now on Compare systems.", icon=":material/add:")


def _or_problem(job: Callable[[], Any]) -> Any:
    """One system that cannot run must not stop the others."""
    try:
        return job()
    except InputError as error:
        return str(error)


@st.cache_resource(max_entries=4, show_spinner=False)
def _results(revision: str) -> dict[Hashable, Any]:
    return {}
