"""Utterances as points, under a comparison's metric and after a compensation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.models import layouts
from ipdf_core.scoring.catalogue import build_ipdf
from ipdf_core.scoring.comparisons import UBM_METRIC
from ipdf_core.scoring.model import AnyModel, rank
from ipdf_core.scoring.projection import Projection
from ipdf_core.scoring.supervectors import Supervectors
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.scoring.trials.splits import evenly, grouped, rows_of

AXES = 3
_LDA_SPEAKERS, _LDA_EACH = 100, 5
_ROUNDING = 1e-3  # of the coordinates before compensation


@dataclass(frozen=True, eq=False)
class Picture:
    coordinates: Array  # (n, axes)
    shown: tuple[float, float]  # the variance within and between speakers, in these axes
    whole: tuple[float, float]  # and in all dimensions
    supervised: bool  # the axes were fitted to these very speakers

    def between(self, groups: Sequence[str]) -> float:
        """The share of the variance on show that lies between the groups' means; NaN for none."""
        return share(*layouts.variances(self.coordinates, np.array(groups, object)))


def share(within: float, between: float) -> float:
    return between / (within + between) if within + between else np.nan


class Space:
    """Some rows of a representation. It holds their supervectors, so keep only its results."""

    def __init__(
        self, representation: Representation, rows: Array, comparison: str, compensation: str
    ):
        name = f"{comparison}/{compensation}/{compensation}"
        self._representation, self._rows = representation, rows
        self._model = representation.model_for(System(name))
        self._ipdf = build_ipdf(name, self._model)
        self._vectors = representation.supervectors(self._model, rows)
        self._speakers = self._speakers_of(rows)

    def picture(self, view: str, axes: int) -> Picture:
        """Axes that the data cannot fill are zero."""
        points = self._points(self._vectors)
        found = LAYOUTS[view].lay_out(self, points, axes)[:, :axes].astype(np.float64)
        coordinates = np.pad(found, ((0, 0), (0, axes - found.shape[1])))
        return Picture(
            coordinates,
            layouts.variances(coordinates, self._speakers),
            layouts.variances(points, self._speakers),
            LAYOUTS[view].uses_labels
            and bool({*self._speakers_of(self._lda_rows())} & {*self._speakers}),
        )

    def scores(self) -> Array:
        """Raw, (n, n)."""
        return self._ipdf.left(self._vectors) @ self._ipdf.right(self._vectors).T

    def _points(self, vectors: Supervectors) -> Array:
        return self._ipdf.points(self._ipdf.compensate_enroll(vectors))

    def _speakers_of(self, rows: Array) -> Array:
        return self._representation.utterances["speaker"].iloc[rows].to_numpy(object)

    def _pca(self, points: Array, axes: int) -> Array:
        return layouts.principal_axes(points, axes)(points)

    def _tsne(self, points: Array, axes: int) -> Array:
        return layouts.neighbour_embedding(points, axes)

    def _lda(self, points: Array, axes: int) -> Array:
        rows = self._lda_rows()
        training = self._points(self._representation.supervectors(self._model, rows))
        return layouts.discriminant_axes(training, self._speakers_of(rows), axes)(points)

    def _lda_rows(self) -> Array:
        """Of training speakers with several utterances; with too few, the rows on show."""
        table = self._representation.utterances
        groups = [rows for rows in grouped(table, rows_of(table, "train")) if len(rows) > 1]
        if len(groups) <= AXES:
            return self._rows
        groups.sort(key=len, reverse=True)
        return np.concatenate([evenly(rows, _LDA_EACH) for rows in groups[:_LDA_SPEAKERS]])

    def _in_u(self, points: Array, axes: int) -> Array:
        return self._coordinates(self._model.nuisance, "U")

    def _in_v(self, points: Array, axes: int) -> Array:
        return self._coordinates(self._model.speaker, "V")

    def _coordinates(self, basis: Array | None, name: str) -> Array:
        if basis is None or not rank(basis):
            raise InputError(f"This workspace has no {name}. Choose another view.")
        metric = self._ipdf.comparison.metric
        fit = Projection(basis, metric.diagonal(self._model), metric.power)
        before = fit.coordinates(self._vectors)
        after = fit.coordinates(self._ipdf.compensate_enroll(self._vectors))
        # What is left of a removed direction is rounding, which must not pass for structure.
        return after * (np.abs(after).max(axis=0) > _ROUNDING * np.abs(before).max(axis=0))


@dataclass(frozen=True)
class Layout:
    lay_out: Callable[[Space, Array, int], Array]
    axis: str  # an axis's title, less its number
    title: str  # in plain words
    formula: str  # LaTeX
    sentence: str
    same_axes: bool = False  # before and after compensation
    uses_labels: bool = False


LAYOUTS = {
    "PCA": Layout(
        Space._pca,
        "Principal axis",
        "widest spread",
        r"\max_{\lVert v \rVert = 1} v^\top (S_b + S_w)\, v",
        "The directions in which these points vary most. It uses no labels.",
    ),
    "LDA": Layout(
        Space._lda,
        "Discriminant",
        "speakers apart",
        r"\max_v\; v^\top S_b\, v \,/\, v^\top S_w\, v",
        "The directions that best tell the training speakers apart.",
        uses_labels=True,
    ),
    "t-SNE": Layout(
        Space._tsne,
        "t-SNE axis",
        "neighbours",
        r"\min \mathrm{KL}(P \,\Vert\, Q)",
        "Keeps neighbours together. The sizes of groups and the gaps between them mean little.",
    ),
    "U": Layout(
        Space._in_u,
        "Nuisance factor",
        "nuisance subspace",
        r"\arg\min_a \lVert d - Ua \rVert",
        "The first coordinates in the nuisance subspace, which compensation empties.",
        same_axes=True,
    ),
    "V": Layout(
        Space._in_v,
        "Speaker factor",
        "speaker subspace",
        r"\arg\min_b \lVert d - Vb \rVert",
        "The first coordinates in the speaker subspace.",
        same_axes=True,
    ),
}


def facing(coordinates: Array, reference: Array) -> Array:
    """An axis's sign is arbitrary: take the one that agrees with `reference`. Both (n, axes)."""
    agreement = ((coordinates - coordinates.mean(axis=0)) * reference).sum(axis=0)
    return coordinates * np.where(agreement < 0, -1, 1)


@memoised()
def spectra(model: AnyModel) -> dict[str, Array]:
    """The variance along each principal direction of U and V, under the UBM's metric."""
    scale = np.sqrt(UBM_METRIC.diagonal(model)).reshape(-1, 1)
    return {
        name: np.linalg.eigvalsh((basis * scale).T @ (basis * scale))[::-1]
        for name, basis in (("U", model.nuisance), ("V", model.speaker))
        if basis is not None and rank(basis)
    }


def nearest(scores: Array, position: int, count: int) -> Array:
    """The positions of the others that score highest against one; `scores` is (n, n)."""
    order = np.argsort(-scores[position], kind="stable")
    return order[order != position][:count]
