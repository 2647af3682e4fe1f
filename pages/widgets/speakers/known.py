"""The known speakers: the workspace's, or a visitor's recordings and saved voiceprints."""

import hashlib
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from ipdf_core.common.wording import counted
from ipdf_core.io.corpora.folders import speakers_in_names
from ipdf_core.verifier import voiceprints
from ipdf_core.verifier.accuracy import trial_speakers
from ipdf_core.verifier.model import VoiceModel
from ipdf_core.verifier.recordings import Recordings
from pages.widgets.common.markup import text, warn_briefly
from pages.widgets.common.results import download_button
from pages.widgets.common.uploads import Upload, upload_store
from pages.widgets.voices.input import MAX_MEGABYTES, many_uploads
from pages.widgets.voices.picks import Origin, Pick


def known_speakers(model: VoiceModel, pick: Pick, example: bool) -> Recordings | None:
    if pick.switch("Known speakers", [Origin.WORKSPACE, Origin.UPLOAD], example) is None:
        return None
    if not pick.is_own:
        with st.spinner("Enrolling the workspace's speakers"):
            return trial_speakers(model)
    parts = []
    if uploads := many_uploads("Recordings of known speakers", "known"):
        given = Recordings.of(list(uploads.values()))
        warn_briefly(given.mixed())
        parts.append(
            replace(given, names=np.array(_speaker_names(list(uploads)), object))[
                ~given.several_voices
            ]
        )
    with st.expander("Save or load voiceprints", key="voiceprints_box", on_change="rerun"):
        label = f"A {voiceprints.FILE} that was saved here, or by ipdf enroll"
        for file in upload_store("voiceprints").draw(
            st.file_uploader, label, max_upload_size=MAX_MEGABYTES
        ):
            parts.append(voiceprints.Voiceprints.read(file.source).check(model).enrolled)
        if not sum(map(len, parts)):
            return None
        every = Recordings.joined(parts)
        enrolled = every.pooled(every.names)
        st.caption(text(f"{counted(len(enrolled), 'speaker')}: {', '.join(enrolled.names[:20])}."))
        content = partial(voiceprints.content, model, enrolled, None, places=False)
        download_button("Voiceprints, without audio", content, voiceprints.FILE)
    return enrolled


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
