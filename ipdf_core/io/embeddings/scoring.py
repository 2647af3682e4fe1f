"""Score a trial list from embeddings, as a workspace scores its own."""

import warnings
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.progress import Progress, silent
from ipdf_core.io.embeddings.back_end import BackEnd
from ipdf_core.io.embeddings.background import Background
from ipdf_core.io.embeddings.speakers import TrialSpeakers
from ipdf_core.io.embeddings.transform import Affine, Transformed, learn_transform
from ipdf_core.io.embeddings.trials import trials_among
from ipdf_core.io.models.embeddings import EmbeddingsLike, ModelsLike, read_embeddings
from ipdf_core.io.models.kaldi_backend import read_plda
from ipdf_core.io.source import Source
from ipdf_core.io.trial_lists import TrialsLike, read_trials
from ipdf_core.models.statistics import ChosenRows
from ipdf_core.scoring.method import Labelled
from ipdf_core.scoring.model import VectorModel
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.scoring.trials.run import run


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
