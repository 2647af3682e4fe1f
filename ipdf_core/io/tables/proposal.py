"""The general rule, which proposes a reading of a score list, a key or a trial list.

A dialect that fits speaks first, then the titles. A role that is still open goes to the one
column whose content suits it. Where two suit it, the user is asked.
"""

from collections.abc import Mapping
from functools import cache, partial
from itertools import combinations

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.evaluation.groups import MAX_LEVELS
from ipdf_core.io.tables import titles
from ipdf_core.io.tables.content import Column, most_telling
from ipdf_core.io.tables.dialects import (
    AmbiguousColumns,
    Roles,
    dialect_of,
    given_names,
    how_to_name,
)
from ipdf_core.io.tables.matching import find_ids
from ipdf_core.io.tables.reading import Kind, Reading
from ipdf_core.io.tables.table import Table
from ipdf_core.io.tables.vocabulary import IGNORE, MEASUREMENT, ROLES, SYSTEM, TITLES

Known = Mapping[str, pd.Index]  # a key's ids, by their role
_RESERVED = {*ROLES, "target", IGNORE} - {"system"}
_MOST_COLUMNS = 500
_MOST_IDS = 12  # columns among which the ids are looked for


def propose(table: Table, kind: Kind, key: Known) -> Reading:
    """The table's reading, with a role, a condition's name or IGNORE for each column."""
    if table.reading.columns:
        return table.reading.but(columns=given_names(table, titles.synonyms(table, kind), kind))
    if len(table.columns) > _MOST_COLUMNS:
        raise AmbiguousColumns(
            f"{table.name}: it has more than {_MOST_COLUMNS} columns, and is not a matrix with "
            "ids above and beside its scores. Give one trial a row."
        )
    draft = _Draft(table, kind, key)
    dialect, draft.roles = dialect_of(table, draft.columns, kind, draft.agrees_with_key)
    for step in (draft.by_title, draft.label, draft.ids, draft.score, draft.flag, draft.further):
        step()
    return table.reading.but(dialect=dialect, columns=list(map(draft.name, draft.columns)))


