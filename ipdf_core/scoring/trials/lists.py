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
from ipdf_core.evaluation.conditions import MAX_WORKSPACE_LEVELS, MIXED, UNKNOWN, as_numbers
from ipdf_core.scoring.trials.splits import COPY, grouped, rows_of

MAX_PAIRS = 100_000_000
DURATION, SPEECH, FRAMES = "duration", "speech_seconds", "num_frames"  # these add up in a model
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
        and utterances[column].dtype != float
        and 1 < utterances[column].nunique() <= MAX_WORKSPACE_LEVELS
    ]


def number_columns(utterances: pd.DataFrame) -> dict[str, Array]:
    """Those that vary, (n,) each, with NaN where an utterance has none."""
    found = {c: as_numbers(utterances[c]) for c in utterances if c not in _NOT_CONDITIONS}
    return {c: n for c, n in found.items() if n is not None and np.nanmin(n) < np.nanmax(n)}


def with_numbers(trials: TrialList, utterances: pd.DataFrame) -> TrialList:
    """With enroll_NAME and test_NAME for each column of numbers, unless the trials have their own.

    A model of several utterances has the sum of their lengths, and the mean of any other number.
    """
    sides: dict[str, Array] = {}
    for name, numbers in number_columns(utterances).items():
        models = numbers[trials.first_rows]
        if trials.pools:
            pooled = np.sum if name in (DURATION, SPEECH, FRAMES) else np.mean
            models = np.array([pooled(numbers[rows]) for rows in trials.models]).round(9)
        own = {f"enroll_{name}": models[trials.model_index]}
        own[f"test_{name}"] = numbers[trials.test_rows]
        listed = name in trials.table and name not in condition_columns(utterances)
        sides |= {} if listed or any(side in trials.table for side in own) else own
    table = pd.concat([trials.table, pd.DataFrame(sides, trials.table.index, copy=False)], axis=1)
    return replace(trials, table=table)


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
    model_index = np.repeat(np.arange(len(models)), np.count_nonzero(allowed, axis=1))
    test_rows = np.broadcast_to(tests, allowed.shape)[allowed]
    trials = described(utterances, models, enroll_by, model_index, test_rows)
    return replace(trials, warnings=warnings)


def skipped_records(skipped: pd.DataFrame, utterances: pd.DataFrame) -> list[dict[str, Any]]:
    """What `unscored_trials` needs of skipped rows. Without a split, a trial speaker's are tests.

    A session is given by one of its rows among the `utterances`, as its name may be a path.
    """
    tried = skipped["speaker"].isin(utterances["speaker"][utterances["split"] != "train"])
    rows = skipped.assign(split=skipped.get("split", np.where(tried, "test", "train")))
    rows, sessions = rows[rows["split"] != "train"], utterances["session"].drop_duplicates()
    firsts = rows.get("session", rows["id"]).map(pd.Series(sessions.index, sessions)).fillna(-1)
    facts = ["speaker", "sex", "split", *condition_columns(utterances), *number_columns(utterances)]
    known = rows.filter(list(dict.fromkeys(facts))).astype(str)
    return known.assign(session=firsts.astype(int)).to_dict("records")


def unscored_trials(
    utterances: pd.DataFrame, records: Sequence[Any], enroll_by: str
) -> pd.DataFrame | None:
    lost = pd.DataFrame(records).assign(id=[f"(skipped {at + 1})" for at in range(len(records))])
    lost["session"] = lost["session"].map(utterances["session"]).fillna(lost["id"])
    lost = lost if enroll_by == "id" else lost[lost["split"] == "test"]  # models do without
    every = pd.concat([utterances, lost], ignore_index=True)
    table = with_numbers(all_trials(every, enroll_by), every).table
    table = table[table["enroll"].isin(lost["id"]) | table["test"].isin(lost["id"])]
    return table.reset_index(drop=True).assign(score=np.nan) if len(table) else None


def _sparing_sessions(
    models: list[Array], tests: Array, speakers: Array, sessions: Array
) -> tuple[list[Array], tuple[str, ...]]:
    """A model meets no test from its own sessions, so one that pools them all has no target trial.

    Where no model would have one, each leaves out half of its speaker's test sessions.
    """

    def tested(rows: Array) -> Array:
        return pd.unique(sessions[tests[speakers[tests] == speakers[rows[0]]]])

    if not all(np.isin(tested(rows), sessions[rows]).all() for rows in models):
        return models, ()
    spared = [
        kept if len(kept := rows[~np.isin(sessions[rows], theirs[len(theirs) // 2 :])]) else rows
        for rows, theirs in zip(models, map(tested, models), strict=True)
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
    first = np.array([rows[0] for rows in models], np.intp)
    tried = np.bincount(index, minlength=len(models)) > 0
    tested = np.bincount(tests, minlength=len(utterances)) > 0

    def column(name: str, rows: Array, used: Array, places: Array) -> pd.Categorical:
        """Categories are found among the utterances, which are far fewer than the trials."""
        names = utterances[name].astype(str).iloc[rows].where(used)
        return pd.Categorical(names).take(places)

    every, speakers = np.arange(len(utterances)), pd.factorize(utterances["speaker"])[0]
    table = {
        "enroll": column(enroll_by, first, tried, index),
        "test": column("id", every, tested, tests),
        "enroll_speaker": column("speaker", first, tried, index),
        "test_speaker": column("speaker", every, tested, tests),
        "target": speakers[first][index] == speakers[tests],
    }
    for name in condition_columns(utterances):
        values = utterances[name].astype(str).replace("", UNKNOWN)
        codes, levels = pd.factorize(pd.concat([values, pd.Series([MIXED])]), sort=True)
        codes = codes.astype(np.int8)
        own = np.array(
            [codes[r[0]] if len(r) == 1 or np.ptp(codes[r]) == 0 else codes[-1] for r in models]
        )[index]
        both = np.where(own == codes[tests], own, codes[-1])
        used = np.bincount(both, minlength=len(levels)) > 0
        numbers = (np.cumsum(used) - 1).astype(np.int8)
        table[name] = pd.Categorical.from_codes(numbers.take(both), levels[used])
    return TrialList(models, index, tests, pd.DataFrame(table, copy=False))
