"""The choice of detection cost, which every page and the URL share."""

from typing import Any

import streamlit as st

from ipdf_core.evaluation.costs import DEFAULT_COST, PRESETS, Cost

_OWN = "own"
_LABELS = {
    "sre06": "NIST SRE 2006 (the paper's)",
    "sre10": "NIST SRE 2010",
    "sre18": "NIST SRE 2018",
    "voxceleb": "VoxCeleb",
    "voxsrc": "VoxSRC",
    _OWN: "Own costs",
}
_FORMULA = r"""What errors cost at the best threshold, over the cost of ignoring the scores.

$$\mathrm{minDCF}=\min_\theta\frac{C_\mathrm{miss}\,p\,P_\mathrm{miss}(\theta)
+C_\mathrm{fa}(1-p)P_\mathrm{fa}(\theta)}{\min(C_\mathrm{miss}\,p,\ C_\mathrm{fa}(1-p))}$$"""
_KEPT: dict[str, Any] = {"bind": "query-params", "persist_state": "session"}


def cost_picker() -> Cost:
    """Draws in the current container; free costs open beneath the presets."""
    names = [*PRESETS, _OWN]
    name = st.selectbox(
        "Detection cost",
        names,
        names.index(DEFAULT_COST),
        format_func=lambda name: _LABELS.get(name, name),
        help=_FORMULA,
        key="cost",
        **_KEPT,
    )
    if name != _OWN:
        return PRESETS[name]
    return Cost(
        _number("Target prior", "p_target", 0.01, most=0.999999, step=0.005),
        _number("Cost of a miss", "c_miss", 1.0),
        _number("Cost of a false alarm", "c_fa", 1.0),
    )


def _number(label: str, key: str, value: float, most: float = 1e6, step: float = 1.0) -> float:
    return st.number_input(label, 1e-6, most, value, step, format="%g", key=key, **_KEPT)
