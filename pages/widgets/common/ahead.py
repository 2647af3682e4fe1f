"""Work that a visitor is likely to ask for next, done while they read the page."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import streamlit as st

_worker = ThreadPoolExecutor(1)  # for all visitors, so that guesses never take over the machine


def ahead(kind: str, work: Callable[[], object]) -> None:
    """It replaces this tab's waiting work of that kind. Only a cache hears of its result."""
    if earlier := st.session_state.get(f"ahead {kind}"):
        earlier.cancel()
    st.session_state[f"ahead {kind}"] = _worker.submit(work)
