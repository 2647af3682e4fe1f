"""The systems on show, and what each of their parts means."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from ipdf_core.scoring.normalisation import NORMS
from ipdf_core.scoring.system import OWN, System
from ipdf_core.workspace.representation import Representation
from pages.widgets.common import controls, edits, session
from pages.widgets.common.choices import card
from pages.widgets.common.markup import text

_MOST_SPELT_OUT = 4  # systems; with more, their plain names are left to the tooltips


def representation_row(key: str, widths: Sequence[int]) -> tuple[Representation, list[Any]]:
    """A row of columns for controls. Any choice of representation comes first."""
    workspace = session.workspace()
    names = workspace.representations
    if len(names) == 1:
        return workspace.representation(), st.columns(widths, vertical_alignment="bottom")
    first, *row = st.columns([widths[0], *widths], vertical_alignment="bottom")
    meanings = (f"**{text(n)}**: {text(workspace.representation(n).label)}." for n in names)
    chosen = controls.select("Representation", names, key, on=first, help="\n\n".join(meanings))
    return workspace.representation(chosen), row


def key_for(key: str, on: Representation) -> str:
    """Each representation has defaults and ranks of its own, so it keeps its own choices."""
    return key if on.name == OWN else f"{key}_{on.name}"


def chosen_list() -> None:
    """The systems and lists on show, each with a button that removes it."""
    systems = {system.text(): system for system in session.systems()}
    names = list(dict.fromkeys(session.names()))
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        for name in names:
            system = systems.get(name)
            title = system.method.title if system and len(names) <= _MOST_SPELT_OUT else ""
            label = text(name) + f"  \n:gray[:small[{title}]]" * bool(title)
            about = "\n\n".join(_cards(system)) if system else None
            controls.chip(label, edits.remove, name, key=f"remove {name}", help=about)
        undo_button()


def undo_button() -> None:
    if name := edits.removed():
        # With this key, the rest of a double click does not press it.
        label, key = f"Undo: bring back {text(name)}", "remove undone"
        controls.action(label, edits.undo, icon="undo", type="tertiary", key=key)


def explain(system: System, with_norm: bool = True) -> None:
    for words in _cards(system)[: None if with_norm else len(system.method.cards)]:
        st.markdown(words)


def _cards(system: System) -> list[str]:
    """Each choice's sentence and formula."""
    cards = [card(*choice) for choice in system.method.cards.items()]
    workspace = session.workspace()
    if system.method.normalised_already or (system.on or OWN) not in workspace.representations:
        return cards
    norm = workspace.representation(system.on).norm_of(system)
    return [*cards, card(norm, NORMS[norm])]
