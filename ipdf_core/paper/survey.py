"""Many systems at once: the settings worth trying, and the systems that nothing beats."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.evaluation.metrics import error_rates
from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.scoring.comparisons import COMPARISONS
from ipdf_core.scoring.compensations import COMPENSATIONS
from ipdf_core.scoring.model import AnyModel, rank
from ipdf_core.scoring.system import System
from ipdf_core.workspace.score_store import Summary

Condition = tuple[str, str]  # a column and its value
# By `title_of` a condition: the `eer` and the paper's `min_dcf_raw`.
Outline = dict[str, dict[str, float]]
_RELEVANCES = (0.01, 0.1, 1, 4, 16, 64)
_ROUND_RANKS = (1, 2, 5, 10, 20, 50, 100, 200, 500)
_STEPS = 6


def title_of(condition: Condition | None) -> str:
    return "=".join(condition or ())


def within(result: ScoredTrials, condition: Condition | None) -> ScoredTrials:
    return result.where(result.table[condition[0]] == condition[1]) if condition else result


def outline(result: ScoredTrials) -> Outline:
    """Conditions without targets, or without non-targets, are left out."""
    scores, target = (result.table[column].to_numpy() for column in ("score", "target"))
    groups = {title_of(None): np.arange(len(scores))} | {
        title_of((column, str(level))): rows
        for column in result.conditions
        for level, rows in result.table.groupby(column, observed=True).indices.items()
    }
    found = {}
    for title, rows in groups.items():
        own, same = scores[rows], target[rows]
        if not title or (same.any() and not same.all()):
            rates = error_rates(own[same], own[~same], "sre06")
            found[title] = {"eer": rates.eer, "min_dcf_raw": rates.min_dcf_raw}
    return found


def outline_of(system: System) -> Summary:
    return Summary(outline, (system,))


def pairs(for_vectors: bool, test: str | None = None) -> pd.DataFrame:
    """Systems' names: a row a comparison, and a column the enrolment's compensation.

    The test has the same compensation, unless one is given.
    """
    rows = [*COMPARISONS, *["cosine"] * for_vectors]
    names = {side: [f"{row}/{side}/{test or side}" for row in rows] for side in COMPENSATIONS}
    return pd.DataFrame(names, rows)


def pareto_front(seconds: Array, errors: Array) -> Array:
    """The places, quickest first, of the systems that err less than all quicker ones."""
    order = np.lexsort((errors, seconds))
    best_before = np.minimum.accumulate(np.append(np.inf, errors[order]))[:-1]
    return order[errors[order] < best_before]


@dataclass(frozen=True)
class Sweep:
    setting: str  # a field of System
    values: tuple[float, ...]
    usual: float  # the workspace's own value, which is among them
    systems: tuple[str, ...]  # those that show the setting's effect best
    sentence: str

    def of(self, system: System) -> list[System]:
        """At each of the values."""
        given: list[Any] = [None if value == self.usual else value for value in self.values]
        return [replace(system, **{self.setting: value}) for value in given]


def sweeps(model: AnyModel, nuisance_rank: int | None) -> dict[str, Sweep]:
    """By the setting's label. A subspace of rank 0 has no sweep."""
    most_u, most_v = rank(model.nuisance), rank(model.speaker)
    used = most_u if nuisance_rank is None else nuisance_rank
    offered = {
        "Rank of U": Sweep(
            "nuisance_rank",
            tuple(sorted({0, used, *_ranks(most_u)})),
            used,
            ("gm/nap/nap", "kl-kernel/nap/nap"),
            "Too low a rank leaves nuisance in; too high a rank takes the speaker out with it.",
        ),
        "Rank of V": Sweep(
            "speaker_rank",
            _ranks(most_v),
            most_v,
            ("q/jfa/fa", "kl/jfa/jfa"),
            "JFA keeps only what lies in V, so a low rank throws speaker information away.",
        ),
        "Relevance factor": Sweep(
            "relevance",
            tuple(sorted({model.relevance, *_RELEVANCES})),
            model.relevance,
            ("gm/nap/nap", "kl-kernel/nap/nap"),
            "A large factor shrinks rarely used components, as utterance weights already do.",
        ),
    }
    return {label: sweep for label, sweep in offered.items() if len(sweep.values) > 1}


def _ranks(most: int) -> tuple[int, ...]:
    """The highest few round ranks that are well below `most`, and `most`."""
    lower = [value for value in _ROUND_RANKS if value < 0.8 * most]
    return (*lower[1 - _STEPS :], most) if most else ()
