"""What a spreadsheet adds around a matrix of vectors: totals below it, and row numbers beside."""

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.io.tables.vocabulary import word

_SUMMARIES = {"total", "totals", "grandtotal", "sum", "mean", "average", "avg"}
_FEWEST = 4  # rows or columns; among fewer, a sum or a count may be chance
_LAST = 5  # rows that are looked at
_ROUNDING = 0.02  # of the rows' spread


def summary_rows(matrix: Array, labels: list[Array]) -> Array:
    """A mask, (n,), of the last rows: from one that is named as a total, or works out as one."""
    rows = np.arange(len(matrix))
    for row in rows[_FEWEST:][-_LAST:]:
        texts = [word(column[row]) for column in labels]
        named = any(texts) and all(text in _SUMMARIES or not text for text in texts)
        if named or _sums_up(matrix[row], matrix[:row]):
            return rows >= row
    return rows < 0


def counting_columns(matrix: Array) -> Array:
    """A mask, (D,), of those that go 0, 1, 2 or 1, 2, 3."""
    counts = (np.diff(matrix, axis=0) == 1).all(axis=0) & np.isin(matrix[:1], (0, 1)).all(axis=0)
    return counts & (len(matrix) >= _FEWEST) & ~counts.all()


def _sums_up(row: Array, above: Array) -> bool:
    data = ~counting_columns(above)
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
