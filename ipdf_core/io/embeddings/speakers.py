"""Who speaks in the trials and in another set, by the same names, from any evidence there is."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.io.models.embeddings import Embeddings
from ipdf_core.io.tables.matching import find_ids
from ipdf_core.io.tables.scores import with_speakers
from ipdf_core.io.tables.vocabulary import NONTARGET, TARGET

_MARKS = "/-_"  # what may end the speaker's name at the start of an id


@dataclass(frozen=True, eq=False)
class TrialSpeakers:
    """What is known of who speaks in the trials."""

    table: pd.DataFrame  # as in Listing
    utterances: Embeddings  # those that it names
    models: set[str]  # their names, which are usually those of speakers

    def shared_utterances(self, other: Embeddings) -> Array:
        """A mask, (n,), of those that have the id or the vector of a trial's utterance."""
        same_id = find_ids(other.ids, self.utterances.ids) >= 0
        return same_id | pd.Index(other.fingerprints()).isin(self._fingerprints)

    @cached_property
    def _fingerprints(self) -> Array:
        return self.utterances.fingerprints()

    @cached_property
    def _known(self) -> tuple[Embeddings, set[str]]:
        """The utterances with a speaker wherever one is known, and all the speakers' names."""
        table, utterances = self.table, self.utterances.labelled(self.utterances.labels()[0])
        if "label" in table:
            table = table[table["label"].isin((NONTARGET, TARGET))]
            table = with_speakers(table.assign(target=table["label"] == TARGET))
        names = {*utterances.speakers, *self.models}
        if "test_speaker" in table:
            tests = table.drop_duplicates("test").astype({"test": str, "test_speaker": str})
            utterances = utterances.labelled(tests.set_index("test")["test_speaker"])
        for column in table.columns.intersection(["enroll_speaker", "test_speaker"]):
            names |= set(table[column].unique())
        return utterances, names

    def compared_with(
        self, other: Embeddings, labels: pd.Series
    ) -> tuple[set[str], pd.Index, bool]:
        """The trials' speakers, those of `other` (n,), and whether both sets have names.

        Where one set's ids start with their speakers, the other's are read in the same way. An
        utterance that has no speaker stands for itself, and one of the trials gives its own away.
        """
        known, names = self._known
        ids, theirs = known.ids, pd.Index(other.speakers, dtype="str")
        labelled = known.labelled(labels).speakers
        ours = names | set(labelled)
        if mark := _mark(other):
            ours |= set(_prefixes(ids[ids.str.contains(mark, regex=False)], mark))
        elif mark := _mark(known):
            theirs = theirs.where(theirs != "", _prefixes(other.ids, mark))
        named = (any(known.speakers) or any(labelled)) and (theirs != "").all()
        theirs = theirs.where(theirs != "", other.ids)
        return (ours | set(theirs[self.shared_utterances(other)])) - {""}, theirs, named


def _mark(embeddings: Embeddings) -> str:
    """The character that follows the speaker's name in every labelled id, if there is one."""
    known = embeddings.speakers != ""
    ids, speakers = embeddings.ids[known], embeddings.speakers[known]
    fitting = (mark for mark in _MARKS if known.any() and (_prefixes(ids, mark) == speakers).all())
    return next(fitting, "")


def _prefixes(ids: pd.Index, mark: str) -> pd.Index:
    return ids.str.replace(f"{mark}.*", "", regex=True)
