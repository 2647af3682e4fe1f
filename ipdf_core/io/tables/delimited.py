"""Text whose cells lie between tabs, commas, semicolons, bars or spaces."""

import io
import json
from array import array
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import in_threads
from ipdf_core.common.wording import counted
from ipdf_core.io.source import Source, check_size
from ipdf_core.io.tables.cells import parse_block
from ipdf_core.io.tables.gathering import Gathered
from ipdf_core.io.tables.layout import NAMES, find_layout
from ipdf_core.io.tables.reading import Reading
from ipdf_core.io.tables.table import TOP, Table, check_shape

MAX_LINE = 100_000
_BLOCK = 1 << 21


@contextmanager
def decoded(source: Source) -> Iterator[io.TextIOWrapper]:
    """UTF-8, 16 or 32. Any other byte is kept as an escape, so that ids stay distinct."""
    encoding = json.detect_encoding(source.head())
    with source.open() as stream:
        yield io.TextIOWrapper(stream, encoding, errors="backslashreplace")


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
    coded: bool = False,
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
    gathered = [Gathered(coded) for _ in range(layout.width)]
    numbers = array("I")

    def gather(parsed: tuple[list[pa.Array], Array, int]) -> int:
        columns, kept, comments = parsed
        for column, cells in zip(gathered, columns, strict=True):
            column.add(cells)
        numbers.frombytes(kept.astype(np.uint32).tobytes())
        check_shape(source.name, len(numbers), layout.width)
        return comments

    # One thread gathers the blocks in order, while later ones are being read and cut.
    commented = sum(in_threads(gather, in_threads(parse, numbered()), jobs=1))

    warnings = []
    if layout.doubtful:
        warnings.append(
            f"{source.name}: took {layout.doubtful[:60]!r} for a title, and left it out."
        )
    if commented:
        warnings.append(f"{source.name}: left out {counted(commented, 'row')} starting with #.")
    header = layout.start if layout.header else 0
    below = f"below a header on line {header}, " if header else ""
    return Table(
        source.name,
        layout.header,
        [column.whole() for column in gathered],
        np.frombuffer(numbers, np.uint32),
        replace(reading, separator=NAMES[layout.separator], header=header),
        f"{below}split at {NAMES[layout.separator]}",
        warnings=tuple(warnings),
    )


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
    with decoded(source) as text:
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
