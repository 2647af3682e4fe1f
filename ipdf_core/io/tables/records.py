"""Tables in JSON and JSON lines, whose records name their own columns."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa

from ipdf_core.io.source import Source, check_size
from ipdf_core.io.tables.reading import Reading
from ipdf_core.io.tables.table import TOP, Table, check_shape

_BATCH = 20_000  # records that are held as Python objects at one time
_LONGEST_RECORD = 10**8  # characters
_GAP = re.compile(r"(?:[\s,]+|(?://|#).*)*+")  # between records, with any comments
_DECODER = json.JSONDecoder()


def read_json(source: Source, reading: Reading, top: bool) -> Table:
    """A record a line, or one document of records or columns. Nested keys are joined by dots."""
    try:
        records = _values(source)
        first = list(islice(records, 2))
        if len(first) > 1:
            records, unit, stored = chain(first, records), "line", "of JSON lines, read"
        else:
            records, unit, stored = enumerate(_within(first[0][1]), 1), "record", "of JSON, read"
        parts, lines = [], []
        records = islice(records, TOP if top else None)
        while batch := list(islice(records, _BATCH)):
            rows = [dict(_flat(record)) for _, record in batch]
            titles = dict.fromkeys(title for row in rows for title in row)
            lines += [line for line, _ in batch]
            check_shape(source.name, len(lines), len(titles))
            check_size(source.name, 4 * len(lines) * len(titles))
            parts.append(pa.table({t: [row.get(t, "") for row in rows] for t in titles}))
    except json.JSONDecodeError as error:
        cause = f"line {error.lineno} is not valid JSON ({error.msg.lower()}). Mend or remove it."
        raise source.error(cause) from error
    except (RecursionError, UnicodeError, OverflowError) as error:
        raise source.error("its JSON nests too deeply, or holds broken text.") from error
    return Table.of_named(source.name, parts, np.array(lines, np.uint32), reading, stored, unit)


def json_records(source: Source) -> Iterator[tuple[str, Any]]:
    """Each record whole, for files whose nesting matters, with what messages call its place."""
    try:
        for line, value in _values(source):
            if isinstance(value, list):
                yield from ((f"{source.name}, record {n}", each) for n, each in enumerate(value, 1))
            else:
                yield f"{source.name}, line {line}", value
    except (json.JSONDecodeError, RecursionError) as error:
        raise source.error(f"it is not valid JSON ({error}). Save it again.") from error


def first_record(source: Source) -> dict[str, Any]:
    """Of JSON lines or of a list, with no more read than that takes. Empty for any other file."""
    with source.decoded() as stream:
        text = _GAP.sub("", stream.read(4096), count=1).lstrip("[ \t\r\n")
        while text.startswith("{") and len(text) < _LONGEST_RECORD:
            with suppress(ValueError, RecursionError):
                return dict(_DECODER.raw_decode(text)[0])
            if not (more := stream.read(8 * len(text))):
                break
            text += more
    return {}


def _values(source: Source) -> Iterator[tuple[int, Any]]:
    """Each document of the file, with the line on which it starts."""
    text, line, counted, end = source.text(), 1, 0, 0
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        try:
            value, end = _DECODER.raw_decode(text, counted)
        except json.JSONDecodeError:
            raise
        except ValueError as error:
            raise source.error(f"line {line} has a number with too many digits.") from error
        yield line, value


def _within(document: Any) -> list[Any]:
    """The records of a list, of pandas' forms, or of an object that has one for each id."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    lists = [value for value in values if isinstance(value, list) and value]
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        rows = (row if isinstance(row, list) else [row] for row in document["data"])
        return [dict(zip(map(str, document["columns"]), row, strict=False)) for row in rows]
    if len(nested := [value for value in lists if isinstance(value[0], dict)]) == 1:
        return nested[0]
    if lists and len(lists) == len(values) and len(set(map(len, lists))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*lists, strict=True)]
    if not values or not all(isinstance(value, dict) for value in values):
        return [document]
    if all(map(str.isdigit, values[0])) and all(v.keys() == values[0].keys() for v in values):
        return [{title: cells[row] for title, cells in document.items()} for row in values[0]]
    return [{"id": name, **record} for name, record in document.items()]


def _flat(record: Any, prefix: str = "") -> Iterator[tuple[str, str]]:
    if not isinstance(record, dict):
        record = dict(enumerate(record if isinstance(record, list) else [record]))
    for key, value in record.items():
        while isinstance(value, list) and len(value) == 1:
            value = value[0]
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        elif isinstance(value, list) and list(map(type, value)) == [str, str]:  # a trial's two ids
            yield from ((f"{prefix}{key}.{side}", text) for side, text in enumerate(value, 1))
        else:
            yield f"{prefix}{key}", as_cell(value)


def as_cell(value: Any) -> str:
    """A list stays as its JSON."""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, list | dict):
        return json.dumps(value, default=str)
    return "" if value is None else str(value)
