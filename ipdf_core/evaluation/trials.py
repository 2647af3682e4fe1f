"""A system's scored trials, whether computed here or read from a file."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.curve import Curve

WEIGHT = "trial_weight"
OWN_COLUMNS = ("enroll", "test", "score", "target", "enroll_speaker", "test_speaker", WEIGHT)

# Workspaces and studies store these warnings, and know them again by their text.
UNKNOWN_SESSIONS = (
    "The sessions are not known, so target trials may pair clips of one sitting, and error rates "
    "may be optimistic."
)
GUESSED_SESSIONS = (
    "The sessions are a guess from names that several speakers share. If those are not occasions "
    "of recording, error rates may be optimistic."
)
_STORED_WORDINGS = {
    "repeated_trials": r"([\d,]+) rows? repeats? an earlier one",
    "self_trials": r"Left out ([\d,]+) trials? of an utterance against itself",
    "missing_scores": r"[Ll]eft out (?:the )?([\d,]+) trials? of (?:the )?skipped",
}


def session_warnings(warnings: Collection[str]) -> tuple[str, ...]:
    """Those that must stand beside every measure of the trials."""
    return tuple(text for text in (UNKNOWN_SESSIONS, GUESSED_SESSIONS) if text in warnings)


class Leakage(str):
    """A warning that a system has seen the trials' speakers, so its errors are too few."""


class LeftOut(str):
    """A warning of defective `trials` that were left out, which the audit reports as `kind`."""

    kind: str
    trials: int

    @classmethod
    def of(cls, kind: str, trials: int | np.integer, text: str) -> "LeftOut":
        """`kind` is "repeated_trials", "self_trials" or "missing_scores"."""
        warning = cls(text)
        warning.kind, warning.trials = kind, int(trials)
        return warning


def reworded(warning: str, text: str) -> str:
    """Other words for a warning, with the same type and data."""
    if isinstance(warning, LeftOut):
        return LeftOut.of(warning.kind, warning.trials, text)
    return type(warning)(text)


def record_of_warnings(warnings: Collection[str]) -> dict[str, Any]:
    """For JSON, which would otherwise lose their types."""
    return {
        "warnings": list(warnings),
        "leaks": [w for w in warnings if isinstance(w, Leakage)],
        "left_out": {w: [w.kind, w.trials] for w in warnings if isinstance(w, LeftOut)},
    }


def warnings_of_record(record: Mapping[str, Any]) -> tuple[str, ...]:
    if "left_out" not in record:
        typed = {text: _typed_by_wording(text) for text in record["warnings"]}
    else:
        typed = {w: LeftOut.of(kind, n, w) for w, (kind, n) in dict(record["left_out"]).items()}
    typed |= {text: Leakage(text) for text in record.get("leaks", ())}
    return tuple(typed.get(text, text) for text in record["warnings"])


def _typed_by_wording(text: str) -> str:
    """For warnings that were stored before they had types."""
    for kind, pattern in _STORED_WORDINGS.items():
        if found := re.search(pattern, text):
            return LeftOut.of(kind, int(found[1].replace(",", "")), text)
    return text


@dataclass(frozen=True, eq=False)
class ScoredTrials:
    """One row a trial; a higher score means more alike.

    `table` always has `score` (finite floats) and `target` (bool). Where they are known it has
    the categorical text columns `enroll`, `test`, `enroll_speaker` and `test_speaker`. With a
    column `trial_weight`, each trial counts as if it were listed that many times. Any other
    column is a condition if it is categorical, and otherwise a measurement such as a duration.

    Trials that are neither targets nor non-targets with a score are kept aside, in tables with
    the same columns: `spoofs`, and those of the key that the system left `unscored`.
    """

    name: str
    table: pd.DataFrame
    seconds: float | None = None  # compute time, for systems computed here
    warnings: tuple[str, ...] = ()
    spoofs: pd.DataFrame | None = None
    unscored: pd.DataFrame | None = None
    countermeasure: bool = False  # the targets are bona fide speech, and the non-targets spoofs

    @property
    def targets(self) -> Array:
        return self.table["score"].to_numpy()[self.table["target"].to_numpy()]

    @property
    def nontargets(self) -> Array:
        return self.table["score"].to_numpy()[~self.table["target"].to_numpy()]

    @property
    def weights(self) -> Array | None:
        """(n,), or None where every trial counts once."""
        return self.table[WEIGHT].to_numpy() if WEIGHT in self.table else None

    @property
    def leaks(self) -> list[str]:
        return [warning for warning in self.warnings if isinstance(warning, Leakage)]

    @property
    def missing(self) -> int:
        """How many trials have no score."""
        return 0 if self.unscored is None else len(self.unscored)

    @cached_property
    def has_both_classes(self) -> bool:
        return bool(0 < self.table["target"].sum() < len(self.table))

    @cached_property
    def curve(self) -> Curve:
        """Sorted once, for every measure and figure; so never change `table` in place."""
        weights, target = self.weights, self.table["target"].to_numpy()
        by_class = (None, None) if weights is None else (weights[target], weights[~target])
        try:
            return Curve.of(self.targets, self.nontargets, *by_class)
        except InputError as error:
            raise error.about(self.name) from error

    @property
    def conditions(self) -> list[str]:
        kinds = self.table.dtypes.items()
        return [str(name) for name, kind in kinds if name not in OWN_COLUMNS and kind == "category"]

    def where(self, keep: Array | pd.Series) -> "ScoredTrials":
        """The rows of `table` picked by a boolean mask, (n,). What is kept aside stays."""
        return replace(self, table=_rows(self.table, keep))

    def select(self, keep: Callable[[pd.DataFrame], Array | pd.Series]) -> "ScoredTrials":
        """The trials of every kind for which `keep(table)` is true."""
        return self.changed(lambda table: _rows(table, keep(table)))

    def changed(self, change: Callable[[pd.DataFrame], pd.DataFrame]) -> "ScoredTrials":
        """With the same change made to `table` and to the tables kept aside."""

        def aside(table: pd.DataFrame | None) -> pd.DataFrame | None:
            return None if table is None or (table := change(table)).empty else table

        return replace(
            self, table=change(self.table), spoofs=aside(self.spoofs), unscored=aside(self.unscored)
        )


def conditions_of(results: Iterable[ScoredTrials]) -> list[str]:
    return list(dict.fromkeys(name for result in results for name in result.conditions))


def weights_in(table: pd.DataFrame) -> Array:
    """What each trial counts for, (n,)."""
    return table[WEIGHT].to_numpy() if WEIGHT in table else np.ones(len(table))


def occurring(codes: Array, count: int) -> Array:
    """(count,) whether `codes`, (n,), has each. `bincount` would first copy them all as int64."""
    found = np.zeros(count + 1, bool)  # the last is for an empty cell's -1
    found[codes] = True
    return found[:-1]


def _rows(table: pd.DataFrame, keep: Array | pd.Series) -> pd.DataFrame:
    return table[np.asarray(keep)].reset_index(drop=True)
