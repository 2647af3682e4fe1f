"""Score a trial list from embeddings."""

import warnings
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.progress import Progress, silent
from ipdf_core.io.models.embeddings import EmbeddingsLike, ModelsLike, read_embeddings
from ipdf_core.io.trial_lists import TrialsLike, read_trials
from ipdf_core.scoring.scorer import Scorer, Side
from ipdf_core.scoring.trials.scores import Cohort, score_trials
from ipdf_core.workspace.backend.background import Background
from ipdf_core.workspace.backend.recipe import Recipe
from ipdf_core.workspace.backend.scorers import Averages, build_scorer
from ipdf_core.workspace.backend.trials import match_trials


@dataclass(frozen=True, eq=False)
class EmbeddingScores:
    table: pd.DataFrame  # enroll, test, score, and the list's label and conditions
    warnings: tuple[str, ...]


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
    known = [field.name for field in fields(Recipe)]
    if unknown := sorted(steps.keys() - known):
        raise InputError(f"There is no step {unknown[0]!r}. Choose from {', '.join(known)}.")
    scores = run_recipe(Recipe(**steps), embeddings, trials, enroll)
    for warning in scores.warnings:
        warnings.warn(warning, stacklevel=2)
    scores.table.attrs["warnings"] = list(scores.warnings)
    return scores.table


def run_recipe(
    recipe: Recipe,
    embeddings: EmbeddingsLike,
    trials: TrialsLike,
    enroll: ModelsLike | None = None,
    within: Path | None = None,
    progress: Progress = silent,
) -> EmbeddingScores:
    """`within` is an upload's folder, which no script file may leave."""
    listing = read_trials(trials)
    progress("Reading", 0, 2)
    matched = match_trials(listing, read_embeddings(embeddings, within), enroll)
    progress("Reading", 1, 2)
    scorer, cohort, notes = _prepared(recipe, Background(recipe, matched, within))
    progress("Reading", 2, 2)
    both = _side(matched.vectors, matched.counts)
    scores = score_trials(
        scorer, both, both, matched.enroll, matched.test, recipe.normalisation, cohort, progress
    )
    return EmbeddingScores(
        _with_scores(matched.table, scores), (*listing.warnings, *matched.warnings, *notes)
    )


def _prepared(recipe: Recipe, background: Background) -> tuple[Scorer, Cohort | None, list[str]]:
    """The background's utterances may be millions, and are let go before scoring."""
    scorer = build_scorer(recipe, background.mean(), background.training)
    vectors = background.cohort()
    if vectors is None:
        return scorer, None, background.warnings
    members = _side(vectors, np.ones(len(vectors)))
    return scorer, Cohort(members, members), background.warnings


def _side(vectors: Array, counts: Array) -> Side:
    return Side(len(vectors), lambda rows: Averages(vectors[rows], counts[rows]))


def _with_scores(trials: pd.DataFrame, scores: Array) -> pd.DataFrame:
    table = trials[["enroll", "test"]].assign(score=scores)
    if "label" in trials:
        classes = ["nontarget", "target", "spoof"]
        table["label"] = pd.Categorical.from_codes(trials["label"], classes)
    return table.join(trials.drop(columns=table.columns, errors="ignore"))
