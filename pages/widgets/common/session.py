"""What the view stands for: its workspace, systems, lists and study. Nothing here changes it."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.evaluation.alignment import has_ids
from ipdf_core.scoring.system import System
from ipdf_core.study.computed import (
    as_named_by,
    computed_by,
    from_workspace,
    is_run_of,
    listing_of,
    plugin_warning,
)
from ipdf_core.study.drafts import Draft
from ipdf_core.study.entries import Entry
from ipdf_core.study.figures.style import PALETTE
from ipdf_core.study.library import STUDIES, WORKSPACES
from ipdf_core.study.opening import first_systems, load_workspace
from ipdf_core.study.study import Study, unused
from ipdf_core.workspace.workspace import Workspace
from pages.widgets.common import places, visitor
from pages.widgets.common.address import view
from pages.widgets.common.markup import text, warn

Value = TypeVar("Value")


def folder() -> Path:
    """The workspace's."""
    link = view().workspace
    found = cached("folder", link, lambda: places.resolve(WORKSPACES, link))
    return found if found.is_dir() else places.resolve(WORKSPACES, link)


def workspace() -> Workspace:
    """On the visitor's own trial list, if they gave one."""
    opened, trials = load_workspace(folder()), added().trials
    return (
        cached("trials", (opened, trials), lambda: opened.on_trials(trials)) if trials else opened
    )


def study_folder() -> Path | None:
    return places.resolve(STUDIES, view().study) if view().study else None


def added(known: Draft | None = None) -> Draft:
    """The score lists and the trial list. `known` spares reading a draft that was just written."""
    if name := view().draft:
        return cached("draft", name, lambda: known or places.load_draft(name))
    return _saved()[1]


def lists() -> tuple[Entry, ...]:
    return added().lists


def systems() -> list[System]:
    """Until the visitor chooses: the workspace's usual ones, but no demo's beside their lists."""
    opened = workspace()
    if (chosen := view().systems) is not None:
        return list(dict.fromkeys(map(opened.system, chosen)))
    return [] if opened.is_demo and lists() and not opened.listed else first_systems(opened)


def names() -> list[str]:
    return [*(system.text() for system in systems()), *(entry.name for entry in named_lists())]


def named_lists() -> list[Entry]:
    """Each under a numbered name if a system has its own."""
    kept, taken = lists(), [system.text() for system in systems()]

    def named() -> list[Entry]:
        every = [*taken, *(entry.name for entry in kept)]
        return [e.named(unused(e.name, every)) if e.name in taken else e for e in kept]

    return cached("names", (kept, taken), named)


def computed(system: System, enroll_by: str = "id", on: Workspace | None = None) -> Entry:
    """A system's scores on the open workspace, or on another."""
    with st.spinner(f"Scoring {text(system.text())}", show_time=True):
        (entry,) = from_workspace(on or workspace(), [system], enroll_by, timed=False)
    return _shown(entry, visitor.is_local())


def study(quietly: bool = False) -> Study:
    """The chosen systems and the lists. A system that cannot run gets a warning instead."""
    now, opened, entries = view(), workspace(), []
    saved = {e.name: e for e in _saved()[0] if is_run_of(opened, e, now.enroll_by)}
    for system in systems():
        try:
            entries.append(saved.get(system.text()) or computed(system, now.enroll_by))
        except InputError as error:
            if not quietly:
                warn(error.about(system.text()))
    if not quietly:
        warn(*filter(None, map(plugin_warning, named_lists())))
    shown = cached("study", None, Study)  # it remembers its answers for as long as they hold
    shown.entries = [*entries, *named_lists()]
    shown.cost, shown.where, shown.equalise = now.costs, dict(now.filter.where), now.filter.equalise
    shown.common = now.filter.common and all(has_ids(entry.result) for entry in shown.entries)
    return shown


def colours(shown: Iterable[str]) -> dict[str, str]:
    """A name keeps its colour on every page. A new one gets the colour least in use."""
    given, shown = colour_book(), list(shown)
    every = list(dict.fromkeys([*names(), *shown]))
    for name in every:
        if name not in given:
            in_use, ever = [given[other] for other in every if other in given], list(given.values())
            given[name] = min(PALETTE, key=lambda c: (in_use.count(c), ever.count(c)))
    return {name: given[name] for name in shown}


def colour_book() -> dict[str, str]:
    return visitor.memory().setdefault("colours", {})


def _saved() -> tuple[list[Entry], Draft]:
    """The saved study's entries: those that the open workspace computed, and all else."""
    if (place := study_folder()) is None:
        return [], Draft()
    opened = load_workspace(folder())

    def split() -> tuple[list[Entry], Draft]:
        entries = places.load_study(place).entries
        own = computed_by(opened, entries)
        others = tuple(entry for entry in entries if entry not in own)
        named = [as_named_by(opened, entry) for entry in own]
        return named, Draft(others, listing_of(own[0]) if own else None)

    return cached("saved", (place, places.study_stamp(place), opened), split)


def cached(what: str, key: object, make: Callable[[], Value]) -> Value:
    """This tab's one value of a kind, made again when its key changes."""
    kept = st.session_state.setdefault("tab cache", {})
    if what not in kept or kept[what][0] != key:
        kept[what] = key, make()
    return kept[what][1]


@memoised()
def _shown(entry: Entry, local: bool) -> Entry:
    return places.shown(entry)
