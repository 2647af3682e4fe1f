"""Where each recording comes from."""

from collections.abc import Sequence
from enum import StrEnum

import streamlit as st

from pages.widgets.common import address, controls
from pages.widgets.common.view import Query
from pages.widgets.voices.model import voice_workspace


class Origin(StrEnum):
    WORKSPACE = "workspace"
    UPLOAD = "upload"
    MICROPHONE = "microphone"


class Pick:
    """`?key=ID` names an utterance, and `?key_from=upload` any other origin.

    The origin is None until the visitor chooses, and where this workspace cannot honour it.
    """

    def __init__(self, key: str) -> None:
        self.key, self.utterance = key, address.view().word(key) or None
        usual = Origin.WORKSPACE if self.utterance else ""
        said = address.view().word(
            f"{key}_from", usual if _possible(Origin.WORKSPACE) else Origin.UPLOAD
        )
        self.origin = next((each for each in Origin if each == said and _possible(each)), None)
        self.is_own = self.origin in (Origin.UPLOAD, Origin.MICROPHONE)

    def choose(self, origin: Origin | None, utterance: str | None = None) -> None:
        named = utterance or self.utterance
        implied = origin is None or (named and origin == Origin.WORKSPACE)
        source = {f"{self.key}_from": [] if implied else [str(origin)]}
        address.choose(**source, **{self.key: [named] if named else []})

    def switch(self, label: str, origins: Sequence[Origin], example: bool) -> Origin | None:
        """Draw the choice. Only an `example` takes the workspace without being asked."""
        offered = [origin for origin in origins if _possible(origin)]
        chosen = self.origin or (Origin.WORKSPACE if example else None)
        chosen = chosen if chosen in offered else None
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{label}**", width="content")
            look = controls.SWITCH | controls.driven(f"{self.key}_origin", chosen, self.choose)
            st.segmented_control(f"{label}: source", offered, format_func=str.capitalize, **look)
        return chosen


def link_to_pair(enroll: str, test: str) -> dict[str, list[str]]:
    """The query that opens two of the workspace's utterances, as they were recorded."""
    plain: Query = dict.fromkeys(("enroll_from", "test_from", "enroll_channel", "test_channel"), ())
    return address.view().choosing(enroll=[enroll], test=[test], **plain).query()


def _possible(origin: Origin | None) -> bool:
    workspace = voice_workspace()
    return bool(len(workspace.utterances) if origin == Origin.WORKSPACE else workspace.extractor)
