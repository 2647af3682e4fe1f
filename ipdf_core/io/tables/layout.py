"""What separates the cells of a text table, and where its rows start, from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import takewhile

from ipdf_core.io.tables.reading import SEPARATORS, Reading
from ipdf_core.io.tables.vocabulary import AUDIO, FLAGS, NO_NUMBER, NUMBER, WORDS, word

BLANKS = SEPARATORS["spaces"]  # stands for any run of spaces and tabs
NAMES = {separator: name for name, separator in SEPARATORS.items()}
_HEADER_LINES, _HEADER_CELLS = 30, 100
_FRACTION = re.compile(r"\d\.\d")
_FILE = re.compile(rf"{AUDIO}|\w[/\\]\w")
Row = list[str]


@dataclass(frozen=True)
class Layout:
    separator: str
    width: int
    header: tuple[str, ...]  # empty without one
    start: int  # how many lines lie above the first row
    skipped_row: str = ""  # a line up there that may have been meant as a row


class _Split:
    """The first lines, cut at one separator."""

    def __init__(self, lines: list[str], separator: str) -> None:
        self.lines, self.separator = lines, separator
        self.rows = [_cells(line, separator) for line in lines]
        self.body = [at for at, row in enumerate(self.rows) if any(row) and lines[at][0] != "#"]
        later = [self.rows[at] for at in self.body[len(self.body) // 2 :]]  # below any title
        self.width, count = Counter(map(len, later)).most_common(1)[0] if later else (1, 0)
        self.regular = self.width > 1 and count >= 0.8 * len(later)
        self.later = [row for row in later if len(row) == self.width]
        if lines[0].startswith('"') and len(self.rows[0]) == self.width - 1 > 1:
            self.rows[0].insert(0, "")  # R gives its row names no title

    @property
    def keeps_ids_whole(self) -> bool:
        """Whether it gives two names, whose spaces part no score or label from them."""
        names = [cells for cells in zip(*self.later, strict=True) if not _are_values(cells)]
        words = [[cell.split()[::way] for cell in cells] for cells in names for way in (1, -1)]
        parts = [cells for rows in words for cells in zip(*rows, strict=False)]
        hidden = any(_are_values(cells) or all(map(_FRACTION.search, cells)) for cells in parts)
        return self.separator != BLANKS and self.regular and len(names) > 1 and not hidden

    def titles_known(self, at: int, titles: Collection[str]) -> int:
        """On this line. "utt1" above "utt7", or "target" above "target", is a value."""
        row = self.rows[at][:_HEADER_CELLS]
        known = [(j, _form(cell)) for j, cell in enumerate(row) if word(cell) in titles]
        short = len(self.rows[at]) < self.width
        if not known or short or _has_number(row) or "nontarget" in map(word, row):
            return 0
        rest = (self.rows[n] for n in self.body if self.rows[n] != self.rows[at])
        alike = [other for other in rest if len(other) == len(self.rows[at])]
        return sum(all(_form(other[j]) != form for other in alike) for j, form in known)

    def below(self, at: int, skipped_row: str = "") -> Layout:
        """With line `at` as its header."""
        return Layout(self.separator, len(self.rows[at]), tuple(self.rows[at]), at + 1, skipped_row)


def find_layout(
    lines: list[str], titles: Collection[str], reading: Reading, one_column: bool = False
) -> Layout:
    """A line with two known `titles` settles it. Otherwise the most regular split wins."""
    if reading.separator:
        separators = [SEPARATORS[reading.separator]]
    else:
        separators = [s for s in NAMES if s != "," or not _commas_are_decimal(lines, one_column)]
    splits = [_Split(lines, separator) for separator in separators]
    allowed = range(min(len(lines), _HEADER_LINES)) if reading.header is None else []
    found = [(split, at) for at in allowed for split in splits]
    found += [(split, reading.header - 1) for split in splits if reading.header]
    known = [split.titles_known(at, titles) for split, at in found]
    if max(known, default=0) >= 2:
        split, at = found[known.index(max(known))]
        width = len(split.rows[at])
        full = [n for n in split.body if n < at and sum(map(bool, split.rows[n])) == width > 2]
        return split.below(at, lines[full[0]] if full and not reading.header else "")
    split = max(splits, key=lambda split: (split.regular, split.keeps_ids_whole, split.width))
    if split.width == 1:
        split = splits[-1]
    if reading.header:
        return split.below(reading.header - 1)
    return _by_shape(split, titles, may_have_header=reading.header is None)


def _by_shape(split: _Split, titles: Collection[str], may_have_header: bool) -> Layout:
    """Rows start at the first line that is as full as the rest, unless that line is a header."""
    filled = min((sum(map(bool, row)) for row in split.later), default=0)
    rows = {at: split.rows[at] for at in split.body if len(split.rows[at]) == split.width}
    full = [at for at, row in rows.items() if sum(map(bool, row)) >= min(filled, 2)]
    start = full[0] if full else 0
    if full and may_have_header:
        below = list(zip(*(rows[at] for at in full[max(1, len(full) // 2) :]), strict=True))
        if _numbers_columns(rows[start], below):
            return split.below(start, split.lines[start] if split.width == 2 else "")
        if _names_columns(rows[start], below, titles):
            return split.below(start)
        if (at := _above_files([rows[at] for at in full], below)) is not None:
            return split.below(full[at])
    skipped = split.lines[split.body[0]] if split.body and split.body[0] < start else ""
    return Layout(split.separator, split.width, (), start, skipped)


def _names_columns(row: Row, below: list[tuple[str, ...]], titles: Collection[str]) -> bool:
    """Words above numbers, a known title above labels, or the empty corner of a matrix."""
    pairs = list(zip(row, below, strict=False))
    above = [cell for cell, cells in pairs if all(map(NUMBER.fullmatch, cells))]
    if any(word(cell) in titles and _heads_labels(cell, cells) for cell, cells in pairs):
        return not _has_number(row)
    if len(pairs) > 2 and not row[0] and all(row[1:]) and all(below[0]):
        return all(_are_numbers(cells) for cells in below[1:]) or not _has_number(row)
    missing = all(cell.lower() in NO_NUMBER for cell in above)
    # "oops target" is a damaged row, and "score target" a header.
    labelled = any(all(c.lower().endswith("target") for c in (cell, *rest)) for cell, rest in pairs)
    labelled &= not any(word(cell) in titles for cell in above)
    return not (_has_number(row) or missing or labelled)


def _above_files(rows: list[Row], below: list[tuple[str, ...]]) -> int | None:
    """The last row of words above a column of files, whatever language they are in."""

    def may_be_titles(row: Row) -> bool:
        """No title is a number, or a value of its own column."""
        recurs = any(cell in cells for cell, cells in zip(row, below, strict=False) if cell)
        return not (recurs or _has_number(row))

    for j, cells in enumerate(below):
        if all(map(_FILE.search, cells)):
            above = takewhile(lambda row: not _FILE.search(row[j]), rows)  # noqa: B023
            worded = [at for at, row in enumerate(above) if not re.search(r"\d", row[j])]
            return next((at for at in reversed(worded) if may_be_titles(rows[at])), None)
    return 0 if any(word(cell) in ("path", "filename") for cell in rows[0]) else None


def _heads_labels(title: str, cells: Collection[str]) -> bool:
    """Above words, "target" may be one of them. Above true and false, it is a title."""
    if all(cell.lower() in FLAGS for cell in cells):
        return not any(map(str.isdigit, cells))  # 0 and 1 may be anything, such as ids
    return word(title) not in WORDS and _are_labels(cells)


def _numbers_columns(row: Row, below: list[tuple[str, ...]]) -> bool:
    """pandas calls its columns 0, 1, 2. Above whole numbers alone, that may as well be a row."""
    numbered = [pair for pair in zip(row, below, strict=False) if NUMBER.fullmatch(pair[0])]
    counts = [cell for cell, _ in numbered] == [str(n) for n in range(max(2, len(numbered)))]
    bare = len(numbered) > 3 or len(numbered) == sum(map(bool, row))
    unlike = any(not any(cell.lstrip("-").isdigit() for cell in cells) for _, cells in numbered)
    return counts and bare and unlike


def _cells(line: str, separator: str) -> Row:
    line = line.lstrip("# ")
    if separator == BLANKS:
        line = " ".join(line.split())
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in row]


def _commas_are_decimal(lines: list[str], one_column: bool) -> bool:
    rows = [re.findall(r"[^\s;|]+", line) for line in lines[len(lines) // 2 :] if line.strip()]
    with_comma = [cell for row in rows for cell in row if "," in cell]
    parted = one_column or all(len(row) > 1 for row in rows)
    return bool(with_comma) and parted and all(NUMBER.fullmatch(cell) for cell in with_comma)


def _form(cell: str) -> str:
    return re.sub(r"\d+|(?<=[-_])[a-z]$", "0", cell)


def _has_number(row: Row) -> bool:
    return any(NUMBER.fullmatch(cell) for cell in row)


def _are_numbers(cells: Collection[str]) -> bool:
    return all(NUMBER.fullmatch(cell) or cell.lower() in NO_NUMBER for cell in cells)


def _are_labels(cells: Collection[str]) -> bool:
    return all(word(cell) in WORDS for cell in cells)


def _are_values(cells: Collection[str]) -> bool:
    """Scores or labels. Other whole numbers may be ids, or a part of one."""
    fractions = _are_numbers(cells) and not all(map(str.isdigit, cells))
    return fractions or _are_labels(cells)
