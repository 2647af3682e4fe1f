"""Tables in Parquet, whose unpacked size is checked before they are unpacked."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ipdf_core.io.source import MAX_BYTES, Source, check_size
from ipdf_core.io.tables.reading import Reading
from ipdf_core.io.tables.records import as_cell
from ipdf_core.io.tables.table import TOP, Table, check_shape

_BATCH, _FIRST_ROWS = 20_000, 1000  # rows
_BATCH_BYTES = 1 << 30  # Arrow holds less than 2 GiB of text in one array


def read_parquet(source: Source, reading: Reading, top: bool) -> Table:
    with opened(source) as content:
        file = pq.ParquetFile(content)
        check_shape(source.name, file.metadata.num_rows, len(file.schema_arrow))
        parts, size, step = [], 0, _rows_at_once(source.name, content, TOP if top else _BATCH)
        for cells in islice(batches(content, step), 1 if top else None):
            parts.append(pa.table(list(map(_as_text, cells.columns)), cells.column_names))
            check_size(source.name, size := size + parts[-1].nbytes)
    rows = np.arange(1, sum(map(len, parts)) + 1, dtype=np.uint32)
    return Table.of_named(source.name, parts, rows, reading, "in Parquet, read", "row")


@contextmanager
def opened(source: Source) -> Iterator[pa.Buffer]:
    try:
        yield pa.py_buffer(source.buffer())
    except (pa.ArrowException, OSError, UnicodeError, OverflowError) as error:
        raise source.error("this Parquet file is damaged or cut short. Copy it again.") from error


def batches(content: pa.Buffer, rows: int) -> Iterator[pa.Table]:
    """The fields of a struct are columns, named "outer.inner"."""
    for batch in pq.ParquetFile(content).iter_batches(rows):
        batch.validate(full=True)
        yield pa.Table.from_batches([batch]).flatten()


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_binary(column.type) or pa.types.is_nested(column.type):
        return pa.chunked_array([[as_cell(value) for value in column.to_pylist()]], pa.string())
    return column.cast(pa.string())


def _rows_at_once(name: str, content: pa.Buffer, most: int) -> int:
    """How many rows fit in a batch, up to `most`. A file that is over the limit is refused.

    A dictionary stores a text once however often it is used, so the stated sizes leave that out.
    """
    metadata = pq.read_metadata(content)
    groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
    chunks = [(at, g.column(n)) for at, g in enumerate(groups) for n in range(g.num_columns)]
    check_size(name, sum(max(c.total_uncompressed_size, c.num_values) for _, c in chunks))
    strings = [(at, chunk) for at, chunk in chunks if chunk.physical_type == "BYTE_ARRAY"]
    coded = [(at, chunk) for at, chunk in strings if "DICTIONARY" in " ".join(chunk.encodings)]
    file = pq.ParquetFile(content, read_dictionary=[chunk.path_in_schema for _, chunk in coded])

    def texts(at: int, chunk: pq.ColumnChunkMetaData, rows: int) -> Iterator[pa.DictionaryArray]:
        for batch in islice(file.iter_batches(rows, [at], [chunk.path_in_schema]), 1):
            yield from _dictionaries(batch.column(0))

    # The first rows bring the whole dictionary, which is enough to clear most files.
    longest = []
    for at, chunk in coded:
        lengths = (pc.binary_length(each.dictionary) for each in texts(at, chunk, _FIRST_ROWS))
        longest.append(max((pc.max(own).as_py() or 0 for own in lengths), default=0))
    if sum(n * chunk.num_values for n, (_, chunk) in zip(longest, coded, strict=True)) > MAX_BYTES:
        size = 0
        for at, chunk in coded:
            for each in texts(at, chunk, groups[at].num_rows or 1):
                size += pc.sum(pc.binary_length(each.dictionary).take(each.indices)).as_py() or 0
                check_size(name, size)
    return max(1, min(most, _BATCH_BYTES // max([1, *longest])))


def _dictionaries(cells: pa.Array) -> Iterator[pa.DictionaryArray]:
    """However deeply they are nested."""
    if isinstance(cells, pa.DictionaryArray):
        yield cells
    elif isinstance(cells, pa.StructArray):
        for field in cells.flatten():
            yield from _dictionaries(field)
    elif pa.types.is_nested(cells.type):
        yield from _dictionaries(cells.values)
