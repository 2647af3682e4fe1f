"""Putting systems on the same trials, in the same order."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import agreeing, counted
from ipdf_core.evaluation.trials import ScoredTrials

_SIDES = ("enroll", "test")
_SPEAKERS = ("enroll_speaker", "test_speaker")


def has_ids(result: ScoredTrials) -> bool:
    return all(side in result.table for side in _SIDES)


def common_trials(results: Sequence[ScoredTrials]) -> list[ScoredTrials]:
    """Every system on the trials that all have, row for row, with the same speakers.

    Systems that are so already come back as the same objects, with what they have cached.
    """
    if len(results) < 2:
        return list(results)
    for result in results:
        if not has_ids(result):
            raise InputError(
                f"{result.name} has no enrolment and test ids, so its trials cannot be matched "
                "with another system's. Load a list that has both."
            )
    if not _same_rows(results, _SIDES):
        rows = _common_rows(results)
        if not len(rows[0]):
            names = " and ".join(result.name for result in results)
            raise InputError(f"{names} have no trial in common. Check that they use the same ids.")
        results = [
            replace(result, table=result.table.iloc[kept].reset_index(drop=True))
            for result, kept in zip(results, rows, strict=True)
        ]
    _check_labels(results)
    return _share_speakers(results)


def count_common(results: Sequence[ScoredTrials]) -> int:
    """How many trials all of these systems have. They must have ids."""
    return len(results[0].table if _same_rows(results, _SIDES) else _common_rows(results)[0])


def trial_mismatch(results: Sequence[ScoredTrials]) -> str | None:
    """A warning if the systems were not scored on the same trials, as far as one can tell."""
    if len(results) < 2:
        return None
    sizes = "; ".join(f"{result.name} has {len(result.table):,}" for result in results)
    warning = f"The systems' trials differ, so their figures are not comparable: {sizes}"
    if not all(map(has_ids, results)):
        counts = {(len(result.table), result.table["target"].sum()) for result in results}
        return f"{warning}." if len(counts) > 1 else None
    common = count_common(results)
    if all(len(result.table) == common for result in results):
        return None
    return f"{warning}; {common:,} are common to all."


def _codes(column: pd.Series, names: pd.Index) -> Array:
    """Each row's position in `names`, or -1."""
    return np.append(names.get_indexer(column.cat.categories), -1)[column.cat.codes.to_numpy()]


def _same_column(a: pd.Series, b: pd.Series) -> bool:
    if a.cat.categories.equals(b.cat.categories):
        return np.array_equal(a.cat.codes, b.cat.codes)
    return np.array_equal(a.cat.codes, _codes(b, a.cat.categories))


def _same_rows(results: Sequence[ScoredTrials], columns: Sequence[str]) -> bool:
    first, *others = (result.table for result in results)
    return all(
        column in other and _same_column(first[column], other[column])
        for other in others
        for column in columns
    )


def _common_rows(results: Sequence[ScoredTrials]) -> list[Array]:
    """For each system, its rows of the shared trials, in the first system's order."""
    names = [results[0].table[side].cat.categories for side in _SIDES]
    first, *others = (_keys(result.table, *names) for result in results)
    rows = [np.arange(len(first)), *(pd.Index(keys).get_indexer(first) for keys in others)]
    everywhere = np.all([found >= 0 for found in rows], axis=0)
    return [found[everywhere] for found in rows]


def _keys(table: pd.DataFrame, enrolments: pd.Index, tests: pd.Index) -> Array:
    """One distinct integer a row. The nth repeat of a trial gets the same one in any list."""
    enroll, test = _codes(table["enroll"], enrolments), _codes(table["test"], tests)
    keys = enroll * len(tests) + test
    keys = np.where((enroll < 0) | (test < 0), -1 - np.arange(len(keys)), keys)
    ordered = np.sort(keys)
    if (ordered[1:] == ordered[:-1]).any():
        repeat = pd.Series(keys).groupby(keys).cumcount().to_numpy()
        keys += repeat * len(enrolments) * len(tests)
    return keys


def _check_labels(results: Sequence[ScoredTrials]) -> None:
    first = results[0]
    for other in results[1:]:
        differ = first.table["target"].to_numpy() != other.table["target"].to_numpy()
        if count := differ.sum():
            trial = first.table.iloc[differ.argmax()]
            raise InputError(
                f"{first.name} and {other.name} disagree on whether {counted(count, 'trial')} "
                f"{agreeing(count, 'is a target', 'are targets')}, such as "
                f"{trial['enroll']} {trial['test']}. Use one key for both."
            )


def _share_speakers(results: Sequence[ScoredTrials]) -> list[ScoredTrials]:
    """All take the speakers of the system that knows most, so that all are resampled alike."""
    source = max(results, key=lambda result: sum(name in result.table for name in _SPEAKERS))
    speakers = {name: source.table[name].array for name in _SPEAKERS if name in source.table}
    return [
        result
        if _same_rows([source, result], list(speakers))
        else replace(result, table=result.table.assign(**speakers))
        for result in results
    ]
