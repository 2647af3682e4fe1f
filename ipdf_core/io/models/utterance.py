"""What another toolkit keeps for one utterance."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ipdf_core.common.arrays import Array

Kind = Literal["features", "statistics", "embeddings"]


@dataclass(frozen=True, eq=False)
class Utterance:
    id: str
    values: Array  # frames (T, D), sums (C, D) or an embedding (D,)
    counts: Array | None = None  # (C,), with sums
    about: Mapping[str, str] = field(default_factory=dict)  # speaker, session, sex and split
    speech: Array | None = None  # (T,) bool, where the toolkit marks the frames to use
    is_bare: bool = False  # an array with no id of its own, which may be a stack of utterances

    @property
    def speaker(self) -> str:
        return self.about.get("speaker", "")

    @property
    def kind(self) -> Kind:
        if self.counts is not None:
            return "statistics"
        return "features" if self.values.ndim == 2 else "embeddings"
