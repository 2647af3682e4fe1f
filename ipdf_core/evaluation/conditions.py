"""What the name of a condition stands for: a column of the trials, or bins of a column of numbers.

"age:12,18" has the edges 12 and 18, "age:q4" has quartiles, and "age:each" has a bin for each
value. `test_age` and `enroll_age` are the numbers of one side. `age` is that of both, so a trial is
in a bin when both its sides are, and is otherwise "mixed".
"""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from math import floor
from unicodedata import normalize

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.evaluation.trials import OWN_COLUMNS, ScoredTrials, conditions_of

MIXED, UNKNOWN = "mixed", "unknown"  # where the two sides of a trial differ, or have no value
SIDES = ("enroll", "test")
MOST_GROUPS = 50
# A further column with more values than this describes its rows, and is no condition.
MAX_LEVELS, MAX_WORKSPACE_LEVELS = 200, 50
EACH, USUAL_BINS = "each", "q4"
_MOST_UNBINNED = 10  # values of a number whose bins are not named
_BLANK = {"", "-", "?", "nan", "na", "n/a", "#n/a", "none", "null", UNKNOWN}
# With a leading zero, it is a code.
_NUMBER = re.compile(r"(?!0\d)[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})?", re.ASCII)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")


def as_numbers(column: pd.Series) -> Array | None:
    """(n,), with NaN for a blank. None unless all the rest are numbers, and there are some."""
    if pd.api.types.is_any_real_numeric_dtype(column):
        return column.to_numpy(np.float64, na_value=np.nan) if column.notna().any() else None
    codes, levels = _levels(column)
    cells = []
    for cell in (normalize("NFKC", str(n)).strip().lower().replace("−", "-") for n in levels):
        if cell not in _BLANK and not _NUMBER.fullmatch(cell):
            return None
        cells.append("nan" if cell in _BLANK else cell)
    given = {*cells} - {"nan"}
    if not given or _may_mark_thousands(given):
        return None
    return np.array([*(cell.replace(",", ".") for cell in cells), "nan"], float)[codes]


def column_named(name: str, known: Sequence[str]) -> str | None:
    """The column of this name, in any letter case."""
    return name if name in known else {each.lower(): each for each in known}.get(name.lower())


def sides_of(table: pd.DataFrame, name: str) -> list[Array]:
    """The numbers of each side, or else the trials' own, (n,) each. Empty if it has none."""
    known = [column for column in table if column not in OWN_COLUMNS]
    columns = [column_named(f"{side}_{name}", known) for side in SIDES]
    columns = columns if all(columns) else [column_named(name, known)]
    found = [as_numbers(table[column]) for column in columns if column]
    return [] if any(side is None for side in found) else [s for s in found if s is not None]


def numeric_conditions(results: Sequence[ScoredTrials]) -> list[str]:
    """Those that can be binned: `age`, and then `test_age` and `enroll_age`."""
    names = dict.fromkeys(
        name
        for result in results
        for name, column in result.table.items()
        if name not in OWN_COLUMNS and as_numbers(_levels_only(column)) is not None
    )
    stems = (name.removeprefix("test_") for name in names)
    both = [stem for stem in stems if all(f"{side}_{stem}" in names for side in SIDES)]
    return list(dict.fromkeys([*both, *sorted(names, key=lambda n: not n.startswith("test_"))]))


def groupings(results: Sequence[ScoredTrials]) -> list[str]:
    """Every name by which trials can be split, but for those of only one side."""
    names = dict.fromkeys([*conditions_of(results), *numeric_conditions(results)])
    sided = {f"{side}_{name}" for name in names for side in SIDES}
    return [name for name in names if name not in sided]


def settled(name: str, results: Sequence[ScoredTrials], exact: bool = False) -> str:
    """As the trials spell it, and with edges in place of quantiles, so all systems get the same.

    A number with many values and no bins is put in quartiles, unless it is to stay `exact`.
    """
    conditions, numeric = conditions_of(results), numeric_conditions(results)
    known = list(dict.fromkeys([*conditions, *numeric]))
    title, colon, bins = (name, "", "") if column_named(name, known) else name.rpartition(":")
    if not (column := column_named(title.strip(), known)):
        raise _unknown(name, known)
    bins = bins.replace(" ", "").lower()
    if not colon and column in conditions and (exact or column not in numeric):
        return column
    if bins == EACH or (exact and not colon):
        return f"{column}:{EACH}"
    if column not in numeric:
        raise InputError(f"{column} has values that are not numbers, so it has no bins.")
    if colon and not re.fullmatch(r"q[1-9]\d?", bins):
        return _spelt(column, _edges(bins, name))
    # Targets are the scarce class, so it is they that the bins share equally.
    table = next(r.table for r in results if sides_of(r.table, column))
    sides = np.array(sides_of(table, column))
    numbers = sides[:, table["target"].to_numpy()]
    numbers = numbers[np.isfinite(numbers)]
    if not colon and len(pd.unique(sides[np.isfinite(sides)])) <= _MOST_UNBINNED:
        return column if column in conditions else f"{column}:{EACH}"
    return _spelt(column, _quantiles(numbers, int((bins or USUAL_BINS)[1:])))


