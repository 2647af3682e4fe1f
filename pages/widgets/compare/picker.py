"""Putting a system together, to add it to those on show."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.scoring.catalogue import SCORERS
from ipdf_core.scoring.comparisons import MOST_POWER, POWER, USUAL_POWER
from ipdf_core.scoring.compensations import COMPENSATIONS
from ipdf_core.scoring.model import rank
from ipdf_core.scoring.normalisation import NORMS
from ipdf_core.scoring.products import FORMS
from ipdf_core.scoring.system import OWN, System
from ipdf_core.study.ahead import score_if_quick
from ipdf_core.workspace.representation import Representation
from pages.widgets.common import address, controls, edits, session
from pages.widgets.common.ahead import ahead
from pages.widgets.common.choices import Titled, coded_choice
from pages.widgets.common.markup import warn
from pages.widgets.common.systems import explain, key_for, representation_row

_REMOVED = "How the effect of the room and the microphone is removed from"
_ON_ONE_SCALE = "How scores are put on one scale, by comparing each side with other speakers."
_PARTS = {  # of a system: the label and the help, by the key in the URL
    "comparison": ("Comparison", "How two recordings are turned into one score."),
    "add_norm": ("Normalisation", _ON_ONE_SCALE),
    "enroll_side": ("Enrolment compensation", f"{_REMOVED} the known speaker's recording."),
    "test_side": ("Test compensation", f"{_REMOVED} the recording in question."),
}


def system_picker() -> None:
    """The system that the choices name is scored before the button is pressed."""
    on, row = representation_row("add_on", [1, 1, 1, 1])
    usual, usual_side = ("cosine", "nap") if on.holds_vectors else ("gm", "fa")
    columns = dict(zip(_PARTS, row, strict=True))

    def choice(key: str, options: Mapping[str, Titled], usual: str, unused: bool = False) -> str:
        (label, about), own = _PARTS[key], key_for(key, on)
        return coded_choice(columns[key], label, options, usual, own, help=about, disabled=unused)

    comparison = choice("comparison", {**FORMS, **SCORERS}, usual)
    whole = SCORERS.get(comparison)
    enroll = choice("enroll_side", COMPENSATIONS, usual_side, unused=whole is not None)
    test = choice("test_side", COMPENSATIONS, usual_side, unused=whole is not None)
    fixed = whole is not None and whole.normalised_already
    norm = choice("add_norm", NORMS, on.usual_norm, unused=fixed)
    buttons = st.container(horizontal=True, gap="xsmall")
    with buttons.popover("Settings", width="stretch"):
        powers = _powers() if not whole and FORMS[comparison].comparison == POWER else {}
        settings = _settings(on)
        about = "Adds other inner products, with positive weights learnt on training speakers."
        added = controls.several("Sum with", _summable(on), key_for("sum_with", on), help=about)
    formulas, system = buttons.popover("Formulas", width="stretch"), None
    name = "+".join([comparison if whole else f"{comparison}/{enroll}/{test}", *added])
    try:
        chosen = System(name) if fixed else System(name, norm, *settings, on=on.name, **powers)
        system = session.workspace().system(chosen)
        with formulas:
            explain(system)
        enroll_by = address.view().enroll_by
        ahead("system", partial(score_if_quick, session.workspace(), system, enroll_by), 2.3)
    except InputError as error:
        warn(error)
    unfit = system is None or system in session.systems()
    icon = ":material/add:"
    if buttons.button("Add", icon=icon, type="primary", width="stretch", disabled=unfit) and system:
        edits.add_system(system)  # no callback, which would miss a setting typed just before
        st.rerun()


def _powers() -> dict[str, Any]:
    about = {"a": "The power of the enrolment's weights.", "b": "The power of the test's weights."}
    return {
        key: controls.number(key, f"add_{key}", 0.0, MOST_POWER, USUAL_POWER, step=0.125, help=tip)
        for key, tip in about.items()
    }


def _summable(on: Representation) -> list[str]:
    """The inner products on show, as terms of a sum on `on`."""
    terms = [
        system.name if (place := system.on or OWN) == on.name else f"{system.name}@{place}"
        for system in session.systems()
        if system.method.summable and not system.method.takes_powers  # a sum has one a and one b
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
