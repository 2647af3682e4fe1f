"""A block of a table's lines, cut into columns of text by Arrow's kernels."""

import csv
import io

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.io.tables.layout import BLANKS, NAMES, Layout


def parse_block(
    block: tuple[int, bytes], layout: Layout, name: str
) -> tuple[list[pa.Array], Array, int]:
    """From a first line's number and UTF-8: columns, each row's line, and rows commented out."""
    line, data = block
    if columns := _plain_columns(data, layout):
        return columns, np.arange(line, line + len(columns[0])), 0
    return _columns(*_split(data.decode(), layout, name, line), layout, name)


def _plain_columns(data: bytes, layout: Layout) -> list[pa.Array]:
    """What a program writes needs no tidying, and is cut three times as fast without it.

    That is ASCII with no quote or comment, and no cell that is empty or padded. Anything else
    gives no columns.
    """
    if not data.endswith(b"\n") or not data.isascii() or b'"' in data or b"#" in data:
        return []
    octets, separator = np.frombuffer(data, np.uint8), ord(layout.separator)
    marks = octets <= ord(" ")
    ends = np.flatnonzero(marks | (octets == separator) if separator > ord(" ") else marks)
    row = np.array([separator] * (layout.width - 1) + [ord("\n")], np.uint8)
    if len(ends) % layout.width or (octets[ends].reshape(-1, layout.width) != row).any():
        return []
    # The text, uncopied, as an array in which cells and the marks between them take turns.
    offsets = np.zeros(2 * len(ends) + 1, np.int32)
    offsets[1::2], offsets[2::2] = ends, ends + 1
    if (offsets[1::2] == offsets[:-1:2]).any():
        return []
    pieces = pa.StringArray.from_buffers(2 * len(ends), pa.py_buffer(offsets), pa.py_buffer(data))
    places = np.arange(0, len(pieces), 2 * layout.width, dtype=np.int32)
    columns = [pieces.take(places + 2 * at) for at in range(layout.width)]
    repeats_header = layout.header and pc.any(pc.equal(columns[0], layout.header[0])).as_py()
    return [] if repeats_header else columns


def _split(block: str, layout: Layout, name: str, line: int) -> tuple[pa.ListArray, Array]:
    """Each row's trimmed cells, and the line on which it starts."""
    plain, separator, quoted = block.isascii(), layout.separator, '"' in block
    trim = pc.ascii_trim_whitespace if plain else pc.utf8_trim_whitespace
    if quoted and not (separator == "\t" and _is_a_row_a_line(block, layout.width)):
        rows, numbers = _split_quoted(block, separator, name, line)
        return pa.ListArray.from_arrays(rows.offsets, trim(rows.values)), numbers
    lines = pc.split_pattern(pa.array([block]), "\n").values
    if separator == BLANKS:
        split = pc.ascii_split_whitespace if plain else pc.utf8_split_whitespace
        return split(trim(lines)), line + np.arange(len(lines))
    rows = pc.split_pattern(lines, separator)
    cells = trim(rows.values)
    if quoted:  # only whole cells: Common Voice's sentences have quotation marks of their own
        inner = pc.replace_substring(pc.utf8_slice_codeunits(cells, 1, -1), '""', '"')
        cells = pc.if_else(pc.match_substring_regex(cells, '^"([^"]|"")*"$'), trim(inner), cells)
    return pa.ListArray.from_arrays(rows.offsets, cells), line + np.arange(len(lines))


def _is_a_row_a_line(block: str, width: int) -> bool:
    return width > 1 and all(text.count("\t") == width - 1 for text in block.split("\n") if text)


def _split_quoted(block: str, separator: str, name: str, line: int) -> tuple[pa.ListArray, Array]:
    lines = ["\n" if text.startswith("# ") else text for text in io.StringIO(block)]
    if separator == BLANKS:
        lines = [" ".join(text.split()) for text in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows, numbers = [], [line]
    try:
        for row in reader:
            rows.append(row or [""])
            numbers.append(line + reader.line_num)
    except csv.Error as error:
        raise InputError(
            f"{name}, line {numbers[-1]}: a quotation mark is not closed where its cell "
            "ends. Close it, or remove it."
        ) from error
    return pa.array(rows, pa.list_(pa.string())), np.array(numbers[:-1])


def _columns(
    rows: pa.ListArray, lines: Array, layout: Layout, name: str
) -> tuple[list[pa.Array], Array, int]:
    cells, offsets = rows.values, rows.offsets.to_numpy()
    starts, widths = offsets[:-1], np.diff(offsets)
    filled = np.append(0, np.cumsum(pc.binary_length(cells).to_numpy() > 0))
    leading = cells.take(starts)
    comment = pc.starts_with(leading, "#").to_numpy(zero_copy_only=False)
    keep = (filled[offsets[1:]] > filled[starts]) & ~comment
    if layout.header:  # files joined with cat repeat it
        for row in np.flatnonzero(pc.equal(leading, layout.header[0])):
            keep[row] &= tuple(rows[row].as_py()) != layout.header

    wrong = filled[offsets[1:]] > filled[starts + np.minimum(widths, layout.width)]
    if layout.separator == BLANKS:  # nothing shows which cell is the absent one
        wrong |= widths < layout.width
    else:  # a row may stop early, but padding must not dwarf the file
        wrong |= 20 * widths < layout.width
    if (bad := np.flatnonzero(wrong & keep)).size:
        raise InputError(
            f"{name}, line {lines[bad[0]]}: it has {widths[bad[0]]} cells between "
            f"{NAMES[layout.separator]} where the table has {layout.width}. "
            "Mend or remove that line, or quote a cell that holds the separator."
        )
    comments = int(np.sum(comment & (widths == layout.width)))
    starts, widths = starts[keep], widths[keep]
    columns = [
        cells.take(pa.array(starts + j, mask=widths <= j)).fill_null("")
        for j in range(layout.width)
    ]
    return columns, lines[keep], comments
