"""Entries that the back end computes from a user's embeddings."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ipdf_core.io.embeddings.back_end import BackEnd
from ipdf_core.io.source import Source
from ipdf_core.study.entries import Entry, Origin, from_lists


def from_embeddings(scores: pd.DataFrame, steps: BackEnd, inputs: Sequence[Source]) -> Entry:
    """Of labelled trials. `inputs` are the files as they were given, the embeddings first."""
    (entry,) = from_lists([scores.dropna(subset="label")])
    name = f"{Path(inputs[0].name).stem}: {steps.description}"
    files = ", ".join(dict.fromkeys(file.name for file in inputs))
    on_disk = [file for file in inputs if isinstance(file.content, bytes) or file.content.is_file()]
    origin = Origin(
        [f"{len(entry.result.table):,} trials, scored by {steps.description}, from {files}."],
        {f"{name}: {file.name}": f"SHA-256 {file.sha256()}" for file in on_disk},
    )
    return Entry(replace(entry.result, name=name, warnings=tuple(scores.attrs["warnings"])), origin)
