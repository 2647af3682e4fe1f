"""Forms that make a workspace: from recordings, or from another toolkit's files."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.common.progress import Progress
from ipdf_core.frontend.channels.kinds import KINDS, RECIPE
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.io.corpora.folders import unwrapped
from ipdf_core.io.models.mixtures import load_gmm
from ipdf_core.io.networks.front_ends import FrontEndChoice
from ipdf_core.io.networks.hub import SUGGESTED
from ipdf_core.io.networks.network import Network
from ipdf_core.io.source import Source
from ipdf_core.study.library import WORKSPACES
from ipdf_core.workspace.training.copies import MAX_COPIES, Degradation
from ipdf_core.workspace.training.entry import train
from ipdf_core.workspace.training.imports import Materials, import_workspace
from ipdf_core.workspace.training.networks import add_network, network_in
from ipdf_core.workspace.training.settings import TrainingSettings
from pages.widgets.common import controls, places, session
from pages.widgets.common.markup import text
from pages.widgets.common.visitor import is_local
from pages.widgets.data import inputs
from pages.widgets.data.inputs import Way, files, front_end_fields, one_file, one_table, way_picker
from pages.widgets.data.jobs import begin, check_idle
from pages.widgets.data.speakers import are_in_place, speakers_found

# From the inputs' paths, the folder that confines them, and where to write; gives warnings.
Build = Callable[[list[Path], Path | None, Path, Progress], Sequence[str]]

_CORPUS = "A folder for each speaker, a Kaldi data folder, or a manifest with path and speaker."
_DATA = "Kaldi, HTK, SIDEKIT or bob files, arrays, or a table of vectors. A zip or tar will do."
_LABELS = "Kaldi's utt2spk, or a table with id and speaker. Not needed if the data name speakers."
_UBM = "Kaldi, SIDEKIT, bob, MSR or npz. Statistics need one; for features one can be trained."
_KIND = "A matrix for each utterance may be its frames, or the embeddings of its crops."
_RAW = "Adds deltas and removes a sliding mean, as Kaldi's speaker recipes do when they read them."


def training_form() -> None:
    way = way_picker("corpus way", folders=True)
    label = "Recordings" + ": a zip or tar, or a manifest and its files" * (way == "Upload")
    corpus = files(label, "corpus", way, _CORPUS, several=way != "Path")
    found, (left, right) = st.container(), st.columns(2)
    channel = inputs.side_field("corpus_side", left)
    with found:
        reading = speakers_found(corpus, way, channel)
    components = right.selectbox(
        "UBM components", [2**n for n in range(2, 12)], None, placeholder="To suit the corpus"
    )
    settings = TrainingSettings(components=components, channel=channel, degradation=_degradation())
    model, choice = _network_fields()

    def build(paths: list[Path], within: Path | None, out: Path, progress: Progress) -> list[str]:
        corpus = read_corpus(paths[0], within, reading)
        # The network is opened first, so that a wrong one wastes no training.
        network = _fetched(model, choice, progress) if model else None
        workspace = train(corpus, out, settings, progress)
        if network:
            add_network(workspace, network, progress)
        return []

    _launcher("Train", "Training", corpus, way, build, "corpus")


def _degradation() -> Degradation:
    with st.expander("Simulated channels"):
        about = "They show compensation what channels do. Each takes as long as the original."
        label = "Degraded copies of each training utterance"
        copies = st.number_input(label, 0, MAX_COPIES, **controls.kept("copies", help=about))
        about = "Each trial session gets one of the channels, which becomes a condition."
        look = controls.kept("degrade trials", help=about)
        trials = st.checkbox("Degrade the trials too", **look)
        unused, key = not (copies or trials), "simulated channels"
        channels = st.multiselect("Channels", KINDS, RECIPE, disabled=unused, **controls.kept(key))
    return Degradation() if unused else Degradation(copies, trials, tuple(channels))


def _network_fields() -> tuple[str, FrontEndChoice]:
    """A network is a program for this server to run, so a class's visitors cannot name one."""
    if not is_local():
        return "", FrontEndChoice()
    about = "An ONNX file, a folder with one, or a Hugging Face name, which is then downloaded."
    look = controls.kept("network", help=about, placeholder=f"Such as {SUGGESTED}")
    model = st.text_input("A speaker network beside the GMM, if you like", **look).strip()
    choice, workspace = front_end_fields(disabled=not model), session.workspace()

    def add(progress: Progress) -> tuple[Path, Sequence[str]]:
        add_network(workspace, _fetched(model, choice, progress, workspace.folder), progress)
        return workspace.folder, []

    if model and "path" in workspace.utterances and st.button("Add it to the open workspace"):
        check_idle()
        begin("Adding the network", add)
        st.rerun()
    return model, choice


