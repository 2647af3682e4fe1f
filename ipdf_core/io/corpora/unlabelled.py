"""Recordings whose speakers need not be known."""

from pathlib import Path

import pandas as pd

from ipdf_core.io.corpora.corpus import Corpus, is_manifest, read_corpus
from ipdf_core.io.corpora.folders import is_recording


def read_recordings(path: Path) -> Corpus:
    """A corpus; or one audio file, or a flat folder of them, with each file's name as its id."""
    entries = sorted(path.iterdir()) if path.is_dir() else [path]
    entries = [entry for entry in entries if not entry.name.startswith(".")]
    files = [entry for entry in entries if entry.is_file() and is_recording(entry)]
    if not files or any(e.is_dir() or e.name == "wav.scp" or is_manifest(e) for e in entries):
        return read_corpus(path)
    ids = [file.stem for file in files]
    if len(set(ids)) < len(ids):
        ids = [file.name for file in files]
    table = pd.DataFrame({"id": ids, "path": [str(file) for file in files]})
    return Corpus(table.assign(id=table["id"].str.replace(r"\s", "_", regex=True)))
