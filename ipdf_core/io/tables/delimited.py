"""Text whose cells lie between tabs, commas, semicolons, bars or spaces."""

from array import array
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import for_each, in_threads
from ipdf_core.common.wording import counted
from ipdf_core.io.source import Source, check_size
from ipdf_core.io.tables.cells import parse_block
from ipdf_core.io.tables.layout import NAMES, find_layout
from ipdf_core.io.tables.reading import Reading
from ipdf_core.io.tables.table import TOP, Table, check_shape
from ipdf_core.io.tables.vocabulary import NUMBER

if TYPE_CHECKING:
    from ipdf_core.io.tables.codebook import Codebook

MAX_LINE = 100_000
_BLOCK = 1 << 21  # characters that are cut into cells at one time
_BATCH = 600_000  # rows that are held as plain text. Fewer would not repay loading a codebook


def text_lines(source: Source) -> Iterator[str]:
    """For files whose lines are not rows of cells."""
    for block in _blocks(source):
        yield from block.removesuffix("\n").split("\n")


def read_delimited(
    source: Source,
    reading: Reading,
    titles: Collection[str],
    one_column: bool = False,
    top: bool = False,
) -> Table:
    blocks = _blocks(source)
    first = next(blocks, "")
    lines = _top(first, source, reading)
    layout = find_layout(lines, titles, reading, one_column)
    check_shape(source.name, 0, layout.width)
    if top:
        first, blocks = "\n".join(lines), iter(())

    def numbered() -> Iterator[tuple[int, bytes]]:
        line = layout.start + 1
        for block in chain(first.split("\n", layout.start)[layout.start :], blocks):
            yield line, (data := block.encode())
            line += int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))

    parse = partial(parse_block, layout=layout, name=source.name)
    columns, numbers, commented = [_Column() for _ in range(layout.width)], array("I"), 0
    for parsed, kept, comments in in_threads(parse, numbered()):
        numbers.frombytes(kept.astype(np.uint32).tobytes())
        check_shape(source.name, len(numbers), layout.width)
        commented += comments
        for column, cells in zip(columns, parsed, strict=True):
            column.waiting.append(cells)
        for_each(_Column.encode, [column for column in columns if column.is_full(len(numbers))])
    pa.default_memory_pool().release_unused()  # or each thread keeps what it freed

    warnings = []
    if layout.skipped_row:
        warnings.append(
            f"{source.name}: took {layout.skipped_row[:60]!r} for a title, and left it out."
        )
    if commented:
        warnings.append(f"{source.name}: left out {counted(commented, 'row')} starting with #.")
    header = layout.start if layout.header else 0
    below = f"below a header on line {header}, " if header else ""
    return Table(
        source.name,
        layout.header,
        [column.whole() for column in columns],
        np.frombuffer(numbers, np.uint32),
        replace(reading, separator=NAMES[layout.separator], header=header),
        f"{below}split at {NAMES[layout.separator]}",
        warnings=tuple(warnings),
    )


class _Column:
    """Gathered block by block. A long one of ids or labels becomes an Arrow dictionary."""

    def __init__(self) -> None:
        self.waiting: list[pa.Array] = []
        self.codes = array("i")

    @cached_property
    def holds_scores(self) -> bool:
        top = self.waiting[0][:20].to_pylist()
        return any(NUMBER.fullmatch(cell) and not cell.isdigit() for cell in top)

    @cached_property
    def codebook(self) -> "Codebook":
        from ipdf_core.io.tables.codebook import Codebook

        return Codebook()

    def is_full(self, rows: int) -> bool:
        return rows - len(self.codes) >= _BATCH and not self.holds_scores

    def encode(self) -> None:
        for cells in self.waiting:
            self.codes.frombytes(self.codebook.codes(cells).tobytes())
        self.waiting.clear()

    def whole(self) -> pa.ChunkedArray:
        if not self.codes:
            return pa.chunked_array(self.waiting, pa.string())
        self.encode()
        codes, texts = np.frombuffer(self.codes, np.int32), self.codebook.texts
        return pa.chunked_array([pa.DictionaryArray.from_arrays(codes, texts, safe=False)])


def _top(block: str, source: Source, reading: Reading) -> list[str]:
    if not block.strip():
        raise source.error("the file is empty. Check that it was saved in full.")
    count = TOP + min(reading.header or 0, len(block))
    top = block.split("\n", count)[:count]
    if max(map(len, top)) > MAX_LINE:
        raise _too_long(source)
    if reading.header and not "".join(top[reading.header - 1 : reading.header]).strip():
        raise source.error(f"its header is said to be on line {reading.header}, which is empty.")
    return top


def _too_long(source: Source) -> InputError:
    return source.error(f"a line is longer than {MAX_LINE:,} characters. Give one item a line.")


def _blocks(source: Source) -> Iterator[str]:
    """Whole lines, a few megabytes at a time."""
    with source.decoded() as text:
        size = 0
        while block := text.read(_BLOCK):
            rest = text.readline(MAX_LINE)
            block += rest
            if '"' in block and block.count('"') % 2:  # a quoted cell runs over the line's end
                block += text.readline(MAX_LINE)
            if "\0" in block:
                raise source.error("it holds NUL bytes, so it is not a text table. Save it as CSV.")
            if len(rest) == MAX_LINE:
                raise _too_long(source)
            size += len(block)
            check_size(source.name, size)
            yield block
