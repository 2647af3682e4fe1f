"""Two voices: one trial's score, its meaning and its causes."""

import numpy as np
import streamlit as st

from ipdf_core.lessons.samples import first_pair
from ipdf_core.verifier.explanation import explain
from ipdf_core.verifier.recordings import Recordings
from ipdf_core.verifier.verification import verify
from pages.widgets.common.failures import messages
from pages.widgets.common.markup import warn_briefly
from pages.widgets.common.shell import page
from pages.widgets.voices import trial
from pages.widgets.voices.channels import through_channel, what_compensation_buys
from pages.widgets.voices.input import model_row, take_picker
from pages.widgets.voices.model import voice_workspace
from pages.widgets.voices.picks import Pick

with page("Two voices", "Are these two recordings one speaker, and why does the system think so?"):
    with st.container(horizontal=True, vertical_alignment="center"):
        model, reference = model_row()
    warn_briefly(model.warnings)
    table = voice_workspace().utterances
    picks = Pick("enroll"), Pick("test")
    own = table.empty or any(pick.is_own for pick in picks)
    examples = (None, None) if own else first_pair(table)
    takes, recordings = [], []
    for column, label, pick, example in zip(
        st.columns(2, gap="medium"), ("First", "Second"), picks, examples, strict=True
    ):
        with column, messages():
            if take := take_picker(label, pick, np.arange(len(table)), example):
                takes.append(through_channel(take, pick.key))
                recordings.append(takes[-1].recording())
                warn_briefly(recordings[-1].warnings)

    if len(recordings) == 2:
        pair = recordings[0], recordings[1]
        # A reference is for the visitor's own recordings. The workspace's have theirs.
        model, theirs = model.suited_to(None, Recordings.of(pair).speakers)
        explanation = explain(model, *pair)
        trial.verdict_row(model, verify(model, *pair, theirs or reference), explanation.raw, pair)
        what_compensation_buys(*takes)
        trial.causes(model, pair, explanation)
    else:
        st.info("A comparison needs two usable recordings.")
