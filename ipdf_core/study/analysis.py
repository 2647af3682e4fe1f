"""Everything that can be asked of a study as it stands. Commands and pages only show this."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product

import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.evaluation import breakdown, partitions
from ipdf_core.evaluation.alignment import count_common, has_ids, trial_mismatch
from ipdf_core.evaluation.cautions import cautions_on, missing_note
from ipdf_core.evaluation.conditions import numeric_conditions, settled, title_of
from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.measures import Setting
from ipdf_core.evaluation.thresholds import Decision
from ipdf_core.evaluation.trials import ScoredTrials, conditions_of, session_warnings
from ipdf_core.study.entries import Entry
from ipdf_core.study.export.sheets import Sheet
from ipdf_core.study.filtering import Filter
from ipdf_core.study.verdicts import StudyVerdict, verdict_on


class Analysis:
    """A study's entries under one filter and its costs.

    `results` are the trials that count, with their weights, under the first cost, which is `cost`.
    Another cost may weigh them otherwise: see `under`.
    """

    def __init__(self, entries: Sequence[Entry], chosen: Filter, *costs: Cost) -> None:
        if not entries:
            raise InputError("The study is empty. Add scores to it first.")
        self.entries = {entry.name: entry for entry in entries}
        chosen = chosen.settled([entry.result for entry in entries])
        self.filter, self.costs, self.cost = chosen, costs, costs[0]
        sets = {entry.name: entry.test_set for entry in entries}
        filtered, self._left_out = chosen.apply([entry.result for entry in entries], sets)
        self._filtered = {result.name: result for result in filtered}
        self.results = [partitions.as_planned(r, self.cost, chosen.equalise) for r in filtered]

    def __getitem__(self, name: str) -> ScoredTrials:
        for result in self.results:
            if result.name == name:
                return result
        raise InputError(f"No system is called {name!r}. There are: {', '.join(self.names)}.")

    @property
    def names(self) -> list[str]:
        return [result.name for result in self.results]

    @property
    def conditions(self) -> list[str]:
        return conditions_of(self.results)

    @cached_property
    def numbers(self) -> list[str]:
        """The conditions that can be put in bins. Those with many values are only here."""
        return numeric_conditions(self.results)

    @property
    def splits(self) -> list[str]:
        """All that the trials can be split by."""
        return list(dict.fromkeys([*self.conditions, *self.numbers]))

    @cached_property
    def test_sets(self) -> list[list[str]]:
        """The systems on each test set, in the order of `ranking`."""
        sets: dict[str, list[str]] = {self.entries[name].test_set: [] for name in self.names}
        for name in self.ranking():
            sets[self.entries[name].test_set].append(name)
        return list(sets.values())

    @cached_property
    def scope(self) -> str:
        """Which trials count and for how much, in sentences; empty if all count once."""
        units = dict.fromkeys(e.origin.run.get("enroll_by", "id") for e in self.entries.values())
        lists = dict.fromkeys(e.origin.run.get("trials") for e in self.entries.values())
        leaking = "; ".join(result.name for result in self.results if result.leaks)
        sentences = [
            leaking and f"Optimistic, having seen the trials' speakers: {leaking}.",
            *(text for result in self.results for text in session_warnings(result.warnings)),
            self.filter.sentence(self.results),
            *(f"Computed systems are scored on the list {name}." for name in lists if name),
            *(f"Computed systems have a model for each {unit}." for unit in units if unit != "id"),
            *self._of_each_plan(partitions.weights_note),
            missing_note(self.results),
        ]
        return " ".join(dict.fromkeys(filter(None, sentences)))

    @property
    def context(self) -> dict[str, str]:
        """What every result depends on, by title."""
        return {"Scope": self.scope or "All trials.", "Costs": "; ".join(map(str, self.costs))}

    @cached_property
    def mismatch(self) -> str | None:
        sets = ([r for r in self.results if r.name in names] for names in self.test_sets)
        return " ".join(filter(None, map(trial_mismatch, sets))) or None

    @cached_property
    def cautions(self) -> list[str]:
        """What makes the results misleading, alone or side by side."""
        unplanned = self._of_each_plan(partitions.plan_warning)
        odd = (caution for result in self.results for caution in cautions_on(result))
        unchecked = (cost.caution for cost in self.costs)
        return list(filter(None, [*self._left_out, *unchecked, *unplanned, *odd, self.mismatch]))

    @property
    def warnings(self) -> list[str]:
        """Each system's own warnings, and then the cautions."""
        own = (warning for result in self.results for warning in result.warnings)
        return list(dict.fromkeys([*own, *self.cautions]))

    def of_only(self, systems: Sequence[str], *more: Entry) -> "Analysis":
        """Some of these systems, on the trials that count here, and any others beside them."""
        chosen = [replace(self.entries[n], result=self._filtered[self[n].name]) for n in systems]
        return Analysis([*chosen, *more], self.filter, *self.costs)

    def under(self, cost: Cost) -> "Analysis":
        """With this one of the costs first."""
        return self if cost == self.cost else self._under(cost)

    def ranking(self) -> list[str]:
        """The lowest EER first; but lists that were given come before what was computed."""
        keys = {r.name: (bool(self.entries[r.name].origin.run), r.curve.eer) for r in self.results}
        return sorted(keys, key=keys.__getitem__)

    def pair(self, system: str | None = None, rival: str | None = None) -> tuple[str, str | None]:
        """The two to compare. Those not named are the best that have trials in common."""
        system = self[system].name if system else next(n for n in self.ranking() if n != rival)
        return system, self[rival].name if rival else self._rival_of(system)

    def verdict(
        self,
        system: str | None = None,
        rival: str | None = None,
        measure: str = "eer",
        decision: Decision | None = None,
    ) -> StudyVerdict:
        return self._verdict(*self.pair(system, rival), measure, decision or Decision())

    def verdicts(
        self, system: str, rival: str | None, measure: str = "eer", rule: Decision | None = None
    ) -> list[str]:
        """The sentence on the pair, and then on its first against each other on its test set."""
        system, rival = self.pair(system, rival)
        others = dict.fromkeys([rival, *self._peers(system)])
        return list(dict.fromkeys(self.sentence(system, o, measure, rule) for o in others))

    def sentence(self, system: str, rival: str | None, key: str, rule: Decision | None) -> str:
        """The verdict, or why there is none. Each system's own values still stand."""
        try:
            return self.verdict(system, rival, key, rule).sentence
        except InputError as error:
            return str(error)

    def thresholds(self, system: str) -> Sheet:
        table = breakdown.usual_thresholds(self[system], self.cost)
        return self.sheet(table, f"Costs: {self.cost}.", system)

    def speakers(self, system: str) -> Sheet | None:
        """Each speaker's errors; None if the list has no ids."""
        if (table := breakdown.by_speaker(self[system])) is None:
            return None
        note, top = "Errors at the EER threshold, most misses first.", max(len(table) // 10, 1)
        if misses := table["Misses"].sum():
            share = table["Misses"].head(top).sum() / misses
            note += f" The first {top:,} of {len(table):,} have {share:.0%} of them."
        return self.sheet(table, note, system)

    def worst(self, system: str, targets: bool, count: int) -> Sheet:
        table = breakdown.worst_trials(self[system], targets, count)
        note = f"The {len(table)} worst. Wrong labels and damaged recordings show up here first."
        return self.sheet(table, note, system)

    def scores_csv(self, system: str) -> bytes:
        from ipdf_core.study.export.scores import scores_csv

        return scores_csv(self[system], {"system": system, "scope": self.scope})

    def sheet(self, table: pd.DataFrame, note: str = "", system: str = "") -> Sheet:
        """A table with all that its values depend on, which goes with it into any export."""
        warnings = self[system].warnings if system else self.warnings
        context = {"System": system, **self.context, "Warnings": " ".join(warnings)}
        given = {title: value for title, value in context.items() if value}
        footnote = " ".join(filter(None, [self.scope, None if system else self.mismatch]))
        return Sheet(table, note, given, conditions=tuple(self.splits), footnote=footnote)

    def conditions_named(self, names: Sequence[str]) -> tuple[str, ...]:
        """As the trials spell them, each once, and with the edges of any bins."""
        found = tuple(dict.fromkeys(settled(name, self.results) for name in names))
        if len({title_of(name, self.conditions) for name in found}) < len(found):
            raise InputError(f"{' and '.join(found)} split by one condition twice. Leave one out.")
        return found

    def test_set_of(self, name: str) -> list[str]:
        """The systems on the same test set, this one included, the best first."""
        return next(names for names in self.test_sets if name in names)

    def _of_each_plan(self, describe: Callable[..., str | None]) -> list[str | None]:
        pairs = product(self.costs, self._filtered.values())
        return [describe(result, cost, self.filter.equalise) for cost, result in pairs]

    def _peers(self, name: str) -> list[str]:
        return [other for other in self.test_set_of(name) if other != name]

    @memoised()
    def _under(self, cost: Cost) -> "Analysis":
        return Analysis(tuple(self.entries.values()), self.filter, cost)

    @memoised(size=64)
    def _verdict(self, system: str, rival: str | None, key: str, rule: Decision) -> StudyVerdict:
        other = self[rival] if rival else None
        return verdict_on(self[system], other, key, Setting(self.cost, rule))

    @memoised()
    def _rival_of(self, name: str) -> str | None:
        system, others = self[name], map(self.__getitem__, self._peers(name))
        alike = (other for other in others if has_ids(other) == has_ids(system))
        return next((o.name for o in alike if not has_ids(o) or count_common([system, o])), None)
