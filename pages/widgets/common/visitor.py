"""Who is visiting, and the places where their work outlives a reload.

A reload starts a new Streamlit session, so a browser is known by a secret in a cookie. No link
carries it, and so nobody reaches another's work by one.
"""

import hashlib
import os
import re
import secrets
import tempfile
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import streamlit as st

from ipdf_core.common.serving import STUDY_VARIABLE, WORKSPACE_VARIABLE, application_data, is_owner
from ipdf_core.common.wording import without_folders
from ipdf_core.workspace.locations import APP_FOLDER

_COOKIE = "ipdf_browser"
_COOKIE_SECONDS = 365 * 24 * 3600
_MOST_REMEMBERED = 200  # browsers; the one unseen for longest is forgotten first


def is_local() -> bool:
    """Whether the visitor owns the machine, so that pages may take and show its paths."""
    if "owner" not in st.session_state:  # a run may outlast its connection, which has the cookies
        st.session_state["owner"] = is_owner(st.context.cookies)
    return st.session_state["owner"]


def discreet(words: str) -> str:
    """A class is shown files by their names alone."""
    return words if is_local() or os.sep not in words else without_folders(words, server_folders())


def server_folders() -> list[Path]:
    started = (os.environ.get(name) for name in (WORKSPACE_VARIABLE, STUDY_VARIABLE))
    own = [APP_FOLDER, Path.home(), application_data(), home()]
    return [*own, *(Path(path).parent for path in started if path)]


def identity() -> str:
    """A name for this browser, from which its secret cannot be recovered."""
    return hashlib.sha256(_secret().encode()).hexdigest()[:32]


def give_cookie() -> None:
    """Call it once in each run."""
    cookie = f"{_COOKIE}={_secret()}; path=/; max-age={_COOKIE_SECONDS}; SameSite=Strict"
    st.html(f"<script>document.cookie = '{cookie}'</script>", unsafe_allow_javascript=True)


def memory() -> dict[str, Any]:
    """This browser's own values, kept across tabs, pages and reloads until the server stops."""
    return _memory_of(identity())


def home() -> Path:
    """Where this visitor's studies and workspaces are saved. It may not exist yet.

    The owner's is their application data. In a class each browser has a folder of its own, which
    goes when the server stops.
    """
    if is_local():
        return application_data()
    return Path(_classroom().name).resolve() / identity()


def _secret() -> str:
    if "browser" not in st.session_state:
        offered = str(st.context.cookies.get(_COOKIE, ""))
        known = re.fullmatch("[0-9a-f]{32}", offered)
        st.session_state["browser"] = offered if known else secrets.token_hex(16)
    return st.session_state["browser"]


# Neither of these is in a cache of Streamlit's, which any visitor's browser may clear for everyone.
@lru_cache(_MOST_REMEMBERED)
def _memory_of(browser: str) -> dict[str, Any]:
    return {}


@cache
def _classroom() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="ipdf-")
