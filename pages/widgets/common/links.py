"""From a link or a saved study to a view."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ipdf_core.common.errors import InputError
from ipdf_core.study.computed import computed_by, workspace_of
from ipdf_core.study.library import STUDIES, WORKSPACES
from ipdf_core.study.study import Study
from pages.widgets.common import address, places
from pages.widgets.common.view import UNITS, Query, View


def follow(query: Query) -> None:
    """What a short link leaves out is its study's, or else that of the server's first view."""
    usual = View(places.link_to(places.starting_workspace()))
    _read(usual.query() | dict(query))
    if address.view().study and not query.keys() >= {"workspace", "cost"}:
        saved = of_study(places.resolve(STUDIES, address.view().study), usual)
        _read(saved.query() | dict(query))


def _read(query: Query) -> None:
    problems: list[str] = []
    address.go(View.parse(query, problems), *problems)


def of_study(folder: Path, now: View) -> View:
    """A study as it was saved. Without the workspace that computed them, its systems are lists."""
    study = places.load_study(folder)
    opened = replace(now, study=places.link_to(folder), draft="", systems=(), enroll_by="id")
    opened = replace(opened, filter=study.filter).costing(*study.costs)
    for place in _workspaces_of(study, now):
        with suppress(InputError):
            workspace = places.load_workspace(place)
            if own := computed_by(workspace, study.entries):
                unit = own[0].origin.run["enroll_by"]  # a trial list may have others
                return replace(
                    opened,
                    workspace=places.link_to(place),
                    systems=tuple(workspace.system(entry.name) for entry in own),
                    enroll_by=unit if unit in UNITS.values() else "id",
                )
    return opened


def _workspaces_of(study: Study, now: View) -> list[Path]:
    """Where its workspace may be: on show, where it was, or under the same name."""
    recorded = [workspace_of(entry) for entry in study.entries if entry.origin.run]
    found = []
    for link in dict.fromkeys([now.workspace, *map(str, recorded)] if recorded else []):
        with suppress(InputError):
            found.append(places.resolve(WORKSPACES, link))
    names = {folder.name for folder in recorded}
    return found + [folder for folder in places.workspaces() if folder.name in names]
