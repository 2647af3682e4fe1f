"""What training may be told, and the defaults that adapt to a corpus.

U gets a column for each training speaker who has several utterances, and at least 4. V gets one for
every third speaker, but one for each of the first ten. Neither gets more than its default, or than
a quarter of the vector's length. `ranks` chooses how much of U systems use.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.frontend.features import FrontEnd
from ipdf_core.io.audio.reading import read_audio, sample_rate
from ipdf_core.scoring.trials.splits import evenly
from ipdf_core.workspace.training.copies import Degradation

COMPONENTS, NUISANCE_RANK, SPEAKER_RANK = 512, 100, 300
MAX_COMPONENTS, MAX_RANK = 4096, 1000
_FRAMES_A_COMPONENT = 500
_SAMPLED = 9  # recordings, to choose the detector of speech


@dataclass(frozen=True)
class TrainingSettings:
    """None lets the corpus decide."""

    components: int | None = None
    nuisance_rank: int | None = None
    speaker_rank: int | None = None
    relevance: float = 0.1
    channel: int | None = None  # from 0, for files whose row names none; None refuses calls
    seed: int = 0
    front_end: FrontEnd | None = None
    degradation: Degradation = field(default_factory=Degradation, repr=False)

    def __post_init__(self) -> None:
        for name, value, least, most in (
            ("number of components", self.components, 1, MAX_COMPONENTS),
            ("nuisance rank", self.nuisance_rank, 0, MAX_RANK),
            ("speaker rank", self.speaker_rank, 0, MAX_RANK),
            ("relevance factor", self.relevance, 0, 10_000),
            ("seed", self.seed, 0, 2**32),
        ):
            if value is not None and not least <= value <= most:
                raise InputError(f"The {name} must be from {least} to {most}, not {value}.")


DEFAULTS = TrainingSettings()


def choose_front_end(paths: Sequence[str], notes: list[str]) -> FrontEnd:
    """16 kHz, unless a tenth of the files are below it: an empty band would mark those out."""
    rates = []
    for path in evenly(np.array(paths), 200):
        with suppress(InputError):  # listed later, with the other files that are skipped
            rates.append(sample_rate(Path(path)))
    if not rates or np.mean(np.array(rates) < 16_000) < 0.1:
        return _with_detector(FrontEnd(), paths, notes)
    notes.append("The corpus has narrow-band audio, so all of it is analysed at 8 kHz.")
    return _with_detector(FrontEnd(rate=8_000, filters=24), paths, notes)


def _with_detector(front_end: FrontEnd, paths: Sequence[str], notes: list[str]) -> FrontEnd:
    """A corpus of held vowels or of synthetic voices would lose nearly all its recordings."""
    by_level, voices, others = replace(front_end, detector="energy"), 0, 0
    for path in evenly(np.array(paths), _SAMPLED):
        with suppress(InputError):
            audio = read_audio(Path(path), end=20)
            voices += (is_voice := len(front_end.frames(audio)) > 0)
            others += not is_voice and len(by_level.frames(audio)) > 0
        if voices > _SAMPLED // 2:
            break
    if others <= voices:
        return front_end
    notes.append(
        "Most of the recordings sampled do not sound like speech, so every loud frame is used. "
        "Check that they are the right ones."
    )
    return by_level


def choose_components(wanted: int | None, frames: int, notes: list[str]) -> int:
    if wanted is not None:
        if frames < 10 * wanted:
            raise InputError(
                f"{frames:,} frames of training speech are too few for {wanted} components. "
                "Leave the number to the corpus, or add recordings."
            )
        return wanted
    affordable = 2 ** int(math.log2(max(frames / _FRAMES_A_COMPONENT, 1)))
    if affordable < COMPONENTS:
        notes.append(
            f"There are only {frames:,} frames of training speech, so the UBM has {affordable} "
            f"components rather than {COMPONENTS}."
        )
    return min(affordable, COMPONENTS)


def choose_ranks(settings: TrainingSettings, speakers: list[Array], size: int) -> tuple[int, int]:
    """The ranks to train U and V at. `size` is C D."""
    repeated = sum(len(rows) > 1 for rows in speakers)
    room = max(size // 4, 1)
    nuisance = min(NUISANCE_RANK, max(repeated, 4), room)
    speaker = min(SPEAKER_RANK, max(len(speakers) // 3, min(len(speakers), 10)), room)
    if settings.nuisance_rank is not None:
        nuisance = min(settings.nuisance_rank, size // 2)
    if settings.speaker_rank is not None:
        speaker = min(settings.speaker_rank, size // 2)
    return nuisance, speaker
