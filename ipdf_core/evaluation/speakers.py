"""Who is on each side of a trial, as far as the list says."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ipdf_core.common.arrays import Array
from ipdf_core.common.memo import memoised
from ipdf_core.evaluation.trials import ScoredTrials, occurring

_EXTENSION = r"(?i)\.(wav|flac|sph|mp3|mp4|m4a|ogg|opus|npy)$"
_MOST_CONTRADICTED = 0.01  # share of non-targets inside a group; past it, groups are not people


@dataclass(frozen=True, eq=False)
class Speakers:
    """`enroll` and `test`, (trials,), index the sorted `names`; `test` may be unknown."""

    unit: str  # what a name stands for, in the plural
    names: pd.Index
    enroll: Array
    test: Array | None = None


def speakers_of(result: ScoredTrials) -> Speakers | None:
    """Speakers on both sides if known, else on the enrolment side, else enrolment ids."""
    for unit, columns in (
        ("speakers", ["enroll_speaker", "test_speaker"]),
        ("enrolment speakers", ["enroll_speaker"]),
        ("enrolment ids", ["enroll"]),
    ):
        if all(name in result.table and not result.table[name].hasnans for name in columns):
            return _numbered(unit, [result.table[name] for name in columns])
    return None


@memoised()
def independent_units(result: ScoredTrials) -> Speakers | None:
    """What a bootstrap draws: `speakers_of`, but with one person's enrolment ids kept together.

    Two enrolment ids that have the same test as a target are one person. Drawn apart, they would
    make the intervals too narrow.
    """
    ids = speakers_of(result)
    if ids is None or ids.unit != "enrolment ids" or "test" not in result.table:
        return ids
    linked = linked_speakers(result)
    nontarget = ~result.table["target"].to_numpy()
    if np.sum((linked.enroll == linked.test)[nontarget]) > _MOST_CONTRADICTED * nontarget.sum():
        return ids
    group_of_id = np.empty(len(ids.names), np.int32)
    group_of_id[ids.enroll] = linked.enroll
    groups = pd.unique(group_of_id)
    if len(groups) == len(ids.names):
        return ids
    number = pd.Index(groups).get_indexer(linked.names).astype(np.int32)
    enroll, test = number[linked.enroll], number[linked.test]
    test = np.where(test < 0, enroll, test)  # a stranger's trials go with the enrolled side alone
    unit = "groups of enrolment ids that share a speaker"
    return Speakers(unit, pd.RangeIndex(len(groups)), enroll, test)


def enrolled_speakers(result: ScoredTrials) -> int | None:
    """How many people the enrolment side has; None if the trials do not say."""
    speakers = independent_units(result) if len(result.table) else None
    if speakers is None or "speaker" not in speakers.unit:
        return None
    return int(occurring(speakers.enroll, len(speakers.names)).sum())


def linked_speakers(result: ScoredTrials) -> Speakers:
    """Stand-ins for unknown speakers: the ids that target trials join are one person."""
    table, target = result.table, result.table["target"].to_numpy()
    enrolments = len(table["enroll"].cat.categories)
    enroll = table["enroll"].cat.codes.to_numpy(np.int32)
    test = table["test"].cat.codes.to_numpy(np.int32) + enrolments
    size = enrolments + len(table["test"].cat.categories)
    links = coo_array((np.ones(target.sum()), (enroll[target], test[target])), shape=(size, size))
    count, group = connected_components(links, directed=False)
    unit = "groups of ids joined by target trials"
    return Speakers(unit, pd.RangeIndex(count), group[enroll], group[test])


def trials_naming(table: pd.DataFrame, known: Collection[str]) -> tuple[Array, list[str]]:
    """The trials, (n,), that have a speaker or a recording among `known`; and which those are.

    An extension does not count. Where a side has no speakers, the start of each id is tried too.
    """
    names = pd.Index([*filter(None, known)], dtype="str").str.replace(_EXTENSION, "", regex=True)
    rows, found = np.zeros(len(table), bool), []
    sides = ["enroll_speaker", "test_speaker", "enroll", "test"] if len(names) else []
    for side in table.columns.intersection(sides):
        ids = table[side].cat.remove_unused_categories().cat
        whole = side.endswith("_speaker") or f"{side}_speaker" in table
        for ending in (_EXTENSION, *(() if whole else ("/.*", "-.*", "_.*"))):
            starts = ids.categories.str.replace(ending, "", regex=True)
            among = starts.isin(names)
            rows |= np.append(among, False)[ids.codes]
            found += list(starts[among])
    return rows, sorted(set(found))


def _numbered(unit: str, columns: list[pd.Series]) -> Speakers:
    """Only names that occur, sorted, so that the numbers do not depend on the order of rows."""
    sides = [(column.cat.categories, column.array.codes) for column in columns]
    used = [known[occurring(codes, len(known))] for known, codes in sides]
    names = used[0].union(used[-1]).sort_values()
    numbers = (names.get_indexer(known).astype(np.int32)[codes] for known, codes in sides)
    return Speakers(unit, names, *numbers)