def title_of(name: str, conditions: Sequence[str]) -> str:
    """A `settled` name without its bins."""
    return name if name in conditions else name.rpartition(":")[0] or name


def split_note(names: Sequence[str], results: Sequence[ScoredTrials]) -> str:
    """What the trials are split by, and whose number a bin holds. The `names` are `settled`."""
    conditions, numeric = conditions_of(results), numeric_conditions(results)
    titles = [title_of(name, conditions) for name in names]
    sided = (t for t in titles if t in numeric and f"test_{t}" in numeric)
    notes = (
        f"A trial has the {title} of both its sides, or else is mixed; test_{title} and "
        f"enroll_{title} are those of one side."
        for title in sided
    )
    return " ".join([f"Split by {' and '.join(titles)}.", *notes])


def values_of(table: pd.DataFrame, name: str) -> pd.Series | None:
    """Each trial's value of a `settled` condition, as categories. None if the table lacks it."""
    conditions = [c for c in table if c not in OWN_COLUMNS and table[c].dtype == "category"]
    if column := column_named(name.removesuffix(f":{EACH}"), conditions):
        return table[column]
    title, _, bins = name.rpartition(":")
    if not (sides := sides_of(table, title)):
        return None
    if bins == EACH:
        edges = np.unique(sides)
        labels = [*map(_text, edges := edges[np.isfinite(edges)])]
    else:
        texts = [*map(_text, edges := _edges(bins, name))]
        between = (f"{low} to under {high}" for low, high in pairwise(texts))
        labels = [f"under {texts[0]}", *between, f"{texts[-1]} or more"]
    places = [np.searchsorted(edges, side, "left" if bins == EACH else "right") for side in sides]
    places = [
        np.where(np.isfinite(s), at, len(labels)) for s, at in zip(sides, places, strict=True)
    ]
    codes = np.where(places[0] == places[-1], places[0], len(labels) + 1)
    return pd.Series(pd.Categorical.from_codes(codes, [*labels, UNKNOWN, MIXED]), table.index)


def _may_mark_thousands(cells: set[str]) -> bool:
    """The comma of 1,002 may, beside 84 or 0.5; and so may the point of 1.002, beside 984."""
    for mark, rival in ((",", r".*"), (".", r"-?\d{3}")):
        marked = {cell for cell in cells if mark in cell}
        grouped = marked and marked < cells and all(map(_THOUSANDS.fullmatch, marked))
        if grouped and all(re.fullmatch(rival, cell) for cell in cells - marked):
            return True
    return False


def _levels(column: pd.Series) -> tuple[Array, pd.Index]:
    if column.dtype == "category":
        return column.cat.codes.to_numpy(), column.cat.categories
    return pd.factorize(column)


def _levels_only(column: pd.Series) -> pd.Series:
    return column.cat.categories.to_series() if column.dtype == "category" else column


def _edges(bins: str, name: str) -> Array:
    try:
        edges = np.array(bins.split(","), float)
    except ValueError:
        edges = np.array([np.nan])
    if not (np.isfinite(edges).all() and (np.diff(edges) > 0).all() and len(edges) < MOST_GROUPS):
        raise InputError(
            f"{name!r} names no bins. After the colon, give rising edges as in 12,18, or a number "
            f"of quantiles as in {USUAL_BINS}, or {EACH}."
        )
    return edges


def _quantiles(numbers: Array, count: int) -> Array:
    """Edges, rounded down to as few digits as keep them apart. Equal numbers stay in one bin."""
    if not 2 <= count <= MOST_GROUPS:
        raise InputError(f"There can be 2 to {MOST_GROUPS} quantiles, not {count}.")
    values = np.unique(numbers)
    if len(values) < 2:
        return values
    exact = np.quantile(numbers, np.arange(1, count) / count, method="higher")
    exact = np.unique(exact.clip(values[1]))  # an edge at the least value would leave a bin empty
    digits = 2 - int(np.floor(np.log10(np.diff([values[0], *exact]).min())))
    step = Decimal(10) ** -digits
    return np.array([step * floor(Decimal(repr(x)) / step) for x in exact.tolist()], float)


def _spelt(column: str, edges: Array) -> str:
    return f"{column}:{','.join(map(_text, edges)) or EACH}"


def _text(number: float) -> str:
    return np.format_float_positional(number + 0.0, trim="-")


def _unknown(name: str, known: Sequence[str]) -> InputError:
    return InputError(
        f"{name!r} is not among the conditions; these lists have {', '.join(known) or 'none'}. A "
        f"column of text is not taken for one if it has more than {MAX_LEVELS} values "
        f"({MAX_WORKSPACE_LEVELS} in a workspace).",
        Remedy(
            "Any column that --columns or --key-columns names is one, and --metadata adds a table "
            "of speakers or utterances.",
            "“Assign the columns” can name it, and a table of speakers or utterances adds more.",
        ),
    )
