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
from ipdf_core.augmented.spaces import Scores, ScoreSpace
from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.progress import Progress, silent
from ipdf_core.models.hmm import HMM
from ipdf_core.models.hmm_sequences import Sequences
from ipdf_core.models.hmm_training import Topology, train_hmm

TRAINERS = ("max-margin", "cml")
SYSTEMS = ("base", *TRAINERS)
MOST_VALUES = 300_000_000  # classes x clips x derivatives, 1.2 GB
_VARIANCE_FLOOR = 0.2  # of the variance over all training frames


@dataclass(frozen=True)
class Settings:
    topology: Topology = field(default_factory=Topology)
    space: ScoreSpace = field(default_factory=ScoreSpace)


class Decisions(NamedTuple):
    choices: Array  # (n,), positions in the classifier's classes
    margins: Array  # (n, K): each class's lead over its best rival


@dataclass(frozen=True, eq=False)
class Classifier:
    classes: tuple[str, ...]
    models: tuple[HMM, ...]
    log_priors: Array  # (K,)
    space: ScoreSpace
    max_margin: margin.MaxMargin
    cml: CML
    penalties: tuple[float, float]  # those chosen for max-margin and for CML

    @property
    def shortest(self) -> int:
        return max(model.shortest for model in self.models)

    def decide(
        self, sequences: Sequence[Array], names: Sequence[str] | None = None
    ) -> dict[str, Decisions]:
        """Each of `SYSTEMS` on (T, D) sequences; `names` appear in messages."""
        check_sequences(sequences, names, self.shortest, self.models[0].means.shape[2])
        scores = self.space.scores(self.models, sequences)
        lengths = scores.lengths[:, None] if self.space.per_frame else 1
        base = _best(scores.log_likelihoods.T + self.log_priors / lengths)
        voted = Decisions(*self.max_margin.decide(scores))
        return {"base": base, "max-margin": voted, "cml": _best(self.cml.log_posteriors(scores))}

    def label(self, sequences: Sequence[Array], names: Sequence[str]) -> pd.DataFrame:
        """One row a clip: its `id`, and the class that each system gives it."""
        decided = self.decide(sequences, names).items()
        labels = {system: np.take(self.classes, each.choices) for system, each in decided}
        return pd.DataFrame({"id": names, **labels})


def _best(values: Array) -> Decisions:
    second, first = np.sort(values, axis=1)[:, -2:, None].swapaxes(0, 1)
    return Decisions(values.argmax(axis=1), values - np.where(values == first, second, first))


def train_classifier(
    clips: Clips, settings: Settings, progress: Progress = silent, *, new_speakers: bool = False
) -> Classifier:
    """Train on all `clips`, with penalties chosen by cross-validation among them.

    Every fold trains its own HMMs, since an HMM flatters the clips that it has seen. If the
    classifier is meant for `new_speakers`, the folds hold out whole speakers.
    """
    check_labels(clips.labels)
    check_sequences(clips.sequences, clips.names, settings.topology.shortest)
    classes, labels = np.unique(clips.labels, return_inverse=True)
    _check_size(clips, len(classes), settings)
    fold = folds(clips, new_speakers)
    done, total = count(1), (FOLDS + 1) * len(classes)

    def base(keep: Array) -> tuple[list[HMM], Scores]:
        sequences, models = clips[keep].sequences, []
        variance = np.concatenate(sequences).var(axis=0, dtype=np.float64)
        floor = _VARIANCE_FLOOR * np.where(variance > 0, variance, 1)
        for k in range(len(classes)):
            own = Sequences.of(clips[keep & (labels == k)].sequences)
            models.append(train_hmm(own, settings.topology, floor))
            progress("Training", next(done), total)
        return models, settings.space.scores(models, sequences)

    margin_errors, cml_errors = [], []
    for held in (fold == each for each in np.unique(fold)):
        models, scores = base(~held)
        unseen, truth = settings.space.scores(models, clips[held].sequences), labels[held]
        svms = margin.train_max_margin(scores, labels[~held], margin.PENALTIES)
        cmls = cml.train_cml(scores, labels[~held], cml.PENALTIES)
        margin_errors.append([np.sum(svm.decide(unseen)[0] != truth) for svm in svms])
        cml_errors.append([np.sum(c.log_posteriors(unseen).argmax(axis=1) != truth) for c in cmls])
    penalties = _chosen(margin.PENALTIES, margin_errors), _chosen(cml.PENALTIES, cml_errors)

    models, scores = base(np.ones(len(labels), bool))
    [svm] = margin.train_max_margin(scores, labels, penalties[:1])
    [softmax] = cml.train_cml(scores, labels, penalties[1:])
    names, priors = tuple(classes.tolist()), np.log(np.bincount(labels) / len(labels))
    return Classifier(names, tuple(models), priors, settings.space, svm, softmax, penalties)


def _chosen(penalties: Sequence[float], errors: list[list[int]]) -> float:
    """The penalty with the fewest errors over all folds; of several, the middle one."""
    totals = np.sum(errors, axis=0)
    tied = np.flatnonzero(totals == totals.min())
    return penalties[tied[len(tied) // 2]]


def _check_size(clips: Clips, classes: int, settings: Settings) -> None:
    components = settings.topology.states * settings.topology.mixtures
    size = settings.space.size(components, clips.sequences[0].shape[1])
    if classes * (len(clips) + len(margin.PENALTIES) * classes) * size > MOST_VALUES:
        raise InputError(
            f"{len(clips):,} clips of {classes} classes with {size:,} derivatives each need more "
            f"than the limit of {MOST_VALUES:,} values. Use fewer clips, states or mixtures."
        )
