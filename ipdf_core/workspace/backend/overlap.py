"""Finding the trials' speakers in a training set or a cohort, from whatever evidence there is."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.evaluation.trials import Leakage
from ipdf_core.io.models.embeddings import Embeddings
from ipdf_core.io.tables.matching import find_ids
from ipdf_core.io.tables.scores import with_speakers
from ipdf_core.io.tables.vocabulary import NONTARGET, TARGET
from ipdf_core.workspace.backend.trials import MatchedTrials

_MARKS = "/-_"  # what may end the speaker's name at the start of an id


@dataclass(frozen=True, eq=False)
class TrialSpeakers:
    """What is known of who speaks in the trials."""

    utterances: Embeddings  # with a speaker wherever one is known
    names: set[str]  # of speakers, and of models, which are usually named after them

    @classmethod
    def of(cls, trials: MatchedTrials) -> "TrialSpeakers":
        table = trials.table
        if "label" in table:
            table = table[table["label"].isin((NONTARGET, TARGET))]
            table = with_speakers(table.assign(target=table["label"] == TARGET))
        utterances = trials.utterances.labelled(trials.utterances.labels()[0])
        names = {*utterances.speakers, *trials.model_names}
        if "test_speaker" in table:
            tests = table.drop_duplicates("test").astype({"test": str, "test_speaker": str})
            utterances = utterances.labelled(tests.set_index("test")["test_speaker"])
        for column in table.columns.intersection(["enroll_speaker", "test_speaker"]):
            names |= set(table[column].unique())
        return cls(utterances, names - {""})

    def shared_utterances(self, other: Embeddings) -> Array:
        """A mask, (n,), of those that have the id or the vector of a trial's utterance."""
        same_id = find_ids(other.ids, self.utterances.ids) >= 0
        return same_id | pd.Index(other.fingerprints()).isin(self._fingerprints)

    @cached_property
    def _fingerprints(self) -> Array:
        return self.utterances.fingerprints()

    def kept_out(
        self, other: Embeddings, labels: pd.Series, role: str, allowed: bool
    ) -> tuple[Embeddings, list[str]]:
        """`other` without the trials' speakers, unless they are `allowed`; and any warnings."""
        ours, theirs = self._compared_with(other, labels)
        shared = self.shared_utterances(other)
        shared |= theirs.isin((ours | set(theirs[shared])) - {""})
        if not shared.any():
            named = any(self.utterances.speakers) or any(self.utterances.labelled(labels).speakers)
            unknown = (
                f"The {role} ({other.name}) shares no utterance or name with the trials, but one "
                "of the two has no speaker labels, so common speakers could not be ruled out."
            )
            return other, [] if named and (theirs != "").all() else [unknown]
        found = (
            f"{shared.sum():,} of the {len(other):,} utterances of the {role} ({other.name}), such "
            f"as {other.ids[shared][0]!r}, are in the trials or are by the trials' speakers."
        )
        if allowed:
            return other, [Leakage(f"Leakage: {found} They were kept, so errors are optimistic.")]
        if shared.all():
            raise InputError(
                f"{found} Error rates would be optimistic. Give embeddings of other speakers.",
                Remedy("To use these anyway, add --allow-overlap.", "Or allow the overlap."),
            )
        return other[~shared], [f"{found} They were left out of it."]

    def _compared_with(self, other: Embeddings, labels: pd.Series) -> tuple[set[str], pd.Index]:
        """The trials' speakers, and the speaker of each of `other`, empty where unknown.

        Where one set's ids start with their speakers, the other's are read in the same way.
        """
        ids, theirs = self.utterances.ids, pd.Index(other.speakers, dtype="str")
        ours = self.names | set(self.utterances.labelled(labels).speakers)
        if mark := _mark(other):
            ours |= set(_prefixes(ids[ids.str.contains(mark, regex=False)], mark))
        elif mark := _mark(self.utterances):
            theirs = theirs.where(theirs != "", _prefixes(other.ids, mark))
        return ours - {""}, theirs


def _mark(embeddings: Embeddings) -> str:
    """The character that follows the speaker's name in every labelled id, if there is one."""
    known = embeddings.speakers != ""
    ids, speakers = embeddings.ids[known], embeddings.speakers[known]
    fitting = (mark for mark in _MARKS if known.any() and (_prefixes(ids, mark) == speakers).all())
    return next(fitting, "")


def _prefixes(ids: pd.Index, mark: str) -> pd.Index:
    return ids.str.replace(f"{mark}.*", "", regex=True)
