"""The least that Streamlit can take: one plot of synthetic numbers, one table and one button."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

if st.button("Add"):
    st.session_state["lines"] = st.session_state.get("lines", 3) + 1
curves = np.sort(np.random.default_rng(1).random((st.session_state.get("lines", 3), 400)))
st.plotly_chart(go.Figure([{"y": curve} for curve in curves]))
st.dataframe(curves[:, :4])
