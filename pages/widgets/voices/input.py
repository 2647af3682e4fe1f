"""Getting recordings from a visitor. Their audio stays with their own browser's uploads."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import streamlit as st

from ipdf_core.calibration.ratios import BOUND
from ipdf_core.common.arrays import Array
from ipdf_core.common.progress import counting
from ipdf_core.common.wording import counted
from ipdf_core.frontend.audio import Audio
from ipdf_core.scoring.trials.splits import evenly
from ipdf_core.verifier.collection import people_in
from ipdf_core.verifier.model import Reference, VoiceModel
from ipdf_core.verifier.recordings import Recording, Recordings
from pages.widgets.common import controls
from pages.widgets.common.failures import messages
from pages.widgets.common.markup import text, warn, warn_briefly
from pages.widgets.common.shell import progress_bar
from pages.widgets.common.uploads import Upload, upload_store
from pages.widgets.voices.model import is_network_alone, show_model, voice_workspace
from pages.widgets.voices.picks import Origin, Pick
from pages.widgets.voices.takes import Take, chosen_side

MAX_MEGABYTES = 120
MAX_FILES = 200
_MAX_LISTED = 5000


def model_row() -> tuple[VoiceModel, Reference | None]:
    """The model's name and the way to a reference, in a row that is already open."""
    model, reference = show_model(), None
    if model.representation.extractor:
        count = len(upload_store("reference", MAX_FILES, same_names=True).files)
        label = f"Reference: {counted(count, 'recording')}" if count else "Add a reference"
        with st.popover(label, icon=":material/groups:", key="reference_box"), messages():
            reference = _reference(model)
    return model, reference


def _reference(model: VoiceModel) -> Reference | None:
    st.caption(
        "Strangers who share a microphone or a room sound alike. Give about ten other people, "
        f"recorded as your recordings were, and ratios can go beyond {BOUND}:1. Name the files as "
        "ann_1.wav, or give each person a folder."
    )
    label = "My recordings were made as the workspace's were"
    alike = (
        not is_network_alone() and not model.workspace.is_demo and controls.toggle(label, "alike")
    )
    if not (found := list(many_uploads("Recordings of other people", "reference").values())):
        return model.population if alike else None
    people = people_in(model, given := Recordings.of(found))
    st.caption(text(f"{counted(len(set(people)), 'speaker')}: {', '.join(sorted(set(people)))}."))
    return Reference.of(given.voices(model), people)


def take_picker(
    label: str,
    pick: Pick,
    rows: Array,
    example: int | None,
    origins: Sequence[Origin] = tuple(Origin),
) -> Take | None:
    """One of `rows`, or the visitor's own audio. Until they choose, the `example` row, if any."""
    origin = pick.switch(label, origins, example is not None)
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
