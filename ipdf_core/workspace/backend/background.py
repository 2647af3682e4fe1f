"""A recipe's mean, training set and cohort: read, checked, and kept apart from the trials."""

from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.wording import counted
from ipdf_core.io.models.embeddings import Embeddings, EmbeddingsLike, LabelsLike, read_embeddings
from ipdf_core.models.scatter import group_means
from ipdf_core.workspace.backend.overlap import TrialSpeakers
from ipdf_core.workspace.backend.recipe import Recipe
from ipdf_core.workspace.backend.trials import MatchedTrials

_SMALLEST_COHORT = 4
_UNRECORDED = (
    "A file of LDA or PLDA does not record who trained it, so it could not be checked for the "
    "trials' speakers."
)


class Background:
    """Everything that a recipe takes from other speakers. `warnings` grows as it is read."""

    def __init__(self, recipe: Recipe, trials: MatchedTrials, within: Path | None) -> None:
        self._recipe, self._trials, self._within = recipe, trials, within
        self._read_already: list[tuple[EmbeddingsLike, Embeddings]] = []
        self.warnings = [_UNRECORDED] if recipe.lda_file or recipe.plda_file else []

    @cached_property
    def training(self) -> Embeddings | None:
        if self._recipe.train is None:
            return None
        train, labels = self._recipe.train, self._recipe.train_labels
        return self._others(train, labels, "training set", "--train-labels")

    def mean(self) -> Array:
        """(D,): as given, else the training set's, else zero."""
        source = self.training if self._recipe.mean is None else self._read(self._recipe.mean)
        if source is None:
            return np.zeros(self._trials.vectors.shape[1])
        if self._recipe.mean is not None and self._speakers.shared_utterances(source).any():
            self.warnings.append(
                f"The mean ({source.name}) includes utterances of the trials. It uses no labels, "
                "but most evaluation plans forbid learning anything from the trials."
            )
        return source.vectors.mean(axis=0, dtype=np.float64)

    def cohort(self) -> Array | None:
        """(n, D): its utterances or, with labels, the average of each speaker's."""
        if self._recipe.cohort is None:
            return None
        labels, top = self._recipe.cohort_labels, self._recipe.normalisation.closest
        flag = None if labels is None else "--cohort-labels"
        found = self._others(self._recipe.cohort, labels, "cohort", flag)
        vectors = found.vectors
        if labels is not None:
            vectors = group_means(vectors, pd.factorize(found.speakers)[0])
        if len(vectors) < _SMALLEST_COHORT:
            raise InputError(
                f"{found.name}: a cohort of {len(vectors)} cannot show how scores spread. Give at "
                f"least {_SMALLEST_COHORT} other speakers, and hundreds if you can."
            )
        if top and top > len(vectors):
            self.warnings.append(
                f"The cohort has {len(vectors):,} members, so its top {top:,} are all of it."
            )
        return vectors

    @cached_property
    def _speakers(self) -> TrialSpeakers:
        return TrialSpeakers.of(self._trials)

    def _others(
        self, given: EmbeddingsLike, labels: LabelsLike | None, role: str, flag: str | None
    ) -> Embeddings:
        """A set without the trials' speakers. Where labels are needed, `flag` gives them."""
        found = self._read(given)
        speakers, warnings = found.labels(labels)
        found = found.labelled(speakers)
        if flag:
            found = self._only_labelled(found, role, flag)
        found, overlaps = self._speakers.kept_out(found, speakers, role, self._recipe.allow_overlap)
        self.warnings += warnings + overlaps
        return found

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
        found, ours = read_embeddings(given, self._within), self._trials.utterances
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
