"""Which column is which, in any kind of table: as the user named them, or else by ordered rules."""

import re
from collections.abc import Callable
from dataclasses import replace

from ipdf_core.common.wording import EXTENSION
from ipdf_core.io.tables.columns import Column, titled
from ipdf_core.io.tables.dialects import by_dialect
from ipdf_core.io.tables.reading import Kind, Reading
from ipdf_core.io.tables.roles import AmbiguousColumns, KeyIds, Roles, how_to_name
from ipdf_core.io.tables.table import Table
from ipdf_core.io.tables.trial_rules import TRIAL_RULES
from ipdf_core.io.tables.vocabulary import (
    AUDIO,
    IGNORE,
    PEOPLE,
    SEXES,
    SPLITS,
    TITLES,
    UTTERANCE_ROLES,
    unit_of,
    word,
)

_MOST_COLUMNS = 500  # of a list of trials
_NUMBERED = re.compile(r" \(column \d+\)$")  # ends the name of a condition whose title was taken


def titled_columns(roles: Roles) -> None:
    """Titles such as `file`, `spk_id` and `offset` give their roles. A time may state its unit, as
    in `Start (ms)`. Labels with two columns and no such title are `id` and `speaker`.
    """
    for role, titles in UTTERANCE_ROLES.items():
        left = [column for column in roles.columns if column not in roles.given]
        found = next(filter(None, ([c for c in left if c.word == t] for t in titles)), [])
        if found and not roles.having(role):
            if len(found) > 1:
                cause = f"{roles.table.name}: two columns are named {found[0].word}."
                raise AmbiguousColumns(cause, how_to_name(roles.kind))
            roles.given[found[0]] = role + unit_of(found[0].title) * (role in ("start", "end"))
    if not roles.given and roles.kind == "labels" and len(roles.columns) == 2:
        roles.given = dict(zip(roles.columns, ("id", "speaker"), strict=True))


def files_and_people(roles: Roles) -> None:
    """In a manifest, the only column of files is the path. If no title names a speaker or a label,
    one such as `student` or `name` does. Without titles, the only other column gives the speakers,
    if its values recur and are not fractions, sexes, splits or labels of trials.
    """
    if roles.kind != "manifest":
        return
    left = [column for column in roles.columns if column not in roles.given]
    files = [c for c in left if c.matches(AUDIO)]
    files = files or [c for c in left if c.matches(f"{AUDIO}|{EXTENSION}")]
    others = [column for column in left if column not in files]
    people = [column for title in PEOPLE for column in others if column.word == title]
    if len(files) == len(others) == 1 and not roles.table.header:
        people = list(filter(_may_be_speakers, others))
    roles.give("path", files if len(files) == 1 else [])
    roles.give("speaker", [] if roles.having("label") else people[:1])


def other_titles(roles: Roles) -> None:
    """Any other column with a title is a condition."""
    for column, title in zip(roles.columns, roles.table.header, strict=False):
        if title and column not in roles.given:
            roles.give(title, [column])


RULES: dict[str, tuple[Callable[[Roles], None], ...]] = {
    **dict.fromkeys(("scores", "key", "trials"), (by_dialect, *TRIAL_RULES)),
    **dict.fromkeys(
        ("manifest", "labels"), (by_dialect, titled_columns, files_and_people, other_titles)
    ),
}


def propose(table: Table, kind: Kind, key: KeyIds | None = None) -> Reading:
    """The table's reading, with a role, a condition's name or IGNORE for each column."""
    reading = table.reading
    if kind == "metadata":  # whether text above text is a header is settled by the trials
        reading = replace(reading, header=reading.header or None)
    if reading.columns:
        return reading.but(columns=_as_named(table, kind))
    if kind == "metadata":
        return reading.but(columns=distinct_titles(table.titles) if table.header else ())
    if len(table.columns) > _MOST_COLUMNS and kind not in ("manifest", "labels"):
        raise AmbiguousColumns(
            f"{table.name}: it has more than {_MOST_COLUMNS} columns, and is not a matrix with "
            "ids above and beside its scores. Give one trial a row."
        )
    roles = Roles(table, kind, key or {})
    for rule in RULES[kind]:
        rule(roles)
    names = [roles.given.get(column, IGNORE) for column in roles.columns]
    return reading.but(dialect=roles.dialect, columns=names)


def distinct_titles(titles: list[str]) -> list[str]:
    return [f"{t} (column {at + 1})" if t in titles[:at] else t for at, t in enumerate(titles)]


def _as_named(table: Table, kind: Kind) -> list[str]:
    """The user's own names for the columns. A synonym stands for a role that is not yet named."""
    given, synonyms = [n.strip() or IGNORE for n in table.reading.columns], _synonyms(table, kind)
    meant = [name if _NUMBERED.search(name) else synonyms.get(word(name), name) for name in given]
    names = [
        name if role in given and role != IGNORE else role
        for name, role in zip(given, meant, strict=True)
    ]
    named = [name for name in names if name not in (IGNORE, "score")]
    if len(names) != len(table.columns) or len(set(named)) < len(named):
        raise AmbiguousColumns(
            f"{table.name}: it has {len(table.columns)} columns, and they were named "
            f"{','.join(given)}. Each needs a name of its own.",
            how_to_name(kind),
        )
    return names


def _synonyms(table: Table, kind: Kind) -> dict[str, str]:
    """The roles that names stand for. A title such as "type" may stay a condition of this table."""
    if kind in ("manifest", "labels", "metadata"):
        return {role: role for role in UTTERANCE_ROLES if kind != "metadata"}
    names = zip(table.header, table.reading.columns, strict=False)
    kept = [Column(table, at) for at, (title, name) in enumerate(names) if name == title]
    claimed = [column for found in titled(kept, kind).values() for column in found]
    declined = {column.word for column in kept if column not in claimed}
    return {title: role for title, role in TITLES.items() if title not in declined}


def _may_be_speakers(column: Column) -> bool:
    other = column.is_fractional or column.is_label
    other |= {cell.lower() for cell in column.sample} <= {*SEXES, *SPLITS}
    return column.variety < len(column.sample) and not other
