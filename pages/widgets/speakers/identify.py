"""The Identify view."""

import hashlib

import pandas as pd
import streamlit as st

from ipdf_core.io.corpora.folders import speakers_in_names
from ipdf_core.lessons.samples import unseen_rows
from ipdf_core.study.figures.speakers import cmc_figure, ranking_figure
from ipdf_core.verifier import identification
from ipdf_core.verifier.identification import Gallery
from ipdf_core.verifier.recordings import Recording
from ipdf_core.verifier.verifier import Verifier
from pages.widgets.common import controls
from pages.widgets.common.failures import messages
from pages.widgets.common.markup import text, warn_briefly
from pages.widgets.common.shell import progress_bar, show
from pages.widgets.common.uploads import Upload
from pages.widgets.voices.input import many_uploads, take_picker
from pages.widgets.voices.model import voice_workspace
from pages.widgets.voices.picks import Origin, Pick


def identify(verifier: Verifier) -> None:
    table = voice_workspace().utterances
    tests = identification.protocol(table)[1]
    tests = tests if len(tests) else unseen_rows(table)
    who, known = Pick("who"), Pick("known")
    example = not (who.is_own or known.is_own or table.empty)
    asking, knowing = st.columns(2, gap="medium")
    gallery = recording = None
    with knowing, messages():
        origin = known.switch("Known speakers", [Origin.WORKSPACE, Origin.UPLOAD], example)
        if origin is not None:
            gallery = _own_gallery(verifier) if known.is_own else _workspace_gallery(verifier)
    with asking, messages():
        if take := take_picker("Who is this?", who, tests, int(tests[0]) if example else None):
            recording = take.recording()
            warn_briefly(recording.warnings)
    with asking:
        if gallery and recording:
            _ranking(verifier, gallery, recording)
        else:
            st.info("Naming a speaker needs a usable recording, and known speakers to choose from.")
    if gallery and example:  # these measures do not hold for a visitor's own recordings
        with knowing, messages():
            _accuracy(verifier, gallery)


def _ranking(verifier: Verifier, gallery: Gallery, recording: Recording) -> None:
    removable = recording.speaker in gallery.speakers and len(gallery.speakers) > 1
    label = "Take this speaker out, to make a stranger"
    if removable and controls.toggle(label, "stranger"):
        gallery = gallery.without(recording.speaker)
    ranking = identification.rank(verifier, gallery, recording)
    label = f" The label says {text(recording.speaker)}." if recording.speaker else ""
    st.markdown(f"**{text(ranking.sentence)}**{label}")
    if ranking.withheld:
        return
    warn_briefly(ranking.warnings)
    show(ranking_figure(ranking), "ranking")
    if ranking.llrs is not None:
        st.caption(
            r"A name needs $\mathrm{LLR} \ge \ln N$ among $N$ speakers: the level at which it is "
            "as probable as a stranger, if half of all comers are strangers."
        )


def _accuracy(verifier: Verifier, gallery: Gallery) -> None:
    with progress_bar() as progress:
        measured = identification.workspace_accuracy(verifier, gallery, progress=progress)
    warn_briefly(voice_workspace().session_warnings)
    for column, (name, share) in zip(st.columns(4), measured.summary.items(), strict=False):
        column.metric(name, f"{share:.1%}")
    show(cmc_figure(measured.cmc), "cmc")
    st.caption(f"Measured on the workspace: {measured.sentence}")


def _own_gallery(verifier: Verifier) -> Gallery | None:
    recordings = many_uploads("Recordings of known speakers", "known")
    if not recordings:
        return None
    names = _speaker_names(list(recordings))
    return identification.enrol(verifier, list(recordings.values()), names)


def _speaker_names(uploads: list[Upload]) -> list[str]:
    """Guessed from the files' names. A correction stays with its file."""
    files = [upload.name for upload in uploads]
    guesses = speakers_in_names(files)
    names = [upload.label or guess for upload, guess in zip(uploads, guesses, strict=True)]
    # The editor knows rows by position, so other files need another editor.
    key = "names-" + hashlib.sha256(b"".join(bytes(each.path) for each in uploads)).hexdigest()

    def correct() -> None:
        for row, edits in st.session_state[key]["edited_rows"].items():
            uploads[int(row)].label = (edits.get("Speaker") or "").strip()

    st.caption("Correct the names. Recordings with the same name are pooled.")
    table = pd.DataFrame({"Recording": files, "Speaker": names})
    st.data_editor(table, hide_index=True, disabled=["Recording"], key=key, on_change=correct)
    return names


def _workspace_gallery(verifier: Verifier) -> Gallery:
    with st.spinner("Enrolling the workspace's speakers"):
        return identification.workspace_gallery(verifier)
