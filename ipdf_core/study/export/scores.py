"""Scored trials as a CSV file, which `ipdf eval` reads back."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.study.export.tables import inert
from ipdf_core.workspace.outputs import writing


def scores_csv(result: ScoredTrials, context: Mapping[str, str] | None = None) -> bytes:
    """Every column, at full precision. Arrow writes millions of rows far faster than pandas.

    Spoofs and trials without a score come last. Each item of `context` that is not empty becomes
    a further column, the same in every row.
    """
    usual = ["spoof", "bonafide"] if result.countermeasure else ["nontarget", "target"]
    parts = ((result.table, usual), (result.spoofs, ["spoof"]), (result.unscored, usual))
    file = io.BytesIO()
    for rows, labels in parts:
        if rows is not None:
            table = _table(rows.reindex(columns=result.table.columns), labels, context or {})
            options = pyarrow.csv.WriteOptions(include_header=rows is result.table)
            pyarrow.csv.write_csv(table, file, options)
    return file.getvalue()


def write_lines(path: Path, table: pd.DataFrame) -> None:
    with writing(path) as file:
        _write_lines(file, table)


def score_lines(table: pd.DataFrame) -> bytes:
    """Lines of "enroll test score", as `ipdf score` writes them."""
    _write_lines(file := io.BytesIO(), table[["enroll", "test", "score"]].astype({"score": "f4"}))
    return file.getvalue()


def _write_lines(file: IO[bytes], table: pd.DataFrame) -> None:
    """Spaces separate the fields, or tabs where an id has a space in it."""
    ids = "".join(table["enroll"].cat.categories.append(table["test"].cat.categories).tolist())
    options = pyarrow.csv.WriteOptions(
        include_header=False,
        delimiter="\t" if " " in ids else " ",
        quoting_style="needed" if set(ids) & set('"\t\r\n') else "none",
    )
    pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), file, options)


def _table(rows: pd.DataFrame, labels: list[str], context: Mapping[str, str]) -> pa.Table:
    columns = {inert(str(name)): _column(column, labels) for name, column in rows.items()}
    for title, value in context.items():
        if value and title not in columns:
            codes = np.zeros(len(rows), np.int8)
            columns[title] = pa.DictionaryArray.from_arrays(codes, [inert(value)])
    table = pa.table(columns)
    # The usual heading, unless a condition has taken it.
    return table if "label" in columns else table.rename_columns({"target": "label"})


def _column(column: pd.Series, labels: list[str]) -> pa.Array:
    if column.name == "target":
        return pa.DictionaryArray.from_arrays(column.to_numpy("int8"), labels)
    if column.dtype != "category":
        return pa.array(column)
    codes = column.cat.codes.to_numpy()
    names = pa.array([inert(str(name)) for name in column.cat.categories], pa.string())
    return pa.DictionaryArray.from_arrays(codes, names, mask=codes < 0)
