"""Choosing one side for all the calls of a corpus."""

from typing import Any

import streamlit as st

from ipdf_core.io.audio.calls import from_zero, side_names
from pages.widgets.common import controls

_NAMES = dict(enumerate(side_names((0, 1)), 1))


def side_field(key: str, on: Any = st) -> int | None:
    """From 0."""
    chosen = controls.select(
        "Side of calls",
        _NAMES,
        key,
        None,
        on,
        format_func=_NAMES.get,
        placeholder="Not chosen",
        help="Needed for recordings with a person on each side, unless a manifest names each one's "
        "side in a column `channel`, as A or B. Without it, stereo of one source is mixed.",
    )
    return from_zero(chosen)
