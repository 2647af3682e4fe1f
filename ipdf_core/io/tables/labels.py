"""What a column of labels says of each trial: target, non-target or spoof."""

from collections.abc import Mapping

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.wording import counted
from ipdf_core.io.tables.table import Table
from ipdf_core.io.tables.vocabulary import (
    BONA_FIDE,
    NONTARGET,
    NUMBER,
    SCORED,
    SPOOF,
    TARGET,
    WORDS,
    YES_OR_NO,
    word,
)

NEITHER = -1
Labels = Mapping[str, int]  # the user's own values, as `plain` writes them, and the class of each

HOW_TO_LABEL = Remedy(
    "Say what each means, as in --labels target=1,nontarget=2,spoof=0.",
    "Say what each means under “Labels”, as in target=1,nontarget=2,spoof=0.",
)


def labels_text(given: str | Mapping[str, object] | None) -> str:
    """A mapping of classes to a value or a list of values, as `parse_labels` takes it."""
    if not isinstance(given, Mapping):
        return given or ""
    lists = {name: v if isinstance(v, list | tuple) else [v] for name, v in given.items()}
    return ",".join(f"{name}={value}" for name, values in lists.items() for value in values)


def parse_labels(given: str) -> Labels:
    """From "target=1,nontarget=2,spoof=0". A class may be named again, with a further value."""
    labels: dict[str, int] = {}
    for part in filter(str.strip, given.split(",")):
        name, equals, value = part.partition("=")
        kind = WORDS.get(word(name))
        if kind is None or not equals:
            raise InputError(f"{part!r} does not give the label of a class.", HOW_TO_LABEL)
        if labels.setdefault(plain(value), kind) != kind:
            raise InputError(f"The label {value.strip()!r} is given to two classes. Choose one.")
    return labels


def plain(label: str) -> str:
    """Without letter case, and with 1, 1.0 and 1,0 alike."""
    text = label.strip().lower()
    return repr(float(text.replace(",", ".").replace("−", "-"))) if NUMBER.fullmatch(text) else text


def class_of(value: str, labels: Labels) -> int:
    """What a value means as one of the user's own labels, or else as a word."""
    return labels.get(plain(value), WORDS.get(word(value), NEITHER))


def read_labels(table: Table, at: int, warnings: list[str]) -> Array:
    """(rows,) of TARGET, NONTARGET, SPOOF, BONA_FIDE or NEITHER."""
    cells, labels = table.text(at), parse_labels(table.reading.labels)
    levels = [level.lower() for level in cells.categories[:1000]]
    flags = {} if labels else YES_OR_NO
    classes = np.array([flags.get(level, class_of(level, labels)) for level in levels], np.int8)
    numbers = {plain(level) for level in levels if NUMBER.fullmatch(level)}
    undeclared = not (labels or numbers <= {"1.0", "0.0"} or numbers <= {"1.0", "-1.0"})
    if len(levels) < len(cells.categories) or (classes < 0).all() or undeclared:
        cause = f"{table.title(at)} holds {', '.join(map(repr, levels[:4]))}, which do not mark two"
        raise table.error(0, f"{cause} classes.", HOW_TO_LABEL)
    kinds = classes[cells.codes]
    if (other := np.flatnonzero(kinds < 0)).size:
        values = ", ".join(map(repr, cells.categories[classes < 0][:3]))
        warnings.append(
            f"{table.name}: left out {counted(len(other), 'row')} labelled {values}, which is not "
            f"target, non-target or spoof (the first on {table.place(other[0])})."
        )
    if TARGET in classes:
        cause = f"{table.title(at)} has both targets and bona fide trials, which may be either."
        table.refuse(kinds == BONA_FIDE, cause, HOW_TO_LABEL)
    return np.where(kinds == BONA_FIDE, np.int8(TARGET), kinds)


def read_marks(table: Table, at: int) -> Array:
    """(rows,) 1 for yes, 0 for no and -1 for an empty cell."""
    cells = table.text(at)
    meanings = YES_OR_NO | {"": -1}
    marks = [meanings.get(cell.lower(), SCORED.get(word(cell))) for cell in cells.categories]
    if None in marks:
        row = int(np.argmax(cells.codes == marks.index(None)))
        raise table.error(row, f"{cells[row][:60]!r} in {table.title(at)} is not yes or no.")
    return np.array(marks, np.int8)[cells.codes]


def is_countermeasure(kinds: Array) -> bool:
    """Whether the list sets genuine speech against spoofs alone."""
    return bool((kinds == SPOOF).any() and not (kinds == NONTARGET).any())
