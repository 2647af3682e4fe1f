"""Choosing systems, and seeing what each choice means."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.scoring.catalogue import SCORERS
from ipdf_core.scoring.compensations import COMPENSATIONS
from ipdf_core.scoring.model import rank
from ipdf_core.scoring.normalisation import NORMS
from ipdf_core.scoring.products import FORMS
from ipdf_core.scoring.system import OWN, System
from ipdf_core.workspace.representation import Representation
from pages.widgets.common import address, controls, edits, session
from pages.widgets.common.choices import Titled, card, coded_choice
from pages.widgets.common.markup import text, warn

_MOST_SPELT_OUT = 4  # systems; with more, their plain names are left to the tooltips
_REMOVED = "How the effect of the room and the microphone is removed from"
_ON_ONE_SCALE = "How scores are put on one scale, by comparing each side with other speakers."
_PARTS = {  # of a system: the label and the help, by the key in the URL
    "comparison": ("Comparison", "How two recordings are turned into one score."),
    "enroll_side": ("Enrolment compensation", f"{_REMOVED} the known speaker's recording."),
    "test_side": ("Test compensation", f"{_REMOVED} the recording in question."),
    "add_norm": ("Normalisation", _ON_ONE_SCALE),
}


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


def system_picker() -> System | None:
    """A row of choices and a button that adds their system. None where they do not fit together."""
    on, row = representation_row("add_on", [1, 1, 1, 1, 1])
    usual, usual_side = ("cosine", "nap") if on.holds_vectors else ("gm", "fa")
    columns = iter(row)

    def choice(key: str, options: Mapping[str, Titled], usual: str, unused: bool = False) -> str:
        (label, about), own = _PARTS[key], key_for(key, on)
        return coded_choice(next(columns), label, options, usual, own, help=about, disabled=unused)

    comparison = choice("comparison", {**FORMS, **SCORERS}, usual)
    whole = SCORERS.get(comparison)
    enroll = choice("enroll_side", COMPENSATIONS, usual_side, unused=whole is not None)
    test = choice("test_side", COMPENSATIONS, usual_side, unused=whole is not None)
    fixed = whole is not None and whole.normalised_already
    norm = choice("add_norm", NORMS, on.usual_norm, unused=fixed)
    buttons = row[4].container(horizontal=True, wrap=False, gap="xsmall", key="adding")
    with buttons.popover("Settings", width="stretch"):
        settings = _settings(on)
        about = "Adds other inner products, with positive weights learnt on training speakers."
        added = controls.several("Sum with", _summable(on), key_for("sum_with", on), help=about)
    name = "+".join([comparison if whole else f"{comparison}/{enroll}/{test}", *added])
    try:
        chosen = System(name) if fixed else System(name, norm, *settings, on=on.name)
        system = session.workspace().system(chosen)
    except InputError as error:
        system = None
        warn(error)
    unfit = system is None or system in session.systems()
    icon = ":material/add:"
    if buttons.button("Add", icon=icon, type="primary", width="stretch", disabled=unfit) and system:
        edits.add_system(system)  # no callback, which would miss a setting typed just before
        st.rerun()
    return system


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


def _summable(on: Representation) -> list[str]:
    """The inner products on show, as terms of a sum on `on`."""
    terms = [
        system.name if (place := system.on or OWN) == on.name else f"{system.name}@{place}"
        for system in session.systems()
        if system.method.summable
    ]
    weights = [] if on.holds_vectors else ["weights"]
    return list(dict.fromkeys([*weights, *terms, *address.view().words(key_for("sum_with", on))]))


def _settings(on: Representation) -> tuple[float | None, int | None, int | None, float | None]:
    """Relevance, the two ranks and the ridge; None where a setting is the workspace's own."""
    model = on.model
    usual, key = float(model.relevance), key_for("relevance", on)
    about = r"$d_c = (F_c - N_c m_c) / (N_c + r)$: a larger $r$ trusts few frames less."
    most = max(1000.0, usual)
    relevance = controls.number("Relevance factor", key, 0.0, most, usual, step=1.0, help=about)
    nuisance = _rank("Rank of U", key_for("u", on), rank(model.nuisance), on.nuisance_rank)
    speaker = _rank("Rank of V", key_for("v", on), rank(model.speaker), None)
    about = r"Adds $\rho \lVert a \rVert^2$ to the fit: 0 is maximum likelihood, 1 is MAP."
    ridge = controls.number("Ridge", "ridge", 0.0, 1e6, 0.0, step=1.0, help=about)
    return None if relevance == usual else relevance, nuisance, speaker, ridge or None


def _rank(label: str, key: str, most: int, usual: int | None) -> int | None:
    usual = most if usual is None else min(usual, most)
    chosen = controls.slider(label, key, 0, most, usual) if most else usual
    return None if chosen == usual else chosen
