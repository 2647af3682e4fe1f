"""Any table as CSV, LaTeX or Markdown. Users' text stays text in each."""

import re

import pandas as pd
from pandas.api.types import is_float_dtype, is_integer_dtype, is_numeric_dtype

_FORMULA = r"^(?=\s*[=+\-@]|[\t\r])"
_LATEX = str.maketrans(
    {
        **{sign: "\\" + sign for sign in "&%$#_{}"},
        **{sign: "{" + sign + "}" for sign in "[]*"},  # after \\ these would be its options
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "×": r"$\times$",
        "\n": " ",
        "\r": " ",
    }
)


def decimals(heading: str) -> int:
    """Percentages and other figures times 100 get two places, the rest three."""
    return 2 if heading.endswith(("%", "100")) else 3


def cells(table: pd.DataFrame) -> list[list[str]]:
    """Rows of text, rounded for reading. A missing value is empty."""
    columns = []
    for heading, column in table.items():
        spec = f".{decimals(str(heading))}f" if is_float_dtype(column) else ""
        spec = "," if is_integer_dtype(column) else spec
        columns.append(["" if pd.isna(value) else format(value, spec) for value in column])
    return [list(row) for row in zip(*columns, strict=True)]


def to_csv(table: pd.DataFrame) -> str:
    """Unrounded. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.apply(lambda column: column if is_numeric_dtype(column) else _inert(column))
    return safe.to_csv(index=False, header=list(_inert(table.columns.to_series())))


def to_markdown(table: pd.DataFrame, note: str = "") -> str:
    header, *rows = (map(_markdown, row) for row in [list(table.columns), *cells(table)])
    rule = ["---:" if is_numeric_dtype(dtype) else ":---" for dtype in table.dtypes]
    lines = [f"| {' | '.join(row)} |" for row in [header, rule, *rows]]
    return "\n".join(lines + (["", _markdown(note)] if note else [])) + "\n"


def to_latex(table: pd.DataFrame, note: str = "") -> str:
    """A `tabular` for the booktabs package, with the note as a comment above it."""
    header, *rows = (
        " & ".join(str(cell).translate(_LATEX) for cell in row) + r" \\"
        for row in [list(table.columns), *cells(table)]
    )
    alignment = "".join("r" if is_numeric_dtype(dtype) else "l" for dtype in table.dtypes)
    comments = [f"% {line}" for line in note.splitlines()]
    body = [r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
    return "\n".join([*comments, rf"\begin{{tabular}}{{{alignment}}}", *body, "\\end{tabular}\n"])


def _inert(column: pd.Series) -> pd.Series:
    return column.map(lambda text: re.sub(_FORMULA, "'", str(text)), na_action="ignore")


def _markdown(text: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$#!@:])", r"\\\1", " ".join(str(text).splitlines()))
