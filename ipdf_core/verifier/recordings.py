"""Recordings as a model represents them, whether they are new or a workspace's own."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.memo import memoised
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.cepstra import HOP_SECONDS
from ipdf_core.frontend.features import Cepstra
from ipdf_core.frontend.quality import length_faults, narrowness, signal_faults
from ipdf_core.frontend.speech import require_speech
from ipdf_core.io.audio.calls import read_voice
from ipdf_core.io.audio.reading import read_header
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.verifier.model import Reference, VoiceModel, Voices
from ipdf_core.verifier.windows import has_several_voices
from ipdf_core.workspace.ratios import seconds_of
from ipdf_core.workspace.training.originals import check_recordings
from ipdf_core.workspace.workspace import Workspace

_COLUMNS = ("names", "seconds", "narrow", "speakers", "several_voices")
TRY_TURNS = Remedy(
    "See who speaks when with: ipdf identify FILE --enroll KNOWN --turns",
    "See who speaks when under Turns, on Who is speaking.",
)


@dataclass(frozen=True, eq=False)
class Sound:
    audio: Audio  # at the front end's rate
    frames: Array  # (T, D), of speech
    speech: Array  # (all,) bool: which 10 ms frames those are


@dataclass(frozen=True, eq=False)
class Recording:
    name: str
    statistics: Any  # one row of the representation in use: statistics, or a vector
    seconds: float  # of speech
    narrow: float = 0.0
    faults: tuple[str, ...] = ()
    speaker: str | None = None  # where it is one of the workspace's own
    sound: Sound | None = None
    several_voices: bool = False

    @property
    def warnings(self) -> list[str]:
        return [f"{self.name} {fault}" for fault in self.faults]


@dataclass(frozen=True, eq=False)
class Recordings:
    """Many, with a row each. Pooled by speaker, they are voiceprints."""

    names: Array
    data: Any
    seconds: Array  # NaN for an embedding
    narrow: Array
    speakers: Array  # of the workspace's own, and otherwise None
    several_voices: Array
    warnings: dict[str, list[str]] = field(default_factory=dict)  # by name

    @classmethod
    def of(cls, recordings: Sequence[Recording]) -> "Recordings":
        rows = [
            cls.plain([each.name], each.statistics, each.seconds, each.narrow, each.speaker)
            for each in recordings
        ]
        several = np.array([each.several_voices for each in recordings])
        warnings = {each.name: each.warnings for each in recordings}
        return replace(cls.joined(rows), several_voices=several, warnings=warnings)

    @classmethod
    def plain(
        cls, names: Any, data: Any, seconds: Any = np.nan, narrow: Any = 0, speakers: Any = None
    ) -> "Recordings":
        """Each of the last three is one value, or one for each."""
        count = len(data)
        facts = (np.full(count, seconds, float), np.full(count, narrow, float))
        known = np.full(count, np.asarray(speakers, object))
        return cls(np.asarray(names, object), data, *facts, known, np.zeros(count, bool))

    @classmethod
    def joined(cls, parts: Sequence["Recordings"]) -> "Recordings":
        columns = {name: np.concatenate([vars(p)[name] for p in parts]) for name in _COLUMNS}
        warnings = {name: own for part in parts for name, own in part.warnings.items()}
        data = parts[0].data.joined([part.data for part in parts])
        return cls(data=data, warnings=warnings, **columns)

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, rows: Any) -> "Recordings":
        return replace(self, **{name: vars(self)[name][rows] for name in ("data", *_COLUMNS)})

    def pooled(self, labels: Sequence[str] | Array) -> "Recordings":
        """A row for each label, under its name."""
        codes, names = pd.factorize(np.asarray(labels, object))
        if len(names) == len(self):
            return replace(self, names=names, warnings={})
        groups = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
        seconds, narrow = np.bincount(codes, self.seconds), np.bincount(codes, self.narrow)
        known = self.speakers[[rows[0] for rows in groups]]
        return self.plain(
            names, self.data.pooled(groups), seconds, narrow / np.bincount(codes), known
        )

    @memoised(1)
    def voices(self, model: VoiceModel) -> Voices:
        """A recording of several voices has no speech of any one, so it gets no ratio."""
        seconds = np.where(self.several_voices, 0, self.seconds)
        return model.voices(self.data, seconds, self.narrow, self.speakers)

    def as_reference(self, model: VoiceModel) -> Reference:
        """Each name is taken for a person."""
        return Reference.of(self.voices(model), self.names)

    def mixed(self) -> list[InputError]:
        names = self.names[self.several_voices]
        return [InputError(f"{name} holds more than one voice.", TRY_TURNS) for name in names]

    def cautions(self, model: VoiceModel) -> list[str]:
        """The warnings of each, and why any gets no ratio."""
        withheld = (why for row in range(len(self)) for why in self.why_withheld(model, row))
        return [*(line for own in self.warnings.values() for line in own), *map(str, withheld)]

    def why_withheld(self, model: VoiceModel, row: int) -> list[InputError]:
        """What is wrong with this one by itself."""
        short = model.ratios is not None and self.seconds[row] < model.ratios.shortest
        brief = InputError(f"{self.names[row]} has less speech than the calibration covers.")
        return self[[row]].mixed() if self.several_voices[row] else [brief] * int(short)


def require_extractor(model: VoiceModel) -> None:
    if model.representation.extractor is None:
        raise InputError(
            f"This model was made from {model.workspace.kind}, so it cannot analyse audio. Use "
            "its own utterances or embeddings, or a workspace that was trained on recordings."
        )


def at_model_rate(model: VoiceModel, audio: Audio) -> Audio:
    require_extractor(model)
    extractor = model.representation.extractor
    return audio.at_rate(extractor.front_end.rate if isinstance(extractor, Cepstra) else 16_000)


def from_audio(model: VoiceModel, given: Audio, name: str, with_sound: bool = False) -> Recording:
    """What is not speech is refused."""
    audio, extractor = at_model_rate(model, given), model.representation.extractor
    assert extractor is not None
    seconds, narrow = float(require_speech(audio, name).sum() * HOP_SECONDS), narrowness(audio)
    found, sound = extractor.extract(audio, name), None
    if with_sound and isinstance(extractor, Cepstra):
        sound = Sound(audio, found, extractor.front_end.speech(audio))
    faults = (*length_faults(seconds), *signal_faults(given, narrow))
    row, several = model.representation.row_of(found), has_several_voices(model, audio, found)
    return Recording(name, row, seconds, narrow, faults, None, sound, several)


def from_row(model: VoiceModel, row: int, with_sound: bool = False) -> Recording:
    """The stored data always count. The audio is only shown, and only if it is still the same."""
    workspace, rows = model.workspace, np.array([row])
    name, speaker = workspace.utterances.iloc[row][["id", "speaker"]]
    seconds = float(seconds_of(workspace.own, rows)[0])
    faults = tuple(length_faults(seconds) if workspace.front_end else ())
    stored = Recording(name, model.representation.data[rows], seconds, 0, faults, speaker)
    if not (with_sound and workspace.front_end) or (audio := workspace.audio(row)) is None:
        return stored
    try:
        check_recordings(workspace, rows=rows)
        return replace(stored, sound=from_audio(model, audio, name, with_sound).sound)
    except InputError:
        return replace(stored, faults=(*faults, "has changed since training, so it is not shown."))


def named(model: VoiceModel, name: str, channel: int | None = None) -> Recording:
    """A file, or failing that the workspace's utterance with this id, whose side is settled."""
    if not Path(name).exists():
        rows = np.flatnonzero(model.workspace.utterances["id"] == name)
        if not len(rows):
            raise InputError(f"{name} is neither a file nor the id of a workspace's utterance.")
        return from_row(model, int(rows[0]))
    require_extractor(model)
    fresh = from_audio(model, read_voice(Path(name), channel, name), name)
    return replace(fresh, speaker=speaker_of(model.workspace, Path(name), channel))


def speaker_of(workspace: Workspace, file: Path, channel: float | None) -> str | None:
    """Who speaks on that side of it, if it is one of the workspace's recordings."""
    if (places := _rows_by_path(workspace.own).get(str(file.resolve()))) is None:
        return None
    rows = workspace.own.utterances.iloc[places].reindex(columns=["channel", "speaker"])
    if pd.notna(channel) and read_header(file).channels > 1:
        rows = rows[rows["channel"].isna() | (rows["channel"] == channel)]
    return rows["speaker"].iloc[0] if rows["speaker"].nunique() == 1 else None


@memoised()
def _rows_by_path(own: Representation) -> dict[Any, Array]:
    return own.utterances.groupby("path").indices if "path" in own.utterances else {}
