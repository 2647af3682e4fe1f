"""The three files of a Kaldi recipe's back end: mean.vec, transform.mat and plda."""

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import Remedy
from ipdf_core.io.containers import numeric
from ipdf_core.io.models import kaldi
from ipdf_core.io.models.mixtures import named_arrays
from ipdf_core.io.source import Source
from ipdf_core.models.plda import Plda


def read_transform(source: Source, dimensions: int) -> tuple[Array, Array]:
    """The matrix (D, R) and offset (R,) of `x @ matrix + offset`.

    As for Kaldi's transform-vec, the file has a row for each output, and may have the offset as
    an extra last column.
    """
    matrices = [array for array in named_arrays(source).values() if array.ndim == 2]
    if len(matrices) != 1:
        raise source.error("no single matrix was found. Give Kaldi's transform.mat, or a .npy.")
    rows = numeric(matrices[0], "values", source).astype(float)
    if not len(rows) or rows.shape[1] - dimensions not in (0, 1):
        raise source.error(
            f"it has shape {rows.shape}, but the embeddings have {dimensions} dimensions. Give the "
            f"transform that was trained on them, with {dimensions} or {dimensions + 1} columns."
        )
    return rows[:, :dimensions].T, rows[:, dimensions:].sum(axis=1)


def read_plda(source: Source, dimensions: int) -> Plda:
    """What ivector-compute-plda writes, in text or binary."""
    parts = kaldi.read_untagged(source, "Plda", ("the mean", "the transform", "the variances"))
    mean, transform, between = (numeric(part, "values", source).astype(float) for part in parts)
    if not transform.shape == mean.shape * 2 == between.shape * 2 or np.any(between < 0):
        raise source.error("its arrays do not make a PLDA model. Write the file again.")
    if len(mean) != dimensions:
        raise source.error(
            f"this PLDA is for {len(mean)} dimensions, but the vectors have {dimensions}.",
            Remedy("Give its own transform.mat with --lda-file.", "Add its own transform.mat."),
        )
    return Plda(mean, transform.T, between)
