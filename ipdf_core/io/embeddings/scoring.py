"""Score a trial list from embeddings, as a workspace scores its own."""

import warnings
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.progress import Progress, silent
from ipdf_core.common.wording import agreeing, counted
from ipdf_core.io.embeddings.back_end import Affine, BackEnd, Transformed, learn_transform
from ipdf_core.io.embeddings.background import Background, TrialSpeakers
from ipdf_core.io.models.embeddings import (
    Embeddings,
    EmbeddingsLike,
    ModelsLike,
    read_embeddings,
    read_models,
)
from ipdf_core.io.models.kaldi_backend import read_plda
from ipdf_core.io.source import Source
from ipdf_core.io.tables.listing import Listing
from ipdf_core.io.trial_lists import Names, TrialsLike, match_trials, read_trials
from ipdf_core.models.statistics import ChosenRows
from ipdf_core.scoring.method import Labelled
from ipdf_core.scoring.model import VectorModel
from ipdf_core.scoring.trials.leakage import Enrolment
from ipdf_core.scoring.trials.lists import TrialList
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.scoring.trials.run import run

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


def score_embeddings(
    embeddings: EmbeddingsLike, trials: TrialsLike, enroll: ModelsLike | None = None, **steps: Any
) -> pd.DataFrame:
    """Score a trial list from anyone's embeddings, by a plain cosine unless `steps` are given.

    `embeddings` is a file, a list of files, or a dictionary from each id to its vector. `trials`
    is a file, or a DataFrame with the columns `enroll`, `test` and perhaps `label`. `enroll` is a
    spk2utt file, or a dictionary from each model to its utterances.

    The steps are the options of `ipdf score`: `mean`, `cohort`, `cohort_labels`, `norm`, `top`,
    `train`, `train_labels`, `nap`, `lda`, `plda`, `lda_file`, `plda_file` and `allow_overlap`.
    Embeddings among them take the same forms, and labels may be a dictionary from id to speaker.

    The result has a row a trial, with `enroll`, `test`, `score` and the list's other columns,
    ready for `Study.add`. Warnings, as of speakers who are also in the cohort, are raised as
    Python warnings and kept in the result's `attrs["warnings"]`.

        scores = score_embeddings("test.scp", "trials", mean="dev.scp", cohort="dev.scp", top=300)
    """
    known = [field.name for field in fields(BackEnd)]
    if unknown := sorted(steps.keys() - known):
        raise InputError(f"There is no step {unknown[0]!r}. Choose from {', '.join(known)}.")
    scores = embedding_scores(BackEnd(**steps), embeddings, trials, enroll)
    for warning in scores.attrs["warnings"]:
        warnings.warn(warning, stacklevel=2)
    return scores


def embedding_scores(
    steps: BackEnd,
    embeddings: EmbeddingsLike,
    trials: TrialsLike,
    enroll: ModelsLike | None = None,
    within: Path | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """As `score_embeddings`. `within` is an upload's folder, which no script file may leave."""
    listing = read_trials(trials)
    progress("Reading", 0, 2)
    found = read_embeddings(embeddings, within)
    matched, used = trials_among(found, listing, enroll)
    progress("Reading", 1, 2)
    models = set() if enroll is None else set(matched.table["enroll"].cat.categories)
    background = Background(steps, TrialSpeakers(matched.table, used, models), within)
    representation, notes = _representation(found.vectors, steps, background), background.warnings
    del background, used  # other speakers' utterances may be millions
    progress("Reading", 2, 2)
    scored = run(representation, steps.system, matched, progress).table
    table = scored[["enroll", "test", "score"]]
    if "label" in scored:
        table["label"] = pd.Categorical.from_codes(
            scored["label"], ["nontarget", "target", "spoof"]
        )
    table = table.join(scored.drop(columns=table.columns))
    table.attrs["warnings"] = [*matched.warnings, *notes]
    return table


def _representation(vectors: Array, steps: BackEnd, background: Background) -> Representation:
    """Of `vectors`, (n, D), after every step that comes before the cosine or PLDA."""
    training = background.training()
    learnt = learn_transform(steps, training, vectors.shape[1])
    transform = learnt if (mean := background.mean()) is None else replace(learnt, mean=mean)
    plda = steps.plda_file and read_plda(Source.of(steps.plda_file), transform.outputs)
    taught = cohort = None
    if training is not None and steps.plda:
        taught = _labelled(training.vectors, learnt, pd.factorize(training.speakers)[0])
    if (members := background.cohort()) is not None:
        cohort = _labelled(members, transform, 1 + np.arange(len(members)))
    # Whoever speaks in the trials has been dealt with, so all may count as one, unlike any other.
    table = pd.DataFrame({"speaker": 0, "session": 0, "split": "test"}, range(len(vectors)))
    model, data = VectorModel(transform.outputs, plda=plda or None), Transformed(vectors, transform)
    return Representation(model, table, data, given_training=taught, given_cohort=cohort)


def _labelled(vectors: Array, transform: Affine, speakers: Array) -> Labelled:
    return Labelled(ChosenRows.all(Transformed(vectors, transform)), speakers)
