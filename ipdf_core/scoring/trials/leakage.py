"""Keeping the trials' speakers and utterances out of what they are scored against."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.common.wording import counted
from ipdf_core.evaluation.trials import Leakage, LeftOut
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.folds import retrained
from ipdf_core.scoring.trials.representation import Representation

_FEWEST_OTHERS = 8  # speakers with several utterances; fewer cannot stand in for a training set


@dataclass(frozen=True, eq=False)
class Overlap:
    rows: Array  # (n,) bool: which utterances of the set are by the trials' speakers
    clause: str

    def leakage(self, consequence: str) -> Leakage:
        return Leakage(f"Leakage: {self.clause}, {consequence}")


def overlap(tried: Collection[str], speakers: pd.Series | pd.Index, what: str) -> Overlap | None:
    """Of the trials' speakers with those of the set `what`, which has one for each utterance."""
    if not (rows := np.asarray(speakers.isin(tried))).any():
        return None
    shared = set(speakers[rows])
    return Overlap(
        rows,
        f"{len(shared):,} of the trials' speakers, such as {min(shared)!r}, speak in "
        f"{rows.sum():,} of the {len(rows):,} utterances of {what}",
    )


def training_overlap(representation: Representation, tried: Collection[str]) -> Overlap | None:
    table = representation.utterances
    speakers = table["speaker"][table["split"] == "train"]
    return overlap(tried, speakers, "the workspace's training set")


def kept_out(
    representation: Representation, system: System, tried: frozenset[str]
) -> Representation:
    """That on which `system` scores trials of these speakers; `overlap_warnings` explains it."""
    found, others = _treatment(representation, system, tried)
    return _relearnt(representation, tried) if found and others else representation


def overlap_warnings(
    representation: Representation, system: System, tried: frozenset[str]
) -> list[str]:
    found, others = _treatment(representation, system, tried)
    if found is None:
        return []
    if others:
        return [
            f"{found.clause}, so subspaces, PLDA and the cohort were learnt again from the "
            f"{others:,} speakers who are not in the trials."
        ]
    return [
        found.leakage(
            "so the error rates of every system that learns from those, or normalises against "
            "them, are optimistic. Make the workspace with other speakers in the split train."
        )
    ]


def _treatment(
    representation: Representation, system: System, tried: frozenset[str]
) -> tuple[Overlap | None, int]:
    """Any overlap that reaches `system`, and from how many speakers it can learn again, or 0.

    All that is learnt from vectors is quickly learnt again. A UBM is not, since every utterance's
    statistics would have to be collected anew.
    """
    if not representation.holds_vectors:
        return training_overlap(representation, tried), 0
    if not system.method.learns and representation.norm_of(system) == "none":
        return None, 0
    sizes = representation.utterances["speaker"].value_counts().drop(list(tried), errors="ignore")
    enough = (sizes > 1).sum() >= _FEWEST_OTHERS
    return training_overlap(representation, tried), len(sizes) if enough else 0


@memoised(4)
def _relearnt(representation: Representation, tried: frozenset[str]) -> Representation:
    table = representation.utterances
    split = np.where(table["speaker"].isin(tried), table["split"].replace("train", "test"), "train")
    return retrained(representation, table.assign(split=split))


@dataclass(frozen=True, eq=False)
class Enrolment:
    """Model `owners[i]` is enrolled on utterance `members[i]`, and no pair is listed twice."""

    owners: Array  # rising codes from 0, with none left out
    members: Array

    @classmethod
    def of(cls, models: Sequence[Array]) -> "Enrolment":
        """From each model's rows."""
        return cls(np.repeat(np.arange(len(models)), [*map(len, models)]), np.concatenate(models))

    @property
    def models(self) -> list[Array]:
        ends = np.bincount(self.owners).cumsum().tolist()
        return [self.members[start:end] for start, end in pairwise([0, *ends])]


def kept_apart(
    enrolment: Enrolment, models: Array, tests: Array, model_names: pd.Index, ids: pd.Index
) -> tuple[Enrolment, Array, list[str]]:
    """The enrolment less what it is tested on, a mask of the trials that remain, and warnings.

    Trial i is `models[i]` against utterance `tests[i]`. A model loses every utterance that it is
    tested on, for all its trials. A model of one utterance has none to spare, so it loses the
    trial against itself instead.
    """
    owners, members = enrolment.owners, enrolment.members
    enrolled = owners.astype(np.int64) * len(ids) + members
    tried = models.astype(np.int64) * len(ids) + tests
    alone = np.bincount(owners) == 1
    leaking = pd.Index(enrolled).isin(tried) & ~alone[owners]  # hashes, where NumPy would sort
    kept = ~(pd.Index(tried).isin(enrolled) & alone[models])
    if (emptied := np.flatnonzero(np.bincount(owners, ~leaking) == 0)).size:
        raise InputError(
            f"The model {model_names[emptied[0]]!r} is tested on every utterance that enrols it, "
            "and an utterance is never scored against a model that contains it. Enrol it on "
            "utterances that are not among its tests."
        )
    if not kept.any():
        raise InputError("Every trial compares an utterance with itself. List two different ids.")
    warnings = []
    if leaking.any():
        first = np.argmax(leaking)
        warnings.append(
            f"Took {counted(leaking.sum(), 'utterance')} out of the models that are tested on "
            f"them, such as {ids[members[first]]!r} out of {model_names[owners[first]]!r}. An "
            "utterance is never scored against a model that contains it."
        )
    if not kept.all():
        lost, example = (~kept).sum(), ids[tests[np.argmin(kept)]]
        text = f"Left out {counted(lost, 'trial')} of an utterance against itself, such as"
        warnings.append(LeftOut.of("self_trials", lost, f"{text} {example!r}."))
    return Enrolment(owners[~leaking], members[~leaking]), kept, warnings
