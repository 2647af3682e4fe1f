"""The selected points: what they are, what is near them, and how they sound."""

from typing import Any

import pandas as pd
import streamlit as st

from ipdf_core.lessons.space import nearest
from ipdf_core.study.export.explanations import meaning
from pages.widgets.common import address, controls, session
from pages.widgets.common.failures import messages
from pages.widgets.common.markup import text
from pages.widgets.common.results import tooltips
from pages.widgets.supervectors.views import Choice
from pages.widgets.voices.input import play
from pages.widgets.voices.picks import link_to_pair

_NEIGHBOURS = 5
_MEANINGS = {
    "id": meaning("Utterance"),
    "speaker": "Who speaks",
    "session": meaning("Session"),
    "score": meaning("Score"),
    "split": "Whether it is used for training, as an enrolment or as a test",
}


def select(picked: list[str]) -> None:
    """A click or a lasso adds utterances, and a click on a selected one takes it out."""
    before = address.view().words("selected")
    again = len(picked) == 1 and picked[0] in before
    after = [id_ for id_ in before if id_ not in picked] if again else [*before, *picked]
    address.choose(selected=list(dict.fromkeys(after)))


def selection(choice: Choice) -> list[int]:
    """Returns the positions of the selected points."""
    ids = list(choice.table["id"])
    hint = "In 2-D, click points or use the lasso; or choose here"
    look: dict[str, Any] = {"placeholder": hint, "label_visibility": "collapsed"}
    chosen = controls.several("Selected utterances", ids, "selected", **look)
    positions = [ids.index(id_) for id_ in chosen]
    if positions:
        _details(choice, positions)
    return positions


def _details(choice: Choice, positions: list[int]) -> None:
    table = choice.table.drop(columns="path", errors="ignore")
    ids = list(table["id"])
    matrix = choice.scores()
    near = nearest(matrix, positions[0], _NEIGHBOURS)
    pair = [*positions, *near][:2]

    own, others = st.columns(2, gap="medium")
    with own:
        st.caption("Selected; a second click on a point takes it out")
        height = min(len(positions), 5) * 35 + 38
        _list(table.iloc[positions], height=height)
        for position in positions[:2]:
            with messages():
                if audio := session.workspace().audio(int(choice.rows[position])):
                    st.caption(text(ids[position]))
                    play(audio)
        if len(pair) == 2:
            enroll, test = (ids[position] for position in pair)
            label = f"Open {text(enroll)} and {text(test)} in Two voices"
            icon, link = ":material/record_voice_over:", link_to_pair(enroll, test)
            st.page_link("pages/voices.py", label=label, icon=icon, query_params=link)
    with others:
        first = text(ids[positions[0]])
        st.caption(f"Nearest to {first} among these points, by compensated raw score")
        listed = table.iloc[near][["id", "speaker", "session"]]
        _list(listed.assign(score=matrix[positions[0], near]))


def _list(table: pd.DataFrame, **options: Any) -> None:
    tips = {name: _MEANINGS.get(name, "A condition of the recording") for name in table}
    st.dataframe(table, hide_index=True, column_config=tooltips(tips), **options)
