"""How much a Parquet file holds once unpacked, found without unpacking it."""

from collections.abc import Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ipdf_core.io.source import MAX_BYTES, check_size

_FIRST_ROWS = 1000
_BATCH_BYTES = 1 << 30  # Arrow holds less than 2 GiB of text in one array


def rows_at_once(name: str, content: pa.Buffer, most: int) -> int:
    """How many rows fit in a batch, up to `most`. A file that is over the limit is refused.

    A dictionary stores a text once however often it is used, so the stated sizes leave that out.
    """
    metadata = pq.read_metadata(content)
    groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
    chunks = [(at, g.column(n)) for at, g in enumerate(groups) for n in range(g.num_columns)]
    check_size(name, sum(max(c.total_uncompressed_size, c.num_values) for _, c in chunks))
    coded = [(at, chunk) for at, chunk in chunks if _has_coded_text(chunk)]
    file = pq.ParquetFile(content, read_dictionary=[chunk.path_in_schema for _, chunk in coded])

    def texts(at: int, chunk: pq.ColumnChunkMetaData, rows: int) -> Iterator[pa.DictionaryArray]:
        for batch in islice(file.iter_batches(rows, [at], [chunk.path_in_schema]), 1):
            yield from _dictionaries(batch.column(0))

    # The first rows bring the whole dictionary, which is enough to clear most files.
    longest = [max(map(_longest, texts(at, chunk, _FIRST_ROWS)), default=0) for at, chunk in coded]
    if sum(n * chunk.num_values for n, (_, chunk) in zip(longest, coded, strict=True)) > MAX_BYTES:
        size = 0
        for at, chunk in coded:
            for each in texts(at, chunk, groups[at].num_rows or 1):
                size += pc.sum(pc.binary_length(each.dictionary).take(each.indices)).as_py() or 0
                check_size(name, size)
    return max(1, min(most, _BATCH_BYTES // max([1, *longest])))


def _longest(texts: pa.DictionaryArray) -> int:
    return pc.max(pc.binary_length(texts.dictionary)).as_py() or 0


def _has_coded_text(chunk: pq.ColumnChunkMetaData) -> bool:
    return chunk.physical_type == "BYTE_ARRAY" and any("DICTIONARY" in e for e in chunk.encodings)


def _dictionaries(cells: pa.Array) -> Iterator[pa.DictionaryArray]:
    """However deeply they are nested."""
    if isinstance(cells, pa.DictionaryArray):
        yield cells
    elif isinstance(cells, pa.StructArray):
        for field in cells.flatten():
            yield from _dictionaries(field)
    elif pa.types.is_nested(cells.type):
        yield from _dictionaries(cells.values)
