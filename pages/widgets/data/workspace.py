"""What the open workspace holds, and evaluating it on a trial list of the visitor's own."""

import pandas as pd
import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import counted
from ipdf_core.evaluation.trials import UNKNOWN_SESSIONS
from ipdf_core.io.trial_lists import read_trials
from ipdf_core.scoring.model import rank
from ipdf_core.workspace.representation import Representation
from ipdf_core.workspace.workspace import Workspace
from pages.widgets.common import edits, places, session
from pages.widgets.common.filters import trial_list_notice
from pages.widgets.common.markup import text, warn
from pages.widgets.common.results import tooltips
from pages.widgets.common.visitor import discreet
from pages.widgets.data.inputs import one_table, taken, way_picker

_SPLITS = {"train": "Training", "enroll": "Enrolment", "test": "Test"}
_MEANINGS = {
    "Used for": "Training fits the models. A trial compares an enrolment with a test",
    "Speakers": "How many different people speak",
    "Sessions": "How many occasions of recording there are, such as calls or chapters",
    "Utterances": "How many recordings, or stretches of them, there are",
}
_LIST = (
    "Lines of enrolment id and test id, with or without labels. An enrolment id may name an "
    "utterance, a speaker or a session of this workspace."
)


def workspace_summary() -> None:
    workspace = session.workspace()
    name = "the demo" if workspace.is_demo else text(places.library().title(workspace.folder))
    st.subheader(f"Workspace: {name}", anchor=False)
    st.markdown(model_sentence(workspace))
    st.dataframe(_splits(workspace), hide_index=True, column_config=tooltips(_MEANINGS))
    if front_end := workspace.front_end:
        st.caption(
            f"Features: {front_end.cepstra} cepstra from {front_end.filters} mel filters at "
            f"{front_end.rate / 1000:g} kHz, with {front_end.deltas} orders of deltas."
        )
    if workspace.notes:
        st.caption(text(" ".join(workspace.notes)))
    if workspace.skipped:
        with st.expander(f"Left out: {counted(len(workspace.skipped), 'utterance')}"):
            reasons = pd.DataFrame(workspace.skipped.items(), columns=["Utterance", "Why"])
            st.dataframe(reasons.map(discreet), hide_index=True)


def trial_list_form() -> None:
    trial_list_notice()
    if listed := session.workspace().listed:
        warn(*listed.trials.warnings)
    with st.expander("Evaluate this workspace on your own trial list"):
        way = way_picker("own trials way")
        given = one_table("Your trial list", "own trials", way, _LIST, "trials")
        if not st.button("Use this list", icon=":material/checklist:"):
            return
        if given is None:
            raise InputError("Choose the trial list first.")
        edits.use_trials(read_trials(given))
        taken("own trials")
        st.rerun()


def model_sentence(workspace: Workspace) -> str:
    own, *added = map(workspace.representation, workspace.representations)
    more = (f"The representation **{text(each.name)}** has {_contents(each)}." for each in added)
    return " ".join([f"It has {_contents(own)}.", *more])


def _contents(representation: Representation) -> str:
    model = representation.model
    u, v = rank(model.nuisance), rank(model.speaker)
    return f"{text(representation.label)}, with U of rank **{u}** and V of rank **{v}**"


def _splits(workspace: Workspace) -> pd.DataFrame:
    """Where the sessions are not known, each file stands in for one, so they are not counted."""
    rows = workspace.utterances
    parts = {title: rows[rows["split"] == split] for split, title in _SPLITS.items()}
    table = pd.DataFrame(
        {
            "Used for": title,
            "Speakers": part["speaker"].nunique(),
            "Sessions": len(part[["speaker", "session"]].drop_duplicates()),
            "Utterances": len(part),
        }
        for title, part in parts.items()
    )
    return table.drop(columns="Sessions") if UNKNOWN_SESSIONS in workspace.notes else table
