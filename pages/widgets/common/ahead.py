"""Work that a visitor is likely to ask for next, done while they read the page."""

from collections.abc import Callable
from contextlib import suppress
from operator import call
from threading import Event, Lock, Thread

import streamlit as st

from ipdf_core.common.parallel import alone

_REDRAW_SECONDS = 0.4
_turn = Lock()  # one guess at a time, on one core, however many visitors there are


def ahead(kind: str, work: Callable[[], None], first_after: float) -> None:
    """It replaces this tab's waiting work of that kind. Only a cache hears of its result.

    It pauses while a browser on the same machine draws the page. The first page takes longer, so
    the first work of a kind waits `first_after` seconds.
    """
    earlier, replaced = st.session_state.get(f"ahead {kind}"), Event()
    st.session_state[f"ahead {kind}"] = replaced
    if earlier:
        earlier.set()

    def run() -> None:
        replaced.wait(_REDRAW_SECONDS if earlier else first_after)
        with _turn, suppress(Exception):  # whoever does ask for it is told of the failure
            if not replaced.is_set():
                alone(call, work)

    Thread(target=run, daemon=True).start()
