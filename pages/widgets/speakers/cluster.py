"""The Cluster view."""

import pandas as pd
import streamlit as st

from ipdf_core.common.memo import memoised
from ipdf_core.common.wording import counted
from ipdf_core.lessons.samples import sample_rows
from ipdf_core.study.figures.speakers import dendrogram_figure
from ipdf_core.verifier.clustering import Tree, agreement, grow
from ipdf_core.verifier.model import Reference, VoiceModel
from ipdf_core.verifier.recordings import Recordings
from pages.widgets.common import controls
from pages.widgets.common.markup import warn_briefly
from pages.widgets.common.results import show_table
from pages.widgets.common.shell import show
from pages.widgets.voices.input import many_uploads
from pages.widgets.voices.model import voice_workspace
from pages.widgets.voices.picks import Origin, Pick

_EACH = 8  # utterances of a speaker
_MAX_SPEAKERS = 80


def cluster(model: VoiceModel, reference: Reference | None) -> None:
    choices, measures = st.columns(2, gap="medium")
    with choices:
        pick = Pick("recordings")
        example = not voice_workspace().utterances.empty
        origin = pick.switch("Recordings", [Origin.WORKSPACE, Origin.UPLOAD], example)
        grown = origin and (_own_tree(model, reference) if pick.is_own else _sampled_tree(model))
    if not grown:
        measures.info("Clustering needs at least two usable recordings.")
        return
    tree, ids, labels = grown
    numbers = measures.columns(4)
    unset, about = "Auto" if tree.calibrated else "2", "The number of speakers, if you know it."
    asked = controls.count("Stop at", "stop_at", unset, numbers[0], help=about)
    speakers = min(asked or (tree.likely_speakers() if tree.calibrated else 2), len(tree))
    groups = tree.cut(speakers)
    numbers[1].metric("Clusters", speakers)
    table = pd.DataFrame({"Recording": ids, "Cluster": groups})
    note = "Branches change shade from one cluster to the next."
    if labels:
        found = agreement(groups, labels)
        help_ = "The share of recordings that are"
        numbers[2].metric(
            "Purity", f"{found.purity:.1%}", help=f"{help_} by their cluster's commonest speaker."
        )
        numbers[3].metric(
            "Coverage", f"{found.coverage:.1%}", help=f"{help_} in their speaker's largest cluster."
        )
        table["Label"] = labels
        known = counted(found.speakers, "labelled speaker")
        note += f" Markers show the {known}, which clustering never sees."
    show(dendrogram_figure(tree, speakers, ids, labels), "dendrogram")
    st.caption(
        rf"{note} The two closest groups merge at each step. The estimate is the last merge with "
        r"a mean $\mathrm{LLR} \ge \frac14 \ln (K - 1)$ among $K$ groups."
    )
    show_table(table.sort_values("Cluster", kind="stable"), "clusters")


def _own_tree(
    model: VoiceModel, reference: Reference | None
) -> tuple[Tree, list[str], list[str] | None] | None:
    recordings = list(many_uploads("Two or more recordings", "unlabelled").values())
    if len(recordings) < 2:
        return None
    given = Recordings.of(recordings)
    warn_briefly([why for row in range(len(given)) for why in given.why_withheld(model, row)])
    return grow(model, given.voices(model), reference), list(given.names), None


def _sampled_tree(model: VoiceModel) -> tuple[Tree, list[str], list[str] | None]:
    label = f"Speakers drawn from the workspace, with up to {_EACH} utterances each"
    count = controls.slider(label, "drawn", 2, _MAX_SPEAKERS, 12)
    with st.spinner("Clustering"):
        return _grown(model, count)


@memoised(16)
def _grown(model: VoiceModel, speakers: int) -> tuple[Tree, list[str], list[str] | None]:
    rows = sample_rows(model.representation.utterances, speakers, _EACH)
    table = model.representation.utterances.iloc[rows]
    return grow(model, model.of_rows(rows)), list(table["id"]), list(table["speaker"])
