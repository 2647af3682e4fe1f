"""Where each recording comes from."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import streamlit as st

from pages.widgets.common import address, controls
from pages.widgets.voices.model import voice_workspace


class Origin(StrEnum):
    WORKSPACE = "workspace"
    UPLOAD = "upload"
    MICROPHONE = "microphone"


@dataclass(frozen=True)
class Pick:
    """`?key=ID` names an utterance, and `?key_from=upload` any other origin."""

    key: str
    origin: Origin | None = None  # None until the visitor chooses
    utterance: str | None = None

    @property
    def is_own(self) -> bool:
        return self.origin in (Origin.UPLOAD, Origin.MICROPHONE)

    def choose(self, origin: Origin | None, utterance: str | None = None) -> None:
        named = utterance or self.utterance
        implied = origin is None or (named and origin == Origin.WORKSPACE)
        address.choose(
            **{
                self.key: [named] if named else [],
                f"{self.key}_from": [] if implied else [str(origin)],
            }
        )

    def switch(self, label: str, origins: Sequence[Origin], example: bool) -> Origin | None:
        """Draw the choice. Only an `example` takes the workspace without being asked."""
        key = f"{self.key}_origin"
        offered = [origin for origin in origins if _possible(origin)]
        chosen = self.origin or (Origin.WORKSPACE if example else None)
        chosen = chosen if chosen in offered else None
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{label}**", width="content")
            st.segmented_control(
                f"{label}: source",
                offered,
                persist_state="session",
                format_func=str.capitalize,
                required=True,
                label_visibility="collapsed",
                key=controls.showing(key, chosen),
                on_change=lambda: self.choose(st.session_state[key]),
            )
        return chosen


def picked(key: str) -> Pick:
    """An origin lapses where this workspace cannot honour it."""
    utterance = address.view().word(key) or None
    said = address.view().word(f"{key}_from", Origin.WORKSPACE if utterance else "")
    origin = next((each for each in Origin if each == said and _possible(each)), None)
    return Pick(key, origin, utterance)


def link_to_pair(enroll: str, test: str) -> dict[str, list[str]]:
    """The query that opens two of the workspace's utterances, as they were recorded."""
    plain: dict[str, list[str]] = {
        f"{side}_{what}": [] for side in ("enroll", "test") for what in ("from", "channel")
    }
    return address.view().choosing(enroll=[enroll], test=[test], **plain).query()


def _possible(origin: Origin | None) -> bool:
    workspace = voice_workspace()
    return bool(len(workspace.utterances) if origin == Origin.WORKSPACE else workspace.extractor)
