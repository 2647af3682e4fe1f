"""A back end's mean, training set and cohort: read, checked, and kept apart from the trials."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.wording import counted
from ipdf_core.io.embeddings.back_end import BackEnd
from ipdf_core.io.models.embeddings import Embeddings, EmbeddingsLike, LabelsLike, read_embeddings
from ipdf_core.io.tables.matching import find_ids
from ipdf_core.io.tables.scores import with_speakers
from ipdf_core.io.tables.vocabulary import NONTARGET, TARGET
from ipdf_core.models.plda import group_means
from ipdf_core.scoring.normalisation import NORMS
from ipdf_core.scoring.trials.leakage import overlap
from ipdf_core.scoring.trials.representation import SMALLEST_COHORT

_MARKS = "/-_"  # what may end the speaker's name at the start of an id
_UNRECORDED = (
    "A file of LDA or PLDA does not record who trained it, so it could not be checked for the "
    "trials' speakers."
)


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


class Background:
    """Everything that a back end takes from other speakers. `warnings` grows as it is read."""

    def __init__(self, steps: BackEnd, tried: TrialSpeakers, within: Path | None) -> None:
        self._steps, self._tried, self._within = steps, tried, within
        self._read_already: list[tuple[EmbeddingsLike, Embeddings]] = []
        self.warnings = [_UNRECORDED] if steps.lda_file or steps.plda_file else []

    def training(self) -> Embeddings | None:
        train, labels = self._steps.train, self._steps.train_labels
        if train is None:
            return None
        return self._others(train, labels, "training set", "--train-labels")

    def mean(self) -> Array | None:
        """(D,), if one was given."""
        if self._steps.mean is None:
            return None
        source = self._read(self._steps.mean)
        if self._tried.shared_utterances(source).any():
            self.warnings.append(
                f"The mean ({source.name}) includes utterances of the trials. It uses no labels, "
                "but most evaluation plans forbid learning anything from the trials."
            )
        return source.vectors.mean(axis=0, dtype=np.float64)

    def cohort(self) -> Array | None:
        """(n, D): its utterances or, with labels, the average of each speaker's."""
        if self._steps.cohort is None:
            return None
        labels = self._steps.cohort_labels
        top = self._steps.top or NORMS[str(self._steps.system.norm)].closest
        flag = None if labels is None else "--cohort-labels"
        found = self._others(self._steps.cohort, labels, "cohort", flag)
        vectors = found.vectors
        if labels is not None:
            vectors = group_means(vectors, pd.factorize(found.speakers)[0])
        if len(vectors) < SMALLEST_COHORT:
            raise InputError(
                f"{found.name}: a cohort of {len(vectors)} cannot show how scores spread. Give at "
                f"least {SMALLEST_COHORT} other speakers, and hundreds if you can."
            )
        if top and top > len(vectors):
            self.warnings.append(
                f"The cohort has {len(vectors):,} members, so its top {top:,} are all of it."
            )
        return vectors

    def _others(
        self, given: EmbeddingsLike, labels: LabelsLike | None, role: str, flag: str | None
    ) -> Embeddings:
        """A set without the trials' speakers. Where labels are needed, `flag` gives them."""
        found = self._read(given)
        speakers, warnings = found.labels(labels)
        found = found.labelled(speakers)
        if flag:
            found = self._only_labelled(found, role, flag)
        self.warnings += warnings
        ours, theirs, named = self._tried.compared_with(found, speakers)
        if not (shared := overlap(ours, theirs, f"the {role} ({found.name})")):
            self.warnings += [
                f"The {role} ({found.name}) shares no utterance or name with the trials, but one "
                "of the two has no speaker labels, so common speakers could not be ruled out."
            ] * (not named)
            return found
        if self._steps.allow_overlap:
            self.warnings.append(shared.leakage("which were kept, so errors are optimistic."))
            return found
        if shared.rows.all():
            raise InputError(
                f"{shared.clause}. Error rates would be optimistic. Give embeddings of other "
                "speakers.",
                Remedy("To use these anyway, add --allow-overlap.", "Or allow the overlap."),
            )
        self.warnings.append(f"{shared.clause}. Those were left out of it.")
        return found[~shared.rows]

    def _only_labelled(self, found: Embeddings, role: str, flag: str) -> Embeddings:
        known = found.speakers != ""
        if not known.any():
            raise InputError(
                f"{found.name}: nothing says who speaks in the {role}, whose ids look like "
                f"{found.ids[0]!r}.",
                Remedy(f"Give its utt2spk with {flag}.", "Add its utt2spk."),
            )
        if not known.all():
            self.warnings.append(
                f"Left {counted((~known).sum(), 'unlabelled utterance')} out of the {role}, such "
                f"as {found.ids[~known][0]!r}."
            )
        return found[known]

    def _read(self, given: EmbeddingsLike) -> Embeddings:
        """One set often serves as mean, training set and cohort, and is read once."""
        for earlier, found in self._read_already:
            if earlier is given or (_are_paths(earlier, given) and earlier == given):
                return found
        found, ours = read_embeddings(given, self._within), self._tried.utterances
        if found.vectors.shape[1] != ours.vectors.shape[1]:
            raise InputError(
                f"{found.name}: its vectors have {found.vectors.shape[1]} dimensions, but those of "
                f"{ours.name} have {ours.vectors.shape[1]}. Give the embeddings of one model."
            )
        self.warnings += found.warnings
        self._read_already.append((given, found))
        return found


def _are_paths(*given: EmbeddingsLike) -> bool:
    return all(isinstance(each, str | Path | list) for each in given)
