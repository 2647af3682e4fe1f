"""Which folders a visitor may open, what links call them, and opening them once for everyone."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import file_state
from ipdf_core.common.serving import STUDY_VARIABLE, WORKSPACE_VARIABLE
from ipdf_core.study import saving
from ipdf_core.study.computed import computed_by, workspace_of
from ipdf_core.study.drafts import Draft, Drafts
from ipdf_core.study.entries import Entry
from ipdf_core.study.library import STUDIES, WORKSPACES, Library
from ipdf_core.study.opening import load_workspace
from ipdf_core.study.study import Study
from ipdf_core.workspace.locations import DEMO, DEMOS, FIRST_VISIT, demo_in
from pages.widgets.common.view import UNITS, View
from pages.widgets.common.visitor import home, is_local, server_folders

_NOUNS = {STUDIES: "study", WORKSPACES: "workspace"}


def library() -> Library:
    return Library(home().resolve())


def drafts() -> Drafts:
    return Drafts(library().home / "drafts")


def journal() -> Path:
    """Of this visitor's background jobs."""
    return library().home / "jobs"


def starting_workspace() -> Path:
    return Path(os.environ.get(WORKSPACE_VARIABLE, DEMO)).resolve()


def first_visit() -> dict[str, list[str]]:
    """What it adds to the first view. A link that names no workspace means the clean demo."""
    return {} if WORKSPACE_VARIABLE in os.environ else {"workspace": [FIRST_VISIT]}


def starting_study() -> Path | None:
    return Path(named) if (named := os.environ.get(STUDY_VARIABLE)) else None


def first_that_opens() -> Path:
    return folder if (folder := starting_workspace()).is_dir() else DEMO


def workspaces() -> list[Path]:
    """Those that the server offers to all, and the visitor's own."""
    own = (item.folder for item in library().items(WORKSPACES))
    return [starting_workspace(), *(demo.folder for demo in DEMOS.values()), *own]


def is_public(folder: Path) -> bool:
    return folder in _public().values()


def link_to(folder: Path) -> str:
    """What stands for a folder in a URL. A class never sees a path."""
    if demo := demo_in(folder):
        return demo.name
    if library().holds(folder):
        return folder.name
    return str(folder) if is_local() else {f: name for name, f in _public().items()}[folder]


def resolve(kind: str, link: str) -> Path:
    """The folder that a link, a title or, for the owner, a path stands for."""
    if folder := _public().get(link) or library().find(kind, link):
        return folder
    if is_local() and os.path.isdir(path := os.path.expanduser(link)):  # noqa: PTH111, PTH112
        return Path(path).resolve()
    among = "on this computer" if is_local() else "among this browser's own"
    why = "have been deleted" if is_local() else "have been deleted, or be the owner's"
    raise InputError(f"There is no {_NOUNS[kind]} {link!r} {among}. It may {why}.")


def load_study(folder: Path) -> Study:
    """Shared by every tab that opens it, so take its entries and change nothing."""
    return _study(str(folder), study_stamp(folder), is_local())


def load_draft(name: str) -> Draft:
    with st.spinner("Opening your lists", show_time=True):
        return drafts().open(name)


def view_of_study(folder: Path, now: View) -> View:
    """A study as it was saved. Without the workspace that computed them, its systems are lists."""
    study = load_study(folder)
    opened = replace(now, study=link_to(folder), draft="", systems=(), enroll_by="id")
    opened = replace(opened, filter=study.filter).costing(*study.costs)
    for place in _workspaces_of(study, now):
        with suppress(InputError):
            workspace = load_workspace(place)
            if own := computed_by(workspace, study.entries):
                unit = own[0].origin.run["enroll_by"]  # a trial list may have others
                unit = unit if unit in UNITS.values() else "id"
                systems = tuple(workspace.system(entry.name) for entry in own)
                return replace(opened, workspace=link_to(place), systems=systems, enroll_by=unit)
    return opened


def _workspaces_of(study: Study, now: View) -> list[Path]:
    """Where its workspace may be: on show, where it was, or under the same name."""
    recorded = [workspace_of(entry) for entry in study.entries if entry.origin.run]
    found = []
    for link in dict.fromkeys([now.workspace, *map(str, recorded)] if recorded else []):
        with suppress(InputError):
            found.append(resolve(WORKSPACES, link))
    names = {folder.name for folder in recorded}
    return found + [folder for folder in workspaces() if folder.name in names]


def shown(entry: Entry) -> Entry:
    """In a class, no page, export or saved study may tell where the server keeps its files."""
    return entry if is_local() else entry.without_paths(server_folders())


def study_stamp(folder: Path) -> object:
    """Changes whenever the study is saved; None once it has gone."""
    return file_state(folder / saving.HEADER)


def _public() -> dict[str, Path]:
    demos = {name: demo.folder for name, demo in DEMOS.items()}
    offered = {":start": starting_workspace(), ":study": starting_study(), **demos}
    return {name: folder for name, folder in offered.items() if folder}


@st.cache_resource(max_entries=2, show_spinner="Opening the study")
def _study(folder: str, stamp: object, local: bool) -> Study:
    study = Study.open(folder)
    study.entries = [*map(shown, study.entries)]
    return study
