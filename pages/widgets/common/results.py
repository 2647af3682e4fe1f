"""Tables of results, each with its downloads."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ipdf_core.study.export import tables
from ipdf_core.study.export.explanations import meaning
from ipdf_core.study.export.sheets import FORMATS, Sheet
from pages.widgets.common import controls
from pages.widgets.common.markup import text

_CONDITION = "A condition from your own files; “mixed” where the two sides of a trial differ"


def beside_a_table(name: str) -> tuple[DeltaGenerator, DeltaGenerator]:
    """A place for a figure, and one for a table to its right or, on a small screen, below it."""
    figure, table = st.columns([3, 4], gap="medium")
    return figure, table.container(key=f"roomy-{name}")  # see style.css


def download_button(label: str, content: Any, name: str, **more: Any) -> None:
    """`content` may be a function, which is called only on a click."""
    st.download_button(label, content, name, on_click="ignore", icon=":material/download:", **more)


def tooltips(tips: Mapping[Any, str]) -> dict[Any, Any]:
    """The `column_config` of a table that is no `Sheet`."""
    return {name: st.column_config.Column(help=tip) for name, tip in tips.items()}


def show_table(table: pd.DataFrame, name: str, note: str = "") -> None:
    show_sheet(Sheet(table, note), name)


def show_sheet(sheet: Sheet, name: str, *, selectable: bool = False) -> int | None:
    """Returns the selected row, if there is one.

    `name` names the downloads, and must not repeat on a page. The sheet's context is on the page
    already, and goes only into the downloads.
    """
    place = st.container()
    hidden = () if export_row(sheet, name) else sheet.rare
    order = [title for title in sheet.table if title not in hidden] if hidden else None
    options: dict[str, Any] = {"column_config": _columns(sheet), "column_order": order}
    if selectable:
        options |= {"on_select": "rerun", "selection_mode": "single-row"}
    drawn: Any = place.dataframe(sheet.table, hide_index=True, placeholder="", **options)
    return next(iter(drawn.selection.rows), None) if selectable else None


def export_row(sheet: Sheet, name: str) -> bool:
    """The note, and the downloads beside it. Returns whether all columns are asked for."""
    with st.container(horizontal=True, vertical_alignment="center" if sheet.rare else "top"):
        whole = False
        if sheet.rare:
            more = f"Also {', '.join(sheet.rare)}. Exports have them too, where they fit."
            whole = controls.toggle("All columns", f"all_{name}", help=more)
        else:
            st.caption(text(sheet.note), width="stretch")
        with st.popover("Export", icon=":material/download:", type="tertiary"):
            for suffix, label in FORMATS.items():
                write, file = partial(sheet.export, suffix), name + suffix
                st.download_button(label, write, file, key=file, on_click="ignore", width="stretch")
    if sheet.rare:
        st.caption(text(sheet.note))
    return whole


def _columns(sheet: Sheet) -> dict[str, Any]:
    """Each with its tooltip, and numbers rounded as they are in the exported tables."""
    columns = {}
    for heading, column in sheet.table.items():
        own = _CONDITION if str(heading).strip() in sheet.conditions else None
        tip = meaning(str(heading)) or own
        if spec := tables.number_format(str(heading), column):
            style = "%,d" if spec == "," else f"%{spec}"
            columns[heading] = st.column_config.NumberColumn(format=style, help=tip)
        else:
            columns[heading] = st.column_config.Column(help=tip)
    return columns
