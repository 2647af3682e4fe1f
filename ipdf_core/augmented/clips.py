"""Labelled sequences: their checks, and the ways in which they are divided."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import counted

FOLDS = 3
MOST_CLASSES = 100
MOST_IN_A_CLASS = 5_000  # a pair of classes shares one kernel matrix
_LARGEST_VALUE = 1e12


@dataclass(frozen=True, eq=False)
class Clips:
    sequences: Sequence[Array]  # (T, D) each
    labels: Array  # (n,) text, as are the next two
    names: Array
    speakers: Array

    @classmethod
    def of(cls, sequences: Sequence[Array], labels: Sequence[object] | Array) -> "Clips":
        """Numbered clips of one speaker."""
        if len(sequences) != len(labels):
            raise InputError(f"There are {len(sequences)} sequences but {len(labels)} labels.")
        names = np.array([f"sequence {row}" for row in range(len(labels))])
        return cls(sequences, np.asarray(labels, dtype=str), names, np.full(len(labels), ""))

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, keep: Array) -> "Clips":
        """The clips picked by a boolean mask, (n,)."""
        sequences = [self.sequences[row] for row in np.flatnonzero(keep).tolist()]
        return Clips(sequences, self.labels[keep], self.names[keep], self.speakers[keep])


def check_sequences(
    sequences: Sequence[Array],
    names: Sequence[str] | Array | None,
    shortest: int,
    dimensions: int | None = None,
) -> None:
    if not len(sequences):
        raise InputError("There are no clips. Give at least one.")
    for row, frames in enumerate(sequences):
        name = f"sequence {row}" if names is None else names[row]
        dimensions = dimensions or np.shape(frames)[-1]
        if np.ndim(frames) != 2 or frames.shape[1] != dimensions or not dimensions:
            raise InputError(f"{name} has shape {np.shape(frames)}, not (frames, {dimensions}).")
        if len(frames) < shortest:
            raise InputError(
                f"{name} has {len(frames)} frames, and the model needs at least {shortest}, one "
                "for each state that it passes. Use fewer states, or leave this clip out."
            )
        if not (sound := (np.abs(frames) < _LARGEST_VALUE).all(axis=1)).all():
            raise InputError(
                f"{name} has features that are not finite, or are far too large, in frame "
                f"{sound.argmin()}. Compute them again, or leave this clip out."
            )


def check_labels(labels: Array, tested: Array | None = None) -> None:
    """`labels` are the training clips'; every class in `tested` must be among them."""
    classes, counts = np.unique(labels, return_counts=True)
    if tested is not None and len(absent := np.setdiff1d(tested, classes)):
        raise InputError(
            f"Class {str(absent[0])!r} has no training clips, only test clips. Give it at least "
            f"{FOLDS}, or leave it out."
        )
    if len(classes) < 2:
        found = f"Every clip is of class {str(classes[0])!r}" if len(classes) else "No clips"
        raise InputError(f"{found}. A classifier needs at least two classes to tell apart.")
    if len(classes) > MOST_CLASSES:
        raise InputError(
            f"There are {len(classes)} classes, and the limit is {MOST_CLASSES}. The class is "
            "the label column, or the speaker where there is none."
        )
    for row in (counts.argmin(), counts.argmax()):
        if not FOLDS <= counts[row] <= MOST_IN_A_CLASS:
            raise InputError(
                f"Class {str(classes[row])!r} has {counted(counts[row], 'training clip')}. Give "
                f"each class {FOLDS} to {MOST_IN_A_CLASS:,}, besides its test clips."
            )


def folds(clips: Clips, by_speaker: bool) -> Array:
    """The cross-validation fold of each clip, (n,). Every class trains in every fold."""
    if by_speaker and len(set(clips.speakers)) >= FOLDS:
        fold = _speaker_places(clips.speakers) % FOLDS
        if all(set(clips.labels[fold != each]) == set(clips.labels) for each in range(FOLDS)):
            return fold
    return _class_places(clips.labels) % FOLDS


def seeded_test_set(labels: Array, speakers: Array) -> tuple[Array, str]:
    """A quarter to test on, (n,) bool, and how it was chosen."""
    people = len(set(speakers))
    test = _speaker_places(speakers) % 4 == 3
    if people >= 4 and all(np.sum(labels[~test] == label) >= FOLDS for label in set(labels)):
        return test, f"{people // 4} of the {people} speakers, drawn with seed 0"
    return _class_places(labels) % 4 == 3, "a quarter of each class's clips, drawn with seed 0"


def _speaker_places(speakers: Array) -> Array:
    """The place of each clip's speaker in a seeded shuffle."""
    known, codes = np.unique(speakers, return_inverse=True)
    return np.random.default_rng(0).permutation(len(known))[codes]


def _class_places(labels: Array) -> Array:
    """The place of each clip in a seeded shuffle of its class."""
    rng, places = np.random.default_rng(0), np.empty(len(labels), int)
    for label in np.unique(labels):
        own = labels == label
        places[own] = rng.permutation(own.sum())
    return places
