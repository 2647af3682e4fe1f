"""A sequence classifier: an HMM a class, and both discriminative trainings on top."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np
import pandas as pd

from ipdf_core.augmented import cml, margin
from ipdf_core.augmented.clips import FOLDS, Clips, check_labels, check_sequences, folds
from ipdf_core.augmented.cml import CML
from ipdf_core.augmented.confidence import Confidence
from ipdf_core.augmented.novelty import Novelty, fits, train_novelty
from ipdf_core.augmented.spaces import Scores, ScoreSpace
from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.progress import Progress, silent
from ipdf_core.models.hmm import HMM
from ipdf_core.models.hmm_sequences import Sequences
from ipdf_core.models.hmm_training import Topology, train_hmm

TRAINERS = ("max-margin", "cml")
SYSTEMS = ("base", *TRAINERS)
_CONFIDENCES = tuple(f"{system}_confidence" for system in SYSTEMS)
ANSWERS = (*SYSTEMS, *_CONFIDENCES, "like_no_class", "nearest")  # about a new clip
MOST_VALUES = 300_000_000  # classes x clips x derivatives, 1.2 GB
_VARIANCE_FLOOR = 0.2  # of the variance over all training frames


@dataclass(frozen=True)
class Settings:
    topology: Topology = field(default_factory=Topology)
    space: ScoreSpace = field(default_factory=ScoreSpace)


class Decisions(NamedTuple):
    choices: Array  # (n,), positions in the classifier's classes
    margins: Array  # (n, K): each class's lead over its best rival

    @property
    def leads(self) -> Array:
        """The margins of the chosen classes, (n,)."""
        return self.margins[np.arange(len(self.choices)), self.choices]


@dataclass(frozen=True, eq=False)
class Classifier:
    classes: tuple[str, ...]
    models: tuple[HMM, ...]
    log_priors: Array  # (K,)
    space: ScoreSpace
    max_margin: margin.MaxMargin
    cml: CML
    penalties: tuple[float, float]  # those chosen for max-margin and for CML
    # A file of format 1 has neither of these.
    confidence: Confidence | None = None
    novelty: Novelty | None = None

    @property
    def shortest(self) -> int:
        return max(model.shortest for model in self.models)

    def decide(
        self, sequences: Sequence[Array], names: Sequence[str] | None = None
    ) -> dict[str, Decisions]:
        """Each of `SYSTEMS` on (T, D) sequences; `names` appear in messages."""
        check_sequences(sequences, names, self.shortest, self.models[0].means.shape[2])
        scores = self.space.scores(self.models, sequences)
        base = _by_base(scores, self.log_priors, self.space)
        voted = Decisions(*self.max_margin.decide(scores))
        return {"base": base, "max-margin": voted, "cml": _best(self.cml.log_posteriors(scores))}

    def label(self, sequences: Sequence[Array], names: Sequence[str]) -> pd.DataFrame:
        """One row a clip, with None for whatever is withheld or unknown.

        Beside its `id`, each system has a label, and a `SYSTEM_confidence`: the chance that the
        label is right, if the clip is of some class. A clip that is `like_no_class` gets neither,
        but still has its `nearest` class, which is CML's.
        """
        decided = self.decide(sequences, names)
        nearest = decided["cml"].choices
        labels = {system: np.take(self.classes, each.choices) for system, each in decided.items()}
        table = pd.DataFrame({"id": names, **labels, "nearest": labels["cml"]})
        if self.confidence and self.novelty:
            for row, (system, each) in enumerate(decided.items()):
                table[f"{system}_confidence"] = self.confidence.of(
                    row, each.leads, len(self.classes)
                )
            table["like_no_class"] = self.novelty.unlike(self.models, sequences, nearest)
            table.loc[table["like_no_class"], [*SYSTEMS, *_CONFIDENCES]] = None
        table = table.reindex(columns=["id", *ANSWERS])
        return table.astype(object).where(table.notna(), None)


def _by_base(scores: Scores, log_priors: Array, space: ScoreSpace) -> Decisions:
    lengths = scores.lengths[:, None] if space.per_frame else 1
    return _best(scores.log_likelihoods.T + log_priors / lengths)


def _best(values: Array) -> Decisions:
    second, first = np.sort(values, axis=1)[:, -2:, None].swapaxes(0, 1)
    return Decisions(values.argmax(axis=1), values - np.where(values == first, second, first))


def train_classifier(
    clips: Clips, settings: Settings, progress: Progress = silent, *, new_speakers: bool = False
) -> Classifier:
    """Train on all `clips`, and cross-validate among them for penalties, confidence and novelty.

    Every fold trains its own HMMs, since an HMM flatters the clips that it has seen. If the
    classifier is meant for `new_speakers`, the folds hold out whole speakers.
    """
    check_labels(clips.labels)
    check_sequences(clips.sequences, clips.names, settings.topology.shortest)
    classes, labels = np.unique(clips.labels, return_inverse=True)
    _check_size(clips, len(classes), settings)
    fold = folds(clips, new_speakers)
    done, total = count(1), (FOLDS + 1) * len(classes)
    priors = np.log(np.bincount(labels) / len(labels))

    def base(keep: Array) -> tuple[list[HMM], Scores]:
        sequences, models = clips[keep].sequences, []
        variance = np.concatenate(sequences).var(axis=0, dtype=np.float64)
        floor = _VARIANCE_FLOOR * np.where(variance > 0, variance, 1)
        for k in range(len(classes)):
            own = Sequences.of(clips[keep & (labels == k)].sequences)
            models.append(train_hmm(own, settings.topology, floor))
            progress("Training", next(done), total)
        return models, settings.space.scores(models, sequences)

    # A row for the base models, and one for each penalty of each trainer.
    by_svm = slice(1, 1 + len(margin.PENALTIES))
    by_cml = slice(by_svm.stop, by_svm.stop + len(cml.PENALTIES))
    leads, held_fits = np.empty((by_cml.stop, len(labels))), np.empty(len(labels))
    wrong = np.empty(leads.shape, bool)
    for held in (fold == each for each in np.unique(fold)):
        models, scores = base(~held)
        unseen = settings.space.scores(models, clips[held].sequences)
        svms = margin.train_max_margin(scores, labels[~held], margin.PENALTIES)
        cmls = cml.train_cml(scores, labels[~held], cml.PENALTIES)
        decided = [
            _by_base(unseen, priors, settings.space),
            *(Decisions(*each.decide(unseen)) for each in svms),
            *(_best(each.log_posteriors(unseen)) for each in cmls),
        ]
        leads[:, held] = [each.leads for each in decided]
        wrong[:, held] = [each.choices != labels[held] for each in decided]
        held_fits[held] = fits(models, clips[held].sequences, labels[held])
    for_svm, for_cml = _chosen(wrong[by_svm]), _chosen(wrong[by_cml])
    penalties = margin.PENALTIES[for_svm], cml.PENALTIES[for_cml]
    chosen = [0, by_svm.start + for_svm, by_cml.start + for_cml]
    confidence = Confidence(leads[chosen], ~wrong[chosen])

    models, scores = base(np.ones(len(labels), bool))
    [svm] = margin.train_max_margin(scores, labels, penalties[:1])
    [softmax] = cml.train_cml(scores, labels, penalties[1:])
    novelty = train_novelty(clips.sequences, labels, held_fits)
    trained = tuple(models), priors, settings.space, svm, softmax, penalties
    return Classifier(tuple(classes.tolist()), *trained, confidence, novelty)


def _chosen(wrong: Array) -> int:
    """The row of (penalties, n) with the fewest errors; of several, the middle one."""
    totals = wrong.sum(axis=1)
    tied = np.flatnonzero(totals == totals.min())
    return int(tied[len(tied) // 2])


def _check_size(clips: Clips, classes: int, settings: Settings) -> None:
    components = settings.topology.states * settings.topology.mixtures
    size = settings.space.size(components, clips.sequences[0].shape[1])
    if classes * (len(clips) + len(margin.PENALTIES) * classes) * size > MOST_VALUES:
        raise InputError(
            f"{len(clips):,} clips of {classes} classes with {size:,} derivatives each need more "
            f"than the limit of {MOST_VALUES:,} values. Use fewer clips, states or mixtures."
        )
