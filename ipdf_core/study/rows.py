"""The rows of a results table: a system's figures under one cost, perhaps in one group."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.alignment import common_trials, has_ids
from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.groups import split
from ipdf_core.evaluation.measures import MEASURES, Setting
from ipdf_core.evaluation.partitions import find_condition
from ipdf_core.evaluation.speakers import enrolled_speakers
from ipdf_core.evaluation.thresholds import Decision
from ipdf_core.evaluation.trials import ScoredTrials, weights_in

COUNTS = ("targets", "nontargets", "spoofs", "speakers", "missing")
_USUAL = ("eer", "eer_rocch", "min_dcf", "min_dcf_raw", "act_dcf", "cllr", "min_cllr")
_AT_THRESHOLD = ("threshold", "p_miss", "p_fa", "p_fa_spoof")
_OF_SPOOFS = ("spoof_eer", "min_a_dcf", "p_fa_spoof")
_HEADLINES = ("eer", "min_dcf", *_AT_THRESHOLD, *_OF_SPOOFS)  # which get intervals unasked

Figures = dict[str, Any]  # under their JSON keys; None where a figure cannot be had


@dataclass(frozen=True)
class Question:
    """What a table is to show. Groups always get intervals, since they can be very small."""

    intervals: bool = False
    by: tuple[str, ...] = ()
    decision: Decision | None = None
    show: tuple[str, ...] = ()  # keys of `MEASURES` and `COUNTS`; otherwise the usual ones

    def __post_init__(self) -> None:
        if unknown := [key for key in self.show if key not in (*MEASURES, *COUNTS)]:
            raise InputError(
                f"There is no figure named {unknown[0]!r}. "
                f"Choose from {', '.join([*MEASURES, *COUNTS])}."
            )

    @property
    def decides(self) -> bool:
        """Whether errors at a threshold are shown."""
        return bool(self.decision or self.by or set(self.show) & set(_AT_THRESHOLD))

    @property
    def rule(self) -> Decision:
        return self.decision or Decision()

    def measures(self, spoofs: bool) -> list[str]:
        asked = [key for key in self.show if key in MEASURES]
        deciding = _AT_THRESHOLD if self.decides and (self.decision or not asked) else ()
        keys = dict.fromkeys([*(asked or (*_USUAL, *_OF_SPOOFS[:2])), *deciding])
        return [key for key in keys if spoofs or key not in _OF_SPOOFS or key in asked]

    def with_intervals(self, spoofs: bool) -> list[str]:
        """A group's threshold is not its own, and a given one is not estimated."""
        if not (self.intervals or self.by):
            return []
        keys = [key for key in self.measures(spoofs) if key in (*self.show, *_HEADLINES)]
        return [key for key in keys if key != "threshold" or not (self.by or self.rule.is_given)]


@dataclass(frozen=True, eq=False)
class Row:
    result: ScoredTrials  # all of the system's trials that count
    cost: Cost
    group: dict[str, str]
    figures: Figures


def rows_of(result: ScoredTrials, cost: Cost, question: Question) -> Iterator[Row]:
    """One row, or one for each group, whose errors are then at the whole list's threshold."""
    setting, spoofs = Setting(cost, question.rule), result.spoofs is not None
    keys = question.measures(spoofs), question.with_intervals(spoofs)
    if not question.by:
        yield Row(result, cost, {}, _figures(result, setting, *keys))
        return
    columns = [find_condition(result, name) or "" for name in question.by]
    if all(columns):
        common = setting.fixed(result)
        for group in split(result, columns)[0]:
            values = dict(zip(question.by, group.values.values(), strict=True))
            yield Row(result, cost, values, _figures(group.trials, common, *keys))


def differences(a: ScoredTrials, b: ScoredTrials, cost: Cost, question: Question) -> Figures:
    """`a`'s figures less `b`'s, with the paired test's interval, for each that has an interval."""
    from ipdf_core.evaluation.intervals import FEWEST_UNITS, compare, resample  # loads Numba

    figures: Figures = {}
    with suppress(InputError):  # the verdict says why, and each system's own figures stand
        if has_ids(a) and has_ids(b):
            a, b = common_trials([a, b])
        enough = min(resample(a).units, resample(b).units) >= FEWEST_UNITS
        for key in question.with_intervals(a.spoofs is not None):
            with suppress(InputError):
                test, name = compare(a, b, key, Setting(cost, question.rule)), f"{key}_difference"
                figures |= {name: test.difference, **_ends(name, test.interval if enough else None)}
    return figures


def _figures(
    trials: ScoredTrials, setting: Setting, keys: Sequence[str], with_intervals: Sequence[str]
) -> Figures:
    targets = int(trials.table["target"].sum())
    figures: Figures = {"targets": targets, "nontargets": len(trials.table) - targets}
    if trials.spoofs is not None:
        figures["spoofs"] = len(trials.spoofs)
    figures |= {"missing": trials.missing, "speakers": enrolled_speakers(trials)}
    whole = 0 < targets < len(trials.table)
    for key in keys:
        figures[key] = (
            _value(trials, key, setting) if whole else _of_one_class(trials, key, setting)
        )
        if key in with_intervals:
            known = whole and figures[key] is not None
            figures |= _ends(key, _interval(trials, key, setting) if known else None)
    return figures


def _value(trials: ScoredTrials, key: str, setting: Setting) -> float | None:
    if key in _OF_SPOOFS and trials.spoofs is None:
        return None
    value = MEASURES[key].of(trials, setting)
    return value if np.isfinite(value) else None


def _interval(trials: ScoredTrials, key: str, setting: Setting) -> tuple[float, float] | None:
    from ipdf_core.evaluation.intervals import interval  # loads Numba

    return interval(trials, key, setting)


def _of_one_class(trials: ScoredTrials, key: str, setting: Setting) -> float | None:
    """A group that lacks a class has no curve, but has the errors of the class that it holds."""
    threshold, table = float(setting.decision.threshold), trials.table
    targets, others = table[table["target"]], table[~table["target"]]
    rows = {"p_miss": targets, "p_fa": others, "p_fa_spoof": trials.spoofs}.get(key)
    if rows is None or rows.empty:
        return threshold if key == "threshold" else None
    wrong = (rows["score"] >= threshold) != rows["target"]
    return float(np.average(wrong, weights=weights_in(rows)))


def _ends(key: str, ends: tuple[float, float] | None) -> Figures:
    return dict(zip((f"{key}_low", f"{key}_high"), ends or (None, None), strict=True))
