"""Users' text, made inert for anything that Streamlit reads as Markdown."""

import re
from collections.abc import Sequence
from typing import Any

import streamlit as st

from ipdf_core.common.errors import InputError
from pages.widgets.common.visitor import discreet


def text(value: object) -> str:
    """An error is worded for the page: its remedy names a control, not a flag."""
    plain = discreet(value.for_page if isinstance(value, InputError) else str(value))
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", plain)
    # Links, icons and emoji are found after escapes are undone; a word joiner hides them.
    return re.sub(r"(?<=\\:)(?=\S)|(?<=\\@)|(?<=www)(?=\\\.)", "\u2060", escaped)


def warn(*warnings: object, on: Any = st) -> None:
    for warning in warnings:
        on.warning(text(warning))


def warn_briefly(warnings: Sequence[object]) -> None:
    """In one box, for a list that grows with the number of recordings."""
    if warnings:
        more = [f"And {len(warnings) - 5} more."] if len(warnings) > 5 else []
        st.warning("  \n".join(text(line) for line in [*warnings[:5], *more]))
