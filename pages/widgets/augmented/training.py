"""A visitor's own sequence classifier: what they ask for, and what came of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from ipdf_core.augmented.classes import read_classes
from ipdf_core.augmented.classifier import Settings
from ipdf_core.augmented.runs import ClassifierRun, run_classifier
from ipdf_core.augmented.spaces import ScoreSpace
from ipdf_core.common.errors import InputError
from ipdf_core.io.corpora.corpus import Corpus
from ipdf_core.io.source import Source
from ipdf_core.io.unpacking import unpacked
from ipdf_core.models.hmm_training import Topology
from pages.widgets.common import controls
from pages.widgets.common.shell import progress_bar
from pages.widgets.common.uploads import upload_store
from pages.widgets.common.visitor import is_local
from pages.widgets.data.inputs import side_field, unquoted

MAX_FILES = 1000  # more of them go in a zip


@dataclass(frozen=True)
class GivenClips:
    uploads: tuple[Source, ...]
    path: str
    names: str  # the form of the files' names, where they hold the class

    def __bool__(self) -> bool:
        return bool(self.uploads or self.path)

    def __str__(self) -> str:
        return self.path or self.uploads[0].name + " and others" * (len(self.uploads) > 1)


@dataclass(frozen=True)
class Request:
    clips: GivenClips
    settings: Settings
    by_speaker: bool
    side: int | None  # of calls, from 0

    def __str__(self) -> str:
        topology, order = self.settings.topology, self.settings.space.order
        extras = ", ergodic" * topology.ergodic + ", second order" * (order == 2)
        return f"{self.clips} (states: {topology.states}, Gaussians: {topology.mixtures}{extras})"


class Trained(NamedTuple):
    request: Request
    run: ClassifierRun
    corpus: Corpus


@dataclass
class Training:
    """A request stands until it is answered, so a reload in the middle starts it again."""

    asked: Request | None = None
    failure: tuple[Request, InputError] | None = None
    last: Trained | None = None
    listed: tuple[GivenClips, Corpus] | None = None

    def listing(self, clips: GivenClips) -> Corpus:
        """An upload is unpacked once. A folder is read each time, since it may have changed."""
        if clips.path or not self.listed or self.listed[0] != clips:
            with st.spinner("Reading the classes"), _opened(clips) as corpus:
                self.listed = clips, corpus
        return self.listed[1]

    def forget(self) -> None:
        self.last = None

    def answer(self, request: Request) -> InputError | None:
        """Train, if this was asked for. Gives its error for as long as the request is the same."""
        if self.asked == request:
            try:
                with _opened(request.clips) as corpus, progress_bar() as progress:
                    asked = request.settings, request.by_speaker, progress, request.side
                    self.last = Trained(request, run_classifier(corpus.table, *asked), corpus)
            except InputError as error:  # a copy, without the frames that its traceback holds
                self.failure = request, InputError(error.cause, error.remedy)
            self.asked = None
        return self.failure[1] if self.failure and self.failure[0] == request else None


def request_form(training: Training) -> Request:
    uploads = upload_store("clips", MAX_FILES).draw(
        st.file_uploader,
        "Your own clips",
        accept_multiple_files=True,
        help="A zip with one folder for each class, or files that are named after their class. "
        "Or a manifest, with path and label columns, together with its recordings.",
    )
    label = "Or a folder or manifest on this computer"
    path = unquoted(controls.line(label, "clips_path")) if is_local() else ""
    about = "For files such as ann-yes-3.wav, write speaker-class-take."
    hint = "Optional: class_speaker_take"
    names = controls.line("Form of the file names", "clip_names", placeholder=hint, help=about)
    given = GivenClips(tuple(each.source for each in uploads), path, names.strip())
    settings = _settings()
    about = "Tests each speaker after training on the others."
    by_speaker = controls.checkbox("Leave one speaker out", "by_speaker", help=about)
    request = Request(given, settings, by_speaker, side_field("clips_side"))
    if st.button("Train and test", type="primary"):
        if request.clips:
            training.asked, training.failure = request, None
        else:
            st.warning("Give your clips first.")
    return request


def _settings() -> Settings:
    usual, (left, right) = Topology(), st.columns(2)
    about = "One state is a GMM."
    states = controls.number("States", "states", 1, 64, usual.states, left, help=about)
    about = "In each state."
    mixtures = controls.number("Gaussians", "gaussians", 1, 512, usual.mixtures, right, help=about)
    about = "Any state may follow any other, not left to right."
    ergodic = controls.checkbox("Ergodic", "ergodic", help=about)
    about = "Adds the diagonal of the Hessian."
    second = controls.checkbox("Second order", "second_order", help=about)
    return Settings(Topology(states, mixtures, ergodic), ScoreSpace(order=1 + second))


@contextmanager
def _opened(clips: GivenClips) -> Iterator[Corpus]:
    if clips.uploads and clips.path:
        raise InputError("There is both an upload and a path. Remove one.")
    if clips.uploads:
        with unpacked(clips.uploads) as folder:
            yield read_classes(folder, folder, clips.names)
    else:
        yield read_classes(Path(clips.path).expanduser(), names=clips.names)
