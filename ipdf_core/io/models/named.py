"""What a file's named arrays are: statistics, a matrix with its ids, or an array an utterance."""

from collections.abc import Iterator
from unicodedata import normalize

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.io.containers import numeric, strings
from ipdf_core.io.models.utterance import Utterance
from ipdf_core.io.source import Source
from ipdf_core.io.tables.vocabulary import role_of, word

Arrays = dict[str, Array]

_STATISTICS = (("counts", "sums"), ("stat0", "stat1"), ("n", "sumpx"), ("occupancy", "meanaccs"))
_ROLES = {
    **dict.fromkeys(("segset", "key", "name"), "id"),
    **dict.fromkeys(("modelset", "y"), "speaker"),
}
_VECTORS = ("embedding", "emb", "vector", "xvector", "ivector", "x")
_SPEAKERS_SHARE = 0.75  # the most distinct values that a column of speakers has, for its length


def from_arrays(arrays: Arrays, source: Source, name: str, notes: list[str]) -> Iterator[Utterance]:
    """`name` is that of a file's lone utterance. A guess at an array's meaning goes in `notes`."""
    own = {key.lower(): array for key, array in arrays.items()}
    counts: Array | None = None
    if pair := next((pair for pair in _STATISTICS if own.keys() >= set(pair)), None):
        counts, rows = _statistics(own[pair[0]], own[pair[1]], source)
        if counts.shape[1] == 1:  # SIDEKIT keeps i-vectors and x-vectors like this
            counts, rows = None, rows[:, 0]
        lists = {key: array for key, array in arrays.items() if _role(key) in ("id", "speaker")}
    elif lists := {key: array for key, array in arrays.items() if _is_list(key, array, arrays)}:
        rows = _matrix({k: array for k, array in arrays.items() if k not in lists}, lists, source)
    else:
        yield from _each(arrays, source, name)
        return
    facts = _facts(lists, len(rows), source, notes)
    ids = facts.pop(
        "id", [f"{name}-{row}" for row in range(len(rows))] if len(rows) > 1 else [name]
    )
    if "" in facts.get("speaker", ()):  # such as a row of totals
        notes.append(f"{source.name}: {ids[facts['speaker'].index('')]!r} has no speaker.")
    if facts.get("speaker") == ids:  # SIDEKIT's way to say that they are unknown
        del facts["speaker"]
    for row, id_ in enumerate(ids[: len(rows)]):
        about = {role: values[row] for role, values in facts.items()}
        yield Utterance(id_, rows[row], None if counts is None else counts[row], about)


def _each(arrays: Arrays, source: Source, name: str) -> Iterator[Utterance]:
    for key, array in arrays.items():
        if array.dtype.kind not in "fiub" or not array.ndim:
            raise source.error(f"{key!r} is not an array of numbers. Save the file without it.")
        lone = len(arrays) == 1
        unnamed = lone and _word(key) in (*_VECTORS, "array", "arr0", "feat", "feature", "data")
        yield Utterance(name if unnamed else key, array, is_bare=lone)


def _word(key: str) -> str:
    return word(key.rpartition("/")[2]).removesuffix("s")


def _role(key: str) -> str:
    return role_of(key.rpartition("/")[2]) or role_of(_word(key)) or _ROLES.get(_word(key), "")


def _is_list(key: str, array: Array, arrays: Arrays) -> bool:
    """Text says something of each row. So do whole numbers, beside one array of fractions."""
    if array.dtype.kind in "USO":
        return True
    if not 0 < array.size == max(array.shape, default=0) or len(arrays) > 20 or len(arrays) < 2:
        return False
    if array.dtype.kind == "f":  # as MATLAB keeps all numbers
        return bool(_role(key)) and not (array % 1).any()
    return bool(_role(key)) or sum(each.dtype.kind == "f" for each in arrays.values()) == 1


def _matrix(arrays: Arrays, lists: Arrays, source: Source) -> Array:
    """The one array that has a row for each entry of the lists."""
    found = {key: a for key, a in arrays.items() if a.ndim > 1 and a.dtype.kind in "fiu"}
    found = {key: a for key, a in found.items() if _word(key) in _VECTORS} or found
    if len(found) != 1:
        raise source.error(
            f"beside {', '.join(list(lists)[:5])}, it has {len(found)} matrices"
            f"{': ' * bool(found)}{', '.join(list(found)[:5])}. Save one, with a row for each id."
        )
    (matrix,), sizes = found.values(), {array.size for array in lists.values()}
    by_column = matrix.ndim == 2 and len(matrix) not in sizes and matrix.shape[1] in sizes
    return matrix.T if by_column else matrix


def _facts(lists: Arrays, rows: int, source: Source, notes: list[str]) -> dict[str, list[str]]:
    """Each row's id, speaker and so on: by the lists' names, or else by whether values recur."""
    known: dict[str, list[str]] = {}
    unknown: dict[str, list[str]] = {}
    for key, array in lists.items():
        role = _role(key)
        if array.size != rows and role in ("id", "speaker", "label"):
            raise source.error(
                f"it has {rows:,} rows, but {key} has {array.size:,} entries. Save one for each."
            )
        if array.size == rows:
            values = strings(array.astype(int) if array.dtype.kind == "f" else array)
            if not role or role in known or (role == "id" and _recur(values)):
                unknown[key] = values
            else:
                known[role] = values
    texts_first = sorted(unknown, key=lambda key: unknown[key][0].isdigit() if rows else False)
    distinct = [unknown[key] for key in texts_first if not _recur(unknown[key])]
    ids = known.get("id") or known.get("path") or next(iter(distinct), None)
    speakers = known.get("speaker") or known.get("label")
    recurring = [key for key in unknown if _recur(unknown[key]) and len(set(unknown[key])) > 1]
    if not speakers and len(recurring) == 1:
        speakers = unknown[recurring[0]]
        notes.append(f"{source.name}: took {recurring[0]!r} for the speakers, as {speakers[0]!r}.")
    elif not speakers and recurring:
        notes.append(
            f"{source.name}: {' or '.join(map(repr, recurring))} could be the speakers. Name the "
            "right one 'speaker'."
        )
    speakers = [normalize("NFC", speaker) for speaker in speakers or ()]
    facts = {role: known.get(role) for role in ("session", "sex", "split")}
    return {r: values for r, values in {"id": ids, "speaker": speakers, **facts}.items() if values}


def _recur(values: list[str]) -> bool:
    return len(set(values)) <= _SPEAKERS_SHARE * len(values)


def _statistics(counts: Array, sums: Array, source: Source) -> tuple[Array, Array]:
    """(n, C) and (n, C, D), from those shapes, from one utterance's, or from flattened sums."""
    if (numeric(counts, "counts", source) < 0).any():
        raise source.error("some of its counts are negative. Export them again.")
    fits = counts.ndim in (1, 2) and counts.size and sums.shape[:1] == counts.shape[:1]
    fits = fits and sums.size and sums.dtype.kind in "fiu" and not sums.size % counts.size
    if not fits or (sums.ndim == 3 and sums.shape[:2] != counts.shape):
        raise source.error(
            f"counts of shape {counts.shape} do not go with sums of shape {sums.shape}. "
            "Save them as numbers, (n, C) and (n, C, D)."
        )
    counts = np.atleast_2d(counts)
    return counts, sums.reshape(*counts.shape, -1)
