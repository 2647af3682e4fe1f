"""Tables for LaTeX that fit a page, with nothing but the booktabs package. Widths are in points."""

import math
import re
import textwrap
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, takewhile

import pandas as pd
from pandas.api.types import is_numeric_dtype

from ipdf_core.evaluation.columns import measure_headed
from ipdf_core.study.export.tables import cells

TEXT_WIDTH = 345  # of the article class, the narrowest page in common use
TEXT_HEIGHT = 490  # of the same, less room for a caption
_LINE, _RULES = 9.5, 20  # the height of a line, and of a part's rules and spacing
_GAP = 3  # on each side of a column
_LABELS, _TEXT = 150, 120  # the most for all the leading columns of text, and for any other
_STYLE = rf"\fontsize{{8}}{{9.5}}\selectfont\setlength{{\tabcolsep}}{{{_GAP}pt}}%"
_INTERVAL = "95% interval"
_NUMBERS = re.compile(r"(-?\d+\.\d+( to )?){0,2}")  # a threshold or an interval, as text
# No less than each letter's width in 8-point Computer Modern; a digit's is that in bold.
_LETTERS = {" .,:;!'il|[]": 2.9, "fjrstI()-": 3.5, "acegoz/": 4.3, "bdhknpquvxy0123456789": 4.9}
_WIDTHS = {letter: width for letters, width in _LETTERS.items() for letter in letters}
_WIDTHS |= dict.fromkeys("MW", 8.8)
_OTHER_WIDTH = 7.1
_ESCAPES = str.maketrans(
    {
        **{sign: "\\" + sign for sign in "&%$#_{}"},
        **{sign: "{" + sign + "}" for sign in "[]*"},  # after \\ these would be its options
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "≤": r"$\le$",
        "×": r"$\times$",
        "\n": " ",
        "\r": " ",
    }
)


@dataclass(frozen=True)
class _Column:
    group: str  # the header that it shares with its neighbours, if any
    heading: list[str]  # lines
    align: str
    body: list[str]  # in LaTeX
    width: float
    lines: list[int]  # of each cell, at most


def to_latex(
    table: pd.DataFrame,
    note: str = "",
    compared: Collection[str] = (),
    footnote: str = "",
    spare: Collection[str] = (),
) -> str:
    """A `tabular`, with the note as a comment above it and the footnote printed below.

    The leading columns of text label the rows. Columns that do not fit go on in a second part
    below, under the same labels. If that is too tall for a page, the `spare` columns are left out.
    Rows that still do not fit go on in further tables, between which a page can break.
    """
    parts = _laid_out(table, compared)
    room = TEXT_HEIGHT - _LINE * _depth(footnote, max(map(_span, parts)))
    if spare and _height(parts) > room:
        note += f"\nLeft out to fit a page: {', '.join(spare)}. Choose the measures with --show."
        return to_latex(table.drop(columns=list(spare)), note.strip(), compared, footnote)
    bodies = []
    for rows in _pages(parts, room):
        blocks = [_tabular([replace(c, body=c.body[rows]) for c in part]) for part in parts]
        if footnote:
            blocks.append(_text(footnote, int(min(max(map(_span, parts)), TEXT_WIDTH))))
        body = "\\\\\n\\addlinespace\n".join(blocks)
        stacked = f"\\begin{{tabular}}{{@{{}}l@{{}}}}\n{body}\n\\end{{tabular}}"
        bodies.append(stacked if blocks[1:] else body)
    long = [f"It takes {len(bodies)} pages, so input it outside any float."] * bool(bodies[1:])
    comments = [f"% {line}" for line in [*note.splitlines(), *long]]
    body = "\\par\\bigskip\\noindent\n".join(bodies)
    return "\n".join([*comments, rf"\begingroup{_STYLE}", f"{body}%", "\\endgroup\n"])


def _laid_out(table: pd.DataFrame, compared: Collection[str]) -> list[list[_Column]]:
    """A `compared` column's lowest is bold, among rows that differ only in their first label."""
    titles, texts = list(map(str, table.columns)), pd.DataFrame(cells(table), columns=table.columns)
    labels = [*takewhile(lambda title: not is_numeric_dtype(table[title]), titles)]
    widths = [max(map(_width, [title, *texts[title]])) for title in labels]
    most = next(w for w in range(_LABELS, -1, -1) if sum(min(w, x) for x in widths) <= _LABELS)
    columns = []
    for title, (group, heading) in zip(titles, _headers(titles), strict=True):
        best = _best(texts, title, labels[1:]) if title in compared else [False] * len(table)
        room, numeric = most + 1 if title in labels else _TEXT, is_numeric_dtype(table[title])
        columns.append(_column(group, heading, texts[title], best, numeric, room))
    return _parts(columns[: len(labels)], columns[len(labels) :])


def _headers(titles: Sequence[str]) -> list[tuple[str, str]]:
    """Each column's group and heading: from "Group: heading", or a value and its interval."""
    headers: list[tuple[str, str]] = []
    for title in titles:
        if title.endswith(" interval") and headers:
            group = headers[-1][1]
            headers[-1:] = [(group, "Value"), (group, _INTERVAL)]
        else:
            measure = measure_headed(title)
            headers.append(((measure and measure.latex) or title).rpartition(": ")[::2])
    return headers


