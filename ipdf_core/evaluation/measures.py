"""What a column of results is made of. The columns themselves are in `columns`."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from typing import Any

from ipdf_core.common.arrays import Array
from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.thresholds import Decision, OperatingPoint
from ipdf_core.evaluation.trials import ScoredTrials


@dataclass(frozen=True)
class Setting:
    """What a measure depends on besides the trials."""

    cost: Cost
    decision: Decision = field(default_factory=Decision)

    def point(self, result: ScoredTrials) -> OperatingPoint:
        return self.decision.point(result.curve, self.cost)

    def fixed(self, result: ScoredTrials) -> "Setting":
        """With the threshold that these trials give, to be used on others."""
        return replace(self, decision=Decision(self.point(result).threshold))


class Role(IntEnum):
    """When a column is shown. A table has them in this order."""

    MAIN = auto()  # always, with an interval and a verdict if any are wanted
    SUPPORTING = auto()  # the same, but without a verdict
    AT_THRESHOLD = auto()  # once a threshold is chosen
    EXTRA = auto()  # not in groups; a page hides it beside intervals or a threshold
    RARE = auto()  # not in groups; a page hides it until asked
    TRIALS = auto()  # a count, which a page hides until asked
    CAUTION = auto()  # a count, which a table has only where the others need it


@dataclass(frozen=True)
class Measure:
    """`key` names it in JSON and in `--show`, `label` in a sentence, and `help` is its tooltip.

    `draws` gives its value in each bootstrap draw, (draws,). With them it has an interval and a
    paired test, in which lower is better.
    """

    key: str
    label: str
    help: str
    value: Callable[[ScoredTrials, Setting], Any]  # a number, or None where there is none
    draws: Callable[[ScoredTrials, Setting], Array] | None = None
    role: Role = Role.RARE
    format: str = ".3f"  # a percentage is a fraction in JSON
    title: str = ""  # of its column, where that is not the label and any per cent sign
    latex: str = ""  # the same in LaTeX, where "Group: title" shares a header with its neighbours
    costed: bool = False  # whether it depends on the cost
    # For a measure of spoofs, the two classes that `value` and `draws` are given.
    spoofs: Callable[[ScoredTrials, Setting], tuple[ScoredTrials, Setting]] | None = None

    @property
    def percent(self) -> bool:
        return self.format.endswith("%")

    @property
    def is_count(self) -> bool:
        return self.role >= Role.TRIALS

    @property
    def heading(self) -> str:
        return self.title or self.label + " %" * self.percent

    @property
    def cell_format(self) -> str:
        """Of a value in the heading's unit."""
        return self.format.replace("%", "f")

    def text(self, value: float) -> str:
        return format(value, self.format)

    def viewed(self, result: ScoredTrials, setting: Setting) -> tuple[ScoredTrials, Setting]:
        return self.spoofs(result, setting) if self.spoofs else (result, setting)

    def of(self, result: ScoredTrials, setting: Setting) -> Any:
        return self.value(*self.viewed(result, setting))

    def drawn(self, result: ScoredTrials, setting: Setting) -> Array:
        """Of trials that have been `viewed`."""
        assert self.draws, f"{self.key} has no draws"
        return self.draws(result, setting)
