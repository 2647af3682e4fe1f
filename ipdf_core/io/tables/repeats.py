"""A list that has a trial more than once: several systems, or a second run added by mistake."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.wording import agreeing, counted
from ipdf_core.io.tables.listing import IDS, Listing, same_text
from ipdf_core.io.tables.matching import sorted_by
from ipdf_core.io.tables.table import Table
from ipdf_core.io.tables.vocabulary import CONDITION, IGNORE, ROLES, SYSTEM_TITLES, TARGET, word

MAX_SYSTEMS = 100  # in one file
_MOST_RUNS = 10  # ids that recur more often than this, on average, do not name recordings
_EXCERPT = re.compile(r"start|begin|offset|chunk|seg|path|file|utt")


def system_column(frame: pd.DataFrame, shared: Collection[str]) -> str | None:
    """The condition that is titled as systems, or under whose values the same trials recur.

    Columns that are `shared` with a key describe the trials, and not who scored them.
    """
    found = [
        name
        for name in frame.select_dtypes("category")
        if (name not in ROLES or name == "system") and name not in shared
        if 1 < len(frame[name].cat.categories) <= MAX_SYSTEMS and not CONDITION.search(word(name))
    ]
    for name in found:
        if word(name) in SYSTEM_TITLES and _each_has_both_classes(frame, name):
            return name
    if not found or not _names_recordings(frame):
        return None
    trials = _distinct(frame, IDS)
    for name in found if trials < len(frame) else ():
        own = _distinct(frame, [*IDS, name])
        if own > trials and own >= 0.6 * trials * len(frame[name].cat.categories):
            return name
    return None


def by_system(listing: Listing, column: str) -> list[Listing]:
    values = listing.frame[column].cat
    listings, account = [], f"{listing.account}, with a system for each {column}"
    for code, value in enumerate(values.categories):
        rows = np.flatnonzero(values.codes.to_numpy() == code)
        frame = listing.frame.iloc[rows].reset_index(drop=True)
        lines = None if listing.lines is None else listing.lines[rows]
        name = f"{column} {value}" if value.isdigit() or not value else value
        system = f"{name}, {listing.system}" if listing.system else name
        listings.append(replace(listing, frame=frame, lines=lines, account=account, system=system))
    return listings


def checked(listing: Listing, table: Table) -> Listing:
    """Refuses two scores for one trial, unless some other cell tells their rows apart."""
    frame = listing.frame
    if listing.lines is None or not _names_recordings(frame):
        return listing
    if (distinct := _distinct(frame, IDS)) == len(frame):
        return listing
    first, second = _repeats(frame, list(frame.select_dtypes("category")))
    if not first.size:
        return listing
    scores = frame["score"].to_numpy()
    differ = np.abs(scores[first] - scores[second]) > 1e-4 * np.abs(scores[first]) + 1e-6
    differ &= ~_otherwise_apart(listing, table, listing.lines[first], listing.lines[second])
    labels = frame["label"].to_numpy() if "label" in frame else np.zeros(len(frame))
    # No second run changes a label. Where one differs, these columns do not name the trials.
    rerun = len(frame) <= _MOST_RUNS * distinct and np.array_equal(labels[first], labels[second])
    if differ.any() and rerun:
        at = np.argmax(differ)
        raise InputError(
            f"{listing.place(second[at])}: the trial {listing.trial(second[at])} has two scores; "
            f"the other is on {listing.unit} {listing.lines[first[at]]}. Keep one run's rows.",
            Remedy(
                "If every row is a trial, ignore the ids, as in --columns=-,-,score,label.",
                "If every row is a trial, ignore the ids under “Check how the files are read”.",
            ),
        )
    warning = (
        f"{listing.name}: {counted(len(first), 'row')} "
        f"{agreeing(len(first), 'repeats', 'repeat')} the ids of another, "
        f"{listing.example(second[0])}. Each counts as a trial."
    )
    return replace(listing, warnings=(*listing.warnings, warning))


def _otherwise_apart(listing: Listing, table: Table, first: Array, second: Array) -> Array:
    """Whether the rows on these lines differ in a column that was ignored, such as a start time."""
    apart = np.zeros(len(first), bool)
    places = [np.searchsorted(table.lines, lines) for lines in (first, second)]
    for at, role in enumerate(listing.reading.columns):
        if role == IGNORE and _EXCERPT.search(word(table.title(at))):
            cells = [table.columns[at].take(rows).to_numpy() for rows in places]
            apart |= cells[0] != cells[1]
    return apart


def _names_recordings(frame: pd.DataFrame) -> bool:
    """Not so where a side is only a speaker, since a pair of speakers has many trials."""
    if not {"enroll", "test"} <= set(frame):
        return False
    if len(frame["test"].cat.categories) == 1 and "test_speaker" in frame:
        return False
    if "label" not in frame:
        return True
    targets = frame[["enroll", "test"]][frame["label"].to_numpy() == TARGET]
    return not same_text(targets["enroll"], targets["test"]).all()


def _each_has_both_classes(frame: pd.DataFrame, name: str) -> bool:
    """A column of attacks may also be titled "system", and each of those has only spoofs."""
    if "label" not in frame:
        return True
    shares = (frame["label"] == TARGET).groupby(frame[name], observed=True).mean()
    return bool(shares.between(0, 1, inclusive="neither").all())


def _repeats(frame: pd.DataFrame, names: Collection[str]) -> tuple[Array, Array]:
    columns = (frame[name].array for name in names if name in frame)
    [trials] = sorted_by((([c.codes], len(c.categories)) for c in columns), [len(frame)])
    return trials.pairs(trials.again)


def _distinct(frame: pd.DataFrame, names: Collection[str]) -> int:
    return len(frame) - len(_repeats(frame, names)[0])