def _best(texts: pd.DataFrame, title: str, contests: Sequence[str]) -> list[bool]:
    """As printed, so that two values that look equal are both bold."""
    values = pd.to_numeric(texts[title], errors="coerce")
    rivals = values.groupby([texts[label] for label in contests] or [0] * len(texts))
    return list((values == rivals.transform("min")) & (rivals.transform("count") > 1))


def _column(
    group: str, heading: str, texts: pd.Series, best: Sequence[bool], numeric: bool, room: float
) -> _Column:
    letters = max(max(map(len, texts), default=0) - 1, len(heading) // 2 + 1)  # about two lines
    letters = len(heading) if heading == _INTERVAL else letters
    lines = textwrap.wrap(heading, letters, break_long_words=False) or [""]
    numeric = numeric or all(map(_NUMBERS.fullmatch, texts))
    body = [text.replace("-", "$-$") if numeric else _text(text, room) for text in texts]
    body = [rf"\textbf{{{cell}}}" if bold else cell for cell, bold in zip(body, best, strict=True)]
    width = max([*map(_width, lines), *(min(_width(text), room) for text in texts)])
    depths = [_depth(text, room) for text in texts]
    return _Column(group, lines, "r" if numeric else "l", body, width, depths)


def _parts(labels: list[_Column], others: list[_Column]) -> list[list[_Column]]:
    """As few parts as fit. A group of columns stays in one."""
    parts = [[*labels]]
    for group in _grouped(others):
        if len(parts[-1]) > len(labels) and _span([*parts[-1], *group]) > TEXT_WIDTH:
            parts.append([*labels])
        parts[-1] += group
    return parts


def _grouped(columns: Sequence[_Column]) -> list[list[_Column]]:
    return [list(group) for _, group in groupby(columns, lambda c: c.group or id(c))]


def _span(columns: Sequence[_Column]) -> float:
    return sum(
        max(sum(c.width + 2 * _GAP for c in group), *(_width(x) + 2 * _GAP for x in _title(group)))
        for group in _grouped(columns)
    )


def _title(group: Sequence[_Column]) -> list[str]:
    """The lines of a group's header."""
    letters = sum(column.width + _GAP for column in group) / 4.3
    return textwrap.wrap(group[0].group, max(int(letters), 10)) or [""]


def _height(parts: Sequence[Sequence[_Column]], rows: slice = slice(None)) -> float:
    """Of these rows in every part, each under its header."""
    lines = 0
    for part in parts:
        lines += max(len(_title(group)) * bool(group[0].group) for group in _grouped(part))
        lines += max(len(column.heading) for column in part)
        lines += sum(map(max, zip(*(column.lines[rows] for column in part), strict=True)))
    return _LINE * lines + _RULES * len(parts)


def _pages(parts: Sequence[Sequence[_Column]], room: float) -> list[slice]:
    """As many rows on each as fit."""
    starts, count = [0], len(parts[0][0].body)
    for row in range(1, count):
        starts += [row] * (_height(parts, slice(starts[-1], row + 1)) > room)
    return [slice(*ends) for ends in pairwise([*starts, count])]


def _depth(text: str, room: float) -> int:
    """Wrapped lines are seldom full."""
    return 1 if _width(text) <= room else math.ceil(1.2 * _width(text) / room)


def _tabular(columns: Sequence[_Column]) -> str:
    spans, rules, first = [], [], 1
    for group in _grouped(columns):
        spans.append(rf"\multicolumn{{{len(group)}}}{{c}}{{{_stacked(_title(group), 'c')}}}")
        rules += [rf"\cmidrule(lr){{{first}-{first + len(group) - 1}}}"] * bool(group[0].group)
        first += len(group)
    rows = zip(*(column.body for column in columns), strict=True)
    lines = [
        rf"\begin{{tabular}}{{{''.join(column.align for column in columns)}}}",
        r"\toprule",
        *([_row(spans), " ".join(rules)] if rules else []),
        _row([_stacked(column.heading, column.align) for column in columns]),
        r"\midrule",
        *map(_row, rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines)


def _row(texts: Sequence[str]) -> str:
    return " & ".join(texts) + r" \\"


def _stacked(lines: Sequence[str], align: str) -> str:
    text = r"\\".join(line.translate(_ESCAPES) for line in lines)
    stack = rf"\begin{{tabular}}[b]{{@{{}}{align}@{{}}}}{text}\end{{tabular}}"
    return stack if len(lines) > 1 else text


def _text(text: str, room: float) -> str:
    """Text that is too wide is wrapped."""
    if _width(text) <= room:
        return text.translate(_ESCAPES)
    longest = max(int(room / 9), 8)  # letters, even of the widest
    broken = " ".join(_breakable(word, longest) for word in text.split())
    return rf"\parbox[t]{{{room:g}pt}}{{\raggedright {broken}\strut}}"


def _breakable(word: str, longest: int) -> str:
    """A longer word may be broken after a separator, or else every so many letters."""
    pattern = rf"[^\W_]{{1,{longest}}}[\W_]?|[\W_]"
    pieces = re.findall(pattern, word) if len(word) > longest else [word]
    return r"\allowbreak{}".join(piece.translate(_ESCAPES) for piece in pieces)


def _width(text: str) -> float:
    return sum(_WIDTHS.get(letter, _OTHER_WIDTH) for letter in text)
