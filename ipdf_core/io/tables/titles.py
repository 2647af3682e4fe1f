"""What the titles of a list of trials say about its columns."""

from ipdf_core.io.tables.content import Column, most_telling
from ipdf_core.io.tables.reading import Kind
from ipdf_core.io.tables.scales import scale_of
from ipdf_core.io.tables.table import Table
from ipdf_core.io.tables.vocabulary import (
    CONDITION,
    FLAGS,
    IGNORE,
    MEASUREMENT,
    SIDES,
    SPEAKERS,
    SYSTEM_TITLES,
    TARGET,
    TITLES,
    WORDS,
    word,
)

Pair = tuple[Column, Column]


def claims(columns: list[Column], kind: Kind) -> dict[str, list[Column]]:
    """The columns whose title names each role, and whose content does not rule it out."""
    labels = most_telling([column for column in columns if column.is_label])
    found: dict[str, list[Column]] = {}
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
            found.setdefault(IGNORE if role == "score" and kind != "scores" else role, []).append(
                column
            )
    ratios = [c for c in columns if c.word and c.numbers and scale_of(c.title)]
    if kind == "scores" and ratios:  # "LR" beside "log10 LR" is one system, written twice
        found.setdefault("score", ratios[-1:])
    return found


def synonyms(table: Table, kind: Kind) -> dict[str, str]:
    """The roles that names stand for. A title such as "type" may stay a condition of this table."""
    given = zip(range(len(table.header)), table.reading.columns, strict=False)
    kept = [Column(table, at) for at, name in given if name == table.header[at]]
    claimed = [column for found in claims(kept, kind).values() for column in found]
    declined = {column.word for column in kept if column not in claimed}
    return {title: role for title, role in TITLES.items() if title not in declined}


def rules_out_id(column: Column) -> bool:
    measured = MEASUREMENT.search(column.word) and column.numbers
    return bool(measured or CONDITION.fullmatch(column.word) or column.word in SYSTEM_TITLES)


def pairs(columns: list[Column]) -> list[Pair]:
    """Those titled as the two sides of one thing, such as rec_a and rec_b."""
    return [pair for pair, _ in _stems(columns)]


def paired(columns: list[Column]) -> list[Column]:
    return [column for pair in pairs(columns) for column in pair]


def paired_speakers(columns: list[Column], labels: list[Column]) -> tuple[Column, ...]:
    """A pair titled as speakers, beside a pair of ids; or one that is equal in just the targets."""
    found = [(pair, stem) for pair, stem in _stems(columns) if pair[0].is_id and pair[1].is_id]
    for pair, stem in sorted(found, key=lambda each: each[1] not in SPEAKERS):
        has_ids = any(other[1].variety >= pair[1].variety for other, _ in found if other != pair)
        if has_ids and (stem in SPEAKERS or (labels and _explains(pair, labels[0]))):
            return pair
    return ()


def _stems(columns: list[Column]) -> list[tuple[Pair, str]]:
    by_word = {column.word: column for column in columns}
    found = []
    for title, column in by_word.items():
        for first, second in SIDES:
            start, end = title.removesuffix(first), title.removeprefix(first)
            for stem, other in ((start, start + second), (end, second + end)):
                if stem and stem != title and other in by_word:
                    found.append(((column, by_word[other]), stem))
    return found


def _explains(pair: Pair, label: Column) -> bool:
    targets = [FLAGS.get(cell.lower(), WORDS.get(word(cell))) == TARGET for cell in label.sample]
    return targets == [a == b for a, b in zip(pair[0].sample, pair[1].sample, strict=True)]