def _fetched(
    model: str, choice: FrontEndChoice, progress: Progress, workspace: Path | None = None
) -> Network:
    progress("Fetching the network", 0, 1)
    return Network.open(model, choice, network_in(workspace) if workspace else None)


def import_form() -> None:
    way = way_picker("import way", folders=True)
    data = files("Embeddings, features or statistics", "data", way, _DATA, several=True)
    left, right = st.columns(2, vertical_alignment="bottom")
    kinds, unset = ["embeddings", "features"], "As their shape shows"
    kind = left.selectbox("They are", kinds, None, str.capitalize, placeholder=unset, help=_KIND)
    raw = right.checkbox("Kaldi's raw cepstra", help=_RAW)
    labels = one_table("Speaker labels", "labels", way, _LABELS, "labels")
    ubm = one_file("UBM, for features or statistics", "ubm", way, _UBM)
    if ubm:
        components, dimensions = load_gmm(ubm).means.shape
        st.caption(f"{text(ubm.name)}: {components} components of {dimensions} dimensions.")
    with st.expander("Subspaces, if they are not to be trained"):
        u = one_file("U, the nuisances", "u file", way, "A matrix of C·D rows.")
        v = one_file("V, the speakers", "v file", way, "A matrix of C·D rows.")
    given = Materials((), labels, ubm, u, v, kind=kind, raw_cepstra=raw)

    def build(paths: list[Path], within: Path | None, out: Path, progress: Progress) -> list[str]:
        return import_workspace(replace(given, data=paths, within=within), out, progress)[1]

    _launcher("Import", "Importing", data, way, build, "data", "labels", "ubm", "u file", "v file")


def _launcher(
    action: str, title: str, sources: list[Source], way: Way, build: Build, *fields: str
) -> None:
    """`fields` are the keys of the form's files, which go once they have made a workspace."""
    typed = ""
    if is_local():
        label, hint = "Save the workspace in", "A new folder among your application data"
        typed = st.text_input(label, key=f"{action} out", placeholder=hint).strip()
    if not st.button(action, type="primary", icon=":material/play_arrow:"):
        return
    if not sources:
        raise InputError("Choose the files first.")
    check_idle()
    first, library, stores = Path(sources[0].name), places.library(), inputs.uploads_of(*fields)
    name = first.parts[0] if way == "Upload a folder" else first.stem
    out = inputs.as_path(typed).resolve() if typed else library.new_folder(WORKSPACES, name)

    def work(progress: Progress) -> tuple[Path, Sequence[str]]:
        try:
            if are_in_place(sources, way):
                warnings = build([Path(source.name) for source in sources], None, out, progress)
            else:
                progress("Unpacking", 0, 1)
                with library.uploaded(sources, out) as upload:
                    warnings = build([unwrapped(upload)], upload, out, progress)
        except Exception:
            if not typed:  # the folder was made for this job alone
                library.discard(out)
            raise
        library.enter(out)
        for store in stores:
            store.clear()
        return out, warnings

    begin(f"{title} {out.name}", work)
    st.rerun()
