"""Geometry: many speaker recognisers are one inner product after one projection."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ipdf_core.lessons.geometry import MAX_FRAMES, SWAPPED, adaptation, projections, weightings
from ipdf_core.lessons.world import MAX_RANK, NUISANCE_RANK, SPEAKERS, world
from ipdf_core.scoring.catalogue import parse_product
from ipdf_core.scoring.compensations import COMPENSATIONS
from ipdf_core.study.figures import geometry as figures
from ipdf_core.study.figures.scores import det_figure
from pages.widgets.common import controls, session
from pages.widgets.common.shell import page, show

_FRAMES = (0, 1, 2, 5, 10, 20, 50, 100, 200, 500, MAX_FRAMES)
_RELEVANCES = (0, 0.1, 1, 2, 4, 8, 16, 32, 64, 128)
_SHARE = "How much of the speech falls to component 1. The other components share the rest."
_SYSTEMS = ("gm/none/none", "kl-kernel/nap/nap", "gm/nap/nap")
_LENGTHS = (25, 50, 100, 200, 400, 800, 1600)
_DRAWN = 4  # speakers
_RECOGNISERS = {
    "GMM supervector SVM with NAP (its kernel)": "kl-kernel/nap/nap",
    "Joint factor analysis, linear scoring": "q/jfa/fa",
    "KL divergence with factor analysis": "kl/fa/fa",
    "GLDS kernel": "glds/matched/matched",
    "Fisher kernel": "fisher/matched/matched",
    "The paper's fast system": "gm/nap/nap",
}


def vector(dimensions: int) -> None:
    row = st.columns([1, 1, 2], gap="large", vertical_alignment="center")
    frames = controls.steps("Frames of speech", _FRAMES, "frames", 50, row[0])
    relevance = controls.steps("Relevance factor $r$", _RELEVANCES, "r", 4, row[1])
    row[2].latex(r"d_c = \frac{N_c}{N_c + r}\,(\bar x_c - m_c), \qquad \lambda_c = \frac{N_c}{T}")
    example = adaptation(dimensions, frames, relevance)
    left, right = st.columns([3, 2], gap="large")
    _diagram(figures.adaptation_figure(example), f"adaptation-{dimensions}d", left)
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
    _diagram(figures.orthogonal_figure(example), f"orthogonal-{dimensions}d", left)
    left.markdown(
        r"**Orthogonal: $Pd = d - U\hat a$.** Grow the metric's ellipse around $d$ until it "
        r"touches U, and subtract that point. Nuisance projection (NAP) and factor "
        r"analysis (FA) are this one operation, with $w$ or $\lambda$ as the metric. "
        + ("**Here they coincide.**" if gap < 1e-3 else r"Set $\lambda_1 = w_1$ and they meet.")
    )
    _diagram(figures.oblique_figure(example), f"oblique-{dimensions}d", right)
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
    _diagram(figures.metrics_figure(example), f"metrics-{dimensions}d", left)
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


def _diagram(figure: go.Figure, key: str, on: DeltaGenerator) -> None:
    room = on.container(height=figures.HEIGHT, border=False, key=f"room-{key}")
    show(figure, key, room, height="stretch")


def _share(label: str, key: str, value: float, on: DeltaGenerator) -> float:
    return controls.slider(label, key, 0.1, 0.9, value, on, step=0.05, help=_SHARE)


def errors(dimensions: int) -> None:
    row = st.columns(3, gap="large")
    strength = controls.slider("Nuisance strength", "strength", 0.0, 3.0, 1.0, row[0], step=0.25)
    frames = controls.steps("Frames in an utterance", _LENGTHS, "length", 400, row[1])
    label = f"Rank removed (the true U has {NUISANCE_RANK})"
    rank = controls.slider(label, "rank", 0, MAX_RANK, NUISANCE_RANK, row[2])
    made = world(strength, frames, rank)
    before, after = (made.coordinates(compensation, _DRAWN) for compensation in ("none", "nap"))
    reach = 1.1 * np.abs([before, after]).max(axis=(0, 1, 2))
    if dimensions == 3:
        panel, plot = st.columns([6, 4], gap="medium")
        _diagram(figures.moves_figure(before, after, reach), "moves-3d", panel)
    else:
        left, right, plot = st.columns([3, 3, 4], gap="medium")
        left.markdown("**Before** projection")
        show(figures.speakers_figure(before, reach), "before-2d", left)
        right.markdown("**After** projection (`nap`)")
        show(figures.speakers_figure(after, reach), "after-2d", right)
    results = [made.trials(name) for name in _SYSTEMS]
    figure = det_figure(results, session.colours(_SYSTEMS))
    show(figure.update_layout(height=figures.HEIGHT + 10, margin={"t": 5}), "synthetic-det", plot)
    rates = ", ".join(f"`{result.name}` {result.curve.eer:.1%}" for result in results)
    st.markdown(
        f"**Equal error rates:** {rates}. Each utterance of {SPEAKERS} synthetic speakers is "
        f"$m + Vb + Ua$ plus the noise of its frames; {_DRAWN} speakers are drawn, a colour each. "
        "Sessions smear each along U, until the projection removes it. "
        "Too low a rank leaves nuisance in. Past the true rank, the surplus directions lie mostly "
        "in V, as in an overtrained U, and take the speaker with them."
    )


def recognisers(dimensions: int) -> None:
    """The same at any number of dimensions."""
    st.latex(
        r"\Large \text{score}(x, y) = (\,\underbrace{P_x}_{\text{projection}}\;"
        r"\underbrace{d_x}_{\text{supervector}})^\top \underbrace{W}_{\text{weights}}"
        r"\,(P_y\, d_y)"
    )
    rows = ["| Recogniser | System | Inner product | Projection |", "|---|---|---|---|"]
    for title, name in _RECOGNISERS.items():
        product = parse_product(name)
        form, enroll, test = product.form, product.enroll, product.test
        sides = {"": enroll} if enroll == test else {"*Enrolment.* ": enroll, "*Test.* ": test}
        kept_of = " ".join(side + COMPENSATIONS[kind].sentence for side, kind in sides.items())
        rows.append(f"| **{title}** | `{name}` | ${form.formula}$ | {kept_of} |")
    st.markdown("\n".join(rows))
    st.caption(
        r"$\Sigma$ is the UBM's variances, which lessons 2 and 3 set to 1; $\Gamma$ and $\Phi$ are "
        "learnt diagonals. Paper's tables scores all of these on real speech."
    )


_LESSONS = {
    "1 · Speech becomes a vector": vector,
    "2 · One projection": projection,
    "3 · One inner product": inner_product,
    "4 · Fewer errors": errors,
    "5 · Many recognisers": recognisers,
}
_DIMENSIONS = {"2-D": 2, "3-D": 3}

with page("Geometry", "What is a projection under a metric? All data here are synthetic."):
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            "To compare two voices, make each a vector $d$, project the nuisance away with $P$, "
            r"and take a weighted inner product: $(P d_x)^\top W (P d_y)$.",
            width="stretch",
        )
        dimensions = _DIMENSIONS[controls.switch("Dimensions", _DIMENSIONS, "space")]
    controls.tabbed(_LESSONS, "lesson", dimensions)
