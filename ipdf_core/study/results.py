"""A study's results table: as JSON objects, and as a sheet to be read or exported."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.groups import MOST_GROUPS, natural_order
from ipdf_core.evaluation.measures import MEASURES
from ipdf_core.evaluation.speakers import enrolled_speakers
from ipdf_core.evaluation.thresholds import shortest
from ipdf_core.study.analysis import Analysis
from ipdf_core.study.export import summary
from ipdf_core.study.export.sheets import Sheet
from ipdf_core.study.rows import Figures, Question, Row, differences, rows_of

_ORDER = (
    *("eer", "min_dcf", "min_a_dcf", "spoof_eer", "threshold", "p_miss", "p_fa", "p_fa_spoof"),
    *("min_dcf_raw", "seconds", "eer_rocch", "act_dcf", "cllr", "min_cllr"),
    *("targets", "nontargets", "spoofs"),
)
_NOT_IN_GROUPS = ("min_dcf_raw", "seconds", "eer_rocch", "act_dcf", "cllr", "min_cllr")
_AT_A_THRESHOLD = ("threshold", "p_miss", "p_fa", "p_fa_spoof")
_RARE = ("eer_rocch", "act_dcf", "cllr", "min_cllr", "targets", "nontargets", "spoofs")
_MOST_ACROSS = 4  # figures, for test sets to stand side by side in print
_COUNTS = {
    "targets": "Targets",
    "nontargets": "Non-targets",
    "spoofs": "Spoofs",
    "speakers": "Speakers",
    "missing": "Missing",
}


def results(analysis: Analysis, question: Question | None = None) -> "Results":
    question = question or Question()
    by = tuple(dict.fromkeys(map(analysis.condition_named, question.by)))
    return analysis.remembered(Results, analysis, replace(question, by=by))


@dataclass(frozen=True, eq=False)
class Results:
    """A row for each system under each cost, and in each group if there are groups."""

    analysis: Analysis
    question: Question

    @cached_property
    def rows(self) -> list[Row]:
        analysis = self.analysis
        rows = [
            row
            for name in analysis.names
            for cost in analysis.costs
            for row in rows_of(analysis.under(cost)[name], cost, self.question)
        ]
        return sorted(rows, key=lambda row: natural_order(list(row.group.values())))

    def records(self) -> list[dict[str, Any]]:
        """The figures under their JSON keys. Every object has the same keys."""
        records = [
            {**self._labels(row), **row.figures, **tested}
            for row, tested in zip(self.rows, self._tests, strict=True)
        ]
        blank = dict.fromkeys(key for record in records for key in record)
        return [
            blank | record | {"warnings": [*row.result.warnings, *self.analysis.cautions]}
            for row, record in zip(self.rows, records, strict=True)
        ]

    def sheet(self) -> Sheet:
        """In the units that the headings name."""
        keys = self._shown()
        table = pd.DataFrame([self._titles(row) | self._cells(row, keys) for row in self.rows])
        table = table.astype({_COUNTS[key]: "Int64" for key in keys if key in _COUNTS})
        # At a threshold, one kind of error is bought with the other, so neither has a best.
        rated = [key for key in keys if key in MEASURES and key not in _AT_A_THRESHOLD]
        compared = () if self.analysis.mismatch else tuple(map(summary.heading, rated))
        sheet = self.analysis.sheet(table, self._note(keys))
        few = len(keys) <= _MOST_ACROSS and not (self.question.intervals or self.question.by)
        across, rare = "Set" * (few and "Set" in table), self._rare(table)
        return replace(sheet, numbers=self._numbers, compared=compared, rare=rare, across=across)

    @property
    def tested(self) -> list[str]:
        """The figures that get a verdict: those chosen, or else the main ones."""
        question, analysis = self.question, self.analysis
        chosen = [key for key in question.show if key in MEASURES and key != "threshold"]
        spoofs = all(result.spoofs is not None for result in analysis.results)
        keys = chosen or ["eer", *["min_a_dcf"] * spoofs]
        return list(dict.fromkeys([*keys, *["p_miss"] * (question.rule.false_alarm is not None)]))

    def verdicts(self) -> list[str]:
        """In each test set, the best system against each other."""
        question, analysis = self.question, self.analysis
        sentences = (
            sentence
            for names in analysis.test_sets
            for key in self.tested
            for cost in self._costs_of(key)
            for sentence in analysis.under(cost).verdicts(names[0], None, key, question.rule)
        )
        return list(dict.fromkeys(sentences))

    def further_verdicts(self, system: str, rival: str | None) -> list[str]:
        """On one pair, by the figures other than the EER."""
        keys = [*["min_dcf"] * (not self.question.show), *self.tested] if rival else []
        sentences = (
            self.analysis.under(cost).sentence(system, rival, key, self.question.rule)
            for key in keys
            for cost in self._costs_of(key)
            if key != "eer"
        )
        return list(dict.fromkeys(sentences))

    def _costs_of(self, key: str) -> Sequence[Cost]:
        return self.analysis.costs if MEASURES[key].costed else self.analysis.costs[:1]

    @cached_property
    def _tests(self) -> list[Figures]:
        """Each row's paired test against the system with the lowest EER on its test set."""
        analysis, question = self.analysis, self.question
        best = {name: names[0] for names in analysis.test_sets for name in names[1:]}
        tests: list[Figures] = [{} for _ in self.rows]
        for row, test in zip(self.rows, tests, strict=True):
            if question.intervals and not question.by and (rival := best.get(row.result.name)):
                test["against"] = analysis.entries[rival].system
                test |= differences(row.result, analysis.under(row.cost)[rival], row.cost, question)
        return tests

    def _labels(self, row: Row) -> dict[str, Any]:
        entry = self.analysis.entries[row.result.name]
        return {
            "name": entry.system,
            **({"set": entry.test_set} if entry.test_set else {}),
            "cost": row.cost.label,
            **({"group": row.group} if row.group else {}),
        }

    def _titles(self, row: Row) -> dict[str, str]:
        analysis, entry = self.analysis, self.analysis.entries[row.result.name]
        titles = {"System": entry.system}
        if len(analysis.costs) > 1:
            titles["Cost"] = row.cost.label
        if any(other.test_set for other in analysis.entries.values()):
            titles["Set"] = entry.test_set
        taken = {*titles, *_COUNTS.values(), *map(summary.heading, MEASURES)}
        return titles | {f"{n} " if n in taken else n: value for n, value in row.group.items()}

    def _rare(self, table: pd.DataFrame) -> tuple[str, ...]:
        """The more that is asked for, the less room there is for the usual figures."""
        question = self.question
        if question.show:
            return ()
        rare = {_COUNTS.get(key) or summary.heading(key) for key in _RARE}
        if question.intervals or question.decides:
            rare |= {summary.heading("min_dcf_raw"), "Seconds"}
        if question.decides or "Spoofs" in table:
            rare |= {"minDCF", *table.filter(regex="(?<!^EER) interval$")}
        rare |= {"Threshold"} if question.by else set()  # it is the same in every group
        return tuple(title for title in table if title in rare)

    def _shown(self) -> list[str]:
        """The count of missing scores stands beside the first figure, whatever was chosen."""
        question, present = self.question, {key for row in self.rows for key in row.figures}
        if any(row.result.seconds is not None for row in self.rows):
            present.add("seconds")
        if question.show:
            keys = [*question.show, *question.measures(spoofs=False)]
        else:
            keys = [key for key in _ORDER if not (question.by and key in _NOT_IN_GROUPS)]
        if question.by and any(row.figures["speakers"] for row in self.rows):
            keys.insert(0, "speakers")
        if any(row.figures["missing"] for row in self.rows):
            keys.insert(1, "missing")
        return [key for key in dict.fromkeys(keys) if key in present]

    def _cells(self, row: Row, keys: Sequence[str]) -> dict[str, Any]:
        cells: dict[str, Any] = {}
        for key in keys:
            value = row.figures.get(key)
            if key in _COUNTS:
                cells[_COUNTS[key]] = value
            elif key == "seconds":
                cells["Seconds"] = row.result.seconds
            elif key == "threshold":
                cells["Threshold"] = shortest(row.result.curve, row.figures[key])
            else:
                cells[summary.heading(key)] = summary.in_units(key, value)
            if f"{key}_low" in row.figures:
                ends = row.figures[f"{key}_low"], row.figures[f"{key}_high"]
                cells[f"{MEASURES[key].label} interval"] = summary.interval_text(key, *ends)
        return cells

    def _numbers(self) -> pd.DataFrame:
        """For a CSV file: figures with intervals, thresholds and tests, under their JSON keys."""
        table = pd.DataFrame(self.records())
        wanted = {*_AT_A_THRESHOLD, *table.filter(regex="_(low|high|difference)$|^against$")}
        numbers = table[[key for key in table if key in wanted or f"{key}_low" in table]]
        if len(self.question.by) == 1:  # the heading that scripts know from the first release
            numbers = numbers.assign(Value=[next(iter(row.group.values())) for row in self.rows])
        return numbers

    def _note(self, keys: Sequence[str]) -> str:
        analysis, question = self.analysis, self.question
        lines = [summary.cost_note(*analysis.costs), *[summary.RAW_DCF] * ("min_dcf_raw" in keys)]
        if question.by:
            lines.append(
                f"Split by {' and '.join(question.by)}. Every group's misses and false alarms are "
                f"at one threshold: {question.rule}, over all of the system's trials."
            )
            if len({tuple(row.group.values()) for row in self.rows}) >= MOST_GROUPS:
                lines.append(f"Only each system's {MOST_GROUPS} commonest groups are listed.")
            known = all(enrolled_speakers(result) for result in analysis.results)
            lines.append(summary.GROUP_INTERVALS if known else summary.WITHOUT_SPEAKERS)
        elif question.decides:
            lines.append(f"Misses and false alarms are at {question.rule}.")
        if question.intervals and not question.by:
            lines.append(summary.interval_note(analysis.results))
        if any(result.spoofs is not None for result in analysis.results):
            lines.append(summary.A_DCF)
        return "\n".join(lines)