class _Draft:
    def __init__(self, table: Table, kind: Kind, key: Known) -> None:
        self.table, self.kind, self.key = table, kind, key
        self.columns = [Column(table, at) for at in range(len(table.columns))]
        self.roles: Roles = {}
        self.in_key = cache(partial(_in_key, key))  # a bound method would keep the table alive

    def having(self, role: str) -> list[Column]:
        return [column for column in self.columns if self.roles.get(column.at) == role]

    @property
    def free(self) -> list[Column]:
        return [c for c in self.columns if c.at not in self.roles and any(c.sample)]

    def assign(self, role: str, found: list[Column]) -> None:
        if found and not self.having(role):
            if len(found) > 1:
                raise self.question(role, found)
            self.roles[found[0].at] = role

    def question(self, role: str, rivals: list[Column]) -> AmbiguousColumns:
        choices = " or ".join(f"{c.title} ({c.sample[0][:20]!r})" for c in rivals[:4])
        cause = f"{self.table.name}: the {role} could be {choices}."
        if role == "score":
            cause += " Say which column is the score. Several named score are several systems."
        if role == "score" and len(rivals) == len(self.columns) - 1 > 2:
            cause += " If this is a matrix of ids by ids, save its reading with the dialect matrix."
        question = AmbiguousColumns(cause, how_to_name(self.kind))
        known = [c for c in self.columns if c.at in self.roles or role == "score"]
        question.settled = {c.at: self.name(c) for c in known if c not in rivals}
        return question

    def agrees_with_key(self, roles: Roles) -> bool:
        ids = {role: self.columns[at] for at, role in roles.items()}
        if not self.key or "pair" in ids:
            return True
        if "enroll_speaker" in ids:
            ids.setdefault("enroll", ids["enroll_speaker"])
        sides = [side for side in ("enroll", "test") if side in self.key]
        return all(side in ids and self.in_key(ids[side], side).any() for side in sides)

    def by_title(self) -> None:
        claims = titles.claims(self.free, self.kind)
        self.assign("label", claims.pop("label", []))
        if not self.having("score"):
            self.roles |= dict.fromkeys((c.at for c in claims.pop("score", [])), "score")
        self.roles |= dict.fromkeys((c.at for c in claims.pop(IGNORE, [])), IGNORE)
        claims.pop("score", None)
        self.label()
        if not (self.having("enroll_speaker") or "enroll_speaker" in claims):
            speakers = titles.paired_speakers(self.free, self.having("label"))
            for role, column in zip(("enroll_speaker", "test_speaker"), speakers, strict=False):
                self.assign(role, [column])
        for role, found in claims.items():
            found = [column for column in found if column.at not in self.roles]
            self.assign(role, sorted(found, key=lambda column: -column.variety)[:1])

    def label(self) -> None:
        self.assign("label", most_telling([c for c in self.free if c.is_label]))
        self.assign("scored", [c for c in self.free if c.marks_scored][:1])

    def ids(self) -> None:
        self.assign("side", [c for c in self.free if c.word == "channel" and c.is_side][:1])
        wanted = [side for side in ("enroll", "test") if not self.having(side)]
        found = self.possible_ids()
        if len(wanted) == 2:
            self.assign("pair", [column for column in found if column.is_pair][:1])
        one_sided = any(column.is_countermeasure for column in self.having("label"))
        if one_sided or self.key.keys() == {"test"} or (self.key and len(found) == 1 < len(wanted)):
            wanted = [side for side in wanted if side == "test"]
        elif all(self.having(f"{side}_speaker") for side in wanted):  # these will do as ids
            sure = titles.paired(found) if len(wanted) == 2 else found
            found = [column for column in sure if all(column.sample)]
        choices = [dict(zip(wanted, c, strict=True)) for c in combinations(found, len(wanted))]
        if wanted and choices and not self.having("pair"):
            self.roles |= {c.at: side for side, c in max(choices, key=self.merit).items()}

    def possible_ids(self) -> list[Column]:
        """Flags, row numbers and sides are ids only for want of others."""
        found = [column for column in self.free if not titles.rules_out_id(column)]
        if self.kind == "scores" and not self.having("score"):
            fractions = any(column.is_fractional for column in found)
            found = [c for c in found if not self.may_be_score(c, fractions)]
        for unlikely in (
            lambda column: column.is_fractional,
            lambda column: column.is_flag or column.is_serial or column.is_side,
        ):
            likely = [column for column in found if not unlikely(column)]
            found = likely if len(likely) > 1 else found
        if not (self.having("label") or self.key or self.kind == "trials"):
            found = [column for column in found if not column.is_flag]  # it is needed as the label
        return found[:_MOST_IDS]

    def may_be_score(self, column: Column, fractions: bool) -> bool:
        if fractions:
            return column.is_fractional
        known = any(self.in_key(column, role).all() for role in self.key)
        return column.has_odd_fractions or (len(column.numbers) == len(column.given) and not known)

    def merit(self, ids: dict[str, Column]) -> tuple[float, ...]:
        """Ids are what the key knows, are titled as a pair, and tell the most trials apart.

        Those that are numbers also lie on one side of the label, since a score may be whole too.
        """
        known = [self.in_key(column, side) for side, column in ids.items() if side in self.key]
        columns = list(ids.values())
        parted = any(columns[0].at < c.at < columns[-1].at for c in self.having("label"))
        return (
            round(float(np.mean(np.all(known, axis=0))), 2) if known else 0,
            tuple(columns) in titles.pairs(columns),
            not (parted and any(column.numbers for column in columns)),
            _told_apart([*self.having("enroll"), *self.having("test"), *columns]),
            sum(not column.numbers for column in columns),
            min(column.variety for column in columns),
        )

    def score(self) -> None:
        if self.kind != "scores" or self.having("score"):
            return
        numeric = [c for c in self.free if c.numbers and not MEASUREMENT.search(c.word)]
        fractions = [column for column in numeric if column.is_fractional]
        whole = [c for c in numeric if not (c.is_fractional or c.is_flag)]
        if not fractions and (odd := [c for c in self.free if c.has_odd_fractions]):
            raise self.question("score", [*odd, *numeric])  # a count must not stand in for them
        if fractions:
            whole = [column for column in whole if not (column.is_serial or column.is_category)]
        elif [c.at for c in self.having("label")] == [2] == [
            len(self.columns) - 1
        ] and not self.table.header:
            return  # a key whose ids are numbers
        found = sorted([*fractions, *whole], key=lambda column: column.at)
        systems = [column for column in found if SYSTEM.search(column.word)]
        if systems and all(column in systems for column in fractions):
            self.roles |= dict.fromkeys((column.at for column in systems), "score")
        elif not found and numeric and len(self.free) > 1:
            raise self.question("score", self.free)
        else:
            self.assign("score", found or numeric)

    def flag(self) -> None:
        """Without a title, 1 and 0 may be a system's own decisions if anything is unexplained."""
        if self.key:
            for column in self.having("label"):
                if not column.is_label and TITLES.get(column.word) != "label":
                    self.roles[column.at] = IGNORE
        elif (
            self.kind == "key" or self.table.header or sum(not c.is_serial for c in self.free) == 1
        ):
            self.assign("label", [column for column in self.free if column.is_flag])

    def further(self) -> None:
        """A side of a call, and a third id, are part of a trial."""
        ids = [*self.having("enroll"), *self.having("test")]
        if len(ids) < 2:
            return
        self.assign("side", [column for column in self.free if column.is_side][:1])
        found = [column for column in self.free if column.is_id]
        if "image" in self.key:
            self.assign("image", [c for c in found if self.in_key(c, "image").any()][:1])
        elif self.kind == "key" and (apart := _told_apart(ids := ids + self.having("side"))):
            found = [c for c in found if not self.table.header or c.variety > MAX_LEVELS]
            third = [c for c in found if not c.numbers and _told_apart([*ids, c]) > apart]
            self.assign("image", third[:1])

    def name(self, column: Column) -> str:
        """What has no role is a condition, if it has few values and can be known by a name."""
        if column.at in self.roles:
            return self.roles[column.at]
        groups = column.variety <= MAX_LEVELS and any(column.sample) and not column.is_fractional
        if not groups or (self.key and not self.table.header):
            return IGNORE
        title = column.title
        taken = title in _RESERVED or self.table.header.count(title) > 1
        return f"{title} (column {column.at + 1})" if taken else title


def _in_key(key: Known, column: Column, role: str) -> Array:
    return find_ids(pd.Index(column.sample), key[role]) >= 0


def _told_apart(columns: list[Column]) -> int:
    return len(set(zip(*(column.sample for column in columns), strict=True)))
