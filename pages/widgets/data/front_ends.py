"""Asking for a network's front end, where its files do not show it."""

from typing import Any

import streamlit as st

from ipdf_core.io.networks.front_ends import FRONT_ENDS, FrontEndChoice

_RATES = (8000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000)


def front_end_fields(disabled: bool = False) -> FrontEndChoice:
    left, right = st.columns(2)
    optional: dict[str, Any] = {"index": None, "placeholder": "As it shows", "disabled": disabled}
    about = "Needed only where its files do not show its maker."
    maker = left.selectbox("Its front end", list(FRONT_ENDS), help=about, **optional)
    about = "The sample rate that it was trained at, where its files do not state it."
    rate = right.selectbox("Its rate, in Hz", _RATES, help=about, **optional)
    return FrontEndChoice(maker, rate)
