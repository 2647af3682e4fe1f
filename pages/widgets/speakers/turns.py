"""The Turns view: who speaks when."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from ipdf_core.study.figures.speakers import timeline_figure
from ipdf_core.verifier.model import Reference, VoiceModel
from ipdf_core.verifier.recordings import Recordings
from ipdf_core.verifier.turns import Turn, find_turns, rttm_of
from pages.widgets.common.failures import messages
from pages.widgets.common.results import download_button, show_table
from pages.widgets.common.shell import show
from pages.widgets.speakers.known import known_speakers
from pages.widgets.voices.input import take_picker
from pages.widgets.voices.picks import Origin, Pick
from pages.widgets.voices.takes import Take


def turns(model: VoiceModel, reference: Reference | None) -> None:
    result, enrolled, take = st.container(), None, None
    asking, knowing = st.columns(2, gap="medium")
    with knowing, messages():
        enrolled = known_speakers(model, Pick("known"), example=False)
    with asking, messages():
        own = [Origin.UPLOAD, Origin.MICROPHONE]
        take = take_picker("Conversation", Pick("who"), np.arange(0), None, own)
    with result, messages():
        if enrolled and take:
            _timeline(model, enrolled, take, reference)
        else:
            st.info("Give a conversation, and a recording of each person whom it should name.")


def _timeline(
    model: VoiceModel, enrolled: Recordings, take: Take, reference: Reference | None
) -> None:
    voices, audio = (
        [enrolled.voices(model), *([reference.voices] if reference else [])],
        take.audio(),
    )
    people = f"{list(enrolled.names)} {[hash(each.points.tobytes()) for each in voices]}"
    found = _turns(take, people, partial(find_turns, model, enrolled, audio, take.name, reference))
    show(
        timeline_figure(found, audio.seconds),
        "timeline",
        on_select="rerun",
        selection_mode="points",
    )
    points = st.session_state.get("timeline", {}).get("selection", {}).get("points")
    start, end = points[0]["customdata"][:2] if points else (0, None)
    st.audio(
        audio.samples,
        sample_rate=audio.rate,
        start_time=start,
        end_time=end and np.ceil(end),
        autoplay=bool(points),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Click a turn to hear it. Two people who speak at once get one name.")
        download_button("Turns (RTTM)", rttm_of(take.name, found), "turns.rttm", type="tertiary")
    with st.expander("The turns, to read or export"):
        rows = [(turn.title, turn.start, turn.end) for turn in found]
        show_table(pd.DataFrame(rows, columns=["Speaker", "Start", "End"]), "turns", "In seconds.")


@st.cache_resource(max_entries=16, ttl="1h", show_spinner="Listening to the conversation")
def _turns(take: Take, people: str, _find: Callable[[], list[Turn]]) -> list[Turn]:
    return _find()
