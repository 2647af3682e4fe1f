"""The rows of a results table: a system's measures under one cost, perhaps in one group."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.alignment import common_trials, has_ids
from ipdf_core.evaluation.bootstrap import resample
from ipdf_core.evaluation.columns import MEASURES, SECONDS, measure_named, with_role
from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.gaps import RATES
from ipdf_core.evaluation.groups import split
from ipdf_core.evaluation.intervals import FEWEST_UNITS, compare, interval
from ipdf_core.evaluation.measures import Measure, Role, Setting
from ipdf_core.evaluation.thresholds import Decision, shortest
from ipdf_core.evaluation.trials import ScoredTrials, weights_in
from ipdf_core.study.group_verdicts import Contest

Values = dict[str, Any]  # under their JSON keys; None where a value cannot be had


@dataclass(frozen=True)
class Question:
    """What a table is to show. Groups always get intervals, since they can be very small."""

    intervals: bool = False
    by: tuple[str, ...] = ()
    decision: Decision | None = None
    show: tuple[str, ...] = ()  # keys of `MEASURES`; otherwise the usual ones

    def __post_init__(self) -> None:
        for key in self.show:
            measure_named(key)

    @classmethod
    def of(
        cls,
        intervals: bool,
        by: str | Sequence[str],
        threshold: float | str | None,
        false_alarm: float | None,
        show: str | Sequence[str],
    ) -> "Question":
        """From what a user gave."""
        return cls(intervals, as_names(by), Decision.of(threshold, false_alarm), as_names(show))

    @property
    def shown(self) -> list[Measure]:
        return [MEASURES[key] for key in self.show]

    @property
    def decides(self) -> bool:
        """Whether errors at a threshold are shown."""
        asked = any(measure.role == Role.AT_THRESHOLD for measure in self.shown)
        return bool(self.decision or self.by or asked)

    @property
    def rule(self) -> Decision:
        return self.decision or Decision()

    @property
    def compared(self) -> list[str]:
        """The rates by which groups get a verdict."""
        at_threshold = ["p_miss", "p_fa"] * bool(self.decision)
        return [
            key for key in dict.fromkeys([*(self.show or ["eer"]), *at_threshold]) if key in RATES
        ]

    @property
    def needs_targets(self) -> bool:
        """A group without them has nothing but false alarms to show."""
        return {m.key for m in self.shown if not m.is_count} != {"p_fa"}

    def measures(self, spoofs: bool) -> list[Measure]:
        """What to compute for a list with or without spoofs: the counts, and then the rest."""
        asked = [measure for measure in self.shown if not measure.is_count]
        wanted = with_role(Role.TRIALS, Role.CAUTION)
        wanted += asked or with_role(Role.MAIN, Role.SUPPORTING, Role.EXTRA, Role.RARE)
        if self.decision or (self.by and not asked):
            wanted += with_role(Role.AT_THRESHOLD)
        return [m for m in dict.fromkeys(wanted) if spoofs or not m.spoofs or m in asked]

    def has_interval(self, measure: Measure) -> bool:
        if not (measure.draws and (self.intervals or self.by)):
            return False
        if measure.key == "threshold":  # a group's is not its own, and a given one is not estimated
            return not (self.by or self.rule.is_given)
        return measure.role <= Role.AT_THRESHOLD or measure.key in self.show


@dataclass(frozen=True, eq=False)
class Row:
    result: ScoredTrials  # all of the system's trials that count
    cost: Cost
    group: dict[str, str]
    values: Values

    @property
    def label(self) -> str:
        return ", ".join(self.group.values())

    def cells(self, measures: Sequence[Measure]) -> dict[str, Any]:
        """Under their headings, and in the units that those name."""
        cells: dict[str, Any] = {}
        for measure in measures:
            key, scale, style = measure.key, 100 if measure.percent else 1, measure.cell_format
            value = self.result.seconds if measure is SECONDS else self.values.get(key)
            cells[measure.heading] = np.nan if value is None else scale * value
            if key == "threshold" and value is not None:  # a score, on a scale of any size
                cells[measure.heading], style = shortest(self.result.curve, value), ".4g"
            if f"{key}_low" in self.values:
                ends = (self.values[f"{key}_{end}"] for end in ("low", "high"))
                texts = (format(scale * end, style) for end in ends if end is not None)
                cells[f"{measure.label} interval"] = " to ".join(texts)
        return cells


def as_names(given: str | Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def rows_of(result: ScoredTrials, cost: Cost, question: Question) -> Iterator[Row]:
    """One row, or one for each group, whose errors are then at the whole list's threshold."""

    def row(group: dict[str, str], trials: ScoredTrials, setting: Setting) -> Row:
        values: Values = {}
        for measure in question.measures(spoofs=result.spoofs is not None):
            values[measure.key] = value = _value(trials, measure, setting)
            if question.has_interval(measure):
                known = value is not None and trials.has_both_classes
                ends = interval(trials, measure.key, setting) if known else None
                values |= _ends(measure.key, ends)
        return Row(result, cost, group, values)

    setting = Setting(cost, question.rule)
    if not question.by:
        yield row({}, result, setting)
    else:
        common = setting.fixed(result)
        yield from (
            row(group.values, group.trials, common) for group in split(result, question.by)[0]
        )


def differences(a: ScoredTrials, b: ScoredTrials, cost: Cost, question: Question) -> Values:
    """`a`'s values less `b`'s, with the paired test's interval, for each that has an interval."""
    values: Values = {}
    with suppress(InputError):  # the verdict says why, and each system's own values stand
        if has_ids(a) and has_ids(b):
            a, b = common_trials([a, b])
        enough = min(resample(a).units, resample(b).units) >= FEWEST_UNITS
        for measure in filter(question.has_interval, question.measures(a.spoofs is not None)):
            with suppress(InputError):
                test = compare(a, b, measure.key, Setting(cost, question.rule))
                key = f"{measure.key}_difference"
                values |= {key: test.difference, **_ends(key, test.interval if enough else None)}
    return values


def gaps(contest: Contest, label: str) -> Values:
    """A group's rate less the lowest of any group, with its interval."""
    if label not in contest.entrants[1:]:
        return {}
    key, lowest = f"{contest.key}_difference", contest.entrants[0]
    gap, ends = contest.gap(label, lowest)
    return {f"{contest.key}_against": lowest, key: gap, **_ends(key, ends)}


def _value(trials: ScoredTrials, measure: Measure, setting: Setting) -> float | None:
    if measure.spoofs and trials.spoofs is None:
        return None
    if measure.is_count:
        return measure.of(trials, setting)
    if not trials.has_both_classes:
        return _of_one_class(trials, measure.key, setting)
    value = float(measure.of(trials, setting))
    return value if np.isfinite(value) else None


def _of_one_class(trials: ScoredTrials, key: str, setting: Setting) -> float | None:
    """A group that lacks a class has no curve, but has the errors of the class that it holds."""
    threshold, table = float(setting.decision.threshold), trials.table
    targets, others = table[table["target"]], table[~table["target"]]
    rows = {"p_miss": targets, "p_fa": others, "p_fa_spoof": trials.spoofs}.get(key)
    if rows is None or rows.empty:
        return threshold if key == "threshold" else None
    wrong = (rows["score"] >= threshold) != rows["target"]
    return float(np.average(wrong, weights=weights_in(rows)))


def _ends(key: str, ends: tuple[float, float] | None) -> Values:
    return dict(zip((f"{key}_low", f"{key}_high"), ends or (None, None), strict=True))
