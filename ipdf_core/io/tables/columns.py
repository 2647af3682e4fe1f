"""What a column holds, judged from a sample of its cells, and so which roles it can have."""

import re
from collections import defaultdict
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from ipdf_core.evaluation.conditions import MAX_LEVELS
from ipdf_core.evaluation.groups import NO_ATTACK
from ipdf_core.io.tables.labels import NEITHER, class_of, parse_labels
from ipdf_core.io.tables.table import Table
from ipdf_core.io.tables.vocabulary import (
    CONDITION,
    FLAGS,
    IGNORE,
    MEASUREMENT,
    NO_NUMBER,
    NONTARGET,
    NUMBER,
    SCORED,
    SPOOF,
    SYSTEM_TITLES,
    TARGET,
    TITLES,
    WRAPPED,
    YES_OR_NO,
    scale_of,
    word,
)

_SAMPLE = 2000
_ODD_FRACTION = re.compile(r"\D*\d+[.,]\d+\D*")


class Column:
    def __init__(self, table: Table, at: int) -> None:
        self.table, self.at, self.title = table, at, table.title(at)
        self.word = word(table.header[at]) if table.header else ""

    @cached_property
    def sample(self) -> list[str]:
        """The first rows, which show what neighbours share, and rows from all over."""
        spread = np.linspace(0, len(self.table) - 1, _SAMPLE // 2).astype(int)
        first = self.table.columns[self.at].slice(0, _SAMPLE // 2).to_pylist()
        later = np.unique(spread[spread >= len(first)]).tolist()
        return first + [self.table.columns[self.at][row].as_py() for row in later]

    @cached_property
    def variety(self) -> int:
        return len(set(self.sample))

    @cached_property
    def levels(self) -> frozenset[str]:
        """Every distinct value in lower case, where they are few."""
        if self.variety > 12:
            return frozenset()
        levels = pc.unique(self.table.columns[self.at])  # a rare class may miss the sample
        return frozenset(map(str.lower, levels.to_pylist() if len(levels) <= MAX_LEVELS else ()))

    @cached_property
    def classes(self) -> set[int]:
        """What the levels mean as labels."""
        labels = parse_labels(self.table.reading.labels)
        return {class_of(level, labels) for level in self.levels if level}

    @cached_property
    def given(self) -> list[str]:
        return [cell for cell in self.sample if cell.lower() not in NO_NUMBER]

    @cached_property
    def numbers(self) -> list[str]:
        """The sample's numbers, unless they are so few as to be chance."""
        bare = (re.sub(WRAPPED, r"\1\2", cell) if cell[-1] in ")]" else cell for cell in self.given)
        numbers = [cell for cell in bare if NUMBER.fullmatch(cell)]
        return numbers if 5 * len(numbers) > len(self.given) else []

    @cached_property
    def is_fractional(self) -> bool:
        whole = all(cell.lstrip("+-−").removesuffix(".0").isdigit() for cell in self.numbers)
        return not whole and not self.is_flag

    def matches(self, pattern: str) -> bool:
        return bool(self.given) and all(re.search(pattern, cell) for cell in self.given)

    @property
    def is_numeric(self) -> bool:
        return len(self.numbers) == len(self.given)

    @property
    def is_measurement(self) -> bool:
        return bool(MEASUREMENT.search(self.word) and self.numbers)

    @property
    def is_titled_as_condition(self) -> bool:
        return bool(CONDITION.fullmatch(self.word)) or self.word in SYSTEM_TITLES

    @property
    def makes_groups(self) -> bool:
        return self.variety <= MAX_LEVELS and any(self.sample) and not self.is_fractional

    @property
    def has_odd_fractions(self) -> bool:
        """Such as 53.4% or score=0.53."""
        return not self.numbers and all(_ODD_FRACTION.fullmatch(c[:99]) for c in self.sample)

    @property
    def is_label(self) -> bool:
        """Words such as target and impostor, or the labels that the user declared."""
        both = self.classes >= {TARGET, NONTARGET} or self.classes >= {SPOOF, TARGET}
        return both or (bool(self.classes) and NEITHER not in self.classes)

    @property
    def is_countermeasure(self) -> bool:
        return self.is_label and SPOOF in self.classes and NONTARGET not in self.classes

    @property
    def is_flag(self) -> bool:
        """1/0, 1/-1 or true/false: perhaps the truth, perhaps a system's decision."""
        return {FLAGS.get(level) for level in self.levels - {""}} == {True, False}

    @property
    def is_yes_or_no(self) -> bool:
        return bool(self.levels) and self.levels <= {*YES_OR_NO, ""}

    @property
    def marks_scored(self) -> bool:
        return bool(self.levels) and all(word(level) in SCORED for level in self.levels)

    @property
    def is_numbered(self) -> bool:
        """Three classes as numbers, whose meaning only the user knows."""
        return len(self.levels) == 3 and all(map(NUMBER.fullmatch, self.levels))

    @property
    def is_category(self) -> bool:
        """A few values that each recur, as the number of a model's recordings does."""
        return bool(self.levels) and len(self.levels) <= max(1, len(self.sample) // 3)

    @property
    def is_side(self) -> bool:
        """Of a two-sided recording, unlike a channel that is "tel" or "mic"."""
        return bool(self.levels) and self.levels <= {"a", "b"}

    @property
    def is_attack(self) -> bool:
        return self.variety <= MAX_LEVELS and bool(NO_ATTACK & set(map(str.lower, self.sample)))

    @property
    def is_pair(self) -> bool:
        """Two ids joined by a star."""
        return all(cell.strip("*").count("*") == 1 for cell in self.sample)

    @property
    def is_serial(self) -> bool:
        """The rows' own numbers."""
        first = self.sample[: _SAMPLE // 2]
        counted = (list(map(str, range(start, start + len(first)))) for start in (0, 1))
        return len(first) > 2 and first in counted

    @property
    def is_id(self) -> bool:
        return any(self.sample) and not (self.is_fractional or self.is_label or self.is_flag)


def label_columns(columns: list[Column]) -> list[Column]:
    """Beside a column of bona fide and spoof, only one that also tells targets from non-targets."""
    labels = [column for column in columns if column.is_label]
    most = max((len(column.classes) for column in labels), default=0)
    return [column for column in labels if len(column.classes) == most or most < 3]


def titled(columns: list[Column], kind: str) -> dict[str, list[Column]]:
    """For any role, the columns whose title names it and whose content does not rule it out."""
    labels, found = label_columns(columns), defaultdict(list)
    for column in columns:
        role = TITLES.get(column.word)
        if column.table.header and column.at == 0 and column.word in ("", "unnamed0"):
            role = IGNORE if all(map(str.isdigit, column.sample)) else None  # pandas' row numbers
        possible = {
            # "target" may head the ids of target speakers.
            "label": column in labels or column.is_yes_or_no or column.is_numbered,
            "trial_weight": bool(column.numbers),
            **dict.fromkeys(("scored", "unscored"), column.is_yes_or_no),
        }
        if role and possible.get(role, True):
            found[IGNORE if role == "score" and kind != "scores" else role].append(column)
    ratios = [c for c in columns if c.word and c.numbers and scale_of(c.title)]
    if kind == "scores" and ratios:  # "LR" beside "log10 LR" is one system, written twice
        found.setdefault("score", ratios[-1:])
    return found
