"""Other toolkits' mixtures and subspaces, recognised by the arrays that a file holds."""

import re
from pathlib import Path

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.io.containers import is_container, numeric, read_arrays
from ipdf_core.io.models import kaldi
from ipdf_core.io.source import Source, SourceLike
from ipdf_core.models.gmm import GMM

_PARTS = ("weights", "means", "variances")
_LETTERS = {
    **dict.fromkeys(("u", "nuisance", "fa/g"), "U"),
    **dict.fromkeys(("v", "speaker", "fa/f"), "V"),
}


def load_gmm(path: SourceLike) -> GMM:
    """A diagonal GMM: from a workspace, an npz, Kaldi, SIDEKIT, bob or the MSR Identity Toolbox."""
    source = Source.of(path)
    with np.errstate(all="ignore"):  # a zero precision is reported below
        weights, means, variances = (
            numeric(array, part, source).astype(float)
            for part, array in zip(_PARTS, _mixture(named_arrays(source), source), strict=True)
        )
    weights = weights.ravel()
    if means.ndim != 2 or means.shape != variances.shape or len(weights) != len(means):
        raise source.error(
            f"it has {len(weights)} weights, means of shape {means.shape} and variances of shape "
            f"{variances.shape}. A diagonal GMM has (C,), (C, D) and (C, D)."
        )
    if (variances <= 0).any() or (weights < 0).any() or abs(weights.sum() - 1) > 1e-2:
        raise source.error(
            "its variances must be positive and its weights must add up to 1. "
            "Check that they were not saved as logarithms."
        )
    return GMM(weights / weights.sum(), means, variances)


def load_subspace(path: SourceLike, ubm: GMM, letter: str) -> Array:
    """U or V, (C*D, rank), from a file with one matrix or with a matrix named `letter`."""
    source = Source.of(path)
    stored = named_arrays(source)
    arrays = {name: array for name, array in stored.items() if array.ndim >= 2}
    letters = {name: _LETTERS.get(name, _LETTERS.get(_leaf(name).lower())) for name in arrays}
    named, unnamed = ([arrays[n] for n in arrays if letters[n] == own] for own in (letter, None))
    if len(found := named or (unnamed if len(arrays) == 1 else [])) != 1:
        raise source.error(f"no single matrix {letter} was found. Save it alone, as .npy.")
    matrix, (components, dimensions) = numeric(found[0], "values", source), ubm.means.shape
    size = components * dimensions
    if matrix.ndim == 3 and matrix.shape[:2] == ubm.means.shape:
        matrix = matrix.reshape(size, -1)
    if matrix.ndim != 2 or size not in matrix.shape or not matrix.size:
        raise source.error(
            f"{letter} has shape {matrix.shape}, but the UBM has {components} x {dimensions} = "
            f"{size} values. Give the subspace that was trained with this UBM."
        )
    matrix = (matrix if len(matrix) == size else matrix.T).astype(float)
    # SIDEKIT's total_variability works on whitened statistics, and then leaves sigma at zero.
    whitened = "fa/sigma" in stored and not numeric(stored["fa/sigma"], "values", source).any()
    return matrix * np.sqrt(ubm.variances).reshape(-1, 1) if whitened else matrix


def named_arrays(source: Source) -> dict[str, Array]:
    if isinstance(source.content, Path) and source.content.is_dir():
        folder = source.content / "model" if (source.content / "model").is_dir() else source.content
        files = sorted(folder.glob("*.npy"))
        return {file.stem: read_arrays(Source.of(file))["array"] for file in files}
    return read_arrays(source) if is_container(source) else kaldi.read_object(source)


def _leaf(name: str) -> str:
    return name.rpartition("/")[2]


def _mixture(arrays: dict[str, Array], source: Source) -> tuple[Array, Array, Array]:
    """Weights, means and variances, whatever the toolkit calls them and however it stores them."""
    own = {_leaf(name).lower(): array for name, array in arrays.items()}
    if sum(_leaf(name).lower() in ("w", "weights", "m_weights") for name in arrays) > 1:
        raise source.error("it holds several models. Save one by itself.")
    try:
        if own.keys() >= set(_PARTS):  # ours, and bob
            return own["weights"], own["means"], own["variances"]
        if own.keys() >= {"weights", "means_invvars", "inv_vars"}:  # Kaldi
            return own["weights"], own["means_invvars"] / own["inv_vars"], 1 / own["inv_vars"]
        if own.keys() >= {"w", "mu", "invcov"}:  # SIDEKIT
            return own["w"], own["mu"], 1 / own["invcov"]
        if own.keys() >= {"w", "mu", "sigma"}:  # MSR: (D, C), and sigma is the variance
            return own["w"], own["mu"].T, own["sigma"].T
        if own.keys() >= {"m_weights", "m_mean"}:  # legacy bob: a group for each Gaussian
            return own["m_weights"], _stack(arrays, "m_mean"), _stack(arrays, "m_variance")
    except (ValueError, TypeError) as error:
        raise source.error("its arrays do not fit together. Export the model again.") from error
    raise source.error(
        f"no GMM was found{' among ' + ', '.join(list(arrays)[:8]) if arrays else ''}. Give a "
        "workspace, a Kaldi, SIDEKIT, bob or MSR model, or an npz of weights, means and variances."
    )


def _stack(arrays: dict[str, Array], part: str) -> Array:
    pattern = re.compile(rf"(?:.*/)?m_gaussians(\d+)/{part}")
    rows = {int(m[1]): array for name, array in arrays.items() if (m := pattern.fullmatch(name))}
    return np.stack([rows[number] for number in sorted(rows)])
