"""The roles of a table's columns while the rules give them out, and the question if two fit."""

from collections.abc import Mapping
from types import MappingProxyType

import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.memo import memoised
from ipdf_core.io.tables.columns import Column
from ipdf_core.io.tables.matching import find_ids
from ipdf_core.io.tables.reading import Kind
from ipdf_core.io.tables.table import Table
from ipdf_core.io.tables.vocabulary import IGNORE, ROLES

KeyIds = Mapping[str, pd.Index]  # by their role
_RESERVED = {*ROLES, "target", IGNORE} - {"system"}
_EXAMPLES = {
    "scores": "--columns enroll,test,score,-",
    "key": "--key-columns enroll,test,label,-",
    "trials": "ipdf read FILE --as trials --columns enroll,test,- --save",
    "manifest": "ipdf read FILE --as manifest --columns path,speaker,- --save",
    "labels": "ipdf read FILE --as labels --columns id,speaker,- --save",
    "metadata": "ipdf read FILE --as metadata --columns id,sex,- --save",
}


class AmbiguousColumns(InputError):
    """The user must say which column is which."""

    settled: Mapping[int, str] = MappingProxyType({})  # the roles that are not in doubt


def how_to_name(kind: Kind) -> Remedy:
    command = f"Name the columns in order, as in {_EXAMPLES[kind]} (- ignores one)."
    return Remedy(command, "Name the columns under “Check how the files are read”.")


class Roles:
    def __init__(self, table: Table, kind: Kind, key: KeyIds) -> None:
        self.table, self.kind, self.key, self.dialect = table, kind, key, ""
        self.columns = [Column(table, at) for at in range(len(table.columns))]
        self.given: dict[Column, str] = {}

    def having(self, role: str) -> list[Column]:
        return [column for column in self.columns if self.given.get(column) == role]

    @property
    def free(self) -> list[Column]:
        """The columns that have no role yet, and are not empty."""
        return [c for c in self.columns if c not in self.given and any(c.sample)]

    def give(self, role: str, found: list[Column]) -> None:
        """To the one column that was found, unless the role is taken."""
        if found and role not in self.given.values():
            if len(found) > 1:
                raise self.question(role, found)
            self.given[found[0]] = role

    def give_all(self, role: str, found: list[Column]) -> None:
        self.given |= dict.fromkeys(found, role)

    @memoised()
    def in_key(self, column: Column, role: str) -> Array:
        """(sample,) whether the key has each cell among its ids of this role."""
        return find_ids(pd.Index(column.sample), self.key[role]) >= 0

    def question(self, role: str, rivals: list[Column]) -> AmbiguousColumns:
        choices = " or ".join(f"{c.title} ({c.sample[0][:20]!r})" for c in rivals[:4])
        cause = f"{self.table.name}: the {role} could be {choices}."
        if role == "score":
            cause += " Say which column is the score. Several named score are several systems."
        if role == "score" and len(rivals) == len(self.columns) - 1 > 2:
            cause += " If this is a matrix of ids by ids, save its reading with the dialect matrix."
        question = AmbiguousColumns(cause, how_to_name(self.kind))
        # Once the score is in question, what no rule has taken can only be a condition.
        others = self.columns if role == "score" else self.given
        question.settled = {c.at: self.name(c) for c in others if c not in rivals}
        return question

    def name(self, column: Column) -> str:
        """Its role; or else its name as a condition of trials, if it can be one."""
        if column in self.given:
            return self.given[column]
        if not column.makes_groups or (self.key and not self.table.header):
            return IGNORE
        taken = column.title in _RESERVED or self.table.header.count(column.title) > 1
        return f"{column.title} (column {column.at + 1})" if taken else column.title
