"""A trial list, matched with the embeddings that it names."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.wording import agreeing, counted
from ipdf_core.io.models.embeddings import Embeddings, ModelsLike, read_models
from ipdf_core.io.tables.listing import Listing
from ipdf_core.io.trial_matching import Names, match_trials
from ipdf_core.scoring.trials.enrolment import Enrolment
from ipdf_core.scoring.trials.lists import TrialList

_MORE_FILES = Remedy(
    "Give every file with its own --embeddings. For models of several utterances, add --enroll.",
    "Add every file of embeddings. For models of several utterances, add an enrolment list.",
)
_SPK2UTT = (
    "Start each of its lines with a model and follow it with its utterances, as in spk2utt, not "
    "utt2spk."
)


def trials_among(
    embeddings: Embeddings, listing: Listing, models: ModelsLike | None
) -> tuple[TrialList, Embeddings]:
    """The trials, and the utterances that they use. Without `models`, each id is an utterance."""
    ids = Names(embeddings.ids, embeddings.name, _MORE_FILES)
    enrol = None if models is None else partial(_models, ids, embeddings.skipped, models)
    trials = match_trials(listing, ids, embeddings.skipped, enrol)
    enrolment = Enrolment.of(trials.models)
    rows = np.append(enrolment.members, trials.test_rows)
    used = embeddings[np.bincount(rows, minlength=len(embeddings)) > 0]
    if (zero := used.ids[~used.vectors.any(axis=1)]).size:
        raise InputError(
            f"{used.name}: {counted(len(zero), 'embedding')}, such as {zero[0]!r}, "
            f"{agreeing(len(zero), 'is', 'are')} all zeros, with no direction to compare. Extract "
            "again, or remove those trials."
        )
    warnings = (*embeddings.warnings, *trials.warnings, *_copies(embeddings, enrolment, trials))
    return replace(trials, warnings=warnings), used


def _models(
    ids: Names, skipped: pd.Index, given: ModelsLike, listing: Listing, tests: Array
) -> tuple[list[Array], list[str]]:
    bad, listed = set(skipped), read_models(given)
    models = {name: [i for i in own if i not in bad] or own for name, own in listed.items() if own}
    names = Names(pd.Index([*models], dtype="str"), "the enrolment list", Remedy(*[_SPK2UTT] * 2))
    wanted = names.known[names.found(listing, "enroll")]
    members = pd.Series([models[name] for name in wanted], wanted).explode()
    rows = ids.places(pd.Index(members))
    if len(absent := members[rows < 0]):
        raise InputError(
            f"{counted(len(absent), 'enrolment utterance')}, such as {absent.iloc[0]!r} of the "
            f"model {absent.index[0]!r}, {agreeing(len(absent), 'has', 'have')} no embedding in "
            f"{ids.source}. Add their embeddings, or take them off the enrolment list."
        )
    ends = np.cumsum([len(models[name]) for name in wanted])
    return [np.unique(own) for own in np.split(rows, ends[:-1])], []


def _copies(embeddings: Embeddings, enrolment: Enrolment, trials: TrialList) -> list[str]:
    """One recording under two ids gives one vector twice."""
    same = pd.factorize(embeddings.fingerprints())[0]
    enrolled = enrolment.owners * len(same) + same[enrolment.members]
    tried = pd.Index(trials.model_index.astype(np.int64) * len(same) + same[trials.test_rows])
    copies = np.flatnonzero(tried.isin(enrolled))
    if not copies.size:
        return []
    enroll, test = trials.table[["enroll", "test"]].iloc[copies[0]]
    return [
        f"In {counted(len(copies), 'trial')}, such as {enroll!r} against {test!r}, the test's "
        "vector also enrols the model, under another id. If it is one recording, remove those "
        "trials: they make error rates optimistic."
    ]
