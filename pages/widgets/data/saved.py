"""This visitor's studies, workspaces and unsaved work: open, rename, download or delete them."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ipdf_core.common.errors import InputError
from ipdf_core.study.library import STUDIES, WORKSPACES, Item, can_zip, zipped
from ipdf_core.study.saving import is_study
from pages.widgets.common import address, controls, dialogs, edits, places, session
from pages.widgets.common.failures import safely
from pages.widgets.common.markup import text
from pages.widgets.common.results import download_button
from pages.widgets.common.visitor import is_local
from pages.widgets.data.inputs import one_file, taken, unquoted

_KINDS = {STUDIES: "Study", WORKSPACES: "Workspace"}
_LOSSES = {
    STUDIES: "Its scores cannot be brought back.",
    WORKSPACES: "Its models and uploaded recordings go. Saved studies keep their scores.",
}


def saved_work() -> None:
    now, library = address.view(), places.library()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Saved work", anchor=False)
        if now.study or now.draft:
            controls.action("New study", edits.open_draft, "", icon="add")
    for name, (lists, changed) in places.drafts().latest().items():
        _draft_row(name, ", ".join(lists), changed)
    in_use = session.study_folder(), session.folder()
    for item in [*library.items(STUDIES), *library.items(WORKSPACES)]:
        _row(item, item.folder in in_use)
    until = "" if is_local() else " Only this browser finds them, and only until the server stops."
    st.caption(f"A study changes only when you save it. A new workspace saves itself.{until}")


def open_form() -> None:
    typed = ""
    if is_local():
        label = "A workspace or a study: its folder, or its name under Saved work"
        typed = unquoted(st.text_input(label, help="Made here, or by the ipdf command."))
    archive = one_file("Or the zip of one", "zip", "Upload", "As downloaded from Saved work.")
    with st.container(horizontal=True):
        if st.button("Open", type="primary", icon=":material/folder_open:"):
            if archive:
                with st.spinner("Unpacking", show_time=True):
                    _open(places.library().receive(archive, trusted=is_local()))
                taken("zip")
            elif typed:
                _open(places.library().find(STUDIES, typed) or places.resolve(WORKSPACES, typed))
            else:
                raise InputError("Choose what to open first.")
            st.rerun()
        label, first = "Back to the first workspace", places.starting_workspace()
        controls.action(label, edits.open_workspace, first, disabled=session.folder() == first)


def _draft_row(name: str, title: str, changed: datetime) -> None:
    with _card(title, "Not saved", changed):
        _open_button(name, name == address.view().draft, partial(edits.open_draft, name))
        discard = partial(places.drafts().discard, name)
        _delete_button(name, title, "These lists are in no saved study.", discard, type="tertiary")


def _row(item: Item, is_open: bool) -> None:
    key = f"{item.kind} {places.link_to(item.folder)}"
    with _card(item.title, _KINDS[item.kind] if item.finished else "Unfinished", item.changed):
        if item.finished:
            _open_button(key, is_open, partial(_open, item.folder))
        with st.popover("More", type="tertiary", key=f"more {key}", on_change="rerun") as more:
            if more.open:
                _more(item, key)


def _more(item: Item, key: str) -> None:
    library = places.library()
    rename = safely(lambda: library.enter(item.folder, st.session_state[f"title {key}"]))
    st.text_input("Name", item.title, key=f"title {key}", on_change=rename)
    if is_local():
        st.caption(text(item.folder))
    content, name = partial(zipped, item.folder, private=not is_local()), f"{item.folder.name}.zip"
    unfit = not (item.finished and can_zip(item.folder))
    download_button("Download as a zip", content, name, key=f"download {key}", disabled=unfit)
    if item.inside:
        discard = partial(library.discard, item.folder)
        _delete_button(key, item.title, _LOSSES[item.kind], discard, icon="delete")
    else:  # it stays where it is
        controls.action("Take off this list", library.discard, item.folder, key=f"unlist {key}")


def _card(title: str, kind: str, changed: datetime) -> DeltaGenerator:
    """A row with a heading, for buttons to follow."""
    card = st.container(border=True, horizontal=True, vertical_alignment="center", gap="xsmall")
    about = f"{kind}, {changed:%d %b %Y %H:%M}"
    card.markdown(f"**{text(title)}**  \n:gray[:small[{about}]]", width="stretch")
    return card


def _open_button(key: str, is_open: bool, opening: Callable[[], None]) -> None:
    controls.action("In use" if is_open else "Open", opening, key=f"open {key}", disabled=is_open)


def _open(folder: Path) -> None:
    (edits.open_study if is_study(folder) else edits.open_workspace)(folder)
    if is_local() and not places.is_public(folder):
        places.library().enter(folder)


def _delete_button(
    key: str, title: str, loss: str, discard: Callable[[], None], **look: Any
) -> None:
    def confirm() -> None:
        st.markdown(f"Delete **{text(title)}**? {loss}")
        with st.container(horizontal=True):
            if st.button("Keep it"):
                dialogs.answered()
            if st.button("Delete for good", icon=":material/delete:"):
                discard()
                edits.drop_what_is_missing()
                dialogs.answered()

    def ask() -> None:
        st.session_state[f"more {key}"] = False  # closes the menu that it is in
        dialogs.ask("Delete", confirm)

    controls.action("Delete", ask, key=f"delete {key}", **look)
