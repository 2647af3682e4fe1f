"""A table with what its values depend on, so that an exported file explains itself."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.study.export import tables
from ipdf_core.study.export.latex import to_latex
from ipdf_core.workspace.outputs import writing

FORMATS = {".csv": "CSV", ".tex": "LaTeX", ".md": "Markdown"}


@dataclass(frozen=True, eq=False)
class Sheet:
    table: pd.DataFrame
    note: str = ""  # how to read it
    context: dict[str, str] = field(default_factory=dict)  # by title: system, scope, costs
    numbers: Callable[[], pd.DataFrame] = pd.DataFrame  # further columns, for a CSV file only
    compared: tuple[str, ...] = ()  # the columns whose lowest value is the best
    rare: tuple[str, ...] = ()  # the columns that a page shows only when asked
    conditions: tuple[str, ...] = ()  # the columns that are named by the user's own files
    across: str = ""  # a column whose values head groups of columns in LaTeX, as test sets do
    footnote: str = ""  # what a reader must see even in print, where the note is only a comment

    def export(self, suffix: str) -> str:
        """A CSV file has the context as its last columns, and the others have it as a caption."""
        if suffix == ".csv":
            extra = {title: v for title, v in self.context.items() if title not in self.table}
            return tables.to_csv(pd.concat([self.table, self.numbers()], axis=1).assign(**extra))
        lines = [f"{title}: {v}" for title, v in self.context.items() if v not in self.note]
        note = "\n".join([*lines, self.note]).strip()
        if suffix == ".tex":
            table, compared = self._spread() if self.across else (self.table, self.compared)
            spare = [title for title in self.rare if title in table]
            return to_latex(table, note, compared, self.footnote, spare)
        return tables.to_markdown(self.table, note)

    def write(self, path: Path) -> None:
        """In the format that the file's name ends with."""
        content = self.export(format_of(path))
        with writing(path) as file:
            file.write(content.encode(errors="replace"))

    def _spread(self) -> tuple[pd.DataFrame, tuple[str, ...]]:
        """With the columns to the right of `across` once for each of its values."""
        labels = list(self.table.columns[: self.table.columns.get_loc(self.across)])
        parts = {
            value: rows.drop(columns=self.across).set_index(labels).add_prefix(f"{value}: ")
            for value, rows in self.table.groupby(self.across, sort=False)
        }
        compared = tuple(f"{value}: {title}" for value in parts for title in self.compared)
        return pd.concat(parts.values(), axis=1).reset_index(), compared


def format_of(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path}: a table is saved as .csv, .tex or .md. Choose one of these.")
    return path.suffix.lower()
