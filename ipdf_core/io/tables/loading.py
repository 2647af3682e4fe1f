"""A file as a table, however it is stored: text, JSON, Parquet or a workbook."""

import re
from collections.abc import Collection
from dataclasses import replace

from ipdf_core.common.errors import Remedy
from ipdf_core.io.containers import PICKLES
from ipdf_core.io.source import Source
from ipdf_core.io.tables.delimited import read_delimited
from ipdf_core.io.tables.reading import with_reading
from ipdf_core.io.tables.records import read_json
from ipdf_core.io.tables.table import TOP, Table
from ipdf_core.io.tables.workbooks import MAGIC, read_workbook

# An object, or a list of objects, or of rows that have text. "[0.5]" alone is a printed number.
_JSON = re.compile(rb'(\s*(//|#).*\n){0,20}\s*(\[\s*)?\{\s*"|\s*(\[\s*){1,2}([-\d.eE+]+\s*,\s*)*"')
_OTHERS = {
    **dict.fromkeys(PICKLES, "a pickle, which is never opened"),
    b"\x93NUMPY": "a NumPy array",
    b"```": "text between lines of ```, as copied from a page",
    b"%PDF-": "a PDF",
    b"\xfd7zXZ": "packed with xz",
    b"BZh91AY": "packed with bzip2",
    b"\x28\xb5\x2f\xfd": "packed with Zstandard",
}


def read_table(
    source: Source, titles: Collection[str] = (), *, one_column: bool = False, top: bool = False
) -> Table:
    """The cells of any table, following what was said of `source` (see `told`).

    `titles` are the words that mark a header. `one_column` reads "0,5" as a single cell. `top`
    takes only the first rows, for a quick look at a table of any size.
    """
    source = with_reading(source)
    head, reading = source.head(), source.reading
    if other := next((what for magic, what in _OTHERS.items() if head.startswith(magic)), None):
        raise source.error(f"this is {other}. Save the table as CSV, which may be gzipped.")
    if head.startswith(b"PAR1\x15"):
        from ipdf_core.io.tables.parquet import read_parquet

        table = read_parquet(source, reading, top)
    elif head.startswith(MAGIC):
        table = read_workbook(source, reading, titles)
    elif _JSON.match(head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")):
        table = read_json(source, reading, top)
    else:
        table = read_delimited(source, reading, titles, one_column, top)
    if not len(table) or not table.columns:
        raise source.error("it has no rows below its header. Check that it was saved in full.")
    if reading.columns and reading.titles not in ((), table.header):
        raise source.error(
            f"its reading was made for the titles {', '.join(reading.titles)[:200]}, but it has "
            f"{', '.join(table.header)[:200] or 'none'}.",
            Remedy("Delete or replace the saved reading.", "Choose “Start again” for this file."),
        )
    table = replace(table, saved=source.saved)
    return table.head(TOP) if top else table
