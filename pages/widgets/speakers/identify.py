"""The Identify view."""

import streamlit as st

from ipdf_core.lessons.samples import unseen_rows
from ipdf_core.study.figures.speakers import cmc_figure, ranking_figure
from ipdf_core.verifier.accuracy import accuracy, protocol
from ipdf_core.verifier.identification import Rule, rank
from ipdf_core.verifier.model import Reference, VoiceModel
from ipdf_core.verifier.recordings import Recording, Recordings
from pages.widgets.common import controls
from pages.widgets.common.failures import messages
from pages.widgets.common.markup import text, warn_briefly
from pages.widgets.common.shell import progress_bar, show
from pages.widgets.speakers.known import known_speakers
from pages.widgets.voices.input import take_picker
from pages.widgets.voices.picks import Pick


def identify(model: VoiceModel, reference: Reference | None) -> None:
    table = model.workspace.utterances
    tests = protocol(table)[1]
    tests = tests if len(tests) else unseen_rows(table)
    who, known = Pick("who"), Pick("known")
    example = not (who.is_own or known.is_own or table.empty)
    asking, knowing = st.columns(2, gap="medium")
    enrolled = recording = None
    with knowing, messages():
        enrolled = known_speakers(model, known, example)
    with asking, messages():
        if take := take_picker("Who is this?", who, tests, int(tests[0]) if example else None):
            recording = take.recording()
    with asking:
        if enrolled and recording:
            _ranking(model, enrolled, recording, reference)
        else:
            st.info("Naming a speaker needs a usable recording, and known speakers to choose from.")
    if enrolled and example:  # these measures do not hold for a visitor's own recordings
        with knowing, messages():
            _accuracy(model)


def _ranking(
    model: VoiceModel, enrolled: Recordings, recording: Recording, reference: Reference | None
) -> None:
    removable = recording.speaker in enrolled.names and len(enrolled) > 1
    if removable and controls.toggle("Take this speaker out, to make a stranger", "stranger"):
        enrolled = enrolled[enrolled.names != recording.speaker]
    asked = Recordings.of([recording])
    theirs = model.suited_to(None, enrolled.speakers, asked.speakers)[1]
    (ranking,) = rank(model, enrolled, asked, theirs or reference)
    if ranking.withheld:
        st.markdown(f"**There is no verdict. {' '.join(map(text, ranking.withheld))}**")
        return
    label = f" The label says {text(recording.speaker)}." if recording.speaker else ""
    st.markdown(f"**{text(ranking.sentence)}**{label}")
    warn_briefly(ranking.warnings)
    show(ranking_figure(ranking), "ranking")
    if ranking.llrs is not None:
        st.caption(
            r"A name needs $\mathrm{LLR} \ge \ln N$ among $N$ speakers: the level at which it is "
            "as probable as a stranger, if half of all comers are strangers."
        )


def _accuracy(model: VoiceModel) -> None:
    with progress_bar() as progress:
        measured = accuracy(model, Rule(), progress=progress)
    warn_briefly(model.workspace.session_warnings)
    for column, (name, share) in zip(st.columns(4), measured.summary.items(), strict=False):
        column.metric(name, f"{share:.1%}")
    show(cmc_figure(measured.cmc), "cmc")
    st.caption(f"Measured on the workspace: {measured.sentence}")
