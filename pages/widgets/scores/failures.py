"""The tabs that say where a system fails: Conditions, Speakers and Worst trials."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.conditions import title_of
from ipdf_core.study.analysis import Analysis
from ipdf_core.study.entries import described
from ipdf_core.study.export import explanations
from ipdf_core.study.filtering import Among, Filter, among, levels, wanted
from ipdf_core.study.results import results
from ipdf_core.study.rows import Question
from pages.widgets.common import address, controls, edits, session
from pages.widgets.common.failures import messages
from pages.widgets.common.markup import text
from pages.widgets.common.results import beside_a_table, show_sheet
from pages.widgets.common.shell import show
from pages.widgets.data.inputs import one_table, taken, way_picker
from pages.widgets.scores.selection import Selection, decision_picker, measures_picker
from pages.widgets.voices.picks import link_to_pair

_HEADINGS = {
    "enroll": "Enrolment",
    "test": "Test",
    "score": "Score",
    "enroll_speaker": "Enrolled speaker",
    "test_speaker": "Test speaker",
}
_MAIN = ["Enrolment", "Test", "Score"]
_BINS = (
    "Edges such as `12,18`, quantiles such as `q5`, or `each` value. A number with more than ten "
    "values is otherwise put in quartiles."
)
_MATCH = "Leaving out “mixed” matches the trials: the two sides of each then agree."
_TABLE = (
    "A row for each speaker or utterance, such as VoxCeleb's vox1_meta.csv. One column holds the "
    "ids. Each other column, such as gender, becomes a condition."
)


def conditions(view: Selection) -> None:
    if names := view.analysis.splits:
        _groups(view, names)
    else:
        st.info(
            "These trials have no conditions. Any further column of a key or manifest is one, and "
            "so is each column of a table of speakers or utterances."
        )
    _metadata_form(expanded=not names)


def _groups(view: Selection, names: list[str]) -> None:
    analysis = view.analysis
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = controls.select("Split by", names, "split_by", width=200)
        others = [other for other in names if other != name]
        if numeric := name in analysis.numbers:
            bins = controls.line(
                "Bins", f"bins_{name}", placeholder="The usual", help=_BINS, width=130
            )
            name = f"{name}:{bins}" if bins.strip() else name
        crossed = controls.several("Crossed with", others, "crossed", width=220)
        decision, shown = decision_picker(optional=False), measures_picker("group_figures")
        question = Question(False, (name, *crossed), decision, shown)
        with st.popover("Narrow the trials", icon=":material/filter_alt:", type="tertiary"):
            _narrowing(analysis.conditions_named([name])[0], analysis)
    with st.spinner("Resampling each group's speakers", show_time=True):
        table = results(analysis, question)
        sheet, verdicts = table.sheet(), table.group_verdicts(view.pair)
    for sentence in verdicts:
        st.markdown(text(sentence))
    if numeric and not crossed:
        with messages():
            show(view.plots.trend(question, view.pair), "trend")
    show_sheet(sheet, "conditions")


def _narrowing(name: str, analysis: Analysis) -> None:
    """The page's filter, as far as it is on this condition."""
    now = address.view()
    where = dict(now.filter.where)
    rule = among(where[name]) if name in where else Among(())
    title = title_of(name, analysis.conditions)
    offered = levels([entry.result for entry in analysis.entries.values()], name)

    def narrow(negated: bool, values: list[str]) -> None:
        kept = {column: value for column, value in where.items() if column != name}
        kept |= {name: wanted({"not": values} if negated else values)} if values else {}
        # Quantiles would move with the filter, so their edges take their place.
        bins = {f"bins_{title}": [name.removeprefix(f"{title}:")] * (name != title)}
        address.choose(condition=[Filter(tuple(kept.items())).condition], **bins)

    for label, negated, about in (("Keep only", False, None), ("Leave out", True, _MATCH)):
        values = list(rule.values) if rule.negated == negated else []
        state = controls.driven(f"narrow {label}", values, partial(narrow, negated))
        st.multiselect(label, dict.fromkeys([*offered, *values]), help=about, width=320, **state)


def speakers(view: Selection) -> None:
    with st.spinner("Counting each speaker's errors", show_time=True):
        sheet, zoo = view.analysis.speakers(view.system), view.plots.zoo(view.system)
    if sheet is None or zoo is None:
        st.info("This list has no ids, so its trials cannot be told apart by speaker.")
        return
    plot, side = beside_a_table("speakers")
    show(zoo.update_layout(height=410), "zoo", plot, explanations.ZOO)
    with side:
        show_sheet(replace(sheet, rare=tuple(sheet.table.filter(like="Mean"))), "speakers")


def worst(view: Selection) -> None:
    kinds = {"Lowest targets": True, "Highest non-targets": False}
    kind = controls.switch("Trials", kinds, "worst")
    with st.spinner("Finding them", show_time=True):
        sheet = view.analysis.worst(view.system, kinds[kind], 50)
    trials, can_open = sheet.table, _can_open(view, sheet.table)
    if can_open:
        st.caption("Select a row to open it in Two voices.")
    table = trials.rename(columns=_HEADINGS)
    headed = replace(sheet, table=table, rare=tuple(table.columns.difference(_MAIN, sort=False)))
    if (row := show_sheet(headed, "worst-trials", selectable=can_open)) is not None:
        pair = (str(trials[side].iloc[row]) for side in ("enroll", "test"))
        st.switch_page("pages/voices.py", query_params=link_to_pair(*pair))


def _can_open(view: Selection, trials: pd.DataFrame) -> bool:
    """Only utterances of the open workspace can be taken apart there."""
    workspace, run = session.workspace(), view.analysis.entries[view.system].origin.run
    computed = run.get("fingerprint") == workspace.fingerprint
    return computed and bool(trials["enroll"].isin(workspace.utterances["id"]).all())


def _metadata_form(expanded: bool) -> None:
    """A computed system has its manifest's columns already, so this is only for lists."""
    if not session.lists():
        return
    with st.expander("Add a table of speakers or utterances", expanded):
        table = one_table("The table", "metadata", way_picker("metadata way"), _TABLE, "metadata")
        if not st.button("Join it to the score lists", icon=":material/join_inner:"):
            return
        if table is None:
            raise InputError("Choose the table first.")
        with st.spinner("Joining", show_time=True):
            edits.set_lists(described(session.lists(), table))
        taken("metadata")
        st.rerun()
