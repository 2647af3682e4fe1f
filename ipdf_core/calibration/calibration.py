"""A fitted calibration: from systems' scores, and what is known of the recordings, to ratios."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ipdf_core.calibration.logistic import Fusion
from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.wording import agreeing, counted
from ipdf_core.evaluation.conditions import column_named
from ipdf_core.evaluation.curve import tamed
from ipdf_core.evaluation.trials import OWN_COLUMNS


@dataclass(frozen=True)
class Quality:
    """A number such as a duration, which shifts the ratio as a further score would.

    With a value for each side there are two terms, the lesser and the greater, so that swapping
    the sides changes nothing. Nothing is known beyond the range that was fitted on, `low` to
    `high`, so values are held within it. Where that range is above 0, their logs are used.
    """

    name: str
    sides: int
    low: float
    high: float

    @classmethod
    def seen_in(cls, table: pd.DataFrame, name: str) -> "Quality":
        values = _measured(table, name)
        return cls(name, values.shape[1], float(values.min()), float(values.max()))

    @property
    def terms(self) -> list[str]:
        name = f"log {self.name}" if self.low > 0 else self.name
        return [name] if self.sides == 1 else [f"lesser {name}", f"greater {name}"]

    def values(self, table: pd.DataFrame) -> Array:
        """(n, sides)"""
        values = _measured(table, self.name)
        if values.shape[1] != self.sides:
            wanted = "a trial" if self.sides == 1 else "each side of a trial"
            raise InputError(f"The calibration needs one {self.name} for {wanted}. Give it so.")
        values = np.sort(values.clip(self.low, self.high), axis=1)
        return np.log(values) if self.low > 0 else values

    def warnings(self, table: pd.DataFrame) -> list[str]:
        values = _measured(table, self.name)
        beyond = np.count_nonzero(((values < self.low) | (values > self.high)).any(axis=1))
        return [
            f"{counted(beyond, 'trial')} {agreeing(beyond, 'has', 'have')} a {self.name} outside "
            f"the range that was fitted on, {self.low:g} to {self.high:g}. They are treated as if "
            "at its nearer end."
        ] * bool(beyond)


@dataclass(frozen=True, eq=False)
class Calibration:
    """`fusion` has a weight for each of `terms`. It takes scores in which higher is more alike."""

    systems: tuple[str, ...]
    qualities: tuple[Quality, ...]
    prior: float
    fusion: Fusion
    speakers: tuple[str, ...] = ()  # those that it was fitted on, or else the enrolment ids
    # How the lists that it was fitted on were read, and so how others must be.
    lower_is_better: bool = False
    scale: str | None = None
    quantiles: Array | None = None  # (systems, 2, levels) of the non-targets and targets fitted on

    @property
    def terms(self) -> list[str]:
        return [*self.systems, *(term for quality in self.qualities for term in quality.terms)]

    def __call__(self, tables: Sequence[pd.DataFrame]) -> Array:
        """Natural-log likelihood ratios, (n,), from each system's table of the same n trials."""
        return self.fusion(inputs(tables, self.qualities))

    def reordered(self, places: list[int]) -> "Calibration":
        """The same, for tables that are of its systems at these places."""
        weights = self.fusion.weights[[*places, *range(len(places), len(self.terms))]]
        return replace(
            self,
            systems=tuple(self.systems[place] for place in places),
            fusion=Fusion(weights, self.fusion.bias),
            quantiles=None if self.quantiles is None else self.quantiles[places],
        )


def inputs(tables: Sequence[pd.DataFrame], qualities: Sequence[Quality]) -> Array:
    """Each system's scores and then the qualities, which the first table holds, (n, terms)."""
    scores = [tamed(table["score"].to_numpy()) for table in tables]
    return np.column_stack([*scores, *(quality.values(tables[0]) for quality in qualities)])


def qualities_in(table: pd.DataFrame) -> list[str]:
    """The names of the measurements that these trials have."""
    names = table.select_dtypes("number").columns.difference(OWN_COLUMNS)
    return list(names.str.replace(r"^(enroll|test)_", "", regex=True).unique())


def _measured(table: pd.DataFrame, name: str) -> Array:
    """Of both sides where the table has them, else of the trial, (n, 2 or 1)."""
    known = [str(column) for column in table if column not in OWN_COLUMNS]
    sides = [column_named(f"{side}_{name}", known) for side in ("enroll", "test")]
    columns = sides if all(sides) else [column_named(name, known)]
    if not all(columns):
        raise InputError(
            f"No column is called {name!r}; these trials have {', '.join(known) or 'none'}.",
            Remedy(
                "Give it a title in the lists, or give a table of utterances with --metadata.",
                "Give it a title in the lists, or add a table of utterances.",
            ),
        )
    values = np.column_stack([_numbers(table[column]) for column in columns])
    if lacking := np.count_nonzero(~np.isfinite(values).all(axis=1)):
        raise InputError(
            f"{name} is missing for {counted(lacking, 'trial')}. Give every trial a number."
        )
    return values


def _numbers(column: pd.Series) -> Array:
    if column.dtype != "category":
        return column.to_numpy(float)
    levels = pd.to_numeric(column.cat.categories, errors="coerce")
    return np.append(levels, np.nan)[column.cat.codes.to_numpy()]
