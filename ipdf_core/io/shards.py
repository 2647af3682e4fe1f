"""Parquet files that hold their recordings, as data sets on the Hugging Face hub do."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pyarrow as pa

from ipdf_core.common.errors import InputError
from ipdf_core.io.audio.reading import decodes
from ipdf_core.io.source import Source, is_file
from ipdf_core.io.tables.vocabulary import AUDIO, SPLITS, role_of

_BATCH = 16  # recordings that are held at one time
_LONGEST_NAME = 60  # characters, of up to four bytes each


def shards_in(source: Source) -> list[Source]:
    """The file if it is one, or those of a folder that has no recordings in files of their own."""
    if isinstance(source.content, bytes) or is_file(source.content):
        return [source] if _audio_column(source) else []
    found = []
    for file in source.content.rglob("[!.]*"):
        if re.search(AUDIO, file.name):
            return []
        found += [file] * (file.suffix == ".parquet" and file.is_file())
    return [shard for shard in map(Source.of, sorted(found)) if _audio_column(shard)]


def files_of(shards: Sequence[Source]) -> Iterator[tuple[str, bytes]]:
    """The name and bytes of each recording, and last those of one manifest for them all."""
    splits = [_split(shard) for shard in shards]
    parts, names, taken = [], list[str](), set[str]()
    for shard, split in zip(shards, splits, strict=True):
        column = _audio_column(shard)
        holder = column.removesuffix(".bytes")
        for batch in _batches(shard):
            rows = batch.select([c for c in batch.column_names if c.split(".")[0] != holder])
            parts.append(rows.to_pandas(integer_object_nulls=True))
            if all(splits) and len(set(splits)) > 1 and "split" not in map(role_of, parts[-1]):
                parts[-1]["split"] = split
            for row in batch.to_pylist():
                names.append(_name(row.get(f"{holder}.path"), len(names) + 1, taken))
                yield f"clips/{names[-1]}", row[column] or b""
    table = pd.concat(parts, ignore_index=True).assign(path=names)
    yield (
        "manifest.jsonl",
        table.to_json(orient="records", lines=True, default_handler=str).encode(),
    )


def _audio_column(source: Source) -> str:
    """The first whose bytes the decoder reads. Empty for any other file."""
    if source.head(4) != b"PAR1":
        return ""
    with suppress(InputError):  # the reader of tables says what is wrong
        top = next(_batches(source), pa.table({}))
        for name, cells in zip(top.column_names, top.columns, strict=True):
            binary = cells.type in (pa.binary(), pa.large_binary())
            if binary and any(decodes(io.BytesIO(cell or b"")) for cell in cells.to_pylist()):
                return name
    return ""


def _batches(source: Source) -> Iterator[pa.Table]:
    from ipdf_core.io.tables import parquet

    with parquet.opened(source) as content:
        yield from parquet.batches(content, _BATCH)


def _split(shard: Source) -> str:
    """From a name such as train-00000-of-00002.parquet, or test/0000.parquet."""
    words = re.split(r"[\W_]", " ".join(Path(shard.name).parts[-2:]).lower())
    return next((SPLITS[word] for word in reversed(words) if word in SPLITS), "")


def _name(stored: object, number: int, taken: set[str]) -> str:
    """The stored name, which may tell the session, made safe and distinct. Adds to `taken`."""
    name = re.sub(r"[^\w.-]", "_", str(stored or f"{number}.wav"))[-_LONGEST_NAME:].lstrip(".")
    while not name or name.casefold() in taken:
        name = f"{number}_{name}"
    taken.add(name.casefold())
    return name
