"""How a file would be read, for the user to look over before anything is computed from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import cast

import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.io.containers import names_its_arrays
from ipdf_core.io.source import Source, SourceLike
from ipdf_core.io.tables import manifest, trials
from ipdf_core.io.tables.dialects import MATRIX
from ipdf_core.io.tables.listing import Listing
from ipdf_core.io.tables.loading import read_table
from ipdf_core.io.tables.matrices import is_matrix
from ipdf_core.io.tables.reading import KINDS, Kind, Reading, said_of
from ipdf_core.io.tables.roles import AmbiguousColumns
from ipdf_core.io.tables.rules import propose
from ipdf_core.io.tables.scores import read_key
from ipdf_core.io.tables.vocabulary import HEADINGS, ROLES, UTTERANCE_ROLES, UTTERANCE_TITLES

OPEN = "?"  # stands for the name of a column that is in doubt
_ROWS = 3
_MATRIX_COLUMNS = 4  # that are shown


@dataclass(eq=False)
class Review:
    """`reading` goes as far as it could be worked out. `question` is what stands in the way."""

    reading: Reading
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)  # the first few, under their titles
    account: str = ""
    warnings: tuple[str, ...] = ()
    question: InputError | None = None

    @property
    def names(self) -> list[str]:
        """What each column of `rows` is read as."""
        if self.reading.dialect == MATRIX and not self.reading.columns:
            return ["ids", *["scores"] * (_MATRIX_COLUMNS - 1)][: self.rows.shape[1]]
        if len(self.reading.columns) == self.rows.shape[1]:
            return list(self.reading.columns)
        settled = self.question.settled if isinstance(self.question, AmbiguousColumns) else {}
        return [settled.get(at, OPEN) for at in range(self.rows.shape[1])]


def roles_of(kind: str) -> Sequence[str]:
    """The names that mean something in this kind of table. Any other makes a condition."""
    if kind in ("manifest", "labels"):
        return list(UTTERANCE_ROLES)
    return [] if kind == "metadata" else [r for r in ROLES if r != "score" or kind == "scores"]


def shortened(cell: str, most: int) -> str:
    """A number is known by its start, and a path by both its ends."""
    return cell if len(cell) <= most else f"{cell[: most // 2]}…{cell[1 - most // 2 :]}"


def review(source: Source, kind: str, key: Listing | None = None) -> Review:
    if kind not in KINDS:
        listed = ", ".join(KINDS)
        raise InputError(f"There is no kind of table named {kind!r}. Choose from {listed}.")
    found = Review(said_of(source))
    try:
        _work_out(found, source, cast(Kind, kind), key)
    except InputError as question:
        found.question = question
    return found


def reading_of(path: SourceLike, kind: Kind = "scores", key: SourceLike | None = None) -> Reading:
    """How this table would be read, as a `Reading` that can be corrected and saved.

    `kind` is "scores", "key", "trials", "manifest", "labels" or "metadata". A score list's `key`
    helps to tell which of its columns are the ids. Where two readings fit, this raises an
    `InputError` that names both; write the right one as `Reading(columns=...)`.

        print(reading_of("scores.txt").columns)     # ('enroll', 'test', 'score')
    """
    found = review(Source.of(path), kind, None if key is None else read_key(key))
    if found.question:
        raise found.question
    return found.reading


def _work_out(found: Review, source: Source, kind: Kind, key: Listing | None) -> None:
    """Fills in `found` step by step, up to the conversion of every cell."""
    if names_its_arrays(source):
        raise source.error("it names its own arrays, so there is no reading to choose.")
    titles = {"manifest": UTTERANCE_TITLES, "labels": UTTERANCE_TITLES, "metadata": ()}
    table = read_table(source, titles.get(kind, HEADINGS))
    cells = {at: column[:_ROWS].to_pylist() for at, column in enumerate(table.columns)}
    found.rows = pd.DataFrame(cells).rename(columns=table.title)
    found.account = f"{len(table):,} rows {table.stored} into {len(table.columns):,} columns."
    found.reading, found.warnings = replace(table.reading, titles=table.header), table.warnings
    if kind == "scores" and is_matrix(table, trials.ids_of(key)):
        found.reading = replace(table.reading, dialect=MATRIX)
        found.rows = found.rows.iloc[:, :_MATRIX_COLUMNS]
    else:
        found.reading = replace(propose(table, kind, trials.ids_of(key)), titles=table.header)

    if kind in ("manifest", "labels"):
        found.warnings, dialect = tuple(manifest.utterances(table, kind)[1]), found.reading.dialect
        found.account += f" It is in the {dialect} dialect." * bool(dialect)
    elif kind != "metadata":
        listings = trials.listings_in(table, kind, key if kind == "scores" else None)
        first, systems = listings[0], ", ".join(listing.system for listing in listings)
        found.account = f"{first.account}." + f" Its systems are {systems}." * (len(listings) > 1)
        found.warnings = first.warnings
        found.reading = replace(found.reading, speaker_parts=first.reading.speaker_parts)
        if len({listing.reading.scale for listing in listings}) == 1:
            found.reading = replace(found.reading, scale=first.reading.scale)
