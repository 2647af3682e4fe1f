"""Excel and OpenDocument workbooks. A sheet is read as the text that it would be saved as."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.io.source import Source
from ipdf_core.io.tables.delimited import read_delimited
from ipdf_core.io.tables.reading import Reading
from ipdf_core.io.tables.table import Table
from ipdf_core.io.tables.vocabulary import word

MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_CELLS = 20_000_000  # in the rectangle that a sheet spans
MAX_UNPACKED = 10**9
_CELL = re.compile(rb"""c\s[^<>]*?\br\s*=\s*["']([A-Za-z]+)(\d+)["'][^<>/]*>""")
Rows = list[list[Any]]


def read_workbook(source: Source, reading: Reading, titles: Collection[str]) -> Table:
    with _opened(source) as book:
        if reading.sheet and reading.sheet not in book.sheet_names:
            listed = ", ".join(book.sheet_names)
            raise source.error(f"it has no sheet named {reading.sheet!r}. Choose from {listed}.")
        names = [reading.sheet] if reading.sheet else book.sheet_names
        sheets = {name: book.get_sheet_by_name(name).to_python(False) for name in names}
    if not any(sheets.values()):
        raise source.error("the sheet is empty. Check that it was saved in full.")
    name = _chosen(source, {name: rows for name, rows in sheets.items() if rows}, titles)
    text = io.StringIO()
    csv.writer(text, "excel-tab").writerows(map(_text, row) for row in sheets[name])
    # A sheet of one column may hold whole lines, as when a text file is opened in Excel.
    given = replace(reading, separator="tabs") if len(sheets[name][0]) > 1 else reading
    table = read_delimited(Source(source.name, text.getvalue().encode()), given, titles)
    below = f" below a header on row {table.reading.header}" if table.header else ""
    used = replace(table.reading, sheet=name, separator=reading.separator)
    return replace(table, reading=used, stored=f"of the sheet {name!r}{below}, read", unit="row")


def sheet_names(source: Source) -> list[str]:
    """None for a file that is no workbook."""
    if not source.head().startswith(MAGIC):
        return []
    with _opened(source) as book:
        return list(book.sheet_names)


@contextmanager
def _opened(source: Source) -> Iterator[Any]:
    from python_calamine import CalamineWorkbook

    content = bytes(source.buffer())
    try:
        if content.startswith(MAGIC[0]):
            _check_size(source, zipfile.ZipFile(io.BytesIO(content)))
        yield CalamineWorkbook.from_filelike(io.BytesIO(content))
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # the library reports some damage by a panic, no Exception
        damaged = isinstance(error, zipfile.BadZipFile | zlib.error | EOFError)
        what = "damaged or cut short" if damaged else "not a workbook, or is locked or damaged"
        raise source.error(f"it is {what}. Unpack a zip, or save the table as CSV.") from error


def _check_size(source: Source, archive: zipfile.ZipFile) -> None:
    """One stray cell in a far corner would make the library lay out all that lie between."""
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
        raise source.error(f"it unpacks to more than {MAX_UNPACKED / 1e9:g} GB. Save it as CSV.")
    for member in archive.infolist():
        rows = columns = 0
        for cell in _CELL.finditer(archive.read(member)):
            letters = enumerate(cell[1].upper()[::-1][:8])  # A is 1, and AA is 27
            column = sum((letter - 64) * 26**at for at, letter in letters)
            rows, columns = max(rows, int(cell[2])), max(columns, column)
        if rows * columns > MAX_CELLS:
            raise source.error(f"a sheet spans more than {MAX_CELLS:,} cells. Save it as CSV.")


def _chosen(source: Source, sheets: dict[str, Rows], titles: Collection[str]) -> str:
    """The one sheet that holds a table, or the one with known titles. Notes are passed over."""
    tables = {name: rows for name, rows in sheets.items() if len(rows) > 1 and len(rows[0]) > 1}
    titled = [
        name
        for name, rows in tables.items()
        if any(sum(word(str(cell)) in titles for cell in row) > 1 for row in rows[:30])
    ]
    found = titled or list(tables or sheets)
    if len(found) > 1:
        raise source.error(
            f"the table could be on the sheet {' or '.join(map(repr, found[:5]))}.",
            Remedy(
                "Choose with --sheet or --key-sheet, or with ipdf read FILE --sheet NAME --save.",
                "Choose one under “Check how the files are read”.",
            ),
        )
    return found[0]


def _text(cell: Any) -> str:
    """A workbook holds the id 7 as 7.0."""
    text = " ".join(str(cell).splitlines())
    return text.removesuffix(".0") if isinstance(cell, float) else text
