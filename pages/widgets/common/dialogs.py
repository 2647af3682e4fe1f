"""A question in front of the page. It stays until it is answered or dismissed."""

from collections.abc import Callable

import streamlit as st

from pages.widgets.common.failures import safely

_OPEN = "open dialog"


def ask(title: str, draw: Callable[[], None]) -> None:
    """For a button's callback. `draw` calls `answered` when it is done."""
    st.session_state[_OPEN] = title, draw


def answered() -> None:
    _close()
    st.rerun()


def show_dialog() -> None:
    if _OPEN in st.session_state:
        title, draw = st.session_state[_OPEN]
        st.dialog(title, on_dismiss=_close)(safely(draw))()


def _close() -> None:
    st.session_state.pop(_OPEN, None)
