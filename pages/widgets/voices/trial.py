"""What Two voices says about a pair."""

import streamlit as st

from ipdf_core.calibration.ratios import FEWEST_PEOPLE
from ipdf_core.study.figures import voices as figures
from ipdf_core.verifier.explanation import Explanation
from ipdf_core.verifier.model import VoiceModel
from ipdf_core.verifier.recordings import Recording
from ipdf_core.verifier.verification import NOT_EVIDENCE, Verdict
from pages.widgets.common.markup import text, warn_briefly
from pages.widgets.common.shell import show
from pages.widgets.voices.model import explain_model, is_network_alone, voice_workspace

Pair = tuple[Recording, Recording]


def causes(model: VoiceModel, pair: Pair, explanation: Explanation) -> None:
    if any(explanation.stretches):
        _sounds(pair, explanation)
    if not is_network_alone():
        _components(model, explanation)
    stored = all(recording.speaker and not recording.sound for recording in pair)
    if voice_workspace().front_end and stored and not model.representation.holds_vectors:
        st.caption(
            "The workspace has no audio for these two. Upload or record some to put it through a "
            "channel, and to see its spectrogram and the stretches that carry the score."
        )
    explain_model(model)


def verdict_row(model: VoiceModel, verdict: Verdict, raw: float, pair: Pair) -> None:
    words, plot = st.columns(2, gap="medium")
    with words:
        numbers = st.columns([3, 2, 2])
        llr = None if verdict.llr is None else f"{verdict.llr:+.2f}"
        about = "The natural log of how much likelier the score is from one speaker than from two."
        numbers[0].metric("Log-likelihood ratio", llr, help=about)
        about = "The cosine or, with a reference, its lead over the closer half, over their spread."
        numbers[1].metric("Score", f"{verdict.score:.3f}", help=about)
        if verdict.people >= FEWEST_PEOPLE:
            numbers[2].metric("Cosine", f"{raw:.3f}", help=f"Of {model.system.name}.")
        why = " ".join(["There is no ratio.", *map(text, verdict.withheld)])
        st.markdown(f"**{why if verdict.withheld else text(verdict.sentence)}**")
        warn_briefly(verdict.warnings[len(verdict.withheld) :])
        st.caption(f"{_labels(pair)} {NOT_EVIDENCE}")
    if model.ratios and verdict.llr is not None:
        figure = figures.place_figure(*model.ratios.fitted(verdict.people), verdict.unbounded)
        show(figure, "place", plot)


def _sounds(pair: Pair, explanation: Explanation) -> None:
    for column, recording, stretches, (side, colour) in zip(
        st.columns(2, gap="medium"), pair, explanation.stretches, figures.SIDES.items(), strict=True
    ):
        if recording.sound and stretches:
            show(figures.sound_figure(recording.sound, stretches, colour), f"{side}-sound", column)
        else:
            column.info(f"The workspace has only the statistics of {text(recording.name)}.")
    st.caption(
        "Blue stretches speak for one speaker and orange ones for two. With the whole "
        "recording's weights held fixed, each recording's shares sum to the cosine."
    )


def _components(model: VoiceModel, explanation: Explanation) -> None:
    left, right = st.columns(2, gap="medium")
    first, second = explanation.removed
    caption = (
        f"The bars sum to the cosine, {explanation.raw:.3f}; without compensation it is "
        f"{explanation.uncompensated.sum():.3f}. Compensation removed {first:.1%} and "
        f"{second:.1%} of the two vectors' squared lengths, and the removed parts have a "
        f"cosine of {explanation.removed_cosine:.2f}."
    )
    show(figures.component_figure(explanation), "shares", left, caption)
    if explanation.part == "component":
        figure = figures.weights_figure(explanation.weights, model.model.ubm.weights)
        show(figure, "weights", right)
        right.caption(
            "How much each recording uses each component, which depends on what was said. "
            "A component counts only as far as both use it."
        )


def _labels(pair: Pair) -> str:
    first, second = (recording.speaker for recording in pair)
    if first is None or second is None:
        return ""
    return f"The workspace's labels say {'one speaker' if first == second else 'two speakers'}."
