"""A recording that a visitor has pointed at, and what the open workspace makes of it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.channels.simulator import Degraded, Simulator
from ipdf_core.io.audio.calls import read_voice
from ipdf_core.verifier.recordings import Recording, from_audio, from_row
from pages.widgets.common.uploads import Upload
from pages.widgets.voices.model import voice_workspace

MAX_MINUTES = 5
CLEAN = "clean"


@dataclass(frozen=True)
class Take:
    """It keys caches that all visitors share. A path lies among one browser's own uploads."""

    model: tuple[Path, str]  # the workspace's folder and revision
    name: str
    place: Path | int  # a file, or a row of the workspace
    channel: str = CLEAN  # the simulated one
    side: int | None = None  # of a call, from 0

    @classmethod
    def of_upload(cls, upload: Upload) -> "Take":
        return cls(_model(), upload.name, upload.path)

    @classmethod
    def of_row(cls, row: int) -> "Take":
        return cls(_model(), voice_workspace().utterances["id"].iloc[row], row)

    @property
    def as_recorded(self) -> "Take":
        return replace(self, channel=CLEAN)

    @property
    def stored_row(self) -> int | None:
        """Where the workspace holds this very recording."""
        return self.place if isinstance(self.place, int) and self.channel == CLEAN else None

    def sound(self) -> Degraded | None:
        """None for an utterance of which the workspace has only the statistics."""
        return _sound(self)

    def recording(self) -> Recording:
        return _recording(self)

    def without_sound(self) -> Recording | str:
        """Small enough to keep hundreds of. A string says why the take is of no use."""
        return _without_sound(self)

    def statistics(self) -> Any:
        """One row of the workspace's own representation, whichever one gives the verdict."""
        workspace = voice_workspace()
        if self.stored_row is not None:
            return workspace.own.data[[self.stored_row]]
        return workspace.representation().extract(_audio(self), self.name)


def _model() -> tuple[Path, str]:
    return voice_workspace().folder, voice_workspace().revision


def _read(path: Path, side: int | None, name: str) -> Audio:
    audio = read_voice(path, side, name, end=60 * MAX_MINUTES + 1)
    if audio.seconds > 60 * MAX_MINUTES:
        raise InputError(
            f"{name} is longer than {MAX_MINUTES} minutes. Cut it, or use the ipdf command."
        )
    return audio


def _audio(take: Take) -> Audio:
    if (sound := take.sound()) is None:
        raise InputError(f"The workspace has no audio of {take.name}. Upload a recording.")
    return sound.audio


@st.cache_resource(max_entries=8, ttl="1h", show_spinner="Reading the recording")
def _sound(take: Take) -> Degraded | None:
    place = take.place
    audio = (
        _read(place, take.side, take.name)
        if isinstance(place, Path)
        else voice_workspace().audio(place)
    )
    simulator = Simulator().for_trials()
    return simulator.degrade(audio, take.channel, utterance=take.name) if audio else None


@st.cache_resource(max_entries=16, ttl="1h", show_spinner="Analysing the recording")
def _recording(take: Take) -> Recording:
    workspace = voice_workspace()
    if take.stored_row is not None:
        return from_row(workspace, take.stored_row, with_sound=True)
    fresh = from_audio(workspace, _audio(take), take.name)
    if isinstance(take.place, int):
        return replace(fresh, speaker=workspace.utterances["speaker"].iloc[take.place])
    return fresh


@st.cache_resource(max_entries=2000, ttl="1h", show_spinner=False)
def _without_sound(take: Take) -> Recording | str:
    try:
        return from_audio(voice_workspace(), _audio(take), take.name, with_sound=False)
    except InputError as error:
        return error.for_page
