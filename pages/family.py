"""One family: error rates over the plane of comparisons, with the curve of any point."""

import streamlit as st

from ipdf_core.paper import family
from ipdf_core.paper.survey import Outline
from ipdf_core.scoring.compensations import COMPENSATIONS
from ipdf_core.scoring.system import System
from ipdf_core.study.figures.family import CHOSEN, family_map
from ipdf_core.study.figures.scores import det_figure
from ipdf_core.study.figures.style import captioned
from pages.widgets.common import address, controls, edits, session
from pages.widgets.common.choices import coded_choice
from pages.widgets.common.markup import text
from pages.widgets.common.picks import on_pick
from pages.widgets.common.shell import page, show
from pages.widgets.common.surveys import (
    Choices,
    choices_row,
    fill_in,
    outlines,
    show_choosable,
    summary,
)

_FAMILY = (
    r"Every point weights component $c$ by $\lambda_{x,c}^a\, \lambda_{y,c}^b\, w_c^{1-a-b}$, "
    "from its use by the enrolment, the test and the UBM. The marked points are four of the "
    "paper's comparisons, where `glds` has the UBM's second moments in place of learnt ones."
)
_CURVES = ("gm", "kl-kernel")  # the paper's comparison, and the usual one before it


def pick(points: list[str]) -> None:
    a, b = points[-1].split()
    address.choose(a=[a], b=[b])


def sliders() -> family.Point:
    labels = {"a": "a: the enrolment's power", "b": "b: the test's power"}
    look = {"step": family.STEP, "format": "%g"}
    a, b = (
        controls.slider(label, key, 0.0, 1.0, 0.5, column, **look)
        for column, (key, label) in zip(st.columns(2, gap="medium"), labels.items(), strict=True)
    )
    return a, b


def formula(power: System, system: System) -> None:
    """The `system` is the same under its own name, if it has one."""
    added = system in session.systems()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"$\\displaystyle {power.method.cards['power'].formula}$", width="stretch")
        label = "On Compare systems" if added else "Add to Compare systems"
        icon = "check" if added else "add"
        controls.action(label, edits.add_system, system, icon=icon, type="primary", disabled=added)


def curves(systems: dict[str, System], choices: Choices) -> None:
    """By the names that the legend gives them."""
    with st.spinner("Scoring", show_time=True):
        found = {n: summary(family.curve_of(s, choices.condition))() for n, s in systems.items()}
    results = [family.as_trials(name, curve) for name, curve in found.items()]
    lasting = [*found][: len(_CURVES)] + [name for name in found if name in session.names()]
    colours = dict.fromkeys(found, CHOSEN) | session.colours(lasting)
    figure = det_figure(results, colours, "sre06").update_layout(height=360)
    show(captioned(figure, choices.scope), "det")


def error_map(systems: dict[family.Point, System], chosen: family.Point, choices: Choices) -> None:
    def draw(known: dict[System, Outline], ending: str) -> None:
        errors = {point: choices.error(known[s]) for point, s in systems.items() if s in known}
        whole = len(errors) == len(systems)
        sentence.markdown(text(family.reading(errors, choices.measure)) if whole else "")
        figure = family_map(errors, chosen, choices.measure)
        show_choosable(figure, f"family{ending}", choices, wide=False)

    fill_in(outlines(systems.values()), draw)


with page("One family", "The paper's comparisons are points of one plane. Click any point."):
    on_pick(pick)
    choices, last = choices_row()
    side = coded_choice(last, "Compensation", COMPENSATIONS, "nap", "family_side")
    system = choices.system(f"power/{side}/{side}")
    sentence = st.empty()
    left, right = (
        column.container(key=f"broad-{n}") for n, column in enumerate(st.columns(2, gap="large"))
    )
    with right:
        point = sliders()
        named = {family.NAMED[n]: choices.system(f"{n}/{side}/{side}") for n in family.IDENTICAL}
        chosen = named.get(point, family.at(system, point))
        formula(family.at(system, point), chosen)
        shown = {named[family.NAMED[n]].text(): family.NAMED[n] for n in _CURVES}
        curves(
            {n: family.at(system, at) for n, at in (shown | {chosen.text(): point}).items()},
            choices,
        )
    st.caption(_FAMILY)
    with left:  # last, since it may take long to fill in
        error_map(family.plane(system), point, choices)
