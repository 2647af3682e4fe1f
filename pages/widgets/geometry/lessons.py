"""The first three lessons: an utterance is a vector, compensation projects it, weights compare."""

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ipdf_core.lessons.adaptation import MAX_FRAMES, adaptation
from ipdf_core.lessons.projections import projections
from ipdf_core.lessons.weightings import SWAPPED, weightings
from ipdf_core.study.figures import geometry as figures
from pages.widgets.common import controls
from pages.widgets.common.shell import show

_FRAMES = (0, 1, 2, 5, 10, 20, 50, 100, 200, 500, MAX_FRAMES)
_RELEVANCES = (0, 0.1, 1, 2, 4, 8, 16, 32, 64, 128)
_SHARE = "How much of the speech falls to component 1. The other components share the rest."


def vector(dimensions: int) -> None:
    row = st.columns([1, 1, 2], gap="large", vertical_alignment="center")
    frames = controls.steps("Frames of speech", _FRAMES, "frames", 50, row[0])
    relevance = controls.steps("Relevance factor $r$", _RELEVANCES, "r", 4, row[1])
    row[2].latex(r"d_c = \frac{N_c}{N_c + r}\,(\bar x_c - m_c), \qquad \lambda_c = \frac{N_c}{T}")
    example = adaptation(dimensions, frames, relevance)
    left, right = st.columns([3, 2], gap="large")
    show(figures.adaptation_figure(example), f"adaptation-{dimensions}d", left)
    left.markdown(
        "**Speech pulls a model of everyone towards one speaker.** Each component of the "
        "universal background model (UBM) stands for a kind of sound. Its mean $m_c$ moves "
        r"towards the mean $\bar x_c$ of the $N_c$ frames it claims: half way when $N_c = r$."
    )
    show(figures.supervector_figure(example), "supervector", right)
    right.markdown(
        "**End to end, the moves are the supervector $d$.** A rare sound's part is unreliable, "
        r"so each component's share $\lambda_c$ of the $T$ frames is kept too."
    )


def projection(dimensions: int) -> None:
    row = st.columns(3, gap="large")
    ubm = _share("The UBM's weight $w_1$", "w", 0.5, row[0])
    own = _share(r"The utterance's weight $\lambda_1$", "own", 0.2, row[1])
    degrees = controls.slider("Direction of U", "angle", 0, 50, 20, row[2], step=5, format="%d°")
    example = projections(dimensions, ubm, own, degrees)
    gap = np.linalg.norm(example.fits["nap"].result - example.fits["fa"].result)
    left, right = st.columns(2, gap="large")
    show(figures.orthogonal_figure(example), f"orthogonal-{dimensions}d", left)
    left.markdown(
        r"**Orthogonal: $Pd = d - U\hat a$.** Grow the metric's ellipse around $d$ until it "
        r"touches U, and subtract that point. Nuisance projection (NAP) and factor "
        r"analysis (FA) are this one operation, with $w$ or $\lambda$ as the metric. "
        + ("**Here they coincide.**" if gap < 1e-3 else r"Set $\lambda_1 = w_1$ and they meet.")
    )
    show(figures.oblique_figure(example), f"oblique-{dimensions}d", right)
    right.markdown(
        r"**Oblique: $d \approx U\hat a + V\hat b$.** Joint factor analysis (JFA) slides "
        "along U until it meets V. "
        + (
            "In two dimensions the fit is exact, so no metric matters; try three."
            if dimensions == 2
            else "The metric picks the nearest point in their plane. `jfa` drops all that lies "
            "off the plane, and `oblique` keeps it."
        )
    )


def inner_product(dimensions: int) -> None:
    row = st.columns(3, gap="large")
    enroll = _share(r"The enrolment's weight $\lambda_{x,1}$", "x", 0.8, row[0])
    test = _share(r"The test's weight $\lambda_{y,1}$", "y", 0.3, row[1])
    ubm = _share("The UBM's weight $w_1$", "w", 0.5, row[2])
    example = weightings(dimensions, enroll, test, ubm)
    scores = example.scores
    left, right = st.columns(2, gap="large")
    show(figures.metrics_figure(example), f"metrics-{dimensions}d", left)
    left.markdown(
        r"**Every comparison is $\sum_c W_c\, d_{x,c}\, d_{y,c}$.** Only the weight differs: "
        r"$\lambda_y$ for linear scoring (`q`), $(\lambda_x + \lambda_y)/2$ for the KL "
        r"divergence (`kl`), $\sqrt{\lambda_x \lambda_y}$ for the geometric mean (`gm`), and "
        "$w$ for the supervector kernel (`kl-kernel`). Each ellipse is length 1 under one."
    )
    with right:
        show(figures.weights_figure(example), "weights")
        show(figures.scores_figure(example), "scores")
        agree = np.allclose([scores["kl"], scores["gm"]], scores["kl-kernel"], atol=1e-5)
        st.markdown(
            f"**Symmetrised `q` is `kl`:** the mean of {scores['q']:.3f} and {scores[SWAPPED]:.3f} "
            f"is {(scores['q'] + scores[SWAPPED]) / 2:.3f}.  \n"
            "**At the UBM's weights, `kl` and `gm` are `kl-kernel`:** "
            + (f"all three give {scores['gm']:.3f}." if agree else "set the three sliders alike.")
        )


def _share(label: str, key: str, value: float, on: DeltaGenerator) -> float:
    return controls.slider(label, key, 0.1, 0.9, value, on, step=0.05, help=_SHARE)
