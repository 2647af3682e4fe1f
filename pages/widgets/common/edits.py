"""What a visitor can do to the view. Each edit makes a new one, and no saved study is touched."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.io.tables.listing import Listing
from ipdf_core.scoring.system import System
from ipdf_core.study.drafts import Draft
from ipdf_core.study.entries import Entry
from ipdf_core.study.filtering import Filter
from ipdf_core.study.library import WORKSPACES
from ipdf_core.study.opening import load_workspace
from ipdf_core.study.study import unused
from pages.widgets.common import places, session
from pages.widgets.common.address import go, view
from pages.widgets.common.view import MAX_SYSTEMS, View

MAX_LISTS = 50
# The keys of the choices that would mean something else on another workspace.
_OF_A_WORKSPACE = re.compile(
    r"(u|v|relevance|ridge|add_norm|sum_with)(_.+)?|(add_|space_)?on|enroll|test|who|selected"
    r"|threshold .*"
)
_UNDO = "tab undo"


def choose(systems: Iterable[System]) -> None:
    named = dict.fromkeys(map(session.workspace().system, systems))
    go(replace(view(), systems=tuple(named)[-MAX_SYSTEMS:]))


def add_system(system: System) -> None:
    choose([*session.systems(), system])


def add_lists(entries: Iterable[Entry]) -> None:
    """The visitor's first scores of their own take the place of a demo's systems."""
    first = not (session.added() or view().study)
    _append(entries)
    if first and session.workspace().is_demo:
        go(replace(view(), filter=Filter()))  # it was chosen for other trials
        remove(*(system.text() for system in session.systems()))


def keep_as_system(entry: Entry) -> None:
    """One that was made from those on show, which stay beside it."""
    choose(session.systems())
    _append([entry])


def set_lists(lists: Iterable[Entry]) -> None:
    _draft(replace(session.added(), lists=tuple(lists)))


def rename(name: str, new: str) -> None:
    new = unused(new, [other for other in session.names() if other != name])
    session.colour_book()[new] = session.colours([name])[name]
    set_lists(entry.named(new) if entry.name == name else entry for entry in session.named_lists())


def remove(*names: str) -> None:
    """Systems and lists. Removing one twice does no more than once."""
    before, systems, lists = view(), session.systems(), session.named_lists()
    if any(entry.name in names for entry in lists):
        set_lists(entry for entry in lists if entry.name not in names)
    if any(system.text() in names for system in systems):
        choose(system for system in systems if system.text() not in names)
    if view() != before:
        st.session_state[_UNDO] = ", ".join(names), before, view()


def removed() -> str:
    """What `undo` would bring back, if anything."""
    names, _, after = st.session_state.get(_UNDO, ("", None, None))
    return names if after and _content(after) == _content(view()) else ""


def undo() -> None:
    if removed():
        _, before, after = st.session_state.pop(_UNDO)
        places.drafts().supersede(after.draft, before.draft)
        go(replace(view(), systems=before.systems, draft=before.draft))


def use_trials(listing: Listing | None) -> None:
    """Score the computed systems on a list of the visitor's own; or stop that."""
    if listing:
        load_workspace(session.folder()).on_trials(listing)  # refuses one that does not fit
    _draft(replace(session.added(), trials=listing))
    if listing and not session.systems():
        go(replace(view(), systems=None))


def open_workspace(folder: Path) -> None:
    """The lists stay, and so do the chosen systems and the filter if they suit it.

    A saved study is closed, so that no later save puts this workspace's scores in its place.
    """
    now, before, after = view(), session.workspace(), load_workspace(folder)
    if after.folder == before.folder:
        return
    kinds = {(each.kind, each.own.usual_norm) for each in (before, after)}
    added, remarks, table = session.added(), [], after.utterances
    try:
        if added.trials:
            after.on_trials(added.trials)
    except InputError as error:
        added, remarks = Draft(added.lists), [f"This workspace uses its own trials. {error.cause}"]
    draft = places.drafts().keep(added) if added else ""
    if now.draft and not remarks:  # a trial list that was put aside stays among the unsaved work
        places.drafts().supersede(now.draft, draft)
    where, equalise = now.filter.where, now.filter.equalise
    suits = all(name in table and table[name].astype(str).eq(value).any() for name, value in where)
    chosen = now.filter if added.lists or (suits and {*equalise} <= {*table}) else Filter()
    systems = now.systems if now.systems and len(kinds) == 1 else None
    opened = replace(now, workspace=places.link_to(after.folder), study="", draft=draft)
    _move(replace(opened, systems=systems, filter=chosen), *remarks)


def open_study(folder: Path) -> None:
    _move(places.view_of_study(folder, view()))


def open_draft(name: str) -> None:
    """An empty name starts afresh on the open workspace."""
    go(replace(view(), study="", draft=name, systems=None, filter=Filter(), enroll_by="id"))


def drop_what_is_missing() -> None:
    """Open as much as still exists. A saved study outlives its workspace."""
    if view().draft and _fails(lambda: places.load_draft(view().draft)):
        go(replace(view(), draft=""))
    if _fails(lambda: (saved := session.study_folder()) and places.load_study(saved)):
        go(replace(view(), study="", systems=view().systems or None))
    if _fails(lambda: load_workspace(places.resolve(WORKSPACES, view().workspace))):
        first = places.link_to(places.first_that_opens())
        _move(replace(view(), workspace=first, systems=None, filter=Filter()))
        if saved := session.study_folder():
            open_study(saved)
    if _fails(session.workspace):
        use_trials(None)


def _append(entries: Iterable[Entry]) -> None:
    """Each under a numbered name if its own is taken."""
    lists, taken = session.named_lists(), session.names()
    for entry in entries:
        lists = [*lists, places.shown(entry.named(unused(entry.name, taken)))]
        taken.append(lists[-1].name)
    if len(lists) > MAX_LISTS:
        raise InputError(f"A study here holds up to {MAX_LISTS} lists. Remove some first.")
    set_lists(lists)


def _draft(added: Draft) -> None:
    """Beside a saved study even an empty draft has a name, or the study's lists would return."""
    now, drafts = view(), places.drafts()
    with st.spinner("Keeping your work", show_time=True):
        name = drafts.keep(added) if added or now.study else ""
    drafts.supersede(now.draft, name)
    go(replace(now, draft=name))
    session.added(added)


def _move(to: View, *remarks: str) -> None:
    if to.workspace != view().workspace:
        kept = (pair for pair in to.choices if not _OF_A_WORKSPACE.fullmatch(pair[0]))
        to = replace(to, choices=tuple(kept))
    go(to, *remarks)


def _content(shown: View) -> tuple[object, ...]:
    return shown.workspace, shown.study, shown.draft, shown.systems


def _fails(attempt: Callable[[], object]) -> bool:
    """For any reason, since the page has told it, and the visitor needs a way on."""
    try:
        attempt()
    except Exception:
        return True
    return False
