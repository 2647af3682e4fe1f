"""Train on a visitor's labelled clips, see the errors, and label new clips."""

from contextlib import nullcontext, suppress
from functools import partial

import streamlit as st

from ipdf_core.augmented.classes import class_summary, class_table
from ipdf_core.augmented.classifier import SYSTEMS
from ipdf_core.augmented.classifier_file import classifier_bytes, load_classifier
from ipdf_core.augmented.labels import labelled
from ipdf_core.augmented.outcome import verdict
from ipdf_core.augmented.runs import ClassifierRun
from ipdf_core.augmented.synthetic_words import NoisyWords
from ipdf_core.common.errors import InputError
from ipdf_core.io.audio.calls import read_voice
from ipdf_core.study.figures.augmented import SYSTEM_COLOURS, confusion_figure
from ipdf_core.study.figures.scores import det_figure
from pages.widgets.augmented.training import MAX_FILES, Request, Trained, Training, request_form
from pages.widgets.common import controls
from pages.widgets.common.failures import messages
from pages.widgets.common.markup import text, warn_briefly
from pages.widgets.common.results import show_table
from pages.widgets.common.shell import show
from pages.widgets.common.uploads import UploadStore, upload_store
from pages.widgets.common.visitor import memory

_WORDS = NoisyWords()
_EXAMPLE = (
    "A synthetic example, built to show a gain. Each clip's noise shifts all of its frames "
    "together, which HMMs cannot model. The two trainers learn to correct for it."
)
_RULES = {
    "base": r"$\arg\max_k P(k)\, \hat p_k(O)$: the HMMs alone.",
    "max-margin": r"$[1, \alpha_i, \alpha_j]^\top \phi(O) + b \gtrless 0$: maximum margin.",
    "cml": r"$\mathrm{softmax}_k (\ln \hat p_k + \alpha_k^\top \phi_k + b_k)$: "
    "conditional maximum likelihood.",
}


def labelled_clips() -> None:
    training = memory().setdefault("classifier", Training())
    new, saved = upload_store("new_clips", MAX_FILES), upload_store("classifier")
    left, right = st.columns([1, 2.9], gap="medium")
    with left:
        request = request_form(training)
    with right, messages():
        if request.clips or training.last or new.files or saved.files:
            _own_results(training, request)
        else:
            st.caption(_EXAMPLE)
            with st.spinner("Training on synthetic words", show_time=True):
                example = _WORDS.run(request.settings, request.by_speaker)
            _results(example)
    st.subheader("Label new clips", anchor=False)
    with messages():
        _label(training.last, new, saved, request.side)


def _own_results(training: Training, request: Request) -> None:
    failure, last = training.answer(request), training.last
    if failure:
        st.error(text(failure))
    if last and last.request == request:
        warn_briefly(last.corpus.warnings)
        _results(last.run)
        st.caption(text(class_summary(last.corpus)))
        return
    if request.clips:
        with suppress(InputError) if failure else nullcontext():  # its message stands above
            corpus = training.listing(request.clips)
            warn_briefly(corpus.warnings)
            st.markdown(text(class_summary(corpus)))
            show_table(class_table(corpus), "classes")
    if failure:
        return
    if last:
        st.info("The clips or the settings have changed. Press **Train and test** for new results.")
        with st.expander(f"Earlier results: {text(last.request)}"):
            _results(last.run)
            st.button("Remove this classifier", "remove-classifier-run", on_click=training.forget)
    elif request.clips:
        st.info("If these are the classes that you meant, press **Train and test**.")
    else:
        st.info("Give labelled clips, and press **Train and test**.")


def _results(experiment: ClassifierRun) -> None:
    outcome = experiment.outcome
    st.markdown(text(verdict(outcome)))
    show_table(outcome.table(), "classification", experiment.division)
    left, right = st.columns(2)
    with left:
        system = controls.switch("Confusions of", SYSTEMS, "confusions", "cml")
        show(confusion_figure(outcome, system), "confusion-matrix", caption=_RULES[system])
    with right:
        trials = [outcome.trials(name) for name in SYSTEMS]
        show(det_figure(trials, SYSTEM_COLOURS).update_layout(height=435), "classes-det")
        st.caption("Every clip against every class, scored by its lead over the best rival.")
    if experiment.classifier:
        content = partial(classifier_bytes, experiment.classifier, experiment.front_end)
        st.download_button("Save the classifier", content, "classifier.npz", on_click="ignore")


def _label(last: Trained | None, new: UploadStore, saved: UploadStore, side: int | None) -> None:
    left, right = st.columns(2)
    with left:
        new.draw(st.file_uploader, "New clips", accept_multiple_files=True)
    with right:
        saved.draw(st.file_uploader, "A saved classifier, in place of one trained above")
    if saved.files:
        classifier, front_end = load_classifier(saved.files[0].source)
        origin = saved.files[0].name
    elif not new.files:
        return
    elif last is None:
        raise InputError(
            "There is no classifier yet. Train one on your clips, or give a saved one."
        )
    elif last.run.classifier is None:
        raise InputError("Leaving speakers out gives no single classifier. Train without it.")
    else:
        classifier, front_end = last.run.classifier, last.run.front_end
        origin = f"the classifier trained on {last.request}"
    if not new.files:
        return
    st.caption(text(f"Labelled by {origin}."))
    clips = ((each.name, partial(read_voice, each.path, side, each.name)) for each in new.files)
    labels = labelled(classifier, front_end, clips)
    warn_briefly(labels.warnings)
    show_table(labels.table(), "labels", labels.note())
