"""What Two voices says about a pair."""

import streamlit as st

from ipdf_core.study.figures import voices as figures
from ipdf_core.verifier.recordings import Recording
from ipdf_core.verifier.verification import Explanation, Verdict
from ipdf_core.verifier.verifier import NOT_EVIDENCE, Verifier
from pages.widgets.common import systems
from pages.widgets.common.markup import text, warn_briefly
from pages.widgets.common.shell import show
from pages.widgets.voices.model import is_network_alone, voice_workspace

Pair = tuple[Recording, Recording]


def causes(verifier: Verifier, pair: Pair, explanation: Explanation) -> None:
    if any(explanation.stretches):
        _sounds(pair, explanation)
    if not is_network_alone():
        _components(verifier, explanation)
    if voice_workspace().front_end and not any(recording.analysis for recording in pair):
        st.caption(
            "The workspace has no audio for these two. Upload or record some to put it through a "
            "channel, and to see its spectrogram and the stretches that carry the score."
        )
    systems.explain(verifier.system)


def verdict_row(verifier: Verifier, verdict: Verdict, raw: float, pair: Pair) -> None:
    words, plot = st.columns(2, gap="medium")
    with words:
        numbers = st.columns([3, 2, 2])
        llr = None if verdict.llr is None else f"{verdict.llr:+.2f}"
        about = "Natural log. Calibrated on held-out training speakers and simulated channels."
        numbers[0].metric("Log-likelihood ratio", llr, help=about)
        numbers[1].metric("Score", f"{verdict.score:.2f}", help=f"Of {verifier.system.text()}.")
        numbers[2].metric("Raw score", f"{raw:.3f}", help="The cosine, before normalisation.")
        st.markdown(f"**{text(verdict.sentence)}** {verdict.place}")
        warn_briefly([] if verdict.withheld else verdict.warnings)
        st.caption(f"{_labels(pair)} {NOT_EVIDENCE}")
    if (fitted := verifier.calibration) is None:
        plot.info(text(verifier.why_uncalibrated))
    elif (place := verdict.equivalent) is not None:
        show(figures.place_figure(*fitted.fitted_scores, place), "place", plot)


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
        "recording's weights held fixed, each recording's shares sum to the raw score."
    )


def _components(verifier: Verifier, explanation: Explanation) -> None:
    left, right = st.columns(2, gap="medium")
    first, second = explanation.removed
    caption = (
        f"The bars sum to the raw score, {explanation.raw:.3f}; without compensation it is "
        f"{explanation.uncompensated.sum():.3f}. Compensation removed {first:.1%} and "
        f"{second:.1%} of the two vectors' squared lengths, and the removed parts have a "
        f"cosine of {explanation.removed_cosine:.2f}."
    )
    show(figures.component_figure(explanation), "shares", left, caption)
    if explanation.part == "component":
        figure = figures.weights_figure(explanation.weights, verifier.model.ubm.weights)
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
