"""Putting the two recordings through simulated channels, to see what compensation is for."""

from dataclasses import replace

import streamlit as st

from ipdf_core.frontend.channels.kinds import KINDS
from ipdf_core.lessons.channel_trial import ChannelTrial, channel_trial
from ipdf_core.study.figures.voices import channel_figure
from pages.widgets.common import controls, session
from pages.widgets.common.markup import text
from pages.widgets.common.shell import show
from pages.widgets.voices.input import play
from pages.widgets.voices.model import is_network_alone
from pages.widgets.voices.takes import CLEAN, Take


def through_channel(take: Take, key: str) -> Take:
    """Draw the choice of a channel and a player, if the take has audio.

    A kind of channel has one room and one level of noise, so two sides can share it.
    """
    if take.sound() is None:
        return take
    chooser, player = st.columns([2, 3], vertical_alignment="bottom")
    about = "\n".join(f"- **{name}.** {kind.summary}" for name, kind in KINDS.items())
    channel = controls.select("Simulated channel", KINDS, f"{key}_channel", on=chooser, help=about)
    take = replace(take, channel=channel)
    if sound := take.sound():
        with player:
            play(sound.audio)
        if channel != CLEAN:
            st.caption(text(f"Simulated: {sound.description}."))
    return take


def what_compensation_buys(first: Take, second: Take) -> None:
    if first.channel == second.channel == CLEAN or is_network_alone():
        return
    trial = _trial(first, second)
    words, plot = st.columns(2, gap="medium", vertical_alignment="center")
    colours = session.colours(each.name for each in trial.systems)
    show(channel_figure(trial, list(colours.values())), "channel", plot)
    with words:
        st.markdown(f"**With and without compensation.** {trial.sentence}")
        st.caption(
            "A channel on one side hides a speaker. The same channel on both sides makes strangers "
            "alike. Compensation can undo only the kinds of channel that training heard. One pair "
            "proves little: **What breaks it?** counts the errors over many."
        )


@st.cache_resource(max_entries=64, ttl="1h", show_spinner="Scoring with and without compensation")
def _trial(first: Take, second: Take) -> ChannelTrial:
    sides = [[replace(t, channel=CLEAN).statistics(), t.statistics()] for t in (first, second)]
    return channel_trial(session.workspace().own, *(rows[0].joined(rows) for rows in sides))
