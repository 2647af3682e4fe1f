"""A table's cells, which stay text until their column's role is known."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.parallel import for_each
from ipdf_core.io.source import MAX_ROWS
from ipdf_core.io.tables.reading import Reading
from ipdf_core.io.tables.vocabulary import MISSING, WRAPPED

MAX_COLUMNS = 5000
TOP = 200  # how many rows a first look at a table takes in
_CONVERTED = 1 << 18  # rows in one thread's turn
_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"

_IF_TITLES = Remedy(
    "If this line holds titles, say so with ipdf read FILE --header LINE --save.",
    "If this line holds titles, say so under “Check how the files are read”.",
)


@dataclass(frozen=True)
class Table:
    name: str
    header: tuple[str, ...]  # empty without one
    columns: list[pa.ChunkedArray]  # those of a long table may be dictionaries
    lines: Array  # (rows,) where in the file each row came from, counted in `unit`
    reading: Reading  # what the user said, and the sheet, separator and header that were used
    stored: str  # in words, such as "split at commas"
    unit: str = "line"
    warnings: tuple[str, ...] = ()
    saved: str = ""  # the file beside it whose reading was followed

    @classmethod
    def of_named(
        cls, name: str, parts: list[pa.Table], lines: Array, given: Reading, stored: str, unit: str
    ) -> "Table":
        """From batches of text whose columns have names, so that no header has to be found."""
        cells = pa.concat_tables(parts, promote_options="default") if parts else pa.table({})
        check_shape(name, *cells.shape)
        header = tuple(re.sub(r"^__index_level_\d+__$", "", title) for title in cells.column_names)
        columns = [pc.utf8_trim_whitespace(column.fill_null("")) for column in cells.columns]
        reading = replace(given, sheet="", separator="", header=None)
        return cls(name, header, columns, lines[: len(cells)], reading, stored, unit)

    def __len__(self) -> int:
        return len(self.lines)

    def head(self, rows: int) -> "Table":
        columns = [column.slice(0, rows) for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[:rows])

    def title(self, column: int) -> str:
        return (self.header and self.header[column]) or f"column {column + 1}"

    @property
    def titles(self) -> list[str]:
        return list(map(self.title, range(len(self.columns))))

    def place(self, row: int | np.integer) -> str:
        return f"{self.unit} {self.lines[row]}"

    def error(self, row: int, message: str, remedy: Remedy | None = None) -> InputError:
        return InputError(f"{self.name}, {self.place(row)}: {message}", remedy)

    def refuse(self, rows: Array | pd.Series, message: str, remedy: Remedy | None = None) -> None:
        """The first row of this mask, (rows,), if it has any."""
        if rows.any():
            raise self.error(int(np.argmax(rows)), message, remedy)

    def strings(self, column: int) -> pd.Series:
        return self.columns[column].cast(pa.large_string()).to_pandas()

    def text(self, column: int) -> pd.Categorical:
        """Arrow's own `to_pandas` would make a Python string of each distinct text."""
        parts = self.columns[column].dictionary_encode().chunks  # they share one dictionary
        codes = pa.chunked_array(part.indices for part in parts).to_numpy()
        return pd.Categorical.from_codes(codes, pd.Index(parts[0].dictionary.to_pandas()))

    def numbers(self, column: int) -> Array:
        """(rows,) floats, with NaN for an empty cell. Decimal commas are understood."""
        cells = self.columns[column].cast(pa.string())
        try:
            return _floats(cells)
        except pa.ArrowInvalid:
            self._check_commas(cells, column)
        cells = pc.replace_substring_regex(cells, WRAPPED, r"\1\2")
        cells = pc.replace_substring(pc.replace_substring(cells, ",", "."), "−", "-")
        valid = pc.match_substring_regex(cells, _NUMBER)
        missing = pc.is_in(pc.utf8_lower(cells), pa.array(MISSING))
        self._refuse_numbers(pc.invert(pc.or_(valid, missing)), column, "is not a number")
        return pc.if_else(valid, pc.utf8_lower(cells), "nan").cast(pa.float64()).to_numpy()

    def _check_commas(self, cells: pa.ChunkedArray, column: int) -> None:
        """Beside 0.5, or beside 984 alone, the comma of 1,002 may well mark thousands."""
        comma = pc.match_substring(cells, ",")
        if not pc.any(comma).as_py():
            return
        grouped = pc.match_substring_regex(cells.filter(comma), r"^-?[1-9]\d{0,2},\d{3}$")
        rival = r"\." if not pc.all(grouped).as_py() else r"\.|^-?\d+$"
        if pc.any(pc.match_substring_regex(cells, rival)).as_py():
            self._refuse_numbers(comma, column, "may have a decimal or a thousands comma")

    def _refuse_numbers(self, rows: pa.ChunkedArray, column: int, cause: str) -> None:
        if (row := pc.index(rows, True).as_py()) >= 0:
            cell = self.columns[column][row].as_py()[:60]
            cause = f"{cell!r} in {self.title(column)} {cause}. Write it like -1234.5."
            raise self.error(row, cause, None if row or self.header else _IF_TITLES)


def _floats(cells: pa.ChunkedArray) -> Array:
    """Block by block, so that the numbers are held only once."""
    values = np.empty(len(cells))

    def convert(rows: slice) -> None:
        values[rows] = cells[rows].cast(pa.float64())

    for_each(convert, blocks(len(cells), _CONVERTED))
    return values


def check_shape(name: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{name}: it has more than {MAX_COLUMNS:,} columns. Give one item a row.")
    if rows > MAX_ROWS:
        raise InputError(f"{name}: it has more than {MAX_ROWS:,} rows, the limit. Split it.")
