"""Scores as a matrix, with the ids of one side beside it and those of the other above it."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.io.containers import is_hdf5, read_arrays, strings
from ipdf_core.io.source import MAX_ROWS, Source
from ipdf_core.io.tables.columns import Column
from ipdf_core.io.tables.dialects import MATRIX
from ipdf_core.io.tables.listing import Listing
from ipdf_core.io.tables.matching import find_ids
from ipdf_core.io.tables.reading import said_of
from ipdf_core.io.tables.roles import KeyIds
from ipdf_core.io.tables.table import Table
from ipdf_core.io.tables.vocabulary import MISSING, SEXES, SYSTEM, TITLES, word

_MARK = r"[-_/\\]"  # between the parts of an id
_MOST_PARTS = 12
_MASKS = ("score_mask", "trial_mask", "target_mask")
_IN_MATLAB = {
    "scoremat": "scores",
    "scoremask": "score_mask",
    "trialmask": "trial_mask",
    "tar": "target_mask",
    "non": "nontarget_mask",
}


def is_matrix(table: Table, key: KeyIds) -> bool:
    """Whether every column but the first holds scores, under a title that is an id."""
    if table.reading.columns or table.reading.dialect:
        return word(table.reading.dialect) == MATRIX and not table.reading.columns
    if len((table := _filled(table)).header) < 3:
        return False
    ids, *scores = (Column(table, at) for at in range(min(len(table.columns), 10)))
    numeric = (c.numbers or all(cell.lower() in MISSING for cell in c.sample) for c in scores)
    if ids.is_fractional or not all(numeric) or any(column.is_flag for column in scores):
        return False
    above = pd.Index(table.header[1:])
    if ids.is_serial and all(above.str.isdigit()):  # pandas numbers any table so
        return len(above) == len(table)
    known = max((_known(above, side) for side in key.values()), default=0)
    alike = np.mean(_speakers(above, 1).isin(_speakers(pd.Index(ids.sample), 1)))
    named = any(SYSTEM.search(column.word) or column.word in TITLES for column in scores)
    return bool(max(known, alike) >= 0.5 or not (ids.word or ids.is_serial or named))


def from_matrix(table: Table, key: KeyIds) -> Listing:
    """With a key, any cell may be a trial. Without one, the ids must name their speakers."""
    table = _filled(table)
    rows, columns = pd.Index(table.columns[0].to_pylist()), pd.Index(table.header[1:])
    if not len(columns) or any(ids.has_duplicates or "" in ids for ids in (rows, columns)):
        raise InputError(
            f"{table.name}: a matrix needs a different id above each column and beside each row."
        )
    scores = np.column_stack([table.numbers(at) for at in range(1, len(table.columns))])
    square = len(rows) == len(columns) and bool(rows.isin(columns).all())
    if square:
        scores, columns = scores[:, columns.get_indexer(rows)], rows
    mirrored = _mirrored(scores) if square else None
    scores = scores if mirrored is None else mirrored
    kept, same, warnings = ~np.isnan(scores), None, table.warnings
    reading = table.reading.but(dialect=MATRIX)
    if not key:
        itself = rows.to_numpy()[:, None] == columns.to_numpy()
        kept &= True if mirrored is None else np.triu(kept, 1)
        parts, same = _same_speaker(table, rows, columns, kept, itself, square and mirrored is None)
        kept &= ~itself | (not (same & kept & ~itself).any())
        reading = reading.but(speaker_parts=parts)
        speaker = _speakers(rows[:1], parts)[0]
        warnings += (f"{table.name}: with no key, {rows[0]!r} is taken to be by {speaker!r}.",)
    elif "enroll" in key:
        as_given = _known(rows, key["enroll"]) * _known(columns, key["test"])
        if _known(columns, key["enroll"]) * _known(rows, key["test"]) > as_given:
            rows, columns, scores, kept = columns, rows, scores.T, kept.T
    frame = _trials(table.name, rows, columns, kept).assign(score=scores[kept])
    if same is not None:
        frame["label"] = same[kept].astype(np.int8)
    once = ", each pair once" * (mirrored is not None and not key)
    account = f"a matrix of {len(rows):,} by {len(columns):,} ids, with {len(frame):,} trials{once}"
    return Listing(table.name, frame, None, account, warnings, reading)


def _filled(table: Table) -> Table:
    """Without the empty column that a separator at the end of each line makes."""
    if table.header[-1:] == ("",) and not any(Column(table, len(table.columns) - 1).sample):
        return replace(table, header=table.header[:-1], columns=table.columns[:-1])
    return table


def _mirrored(scores: Array) -> Array | None:
    """The whole matrix, if one triangle repeats the other or is left empty or zero."""
    lower = np.tri(len(scores), k=-1, dtype=bool)
    for given in (scores, scores.T):
        rest = given[lower]
        repeated = np.allclose(rest, given.T[lower], rtol=1e-4, atol=1e-6, equal_nan=True)
        if repeated or not np.nan_to_num(rest).any():
            return np.where(lower, given.T, given)
    return None


def _speakers(ids: pd.Index, parts: int) -> pd.Index:
    return pd.Index(["_".join(re.split(_MARK, name)[:parts]) for name in ids])


def _same_speaker(
    table: Table, rows: pd.Index, columns: pd.Index, kept: Array, itself: Array, two_sided: bool
) -> tuple[int, Array]:
    """How many parts of an id name its speaker, and (rows, columns) whether the two agree.

    A `two_sided` matrix has the same ids on both sides but is not symmetric. An id may then be a
    speaker, with one recording beside the matrix and another above it.
    """
    for ids in (rows, columns):
        marked = ids.str.contains(_MARK)
        if marked.any() and not marked.all():  # such as a row of totals
            raise InputError(
                f"{table.name}: {ids[~marked][0]!r} does not begin with a speaker, as "
                f"{ids[marked][0]!r} does. Remove it from the matrix, or give a key."
            )
    most = max(len(re.findall(_MARK, name)) for name in (*rows, *columns))
    given = table.reading.speaker_parts
    found: dict[int, Array] = {}
    for parts in [given] if given else range(1, min(most, _MOST_PARTS) + 2):
        codes, names = pd.factorize(_speakers(rows.append(columns), parts))
        if not given and all(name.lower() in SEXES for name in names):
            continue
        same = codes[: len(rows), None] == codes[len(rows) :]
        # An id against itself is a trial only where ids are whole speakers.
        trials = same[kept & (~itself | (parts > most and (two_sided or not most)))]
        new = not any(np.array_equal(same, other) for other in found.values())
        if new and trials.any() and not trials.all():
            found[parts] = same
    if len(found) == 1:
        return found.popitem()
    if not found:
        raise InputError(
            f"{table.name}: it is a matrix, and its ids do not begin with their speakers, as "
            "ann_1 and ann_2 do.",
            Remedy("Give a key, with --key.", "Give a key."),
        )
    choices = " or ".join(f"{_speakers(rows[:1], n)[0]!r} ({n})" for n in found)
    raise InputError(
        f"{table.name}: the speaker of {rows[0]!r} could be {choices}.",
        Remedy(
            "Give that number of parts with --speaker-parts, or give a key.",
            "Give that number of parts under “Check how the files are read”, or give a key.",
        ),
    )


def _known(ids: pd.Index, in_key: pd.Index) -> float:
    return float(np.mean(find_ids(ids, in_key) >= 0))


def _trials(name: str, models: pd.Index, segments: pd.Index, mask: Array) -> pd.DataFrame:
    if not 0 < np.count_nonzero(mask) <= MAX_ROWS:
        raise InputError(f"{name}: it must hold from 1 to {MAX_ROWS:,} trials. Check the file.")
    rows, columns = np.nonzero(mask)
    return pd.DataFrame(
        {"enroll": pd.Categorical(models)[rows], "test": pd.Categorical(segments)[columns]}
    )


def from_arrays(source: Source) -> Listing:
    """BOSARIS and SIDEKIT store a matrix of models by segments, and a mask of its trials."""
    leaves = {name.rpartition("/")[2]: array for name, array in read_arrays(source).items()}
    arrays = {_IN_MATLAB.get(name, name): array for name, array in leaves.items()}
    models = arrays.get("modelset", arrays.get("row_ids"))
    segments = arrays.get("segset", arrays.get("column_ids"))
    if models is None or segments is None or not arrays.keys() & {"scores", *_MASKS}:
        raise source.error(
            f"it holds {', '.join(list(arrays)[:8])}, and not the ids with scores or trial_mask "
            "of BOSARIS and SIDEKIT. Give a score file or a key."
        )

    def matrix(name: str) -> Array:
        array, shape = arrays[name], (models.size, segments.size)
        if array.dtype.kind not in "fiub" or array.shape not in (shape, shape[::-1]):
            raise InputError(
                f"{source.name}: {name} has shape {array.shape}, but there are {shape[0]} models "
                f"and {shape[1]} segments. Save the file again."
            )
        return array if array.shape == shape else array.T

    if "target_mask" in arrays:
        targets = matrix("target_mask") != 0
        others = matrix("nontarget_mask") != 0 if "nontarget_mask" in arrays else None
        if others is None or (targets & others).any():
            raise source.error("it needs a mask of non-targets that has none of its targets.")
        arrays["trial_mask"] = targets.astype(np.int8) - others
    masks = [name for name in _MASKS if name in arrays]
    mask = matrix(masks[0]) if masks else np.ones_like(matrix("scores"), bool)
    frame = _trials(source.name, pd.Index(strings(models)), pd.Index(strings(segments)), mask)
    if "scores" in arrays:
        frame["score"] = matrix("scores")[mask != 0].astype(float)
    elif (mask < 0).any():
        frame["label"] = (mask[mask != 0] > 0).astype(np.int8)
    stored = "HDF5" if is_hdf5(source) else "MATLAB"
    sizes = f"{len(frame):,} trials, {models.size:,} models, {segments.size:,} segments"
    return Listing(source.name, frame, None, f"{stored} with {sizes}", reading=said_of(source))
