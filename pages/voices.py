"""Two voices: one trial's score, its meaning and its causes."""

import numpy as np
import streamlit as st

from ipdf_core.lessons.samples import first_pair
from ipdf_core.verifier.verification import explain, verify
from pages.widgets.common.failures import messages
from pages.widgets.common.shell import page
from pages.widgets.voices import trial
from pages.widgets.voices.channels import through_channel, what_compensation_buys
from pages.widgets.voices.input import ready_judge, show_warnings, take_picker
from pages.widgets.voices.listener import listening, show_listener
from pages.widgets.voices.picks import picked

with page("Two voices", "Are these two recordings one speaker, and why does the system think so?"):
    show_listener()
    table = listening().utterances
    picks = picked("enroll"), picked("test")
    own = table.empty or any(pick.is_own for pick in picks)
    examples = (None, None) if own else first_pair(table)
    takes, heard = [], []
    for column, label, pick, example in zip(
        st.columns(2, gap="medium"), ("First", "Second"), picks, examples, strict=True
    ):
        with column, messages():
            if take := take_picker(label, pick, np.arange(len(table)), example):
                takes.append(through_channel(take, pick.key))
                heard.append(takes[-1].recording())
                show_warnings(heard[-1].warnings)

    if len(heard) == 2:
        judge, pair = ready_judge(), (heard[0], heard[1])
        explanation = explain(judge, *pair)
        trial.verdict_row(judge, verify(judge, *pair), explanation.raw, pair)
        what_compensation_buys(*takes)
        trial.causes(judge, pair, explanation)
    else:
        st.info("A comparison needs two usable recordings.")
