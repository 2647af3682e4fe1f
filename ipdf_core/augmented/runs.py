"""From a corpus on disk to a tested sequence classifier, for the command and the page alike."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ipdf_core.augmented import outcome
from ipdf_core.augmented.classifier import Classifier, Settings
from ipdf_core.augmented.clips import Clips, seeded_test_set
from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.progress import Progress, counting, silent
from ipdf_core.common.wording import agreeing
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.features import WordFrontEnd
from ipdf_core.io.audio.reading import sample_rate
from ipdf_core.io.corpora.sides import with_sides
from ipdf_core.workspace.workspace import read_utterance

LONGEST_SECONDS = 120
Reader = Callable[[], Audio]


@dataclass(frozen=True, eq=False)
class ClassifierRun:
    outcome: outcome.Outcome
    division: str  # a sentence on what was trained and tested
    front_end: WordFrontEnd
    classifier: Classifier | None = None  # there is no single one after leaving speakers out


def run_classifier(
    table: pd.DataFrame,
    settings: Settings,
    by_speaker: bool = False,
    progress: Progress = silent,
    channel: int | None = None,
) -> ClassifierRun:
    """`table` is from `read_classes`. Its labels are checked before any audio is read."""
    labels, speakers = table["label"].to_numpy(str), table["speaker"].to_numpy(str)
    test, how = None, ""
    if by_speaker:
        outcome.check_speakers(labels, speakers)
    else:
        test, how = _divided(table, labels, speakers)
        outcome.check_division(labels, test)
    table = with_sides(table, channel, progress)
    front_end = WordFrontEnd(min(WordFrontEnd.rate, *map(_rate, table["id"], table["path"])))
    sequences = read_frames(table, front_end, settings.topology.shortest, progress)
    clips = Clips(sequences, labels, table["id"].to_numpy(str), speakers)
    return train_and_test(clips, test, how, settings, front_end, progress)


def _divided(table: pd.DataFrame, labels: Array, speakers: Array) -> tuple[Array, str]:
    if "split" in table:
        return (table["split"] == "test").to_numpy(), "the corpus's own split"
    return seeded_test_set(labels, speakers)


def _rate(name: str, path: str) -> int:
    try:
        return sample_rate(Path(path))
    except InputError as error:  # a file's own name is often the same in every class's folder
        raise InputError(f"clip {name}: {error}") from error


def train_and_test(
    clips: Clips,
    test: Array | None,
    how: str,
    settings: Settings,
    front_end: WordFrontEnd,
    progress: Progress = silent,
) -> ClassifierRun:
    """Without a `test` mask, each speaker is left out in turn."""
    if test is None:
        people = len(set(clips.speakers))
        division = f"Tested each of {people} speakers after training on the others."
        result = outcome.leave_speakers_out(clips, settings, progress)
        return ClassifierRun(result, division, front_end)
    classifier, result = outcome.hold_out(clips, test, settings, progress)
    division = f"Trained on {np.sum(~test):,} clips and tested on {test.sum():,}: {how}."
    tested, nearest = clips[test].sequences, result.decisions["cml"].choices
    if classifier.novelty and (
        unlike := classifier.novelty.unlike(classifier.models, tested, nearest).sum()
    ):
        division += f" {unlike:,} of those {agreeing(unlike, 'is', 'are')} like no class."
    return ClassifierRun(result, division, front_end, classifier)


def clip_frames(audio: Audio, name: str, front_end: WordFrontEnd, shortest: int) -> Array:
    if audio.seconds > LONGEST_SECONDS:
        raise InputError(
            f"{name} lasts {audio.seconds:.0f} s, and a clip may last {LONGEST_SECONDS}. "
            "Cut it, or give start and end columns in a manifest."
        )
    frames = front_end.frames(audio, shortest)
    if frames is None:
        raise InputError(f"{name} is silent. Record it again, or leave it out.")
    return frames


def clip_readers(table: pd.DataFrame, progress: Progress = silent) -> Iterator[tuple[str, Reader]]:
    """Each row's id, and a function that reads its audio."""
    rows = counting(table.to_dict("records"), "Reading clips", progress)
    return ((row["id"], partial(read_utterance, row)) for row in rows)


def read_frames(
    table: pd.DataFrame, front_end: WordFrontEnd, shortest: int, progress: Progress = silent
) -> list[Array]:
    """Each row's (T, D) frames."""
    clips = clip_readers(table, progress)
    return [clip_frames(read(), name, front_end, shortest) for name, read in clips]
