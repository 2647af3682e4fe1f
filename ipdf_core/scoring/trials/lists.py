"""A workspace's trials: all that its splits allow, or those of a list."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.evaluation.groups import MAX_WORKSPACE_LEVELS
from ipdf_core.scoring.trials.splits import COPY, grouped, rows_of

MAX_PAIRS = 100_000_000
_NOT_CONDITIONS = {
    *("id", "path", "speaker", "session", "split", "start", "end", "channel", COPY),
    *("enroll", "test", "score", "target", "enroll_speaker", "test_speaker"),
}


@dataclass(frozen=True, eq=False)
class TrialList:
    models: list[Array]  # the utterance rows that each model is enrolled on
    model_index: Array  # (n_trials,) into `models`
    test_rows: Array  # (n_trials,) utterance rows
    table: pd.DataFrame  # as in ScoredTrials, without the score
    warnings: tuple[str, ...] = ()
    unscored: pd.DataFrame | None = None  # the trials that skipped utterances would have had

    @cached_property
    def first_rows(self) -> Array:
        """(n_models,): the first utterance of each."""
        return np.array([rows[0] for rows in self.models])

    @cached_property
    def pools(self) -> bool:
        """Whether any model has several utterances."""
        return any(len(rows) > 1 for rows in self.models)

    @cached_property
    def digest(self) -> str:
        """Of all that the scores depend on."""
        parts = (np.cumsum([*map(len, self.models)]), np.concatenate(self.models))
        rows = np.concatenate([[len(self.models)], *parts, self.model_index, self.test_rows])
        return hashlib.sha256(rows.astype("<i4").data).hexdigest()

    @cached_property
    def speakers(self) -> frozenset[str]:
        sides = (self.table[f"{side}_speaker"].cat.categories for side in ("enroll", "test"))
        return frozenset().union(*sides)


def condition_columns(utterances: pd.DataFrame) -> list[str]:
    return [
        column
        for column in utterances.columns
        if column not in _NOT_CONDITIONS
        and 1 < utterances[column].nunique() <= MAX_WORKSPACE_LEVELS
    ]


def all_trials(utterances: pd.DataFrame, enroll_by: str = "id") -> TrialList:
    """Every enroll x test pair of different sessions and, where it is known, the same sex."""
    models = models_of(utterances, rows_of(utterances, "enroll"), enroll_by)
    tests = rows_of(utterances, "test")
    if not models or not len(tests):
        raise InputError(
            "This workspace has no trials: it needs enroll and test utterances. Give the manifest "
            "a split column, or use at least three speakers with two recordings each."
        )
    if len(models) * len(tests) > MAX_PAIRS:
        raise InputError(
            f"{len(models):,} models x {len(tests):,} tests is over {MAX_PAIRS:,} pairs.",
            Remedy(
                "Score a list instead: ipdf score --trials FILE.",
                "Give a trial list, or use fewer enrolment and test utterances.",
            ),
        )
    speakers, sessions = (pd.factorize(utterances[c])[0] for c in ("speaker", "session"))
    models, warnings = _sparing_sessions(models, tests, speakers, sessions)
    first = np.array([rows[0] for rows in models])
    allowed = sessions[first, None] != sessions[tests]
    for index, rows in enumerate(models):
        if len(rows) > 1:
            allowed[index] &= ~np.isin(sessions[tests], sessions[rows])
    if "sex" in utterances:
        sex = utterances["sex"].map({"m": 1, "f": -1}).fillna(0).to_numpy(np.int8)
        alike = allowed & (sex[first, None] * sex[tests] >= 0)
        # One man and one woman would otherwise leave no non-target trial.
        if (alike & (speakers[first, None] != speakers[tests])).any():
            allowed = alike
    model_index, columns = np.nonzero(allowed)
    trials = described(utterances, models, enroll_by, model_index, tests[columns])
    return replace(trials, warnings=warnings)


def skipped_records(skipped: pd.DataFrame, utterances: pd.DataFrame) -> list[dict[str, Any]]:
    """What `unscored_trials` needs of skipped rows. Without a split, a trial speaker's are tests.

    A session is given by one of its rows among the `utterances`, as its name may be a path.
    """
    tried = skipped["speaker"].isin(utterances["speaker"][utterances["split"] != "train"])
    rows = skipped.assign(split=skipped.get("split", np.where(tried, "test", "train")))
    rows, sessions = rows[rows["split"] != "train"], utterances["session"].drop_duplicates()
    firsts = rows.get("session", rows["id"]).map(pd.Series(sessions.index, sessions)).fillna(-1)
    known = rows.filter(["speaker", "sex", "split", *condition_columns(utterances)]).astype(str)
    return known.assign(session=firsts.astype(int)).to_dict("records")


def unscored_trials(
    utterances: pd.DataFrame, records: Sequence[Any], enroll_by: str
) -> pd.DataFrame | None:
    lost = pd.DataFrame(records).assign(id=[f"(skipped {at + 1})" for at in range(len(records))])
    lost["session"] = lost["session"].map(utterances["session"]).fillna(lost["id"])
    lost = lost if enroll_by == "id" else lost[lost["split"] == "test"]  # models do without
    table = all_trials(pd.concat([utterances, lost], ignore_index=True), enroll_by).table
    table = table[table["enroll"].isin(lost["id"]) | table["test"].isin(lost["id"])]
    return table.reset_index(drop=True).assign(score=np.nan) if len(table) else None


def _sparing_sessions(
    models: list[Array], tests: Array, speakers: Array, sessions: Array
) -> tuple[list[Array], tuple[str, ...]]:
    """A model meets no test from its own sessions, so one that pools them all has no target trial.

    Where no model would have one, each leaves out half of its speaker's test sessions.
    """
    tested = pd.Series(sessions[tests]).groupby(speakers[tests]).unique().to_dict()
    own = [tested.get(speakers[rows[0]], tests[:0]) for rows in models]
    if not all(np.isin(theirs, sessions[r]).all() for r, theirs in zip(models, own, strict=True)):
        return models, ()
    spared = [
        kept if len(kept := rows[~np.isin(sessions[rows], theirs[len(theirs) // 2 :])]) else rows
        for rows, theirs in zip(models, own, strict=True)
    ]
    changed = sum(len(new) < len(old) for new, old in zip(spared, models, strict=True))
    warning = (
        "Every model would hold all of its speaker's test sessions, and so have no target trial. "
        f"{changed} of the {len(models)} models therefore leave out half of those sessions, and "
        "are tested on them."
    )
    return spared, (warning,) if changed else ()


def models_of(utterances: pd.DataFrame, rows: Array, column: str) -> list[Array]:
    if column not in utterances:
        raise InputError(f"There is no column {column!r} to enrol by: try speaker or session.")
    if (utterances.iloc[rows].groupby(column, dropna=False)["speaker"].nunique() > 1).any():
        raise InputError(f"Enrolling by {column!r} would put several speakers in one model.")
    return grouped(utterances, rows, column)


def described(
    utterances: pd.DataFrame, models: list[Array], enroll_by: str, index: Array, tests: Array
) -> TrialList:
    """A trial has a condition's value when both its sides do, and is "mixed" otherwise."""
    enrolls = np.array([rows[0] for rows in models], np.int32)[index]

    def column(name: str, rows: Array) -> pd.Categorical:
        return pd.Categorical(utterances[name].astype(str)).take(rows)

    table = pd.DataFrame(
        {
            "enroll": column(enroll_by, enrolls),
            "test": column("id", tests),
            "enroll_speaker": column("speaker", enrolls),
            "test_speaker": column("speaker", tests),
        }
    )
    table["target"] = table["enroll_speaker"] == table["test_speaker"]
    for name in condition_columns(utterances):
        values = utterances[name].astype(str).replace("", "unknown")
        codes, levels = pd.factorize(pd.concat([values, pd.Series(["mixed"])]), sort=True)
        own = np.array(
            [codes[r[0]] if len(r) == 1 or np.ptp(codes[r]) == 0 else codes[-1] for r in models]
        )[index]
        both = np.where(own == codes[tests], own, codes[-1])
        table[name] = pd.Categorical.from_codes(both, levels)
    for name in table.columns.drop("target"):
        used = np.bincount(table[name].cat.codes, minlength=len(table[name].cat.categories)) > 0
        table[name] = table[name].cat.set_categories(table[name].cat.categories[used])
    return TrialList(models, index, tests, table)
