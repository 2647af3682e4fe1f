"""Keeping test utterances out of the models that they are scored against."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import counted
from ipdf_core.evaluation.trials import LeftOut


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
