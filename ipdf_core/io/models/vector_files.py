"""Write embeddings as other toolkits read them."""

import io
from collections.abc import Sequence
from pathlib import Path

import kaldiio
import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError


def check_vector_file(path: Path, ids: Sequence[str]) -> None:
    """Before the work, so that none is lost."""
    if path.suffix.lower() not in (".ark", ".npz") or path.is_dir():
        raise InputError(f"{path} must be a file whose name ends in .ark, for Kaldi, or .npz.")
    spaced = [name for name in ids if len(name.split()) != 1]
    if spaced and path.suffix.lower() == ".ark":
        raise InputError(f"Kaldi's ids have no spaces, and {spaced[0]!r} has. Write an .npz file.")


def vector_files(path: Path, ids: Sequence[str], vectors: Array) -> dict[Path, bytes]:
    """The content of an npz of `ids` and `vectors` (n, D), or of a Kaldi archive and its script."""
    content = io.BytesIO()
    if path.suffix.lower() == ".npz":
        np.savez(content, ids=np.array(ids), vectors=vectors)
        return {path: content.getvalue()}
    lines = []
    for name, vector in zip(ids, vectors, strict=True):
        lines.append(f"{name} {path.absolute()}:{content.tell() + len(name.encode()) + 1}\n")
        kaldiio.save_ark(content, {name: vector})
    return {path: content.getvalue(), path.with_suffix(".scp"): "".join(lines).encode()}
