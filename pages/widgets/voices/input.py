"""Getting recordings from a visitor. Their audio stays with their own browser's uploads."""

from functools import partial

import numpy as np
import streamlit as st

from ipdf_core.common.arrays import Array
from ipdf_core.common.progress import counting
from ipdf_core.frontend.audio import Audio
from ipdf_core.scoring.trials.splits import evenly
from ipdf_core.verifier.recordings import Recording
from ipdf_core.verifier.verifier import Verifier, verifier_of
from pages.widgets.common import controls
from pages.widgets.common.markup import warn, warn_briefly
from pages.widgets.common.shell import progress_bar
from pages.widgets.common.uploads import Upload, upload_store
from pages.widgets.voices.model import voice_workspace
from pages.widgets.voices.picks import Origin, Pick
from pages.widgets.voices.takes import Take, chosen_side

MAX_MEGABYTES = 120
MAX_FILES = 200
_MAX_LISTED = 5000


def ready_verifier() -> Verifier:
    with progress_bar() as progress, st.spinner("Preparing the cohort"):
        verifier = verifier_of(voice_workspace(), progress)
    warn_briefly(verifier.warnings if voice_workspace().front_end else [])
    return verifier


def take_picker(label: str, pick: Pick, rows: Array, example: int | None) -> Take | None:
    """One of `rows`, or the visitor's own audio. Until they choose, the `example` row, if any."""
    origin = pick.switch(label, list(Origin), example is not None)
    if origin == Origin.WORKSPACE:
        return _workspace_take(label, pick, rows, example)
    if origin is None:
        return None
    store = upload_store(f"{pick.key}_{origin}")
    if origin == Origin.UPLOAD:
        options = {"max_upload_size": MAX_MEGABYTES, "label_visibility": "collapsed"}
        files = store.draw(st.file_uploader, f"{label}: file", **options)
    else:
        files = store.draw(st.audio_input, f"{label}: record", label_visibility="collapsed")
    return chosen_side(files[0], pick.key) if files else None


def many_uploads(label: str, key: str) -> dict[Upload, Recording]:
    """Each file is analysed once. One that cannot be used is left out, with a warning."""
    store = upload_store(key, MAX_FILES, same_names=True)  # each speaker may have a 1.wav
    whole = st.toggle("Upload a whole folder", key=f"{key}_whole")
    options = {"accept_multiple_files": "directory" if whole else True}
    files = store.draw(st.file_uploader, label, max_upload_size=MAX_MEGABYTES, **options)
    recordings, refusals = {}, []
    with progress_bar() as progress:
        for upload in counting(files, "Recordings", progress):
            result = chosen_side(upload, key).without_sound()
            if isinstance(result, Recording):
                recordings[upload] = result
            else:
                refusals.append(f"Left out: {result}")
    warn_briefly(refusals + [line for each in recordings.values() for line in each.warnings])
    return recordings


def play(audio: Audio) -> None:
    st.audio(audio.samples, sample_rate=audio.rate)


def _workspace_take(label: str, pick: Pick, rows: Array, row: int | None) -> Take | None:
    table = voice_workspace().utterances
    if pick.utterance is not None:
        row = next(map(int, np.flatnonzero(table["id"] == pick.utterance)), None)
        if row is None:
            warn(f"The link names {pick.utterance}, which is not in this workspace.")
    offered = evenly(rows, _MAX_LISTED)
    listed = table.iloc[offered if row is None else np.union1d(offered, [row])]
    titles = listed["id"] + " · speaker " + listed["speaker"]
    if "simulated_channel" in listed:
        titles += " · " + listed["simulated_channel"].astype(str)
    name = None if row is None else table["id"].iloc[row]
    ids = dict(zip(listed["id"], titles, strict=True))
    look = controls.driven(f"{pick.key}_box", name, partial(pick.choose, Origin.WORKSPACE))
    look |= {"placeholder": "Choose an utterance", "label_visibility": "collapsed"}
    st.selectbox(f"{label}: utterance", ids, None if row is None else 0, ids.__getitem__, **look)
    return None if row is None else Take(str(name), row)
