"""Vectors saved as text or in a table, as the named arrays that an npz of them would hold."""

import re
from collections import defaultdict

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.wording import counted
from ipdf_core.io.source import Source
from ipdf_core.io.tables.loading import read_table
from ipdf_core.io.tables.records import json_records
from ipdf_core.io.tables.table import Table
from ipdf_core.io.tables.vocabulary import NUMBER, UTTERANCE_TITLES, WRAPPED, role_of, word

_OPENING = r"\s*(?:tensor\(|array\()?\["
_PRINTED = re.compile(_OPENING + r"[\s\[]*(?:[-+.\d]|nan)[^\"]*\Z", re.IGNORECASE)
_FRACTIONS = re.compile(r"(?:\s*[-+]?\d*\.\d+(?:[eE][-+]?\d+)?(?=\s|\Z))+\s*")
_BY_ID = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*\[[\s\[]*[-\d]')
_STORED = (b"PAR1", b"PK\x03\x04", b"\xff\xfe", b"\xfe\xff")  # tables that have NUL bytes
_SEEN = 20  # rows, to tell a column of numbers
_SUMMARIES = {"total", "totals", "grandtotal", "sum", "mean", "average", "avg"}
_FEWEST = 4  # rows or columns; among fewer, a sum or a count may be chance
_LAST = 5  # rows that may be totals
_ROUNDING = 0.02  # of the rows' spread, by which a total may be off


def is_table(source: Source) -> bool:
    head = source.head()
    if head.startswith(b"PK"):
        return b".npy" not in head[:300]
    return head.startswith(_STORED) or b"\0" not in head


def read_text(source: Source, notes: list[str], fewest: int = 2) -> dict[str, Array]:
    """Empty where the file has no vectors of at least `fewest` dimensions.

    A row of totals and a column of row numbers are left out, which goes in `notes`.
    """
    arrays = _arrays(source, fewest)
    matrices = [name for name, array in arrays.items() if array.dtype != object]
    if len(matrices) != 1 or arrays[matrices[0]].ndim < 2:
        return arrays
    matrix = arrays[matrices[0]]
    matrix = matrix.reshape(len(matrix), -1)
    labels = [array for array in arrays.values() if array.dtype == object]
    kept = ~_summary_rows(matrix, labels)
    if not kept.all():
        notes.append(f"{source.name}: left out {counted((~kept).sum(), 'row')} of totals or means.")
        arrays = {name: array[kept] for name, array in arrays.items()}
    if (counting := _counting_columns(matrix[kept])).any():
        notes.append(f"{source.name}: left out a column that only numbers the rows.")
        arrays[matrices[0]] = matrix[kept][:, ~counting]
    return arrays


def _arrays(source: Source, fewest: int) -> dict[str, Array]:
    start = source.text(1024)
    if _BY_ID.match(start) and (arrays := _by_id(source)):
        return arrays
    first_line = start.strip().partition("\n")[0]
    if _PRINTED.match(start) or _FRACTIONS.fullmatch(" ".join(first_line.split()[:30])):
        if (array := _numbers(source.text())) is not None:
            return {"array": array} if max(array.shape[-1], array.size) >= fewest else {}
        if _PRINTED.match(start):
            raise source.error("it is not a whole vector or matrix of numbers. Save it again.")
    return _from_table(read_table(source, UTTERANCE_TITLES, one_column=True), fewest)


def _by_id(source: Source) -> dict[str, Array]:
    """One JSON object, from each id to its vector."""
    records = [record for _, record in json_records(source)]
    try:
        (vectors,) = records
        return {name: np.array(vector, float) for name, vector in vectors.items()}
    except (ValueError, TypeError, OverflowError):
        return {}  # records or columns, as any table has


def _numbers(text: str) -> Array | None:
    """(rows, D) from lines of numbers, or from brackets as Python, NumPy and Kaldi print them."""
    if "[" in text and not re.match(r"\s*\[[ \t]*\n[^\[,]*\Z", text):
        text = text.replace("\n", " ")
        if text.count("[") != text.count("]"):
            return None
        text = text[text.index("[") : text.rindex("]")].replace(",", " ").replace("]", "\n")
    rows = [line.split() for line in re.sub(r"[\[\]]", " ", text).splitlines()]
    try:
        return np.array([row for row in rows if row], float, ndmin=2)
    except ValueError:
        return None


def _from_table(table: Table, fewest: int) -> dict[str, Array]:
    cells = [column[:_SEEN].to_pylist() for column in table.columns]
    listed = [at for at, top in enumerate(cells) if _is_vector(top[0])]
    if listed:
        arrays = {table.title(at): _listed(table, at) for at in listed}
        chosen = listed
    else:
        chosen = _numbered(table) or _span(table, cells)
        if len(chosen) < fewest and (len(table.columns), len(chosen)) != (1, 1):
            return {}
        matrix = np.column_stack([table.numbers(at) for at in chosen])
        others = [cells[at] for at in range(len(cells)) if at not in chosen]
        serial = all(top == [str(n) for n in range(len(top))] for top in others)
        if serial and len(chosen) > 1 and table.header and not _numbered(table):
            return dict(zip(map(table.title, chosen), matrix.T, strict=True))  # a column an id
        arrays = {"array": matrix}
    for at, top in enumerate(cells):
        serial = top == [str(n) for n in range(len(top))] and not role_of(table.title(at))
        if at not in chosen and not serial and (role_of(table.title(at)) or not _has_fraction(top)):
            arrays[table.title(at)] = np.array(table.columns[at].to_pylist(), object)
    return arrays


def _is_vector(cell: str) -> bool:
    array = _numbers(cell) if re.match(_OPENING, cell) else None
    return array is not None and array.size > 1


def _listed(table: Table, at: int) -> Array:
    """(rows, ...) from a column that has a whole vector in each cell."""
    vectors: list[Array] = []
    for row, cell in enumerate(table.columns[at].to_pylist()):
        vector = _numbers(cell.replace("null", "nan"))
        if vector is None or (vectors and vector.shape != vectors[0].shape):
            raise table.error(row, f"{table.title(at)} is not a vector like the first. Mend it.")
        vectors.append(vector)
    return np.array(vectors)


def _numbered(table: Table) -> list[int]:
    """The columns whose titles count dimensions, as in x0, x1, x2, in the order of that count."""
    families = defaultdict(list)
    for at, title in enumerate(table.header):
        if match := re.fullmatch(r"(.*?)(\d{1,5})\]?", title[:100]):
            families[match[1]].append((int(match[2]), at))
    family = max(map(sorted, families.values()), key=len) if families else []
    numbers = [number for number, _ in family]
    counts = len(numbers) > 1 and numbers in (list(range(n, n + len(numbers))) for n in (0, 1))
    most = 2 * len(family) > sum(map(len, families.values()))  # ann_1, ann_2 and bob_1 are ids
    return [at for _, at in family] if counts and most else []


def _span(table: Table, cells: list[list[str]]) -> list[int]:
    """From the first column of fractions to the last. Whole numbers outside it are labels."""
    free = [at for at in range(len(cells)) if not role_of(table.title(at))]
    fractions = [at for at in free if _has_fraction(cells[at])]
    return [at for at in free if fractions[0] <= at <= fractions[-1]] if fractions else []


def _has_fraction(cells: list[str]) -> bool:
    bare = (re.sub(WRAPPED, r"\1\2", cell) for cell in cells)
    return any(NUMBER.fullmatch(cell) and re.search("[.,]|[eE][-+]", cell) for cell in bare)


def _summary_rows(matrix: Array, labels: list[Array]) -> Array:
    """A mask, (n,), of the last rows: from one that is named as a total, or works out as one."""
    rows = np.arange(len(matrix))
    for row in rows[_FEWEST:][-_LAST:]:
        texts = [word(column[row]) for column in labels]
        named = any(texts) and all(text in _SUMMARIES or not text for text in texts)
        if named or _sums_up(matrix[row], matrix[:row]):
            return rows >= row
    return rows < 0


def _counting_columns(matrix: Array) -> Array:
    """A mask, (D,), of those that go 0, 1, 2 or 1, 2, 3."""
    counts = (np.diff(matrix, axis=0) == 1).all(axis=0) & np.isin(matrix[:1], (0, 1)).all(axis=0)
    return counts & (len(matrix) >= _FEWEST) & ~counts.all()


def _sums_up(row: Array, above: Array) -> bool:
    data = ~_counting_columns(above)
    row, above = row[data], above[:, data]
    if len(row) < _FEWEST or not row.any():  # zeros are also the mean of centred vectors
        return False
    with np.errstate(all="ignore"):  # what is not finite is listed later
        mean = above.mean(axis=0)
        room = _ROUNDING * np.linalg.norm(above.std(axis=0))
        misses = (
            np.linalg.norm(row - mean),
            np.linalg.norm(row - mean * len(above)) / len(above) ** 0.5,
        )
        return bool(min(misses) < room)
