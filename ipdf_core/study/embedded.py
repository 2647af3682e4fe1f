"""Entries that the back end computes from a user's embeddings."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ipdf_core.io.source import Source
from ipdf_core.study.entries import Entry, Origin, from_lists
from ipdf_core.workspace.backend.recipe import Recipe
from ipdf_core.workspace.backend.scoring import EmbeddingScores


def from_embeddings(scores: EmbeddingScores, recipe: Recipe, inputs: Sequence[Source]) -> Entry:
    """Of labelled trials. `inputs` are the files as they were given, the embeddings first."""
    (entry,) = from_lists([scores.table.dropna(subset="label")])
    name = f"{Path(inputs[0].name).stem}: {recipe.description}"
    files = ", ".join(dict.fromkeys(file.name for file in inputs))
    on_disk = [file for file in inputs if isinstance(file.content, bytes) or file.content.is_file()]
    origin = Origin(
        [f"{len(entry.result.table):,} trials, scored by {recipe.description}, from {files}."],
        {f"{name}: {file.name}": f"SHA-256 {file.sha256()}" for file in on_disk},
    )
    return Entry(replace(entry.result, name=name, warnings=scores.warnings), origin)
