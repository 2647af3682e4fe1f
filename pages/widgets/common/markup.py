"""Users' text, made inert for anything that Streamlit reads as Markdown."""

import re

from ipdf_core.common.errors import InputError
from pages.widgets.common.visitor import discreet


def text(value: object) -> str:
    """An error is worded for the page: its remedy names a control, not a flag."""
    plain = discreet(value.for_page if isinstance(value, InputError) else str(value))
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", plain)
    # Links, icons and emoji are found after escapes are undone; a word joiner hides them.
    return re.sub(r"(?<=\\:)(?=\S)|(?<=\\@)|(?<=www)(?=\\\.)", "\u2060", escaped)
