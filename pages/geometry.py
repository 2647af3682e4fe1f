"""Geometry: many speaker recognisers are one inner product after one projection."""

import streamlit as st

from pages.widgets.common import controls
from pages.widgets.common.shell import page
from pages.widgets.geometry.lessons import inner_product, projection, vector
from pages.widgets.geometry.world import errors, recognisers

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
