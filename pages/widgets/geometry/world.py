"""The last two lessons: what the projection is worth, and the recognisers that it describes."""

import numpy as np
import streamlit as st

from ipdf_core.lessons.world import MAX_RANK, NUISANCE_RANK, SPEAKERS, world
from ipdf_core.scoring.catalogue import parse_product
from ipdf_core.scoring.compensations import COMPENSATIONS
from ipdf_core.study.figures.det import det_figure
from ipdf_core.study.figures.geometry import HEIGHT, speakers_figure
from pages.widgets.common import controls, session
from pages.widgets.common.shell import show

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


def errors(dimensions: int) -> None:
    row = st.columns(3, gap="large")
    strength = controls.slider("Nuisance strength", "strength", 0.0, 3.0, 1.0, row[0], step=0.25)
    frames = controls.steps("Frames in an utterance", _LENGTHS, "length", 400, row[1])
    label = f"Rank removed (the true U has {NUISANCE_RANK})"
    rank = controls.slider(label, "rank", 0, MAX_RANK, NUISANCE_RANK, row[2])
    made = world(strength, frames, rank)
    views = {
        "**Before** projection": made.coordinates("none", _DRAWN),
        "**After** projection (`nap`)": made.coordinates("nap", _DRAWN),
    }
    reach = 1.1 * np.abs(list(views.values())).max(axis=(0, 1, 2))
    *panels, plot = st.columns([3, 3, 4], gap="medium")
    for panel, key, (title, points) in zip(panels, ("before", "after"), views.items(), strict=True):
        panel.markdown(title)
        show(speakers_figure(points[..., :dimensions], reach), f"{key}-{dimensions}d", panel)
    results = [made.trials(name) for name in _SYSTEMS]
    figure = det_figure(results, session.colours(_SYSTEMS))
    show(figure.update_layout(height=HEIGHT + 10, margin={"t": 5}), "synthetic-det", plot)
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
