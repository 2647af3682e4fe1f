"""A study's results table: as JSON objects, and as a sheet to be read or exported."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from ipdf_core.common.memo import memoised
from ipdf_core.evaluation.audit.findings import listed
from ipdf_core.evaluation.columns import MEASURES, SECONDS, main_measures, with_role
from ipdf_core.evaluation.conditions import MOST_GROUPS, split_note
from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.groups import natural_order
from ipdf_core.evaluation.intervals import resampling_note
from ipdf_core.evaluation.measures import Measure, Role, Setting
from ipdf_core.evaluation.speakers import enrolled_speakers
from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.study.analysis import Analysis
from ipdf_core.study.export import explanations
from ipdf_core.study.export.sheets import Sheet
from ipdf_core.study.group_verdicts import Contest, contest
from ipdf_core.study.rows import Question, Row, Values, differences, gaps, rows_of

_MOST_ACROSS = 4  # measures, for test sets to stand side by side in print


@memoised(size=16)
def results(analysis: Analysis, question: Question | None = None) -> "Results":
    question = question or Question()
    return Results(analysis, replace(question, by=analysis.conditions_named(question.by)))


@dataclass(frozen=True, eq=False)
class Results:
    """A row for each system under each cost, and in each group if there are groups."""

    analysis: Analysis
    question: Question

    @cached_property
    def rows(self) -> list[Row]:
        return [row for row in self._every_row if row.values["targets"] or self._keeps_all]

    @property
    def _keeps_all(self) -> bool:
        return not (self.question.by and self.question.needs_targets)

    @cached_property
    def _every_row(self) -> list[Row]:
        analysis = self.analysis
        rows = [
            row
            for name in analysis.names
            for cost in analysis.costs
            for row in rows_of(analysis.under(cost)[name], cost, self.question)
        ]
        return sorted(rows, key=lambda row: natural_order(list(row.group.values())))

    def records(self) -> list[dict[str, Any]]:
        """The values under their JSON keys. Every object has the same keys."""
        records = [self._labels(row) | row.values | self._against_best(row) for row in self.rows]
        blank = dict.fromkeys(key for record in records for key in record)
        return [
            blank | record | {"warnings": [*row.result.warnings, *self.analysis.cautions]}
            for row, record in zip(self.rows, records, strict=True)
        ]

    def sheet(self) -> Sheet:
        """In the units that the headings name."""
        columns, question = self._columns(), self.question
        table = pd.DataFrame([self._titles(row) | row.cells(columns) for row in self.rows])
        table = table.astype({column.heading: "Int64" for column in columns if column.is_count})
        # At a threshold, one kind of error is bought with the other, so neither has a best.
        compared = [c.heading for c in columns if c.draws and c.role != Role.AT_THRESHOLD]
        few = len(columns) <= _MOST_ACROSS and not (question.intervals or question.by)
        return replace(
            self.analysis.sheet(table, "\n".join(self._notes(columns))),
            numbers=self._numbers,
            compared=() if self.analysis.mismatch else tuple(compared),
            rare=() if question.show else self._rare(table, columns),
            across="Set" * (few and "Set" in table),
        )

    def verdicts(self) -> list[str]:
        """In each test set, the best system against each other."""
        sentences = (
            sentence
            for names in self.analysis.test_sets
            for analysis, key in self._tests(with_costs=False)
            for sentence in analysis.verdicts(names[0], None, key, self.question.rule)
        )
        return list(dict.fromkeys(sentences))

    def group_verdicts(self, systems: Sequence[str] = ()) -> list[str]:
        """For the systems named or for all, the two groups that differ most clearly."""
        results = [self.analysis[name] for name in systems or self.analysis.names]
        contests = [c for r in results for c in self._contests(r, self.analysis.cost) if c.pairs]
        methods = " ".join(dict.fromkeys(sentence for each in contests for sentence in each.method))
        return [*(each.claim for each in contests), *filter(None, [methods])]

    def further_verdicts(self, system: str, rival: str | None) -> list[str]:
        """On one pair, by the measures other than the EER."""
        sentences = (
            analysis.sentence(system, rival, key, self.question.rule)
            for analysis, key in self._tests(with_costs=True)
            if rival and key != "eer"
        )
        return list(dict.fromkeys(sentences))

    def _tests(self, with_costs: bool) -> Iterator[tuple[Analysis, str]]:
        """The measures that get a verdict, each under the costs that bear on it.

        They are those chosen, or else the main ones: perhaps without those that depend on the cost.
        """
        analysis, question = self.analysis, self.question
        tested = [m for m in question.shown if m.draws and m.key != "threshold"]
        tested = tested or main_measures(analysis.results, with_costs and not question.show)
        if question.rule.false_alarm is not None:
            tested.append(MEASURES["p_miss"])
        for measure in tested:
            for cost in analysis.costs if measure.costed else analysis.costs[:1]:
                yield analysis.under(cost), measure.key

    def _contests(self, result: ScoredTrials, cost: Cost) -> list[Contest]:
        by, setting = self.question.by, Setting(cost, self.question.rule)
        return [contest(result, by, key, setting) for key in self.question.compared if by]

    @memoised()
    def _against_best(self, row: Row) -> Values:
        """The test against the system's best group, or else the best system on the test set."""
        analysis, question, name = self.analysis, self.question, row.result.name
        if question.by:
            contests = self._contests(row.result, row.cost)
            found = {key: value for c in contests for key, value in gaps(c, row.label).items()}
            return found | {"verdict": " ".join(c.verdict().sentence for c in contests if c.pairs)}
        best = analysis.test_set_of(name)[0]
        if best == name or not question.intervals:
            return {}
        found = differences(row.result, analysis.under(row.cost)[best], row.cost, question)
        return {"against": analysis.entries[best].system, **found}

    def _labels(self, row: Row) -> dict[str, Any]:
        entry = self.analysis.entries[row.result.name]
        labels = {"set": entry.test_set, "cost": row.cost.label, "group": row.group}
        return {"name": entry.system} | {key: label for key, label in labels.items() if label}

    def _titles(self, row: Row) -> dict[str, str]:
        analysis, entry = self.analysis, self.analysis.entries[row.result.name]
        titles = {"System": entry.system}
        if len(analysis.costs) > 1:
            titles["Cost"] = row.cost.label
        if any(other.test_set for other in analysis.entries.values()):
            titles["Set"] = entry.test_set
        taken = {*titles, *(measure.heading for measure in MEASURES.values())}
        return titles | {f"{n} " if n in taken else n: value for n, value in row.group.items()}

    def _columns(self) -> list[Measure]:
        """The count of missing scores stands beside the first measure, whatever was chosen."""
        question, rows = self.question, self.rows
        present = [m for m in MEASURES.values() if any(m.key in row.values for row in rows)]
        present += [SECONDS] * any(row.result.seconds is not None for row in rows)
        if question.show:
            columns = [*question.shown, *(m for m in question.measures(False) if not m.is_count)]
        else:
            unwanted = [Role.CAUTION, *([Role.EXTRA, Role.RARE] if question.by else [])]
            columns = sorted((m for m in present if m.role not in unwanted), key=lambda m: m.role)
        if question.by and any(row.values["speakers"] for row in rows):
            columns.insert(0, MEASURES["speakers"])
        if any(row.values["missing"] for row in rows):
            columns.insert(1, MEASURES["missing"])
        return [column for column in dict.fromkeys(columns) if column in present]

    def _rare(self, table: pd.DataFrame, columns: Sequence[Measure]) -> tuple[str, ...]:
        """The more that is asked for, the less room there is for the usual columns."""
        question = self.question
        roles = [Role.RARE, Role.TRIALS, *[Role.EXTRA] * (question.intervals or question.decides)]
        rare = {column.heading for column in columns if column.role in roles}
        if question.decides or "Spoofs" in table:
            rare |= {"minDCF", *table.filter(regex="(?<!^EER) interval$")}
        if question.by:
            rare.add("Threshold")  # it is the same in every group
        return tuple(title for title in table if title in rare)

    def _numbers(self) -> pd.DataFrame:
        """For a CSV file: values with intervals, thresholds and tests, under their JSON keys."""
        table = pd.DataFrame(self.records())
        wanted = {measure.key for measure in with_role(Role.AT_THRESHOLD)}
        wanted |= {*table.filter(regex="_(low|high|difference)$|(^|_)against$")}
        numbers = table[[key for key in table if key in wanted or f"{key}_low" in table]]
        if len(self.question.by) == 1:  # the heading that scripts know from the first release
            numbers = numbers.assign(Value=[next(iter(row.group.values())) for row in self.rows])
        return numbers

    def _notes(self, columns: Sequence[Measure]) -> Iterator[str]:
        analysis, question = self.analysis, self.question
        yield f"Costs: {analysis.context['Costs']}."
        if MEASURES["min_dcf_raw"] in columns:
            yield explanations.RAW_DCF
        if question.by:
            threshold = (
                f" Every group's misses and false alarms are at one threshold: {question.rule}, "
                "over all of the system's trials."
            )
            decides = any(column.role == Role.AT_THRESHOLD for column in columns)
            yield split_note(question.by, analysis.results) + threshold * decides
            every = dict.fromkeys(row.label for row in self._every_row)
            if absent := [label for label in every if all(r.label != label for r in self.rows)]:
                yield f"Left out for having no targets: {listed(absent)}."
            if len(every) >= MOST_GROUPS:
                yield f"Only each system's {MOST_GROUPS} commonest groups are listed."
            known = all(enrolled_speakers(result) for result in analysis.results)
            yield explanations.GROUP_INTERVALS if known else explanations.WITHOUT_SPEAKERS
        elif question.decides:
            yield f"Misses and false alarms are at {question.rule}."
        if question.intervals and not question.by:
            yield resampling_note(analysis.results)
        if any(result.spoofs is not None for result in analysis.results):
            yield explanations.A_DCF
