"""What the checks look at, and what several of them need, computed once."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.alignment import common_trials, has_ids
from ipdf_core.evaluation.audit.findings import Finding, Lacking, log_factor
from ipdf_core.evaluation.conditions import (
    MIXED,
    MOST_GROUPS,
    groupings,
    settled,
    title_of,
    values_of,
)
from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.curve import tamed
from ipdf_core.evaluation.speakers import Speakers, independent_units
from ipdf_core.evaluation.thresholds import at_equal_error
from ipdf_core.evaluation.trials import ScoredTrials, weights_in

MATERIAL = 0.05  # a rate must move by this share for chance-like defects to be worth telling
_ALL = 10.0  # the importance of a defect that no trial escapes: more than any rate can move
_IDS = "enrolment and test ids"


class Systems(tuple[ScoredTrials, ...]):
    """Those of one test set. What they show together is found once, for the audits of all."""

    @cached_property
    def aligned(self) -> "Systems | None":
        """On the trials that all have, row for row, if there are any."""
        try:
            return Systems(common_trials(self))
        except InputError:
            return None


@dataclass(frozen=True, eq=False)
class Benchmark:
    """`result` is the one of `systems` that is audited."""

    result: ScoredTrials
    systems: Systems
    costs: Sequence[Cost] = ()
    trained_on: Collection[str] | None = None

    @property
    def table(self) -> pd.DataFrame:
        return self.result.table

    @property
    def rivals(self) -> list[ScoredTrials]:
        return [system for system in self.systems if system is not self.result]

    @cached_property
    def score(self) -> Array:
        return tamed(self.table["score"].to_numpy())

    @cached_property
    def target(self) -> Array:
        return self.table["target"].to_numpy()

    @cached_property
    def share(self) -> Array:
        """Each trial's share of the weight of its class, (n,)."""
        weights, kind = weights_in(self.table), self.target.astype(np.intp)
        return weights / np.bincount(kind, weights)[kind]

    @cached_property
    def wrong(self) -> Array:
        """The trials that are errors at the EER's threshold, (n,)."""
        return errors_of(self.result)

    @cached_property
    def hardness(self) -> Array:
        """Each trial's rank in its class, from 0 for the easiest to 1 for the hardest, (n,)."""
        ranks = self.table.groupby("target")["score"].rank(pct=True).to_numpy()
        return np.where(self.target, 1 - ranks, ranks)

    @cached_property
    def speakers(self) -> Speakers:
        if (speakers := independent_units(self.result)) is None:
            raise Lacking(_IDS)
        return speakers

    @cached_property
    def sides(self) -> tuple[Array, Array]:
        """The speakers' numbers, (n,) each. An unknown test speaker counts as the enrolled one."""
        first, second = self.speakers.enroll, self.speakers.test
        return first.astype(np.intp), (first if second is None else second).astype(np.intp)

    @cached_property
    def recordings(self) -> tuple[Array, Array, pd.Index]:
        """The enrolment and test ids, (n,) each, as positions in one index of names."""
        if not has_ids(self.result):
            raise Lacking(_IDS)
        enroll, test = self.table["enroll"].cat, self.table["test"].cat
        names = enroll.categories.union(test.categories)
        first, second = (names.get_indexer(side.categories)[side.codes] for side in (enroll, test))
        return first, second, names

    @property
    def shared(self) -> "Benchmark":
        """Every system on the trials that all have, row for row; else this system alone."""
        aligned = self.systems.aligned
        if aligned is None:
            return replace(self, systems=Systems([self.result]))
        if aligned == self.systems:
            return self
        return replace(self, result=aligned[self.systems.index(self.result)], systems=aligned)

    def condition(self, *titles: str) -> pd.Series | None:
        """The first condition that has one of these titles, in any letter case."""
        found = [name for name in self.result.conditions if name.lower() in titles]
        return self.table[found[0]] if found else None

    @cached_property
    def columns(self) -> dict[str, pd.Series]:
        """Each condition that has a few values, by its `settled` name. Numbers are in bins."""
        own = [self.result]
        names = (settled(n, own) for n in dict.fromkeys([*self.result.conditions, *groupings(own)]))
        found = {name: values_of(self.table, name) for name in names}
        return {
            name: column
            for name, column in found.items()
            if column is not None and 1 < len(column.cat.categories) <= MOST_GROUPS
        }

    def groups(self) -> dict[str, dict[str, Array]]:
        """For each of those conditions, by its title, each value's trials, (n,)."""
        if not self.columns:
            raise Lacking("metadata or conditions")
        return {
            title_of(name, self.result.conditions): {
                str(value): rows
                for code, value in enumerate(column.cat.categories)
                if value != MIXED and (rows := column.cat.codes.to_numpy() == code).any()
            }
            for name, column in self.columns.items()
        }

    def speaker_name(self, number: int) -> str:
        if "enroll_speaker" in self.table:
            return str(self.speakers.names[number])
        return str(self.table["enroll"].iloc[np.argmax(self.speakers.enroll == number)])

    @property
    def speaker_noun(self) -> str:
        return "speaker" if "enroll_speaker" in self.table else "enrolled id"

    def involving(self, numbers: Array | Sequence[int]) -> Array:
        """The trials with any of these speakers on either side, (n,)."""
        return np.isin(self.sides[0], numbers) | np.isin(self.sides[1], numbers)

    def trial_names(self, rows: Array) -> tuple[str, ...]:
        trials = self.table.iloc[rows]
        return tuple(f"{a} {b}" for a, b in zip(trials["enroll"], trials["test"], strict=True))

    def finding(self, lead: str, defect: Array, ids: Sequence[str] = (), end: str = "") -> Finding:
        """The trials of `defect`, (n,), described by `lead` and then by the EER without them."""
        name, eer = self.result.name, self.result.curve.eer
        without = eer_of(self.result, ~defect)
        if without is None:
            effect, importance = "Too few other trials remain to give an EER without them.", _ALL
        else:
            same = f"{without:.2%}" == f"{eer:.2%}"
            change = f"stays at {eer:.2%}" if same else f"goes from {eer:.2%} to {without:.2%}"
            effect = f"Without these trials, the EER of {name} {change}."
            importance = log_factor(eer, without)
        sentence = f"{lead} {effect} {end}".strip()
        trials = int(defect.sum())
        return Finding(sentence, name, eer, without, "eer", trials, tuple(ids), importance)


def errors_of(result: ScoredTrials) -> Array:
    accepted = result.table["score"].to_numpy() >= at_equal_error(result.curve).threshold
    return accepted != result.table["target"].to_numpy()


def eer_of(result: ScoredTrials, rows: Array) -> float | None:
    """On the trials of a mask, (n,), if they are of both classes."""
    kept = result.table["target"].to_numpy()[rows & (weights_in(result.table) > 0)]
    return result.where(rows).curve.eer if kept.any() and not kept.all() else None
