"""One system's scores, a key or a trial list, after reading and before any matching."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.io.tables.reading import Reading

IDS = ("enroll", "test", "side", "image")  # together they say which trial a row is

MARKS = "/-_"  # that may follow the speaker at the start of an id


@dataclass(frozen=True, eq=False)
class Listing:
    """`frame` has a column for each role and condition. `label` is as `read_labels` gives it."""

    name: str
    frame: pd.DataFrame
    lines: Array | None  # (rows,) where each row is in its file, if the file has rows
    account: str  # how the file was read
    warnings: tuple[str, ...] = ()
    reading: Reading = field(default_factory=Reading)
    unit: str = "line"
    system: str = ""  # its name, where a file has several

    def place(self, row: int) -> str:
        return self.name if self.lines is None else f"{self.name}, {self.unit} {self.lines[row]}"

    def trial(self, row: int) -> str:
        sides = [side for side in ("enroll", "test") if side in self.frame]
        return " ".join(repr(self.frame[side].iloc[row]) for side in sides)

    def example(self, row: int) -> str:
        return f"such as {self.trial(row)} ({self.place(row)})"


def prefixes(ids: pd.Series, mark: str) -> pd.Series:
    """Of categorical ids, the part before `mark`, which may name the speaker."""
    found = pd.Categorical(ids.cat.categories.str.replace(f"{mark}.*", "", regex=True))
    return pd.Series(found[ids.array.codes], copy=False)


def same_text(left: pd.Series, right: pd.Series) -> Array:
    """Row by row equality of two categoricals, whatever their categories."""
    codes = left.cat.categories.get_indexer(right.cat.categories).astype(np.int32)
    return left.array.codes == codes[right.array.codes]
