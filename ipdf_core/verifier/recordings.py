"""A recording as a workspace's model represents it, whether it is new or one of the workspace's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.cepstra import HOP_SECONDS
from ipdf_core.frontend.features import Cepstra
from ipdf_core.frontend.quality import length_faults, signal_faults
from ipdf_core.io.audio.calls import read_voice
from ipdf_core.io.audio.reading import read_header
from ipdf_core.models.statistics import Statistics
from ipdf_core.models.vectors import Vectors
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.verifier.ratios.analysis import Analysed, analyse
from ipdf_core.verifier.ratios.plain import best_representation
from ipdf_core.workspace.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Sound:
    audio: Audio  # at the front end's rate
    frames: Array  # (T, D), of speech
    speech: Array  # (all,) bool: which 10 ms frames those are


@dataclass(frozen=True, eq=False)
class Recording:
    name: str
    statistics: Any  # one row of the representation in use: statistics, or a vector
    faults: tuple[str, ...] = ()
    speaker: str | None = None  # where it is one of the workspace's own
    sound: Sound | None = None
    analysis: Analysed | None = None  # where its audio is at hand

    @property
    def warnings(self) -> list[str]:
        return [f"{self.name} {fault}" for fault in self.faults]


def require_extractor(workspace: Workspace) -> None:
    if workspace.extractor is None:
        raise InputError(
            f"This workspace was made from {workspace.kind}, so it cannot analyse audio. Use its "
            "own utterances, or a workspace that was trained on recordings."
        )


def from_audio(workspace: Workspace, audio: Audio, name: str, with_sound: bool = True) -> Recording:
    """What is not speech is refused."""
    require_extractor(workspace)
    chosen = best_representation(workspace)
    analysis = analyse(chosen, audio, name)
    faults = length_faults(analysis.seconds) + signal_faults(audio, analysis.bandwidth)
    sound = None
    if with_sound and isinstance(chosen.extractor, Cepstra):
        front_end = chosen.extractor.front_end
        resampled = audio.at_rate(front_end.rate)
        sound = Sound(resampled, *front_end.analyse(resampled))
    return Recording(name, analysis.plain, tuple(faults), sound=sound, analysis=analysis)


def from_row(workspace: Workspace, row: int, with_sound: bool = False) -> Recording:
    """The stored data always count. Audio that is there, and still gives them, is used too."""
    name, speaker = workspace.utterances.iloc[row][["id", "speaker"]]
    data = best_representation(workspace).data[[row]]
    frames = float(workspace.own.data[[row]].counts.sum())
    faults = length_faults(frames * HOP_SECONDS) if workspace.front_end else []
    stored = Recording(name, data, tuple(faults), speaker)
    if not workspace.front_end or (audio := workspace.audio(row)) is None:
        return stored
    fresh = from_audio(workspace, audio, name, with_sound)
    if not np.allclose(_numbers(fresh.statistics), _numbers(data), atol=0.05):
        return replace(stored, faults=(*faults, "has changed since training, so it is not shown."))
    return replace(fresh, statistics=data, speaker=speaker)


def _numbers(data: Statistics | Vectors) -> Array:
    return data.values if isinstance(data, Vectors) else data.counts


def named(workspace: Workspace, name: str, channel: int | None = None) -> Recording:
    """A file, or failing that the workspace's utterance with this id, whose side is settled."""
    if not Path(name).exists():
        rows = np.flatnonzero(workspace.utterances["id"] == name)
        if not len(rows):
            raise InputError(f"{name} is neither a file nor the id of a workspace's utterance.")
        return from_row(workspace, int(rows[0]))
    require_extractor(workspace)
    fresh = from_audio(workspace, read_voice(Path(name), channel, name), name, with_sound=False)
    return replace(fresh, speaker=training_speaker(workspace, Path(name), channel))


def training_speaker(workspace: Workspace, file: Path, channel: float | None) -> str | None:
    """Who speaks on that side of it, if it is one of the workspace's training recordings."""
    rows = _training_files(workspace.own)
    rows = rows[rows["path"] == str(file.resolve())]
    if len(rows) and pd.notna(channel) and read_header(file).channels > 1:
        rows = rows[rows["channel"].isna() | (rows["channel"] == channel)]
    return rows["speaker"].iloc[0] if rows["speaker"].nunique() == 1 else None


@memoised()
def _training_files(own: Representation) -> pd.DataFrame:
    rows = own.utterances.query("split == 'train'")
    return rows.reindex(columns=["path", "channel", "speaker"]).drop_duplicates()


def stacked(recordings: Sequence[Recording]) -> Any:
    return recordings[0].statistics.joined([recording.statistics for recording in recordings])
