"""The tab's view, which is read from its URL and written back to it."""

import hashlib
from contextlib import suppress
from pathlib import Path

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ipdf_core.common.errors import InputError
from ipdf_core.study.library import STUDIES
from ipdf_core.workspace.files import read_json, write_json
from pages.widgets.common import places, visitor
from pages.widgets.common.view import Query, View

_VIEW, _PAGE, _REMARKS, _REMEMBERED = "tab view", "tab page", "tab remarks", "tab remembered"


def view() -> View:
    return st.session_state[_VIEW]


def go(to: View, *remarks: str) -> None:
    """`remarks` say what had to be left out. They stand until the next change."""
    st.session_state.update({_VIEW: to, _REMARKS: remarks})


def choose(**words: list[str]) -> None:
    go(view().choosing(**words))


def page() -> str:
    return st.session_state[_PAGE]


def remarks() -> tuple[str, ...]:
    return st.session_state[_REMARKS]


def query() -> dict[str, list[str]]:
    return {key: st.query_params.get_all(key) for key in st.query_params}


def arrive(title: str, at_home: bool) -> None:
    """Take the view from the link that the visitor has just followed or gone Back to, if they have.

    Otherwise the tab's view stands: the menu clears the query, and after two quick actions the
    browser's URL is one behind. A bare address in a new tab means where this browser left off.
    Only the home page has a first visit: any other is reached by a link, which keeps its meaning.
    """
    moved = st.session_state.get(_PAGE) != title or went_back()
    st.session_state[_PAGE] = title
    if _VIEW not in st.session_state:
        _follow(query() or _left_off() or (places.first_visit() if at_home else {}))
    elif moved and query():
        _follow(query())


def went_back() -> bool:
    """Or forward. Streamlit has no public way to ask."""
    context = get_script_run_ctx()
    return context is not None and context.is_history_navigation


def publish() -> None:
    """Write the view to the URL, and make it what a bare address opens in this browser."""
    spelt = view().query()
    if spelt != query():
        st.query_params.from_dict(spelt)
    if st.session_state.get(_REMEMBERED) != spelt:
        st.session_state[_REMEMBERED] = spelt
        with suppress(OSError):  # the URL has it all
            write_json(_record(), {"version": 1, "query": spelt})


def _follow(link: Query) -> None:
    """What a short link leaves out is its study's, or else that of the server's first view."""

    def read_over(usual: View) -> None:
        problems: list[str] = []
        go(View.parse(usual.query() | dict(link), problems), *problems)

    read_over(first := View(places.link_to(places.starting_workspace())))
    if view().study and not link.keys() >= {"workspace", "cost"}:
        read_over(places.view_of_study(places.resolve(STUDIES, view().study), first))


def _left_off() -> Query:
    with suppress(InputError):
        record = read_json(_record())
        return record.get("query") or {key: [link] for key, link in record.items() if link}
    return {"study": [":study"]} if places.starting_study() else {}


def _record() -> Path:
    """A server that is started on another folder must open on that, so each has its own."""
    start = f"{visitor.identity()} {places.starting_workspace()} {places.starting_study()}"
    name = hashlib.sha256(start.encode(errors="replace")).hexdigest()[:32]
    return places.library().home / "browsers" / f"{name}.json"
