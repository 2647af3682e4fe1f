"""Any table as CSV, HTML or Markdown. Users' text stays text in each."""

import html
import re
from collections.abc import Iterable

import pandas as pd
from pandas.api.types import is_float_dtype, is_integer_dtype, is_numeric_dtype

from ipdf_core.evaluation.columns import measure_headed
from ipdf_core.study.export.explanations import meaning

# A lone dash is only a dash, and a negative number only a number.
_FORMULA = re.compile(r"(?!-(\d+\.?\d*(e[-+]\d+)?)?\Z)\s*[=+\-@]|[\t\r]")


def number_format(heading: str, column: pd.Series) -> str:
    """Empty for text. Outside the measures, a percentage gets two places and the rest three."""
    if not is_float_dtype(column):
        return "," if is_integer_dtype(column) else ""
    if (measure := measure_headed(heading)) and not measure.is_count:
        return measure.cell_format
    return ".2f" if heading.endswith(("%", "100")) else ".3f"


def cells(table: pd.DataFrame) -> list[list[str]]:
    """Rows of text, rounded for reading. A missing value is empty."""
    columns = []
    for heading, column in table.items():
        spec = number_format(str(heading), column)
        columns.append(["" if pd.isna(value) else format(value, spec) for value in column])
    return [list(row) for row in zip(*columns, strict=True)]


def inert(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{text}" if _FORMULA.match(text) else text


def to_csv(table: pd.DataFrame) -> str:
    """Unrounded."""
    safe = table.astype(object).map(lambda cell: inert(cell) if isinstance(cell, str) else cell)
    return safe.rename(columns=inert).to_csv(index=False)


def to_html(table: pd.DataFrame) -> str:
    styles = [' class="number"' if is_numeric_dtype(dtype) else "" for dtype in table.dtypes]
    tips = [f' title="{html.escape(meaning(str(heading)))}"' for heading in table.columns]

    def row(tag: str, texts: Iterable[str], attributes: Iterable[str] = styles) -> str:
        pairs = zip(attributes, map(html.escape, texts), strict=True)
        return "<tr>" + "".join(f"<{tag}{style}>{text}</{tag}>" for style, text in pairs) + "</tr>"

    header = row("th", table.columns, map(str.__add__, styles, tips))
    rows = [header, *(row("td", texts) for texts in cells(table))]
    return "<table>" + "\n".join(rows) + "</table>"


def to_markdown(table: pd.DataFrame, note: str = "") -> str:
    header, *rows = (map(_markdown, row) for row in [list(table.columns), *cells(table)])
    rule = ["---:" if is_numeric_dtype(dtype) else ":---" for dtype in table.dtypes]
    lines = [f"| {' | '.join(row)} |" for row in [header, rule, *rows]]
    return "\n".join(lines + (["", _markdown(note)] if note else [])) + "\n"


def _markdown(text: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$#!@:])", r"\\\1", " ".join(str(text).splitlines()))
