"""A recording that a visitor has pointed at, and what the open workspace makes of it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.channels.simulator import Degraded, Simulator
from ipdf_core.io.audio.calls import from_zero, read_voice, side_names, sides_of
from ipdf_core.verifier.recordings import Recording, from_audio, from_row
from pages.widgets.common import controls
from pages.widgets.common.markup import text
from pages.widgets.common.uploads import Upload
from pages.widgets.voices.model import voice_model, voice_workspace

MAX_MINUTES = 5
CLEAN = "clean"


def _model() -> tuple[Path, str]:
    return voice_workspace().folder, voice_workspace().revision


@dataclass(frozen=True)
class Take:
    """It keys caches that all visitors share. A path lies among one browser's own uploads."""

    name: str
    place: Path | int  # a file, or a row of the workspace
    channel: str = CLEAN  # the simulated one
    side: int | None = None  # of a call, from 0
    model: tuple[Path, str] = field(default_factory=_model)

    @property
    def stored_row(self) -> int | None:
        """Where the workspace holds this very recording."""
        return self.place if isinstance(self.place, int) and self.channel == CLEAN else None

    @st.cache_resource(max_entries=8, ttl="1h", show_spinner="Reading the recording")
    def sound(self) -> Degraded | None:
        """None for an utterance of which the workspace has only the statistics."""
        place = self.place
        audio = self._read(place) if isinstance(place, Path) else voice_workspace().audio(place)
        simulator = Simulator().for_trials()
        return simulator.degrade(audio, self.channel, utterance=self.name) if audio else None

    @st.cache_resource(max_entries=16, ttl="1h", show_spinner="Analysing the recording")
    def recording(self) -> Recording:
        model = voice_model()
        if self.stored_row is not None:
            return from_row(model, self.stored_row, with_sound=True)
        return from_audio(model, self.audio(), self.name, with_sound=True)

    @st.cache_resource(max_entries=2000, ttl="1h", show_spinner=False)
    def without_sound(self) -> Recording | str:
        """Small enough to keep hundreds of. A string says why the take is of no use."""
        try:
            return from_audio(voice_model(), self.audio(), self.name)
        except InputError as error:
            return error.for_page

    def statistics(self) -> Any:
        """One row of the workspace's own representation, whichever one gives the verdict."""
        own = voice_workspace().representation()
        if self.stored_row is not None:
            return own.data[[self.stored_row]]
        return own.extract(self.audio(), self.name)

    def _read(self, path: Path) -> Audio:
        audio = read_voice(path, self.side, self.name, end=60 * MAX_MINUTES + 1)
        if audio.seconds > 60 * MAX_MINUTES:
            raise InputError(
                f"{self.name} is longer than {MAX_MINUTES} minutes. Cut it, or use the ipdf "
                "command."
            )
        return audio

    def audio(self) -> Audio:
        if (sound := self.sound()) is None:
            raise InputError(f"The workspace has no audio of {self.name}. Upload a recording.")
        return sound.audio


def chosen_side(upload: Upload, key: str) -> Take:
    """The choice is in the URL under the file's digest, so that no other call inherits it."""
    if not (sides := sides_of(upload.path)):
        return Take(upload.name, upload.path)
    titles = dict(zip((side + 1 for side in sides), side_names(sides), strict=True))
    label, key = f"Side of {text(upload.name)}", f"{key}_side_{upload.path.name[:8]}"
    side = controls.switch(
        label, titles, key, None, format_func=titles.get, label_visibility="visible"
    )
    return Take(upload.name, upload.path, side=from_zero(side))
