"""The controls that decide a study's numbers. Every page that shows the study shows them all."""

from collections.abc import Sequence
from functools import reduce

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ipdf_core.evaluation.alignment import has_ids
from ipdf_core.evaluation.costs import DEFAULT_COST, PRESETS
from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.io.trial_lists import trials_of
from ipdf_core.study.analysis import Analysis
from ipdf_core.study.entries import Entry
from ipdf_core.study.filtering import Filter, choices
from ipdf_core.study.study import Study
from pages.widgets.common import address, controls, edits, session
from pages.widgets.common.failures import messages
from pages.widgets.common.markup import text, warn
from pages.widgets.common.view import ALL_TRIALS, OWN_COST, UNITS

_MIN_DCF = r"""What errors cost at the best threshold, over the cost of ignoring the scores.
The IPDF paper uses sre06.

$$\mathrm{minDCF}=\min_\theta\frac{C_\mathrm{miss}\,p\,P_\mathrm{miss}(\theta)
+C_\mathrm{fa}(1-p)P_\mathrm{fa}(\theta)}{\min(C_\mathrm{miss}\,p,\ C_\mathrm{fa}(1-p))}$$"""


def trial_list_notice() -> None:
    if not (listed := session.workspace().listed):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f":material/checklist: Computed systems are scored on the list **{text(listed.name)}**"
            f": {len(listed.trials.table):,} trials."
        )
        label = "Use the workspace's own trials"
        controls.action(label, edits.use_trials, None, icon="undo", type="tertiary")


def offer_trials_of(entry: Entry) -> None:
    """A button that puts the computed systems on a score list's trials."""
    label = f"Score the workspace on the trials of {text(entry.name)}"
    if has_ids(entry.result) and st.button(label, f"trials of {entry.name}"):
        with messages():
            edits.use_trials(trials_of(entry.result, entry.name))
            st.rerun()


def chosen_analysis(places: Sequence[DeltaGenerator], notices: DeltaGenerator) -> Analysis | None:
    """None if nothing can be shown.

    The `places` are for the condition, the cost, the enrolment, and further costs and weights.
    """
    with places[2]:
        _enrolment_picker()
    with notices:
        trial_list_notice()
        study = session.study()
    with places[0]:
        condition_picker([entry.result for entry in study.entries])
    with places[1]:
        _cost_picker()
    if study.entries:
        with places[3]:
            _weighting(study)
        with notices, messages():
            return _comparable(study)
    return None


def _cost_picker() -> None:
    """Draws in the current container; free costs open beneath the presets."""
    presets = (f"- `{name}`: {cost.numbers}" for name, cost in PRESETS.items())
    about = "\n".join([_MIN_DCF, "", *presets])
    name = controls.select("Detection cost", [*PRESETS, OWN_COST], "cost", DEFAULT_COST, help=about)
    if name == OWN_COST:
        controls.number("Target prior", "p_target", 1e-9, 0.999999, 0.01, step=0.005)
        controls.number("Cost of a miss", "c_miss", 1e-9, 1e9, 1.0, step=1.0)
        controls.number("Cost of a false alarm", "c_fa", 1e-9, 1e9, 1.0, step=1.0)


def _enrolment_picker() -> None:
    label = "One model for each"
    if listed := session.workspace().listed:
        unit = {column: unit for unit, column in UNITS.items()}[listed.enroll_by]
        st.selectbox(label, [unit], help="The trial list decides this.", disabled=True)
    elif session.systems():
        about = "For computed systems. A model on several utterances pools their statistics."
        controls.select(label, UNITS, "enroll_by", help=about)


def condition_picker(results: Sequence[ScoredTrials]) -> None:
    """The view's own is always on offer: it may cross several, or be meant for other trials."""
    offered = [*(Filter((choice,)) for choice in choices(results)), address.view().filter]
    conditions = dict.fromkeys([ALL_TRIALS, *(each.condition for each in offered if each.where)])
    about = 'A trial has a value when both its sides do, and is otherwise "mixed".'
    controls.select("Condition", conditions, "condition", help=about)


def _weighting(study: Study) -> None:
    """The further costs and the partitions. A saved study's own stay on offer."""
    offered = dict.fromkeys([*PRESETS, *address.view().words("more_costs")])
    shared = set.intersection(*(set(entry.result.conditions) for entry in study.entries))
    controls.several("A further row for each of", offered, "more_costs")
    controls.several(
        "Weigh the partitions alike by",
        sorted({*shared, *study.filter.equalise}),
        "equalise",
        help="Each combination of values then has the same total weight within a class, as in "
        "NIST's evaluations.",
    )


def _test_sets() -> None:
    """Lists on different sets are not compared with each other, and share a table's rows."""
    with (
        st.popover("Test sets", icon=":material/table_rows:", type="tertiary"),
        st.form("test sets", border=False),
    ):
        st.caption("Give one system's lists the same name, and each its own test set.")
        named = []
        for entry in session.named_lists():
            left, right = st.columns(2)
            system = left.text_input(text(entry.name), entry.system, key=f"system {entry.name}")
            test_set = right.text_input("Test set", entry.test_set, key=f"set {entry.name}")
            named.append(entry.on(test_set.strip(), system.strip()))
        if st.form_submit_button("Name them"):
            if len({entry.name for entry in named}) < len(named):
                st.error("Two lists have the same name and test set. Change one of them.")
                return
            edits.set_lists(named)
            st.rerun()


def _comparable(study: Study) -> Analysis:
    """Says what is misleading and, where the systems' trials differ, offers the remedies."""
    warnings, remedies = st.container(), st.container(horizontal=True, vertical_alignment="center")
    differ = study.trials_differ()
    can_match = differ and all(has_ids(entry.result) for entry in study.entries)
    if can_match or study.common:
        controls.toggle("Use only the common trials", "common", remedies)
    if session.lists()[1:] and (differ or any(entry.test_set for entry in study.entries)):
        with remedies:
            _test_sets()
    if differ and session.systems() and session.lists():
        names = [system.text() for system in session.systems()]
        with remedies:
            controls.action("Remove the computed systems", edits.remove, *names)
            offer_trials_of(session.lists()[0])
    analysis = study.analysis
    unsaid = reduce(lambda scope, said: scope.replace(said, ""), analysis.warnings, analysis.scope)
    if unsaid.strip():
        remedies.caption(text(unsaid.strip()))
    warn(*analysis.warnings, on=warnings)
    return analysis
