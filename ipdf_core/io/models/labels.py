"""The speakers of features or embeddings: by id, or in the order of a matrix's rows."""

from dataclasses import dataclass, replace

import pandas as pd
import pyarrow as pa

from ipdf_core.common.errors import InputError
from ipdf_core.io.containers import is_container, read_arrays, strings
from ipdf_core.io.models.text import is_table
from ipdf_core.io.source import Source
from ipdf_core.io.tables import manifest
from ipdf_core.io.tables.loading import read_table
from ipdf_core.io.tables.rules import propose
from ipdf_core.io.tables.vocabulary import IGNORE, UTTERANCE_TITLES


@dataclass(frozen=True, eq=False)
class Labels:
    name: str
    table: pd.DataFrame  # `id` and `speaker`, and whatever else a manifest may have
    warnings: list[str]

    def of_rows(self, stack: str, rows: int) -> list[str]:
        """The ids of a matrix that has none: nothing but their order can tie the two."""
        if rows != len(self.table):
            raise InputError(
                f"{stack} has {rows:,} rows and no ids, but {self.name} labels "
                f"{len(self.table):,}. Give a line for each row, in order, or save its ids too: "
                "numpy.savez(FILE, vectors=..., ids=...)."
            )
        self.warnings.append(f"{stack} has no ids, so its rows take {self.name}'s lines in order.")
        return self.table["id"].tolist()


def read_speakers(source: Source) -> Labels:
    """A table of ids and speakers; or, for a matrix's rows, a table or an array of speakers."""
    if is_container(source) and not is_table(source):
        arrays = [array for array in read_arrays(source).values() if array.ndim]
        if len(arrays) != 1 or not 0 < arrays[0].size == max(arrays[0].shape):
            raise source.error("it is not one list of speakers. Give a table of id and speaker.")
        speakers = strings(arrays[0])
        frame = pd.DataFrame({"id": _row_ids(len(speakers)), "speaker": speakers})
        return Labels(source.name, frame, [])
    table = read_table(source, UTTERANCE_TITLES)
    names = list(propose(table, "labels").columns)
    if len(names) == 1 and names[0] not in ("id", "path"):
        names = ["speaker"]
        if len(table.columns[0].unique()) == len(table):
            raise source.error("it has one column, and no speaker twice. Give id and speaker.")
    if {"speaker", "label"} & set(names) and not {"id", "path"} & set(names):
        columns = [*table.columns, pa.chunked_array([_row_ids(len(table))])]
        header = (*table.header, IGNORE) if table.header else ()
        reading = replace(table.reading, columns=[*names, "id"])
        table = replace(table, columns=columns, header=header, reading=reading)
    frame, warnings = manifest.utterances(table, "labels")
    manifest.check_ids(frame, table)
    return Labels(source.name, frame, warnings)


def _row_ids(rows: int) -> list[str]:
    return [f"row-{row}" for row in range(rows)]
