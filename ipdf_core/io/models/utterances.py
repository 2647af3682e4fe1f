"""Other toolkits' features, statistics or embeddings, brought to one shape an utterance."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.wording import counted
from ipdf_core.io.models.files import Files
from ipdf_core.io.models.utterance import Utterance

KINDS = ("embeddings", "features")  # that a matrix may be
AS_EMBEDDINGS = Remedy(
    "If they are embeddings of several crops each, give --kind embeddings.",
    "If they are embeddings of several crops each, choose “Embeddings” under “They are”.",
)
_SEEN = 100  # utterances, before their kind is settled
_LISTED = 10


@dataclass
class Intake:
    """What the user says of some files, and then what reading them found."""

    within: Path | None = None  # an upload's folder, which no script may leave
    kind: str | None = None  # of `KINDS`; otherwise vectors are embeddings, and matrices features
    row_ids: Callable[[str, int], Sequence[str]] | None = None  # from a stack's name and length
    prepare: Callable[[Array], Array] | None = None  # changes frames before the pauses are dropped
    skipped: dict[str, str] = field(default_factory=dict)  # id: why
    crops: set[int] = field(default_factory=set)  # how many were averaged into an embedding
    notes: list[str] = field(default_factory=list)
    _frames: list[int] = field(default_factory=lambda: [0, 0])  # marked as speech, and in all

    def __post_init__(self) -> None:
        if self.kind not in (None, *KINDS):
            raise InputError(f"There is no kind {self.kind!r}. Choose {' or '.join(KINDS)}.")

    def read(self, paths: Iterable[Path]) -> Iterator[Utterance]:
        """From archives, script files, arrays or tables, or folders of them."""
        files = Files(self.within, self.notes)
        rest = chain.from_iterable(map(files.read, paths))
        first = list(islice(rest, _SEEN))
        if len(first) == 1 and first[0].is_bare and _axes(first[0].values) > 1:
            first = self._unstacked(first[0])
        matrices = any(_axes(each.values) > 1 for each in first)
        kind = self.kind or ("features" if matrices else "embeddings")
        for utterance in chain(first, rest):
            if utterance.counts is None and utterance.values.size:
                shape = self._frames_of if kind == "features" else self._vector_of
                utterance = replace(utterance, values=shape(utterance), speech=None)
            if flaw := _flaw(utterance):
                self.skipped.setdefault(utterance.id, flaw)
            else:
                yield utterance

    @property
    def warnings(self) -> list[str]:
        """Once all is read."""
        found = list(self.notes)
        if self.crops:
            found.append("Took the rows of each utterance's matrix for crops, and averaged them.")
        if self.skipped:
            listed = [f"{name!r} {why}" for name, why in islice(self.skipped.items(), _LISTED)]
            more = ", and more" * (len(self.skipped) > _LISTED)
            count = counted(len(self.skipped), "utterance")
            found.append(f"Left out {count}: {', '.join(listed)}{more}.")
        if self._frames[1]:
            found.append("Kept the {:,} of {:,} frames marked as speech.".format(*self._frames))
        return found

    def _unstacked(self, stack: Utterance) -> list[Utterance]:
        """A matrix that is all of the data has a row an utterance."""
        if self.row_ids is None or (self.kind == "features" and _axes(stack.values) == 2):
            return [stack]
        rows = stack.values.squeeze()
        return list(map(Utterance, self.row_ids(stack.id, len(rows)), rows))

    def _vector_of(self, utterance: Utterance) -> Array:
        """(D,). Toolkits keep the batch's axis, and some a vector for each of several crops."""
        values = utterance.values
        if values.ndim == 1:
            return values
        if _axes(values) == 1:
            return values.ravel()
        if _axes(values) != 2 or self.kind is None:
            raise InputError(
                f"{utterance.id!r} has shape {values.shape}, so it is not one embedding. Save a "
                "vector for each utterance.",
                None if self.kind else AS_EMBEDDINGS,
            )
        self.crops.add(len(values := values.squeeze()))
        with np.errstate(all="ignore"):  # what is not finite is listed
            return values.mean(axis=0, dtype=np.float64)

    def _frames_of(self, utterance: Utterance) -> Array:
        """(T, D), with only the speech."""
        frames, speech = utterance.values, utterance.speech
        frames = np.atleast_2d(frames.squeeze()) if frames.ndim > 2 else frames
        if frames.ndim != 2:
            raise InputError(
                f"{utterance.id!r} has shape {utterance.values.shape}, so it is not frames. Save "
                "frames as (T, D), and import them apart from any embeddings."
            )
        if self.prepare and np.isfinite(frames).all():
            frames = self.prepare(frames)
        if speech is None or len(speech) != len(frames) == speech.sum():  # dropped already
            return frames
        if len(speech) != len(frames):
            marks = f"{len(speech):,} marks of speech for its {len(frames):,} frames"
            self.skipped[utterance.id] = f"has {marks}"
            return frames[:0]
        self._frames = [self._frames[0] + int(speech.sum()), self._frames[1] + len(speech)]
        return frames[speech]


def _axes(values: Array) -> int:
    return sum(size > 1 for size in values.shape)


def _flaw(utterance: Utterance) -> str:
    if not utterance.values.size:
        return "is empty"
    largest = np.finfo(np.float32).max  # as all is stored
    fits = -largest <= float(utterance.values.min()) <= float(utterance.values.max()) <= largest
    return "" if fits else "has values that are not finite"
