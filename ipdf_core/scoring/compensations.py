"""The compensations: each is one least-squares fit, and a choice of what to keep."""

from dataclasses import dataclass

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.scoring.comparisons import UBM_METRIC, UTTERANCE_METRIC, Comparison, Metric
from ipdf_core.scoring.parameters import Parameters, check_setting, rank
from ipdf_core.scoring.projection import Fit, Projection
from ipdf_core.scoring.supervectors import Supervectors


@dataclass(frozen=True)
class Compensation:
    subspaces: tuple[str, ...]  # the model's subspaces that are fitted together, U first
    metric: Metric | None  # None is the comparison's own
    formula: str  # LaTeX
    sentence: str
    keeps_speaker: bool = False  # the result is V b, not d - U a
    title: str = ""  # a plain name, to stand beside its code


COMPENSATIONS = {
    "none": Compensation(
        (), UBM_METRIC, r"d", "Leaves the supervector as it is.", title="no compensation"
    ),
    "nap": Compensation(
        ("nuisance",),
        UBM_METRIC,
        r"d - U\hat a,\quad \hat a = \arg\min_a \lVert d - Ua \rVert_{w\Sigma^{-1}}",
        "Removes the nuisance directions under one fixed metric, the UBM's.",
        title="nuisance projection",
    ),
    "fa": Compensation(
        ("nuisance",),
        UTTERANCE_METRIC,
        r"d - U\hat a,\quad \hat a = \arg\min_a \lVert d - Ua \rVert_{\lambda\Sigma^{-1}}",
        "Removes the nuisance directions under the utterance's own metric.",
        title="factor analysis",
    ),
    "matched": Compensation(
        ("nuisance",),
        None,
        r"d - U\hat a,\quad \hat a = \arg\min_a \lVert d - Ua \rVert_{\text{comparison}}",
        "Removes the nuisance directions under the metric that the comparison uses.",
        title="matched projection",
    ),
    "jfa": Compensation(
        ("nuisance", "speaker"),
        UTTERANCE_METRIC,
        r"V\hat b,\quad \hat a, \hat b = \arg\min \lVert d - Ua - Vb \rVert_{\lambda\Sigma^{-1}}",
        "Fits nuisance and speaker directions together, and keeps only the speaker part.",
        keeps_speaker=True,
        title="joint factor analysis",
    ),
    "oblique": Compensation(
        ("nuisance", "speaker"),
        UTTERANCE_METRIC,
        r"d - U\hat a,\quad \hat a, \hat b = \arg\min \lVert d - Ua - Vb "
        r"\rVert_{\lambda\Sigma^{-1}}",
        "Fits nuisance and speaker directions together, and removes only the nuisance part.",
        title="oblique projection",
    ),
}


def plainest(name: str, comparison: Comparison) -> str:
    """The first compensation that does what `name` does, under this comparison."""

    def effect(each: Compensation) -> tuple[object, ...]:
        return each.subspaces, each.metric or comparison.metric, each.keeps_speaker

    return next(
        k for k, each in COMPENSATIONS.items() if effect(each) == effect(COMPENSATIONS[name])
    )


def within_v(comparison: Comparison, enroll: str, test: str, cosine: bool) -> list[int | None]:
    """For each product of the comparison, the side (0 or 1) that can stay within V, or None.

    This is JFA's shortcut: an unweighted V b stays as b, and the other side is taken into V.
    """
    alike = comparison.is_kernel and enroll == test  # one point then serves both sides, or an SVM
    in_v = [COMPENSATIONS[side].keeps_speaker and not (cosine or alike) for side in (enroll, test)]
    return [
        next((side for side in (0, 1) if in_v[side] and not powers[side]), None)
        for powers in comparison.powers
    ]


class Compensator:
    """A compensation made ready for one model and comparison."""

    def __init__(
        self, name: str, model: Parameters, comparison: Comparison, ridge: float = 0.0
    ) -> None:
        check_setting("ridge", ridge)
        self.definition = COMPENSATIONS[name]
        for subspace in self.definition.subspaces:
            if getattr(model, subspace) is None:
                raise InputError(f"The {name} compensation needs a model with {subspace}=.")
        self._ridge = ridge
        self._split = rank(model.nuisance)
        self._fit = _projection(
            model, self.definition.subspaces, self.definition.metric or comparison.metric
        )
        kept = self.definition.keeps_speaker
        self._used = slice(self._split, None) if kept else slice(self._split)  # V b, or U a
        self.rank = len(self._fit.rows[self._used])

    @property
    def fits(self) -> list[Fit]:
        return [(self._fit, self._ridge)] if self.definition.subspaces else []

    @property
    def speaker_basis(self) -> Array:
        """V, (C D, rank)."""
        return self._fit.basis[:, self._split :]

    def coordinates(self, vectors: Supervectors) -> Array:
        """In the subspaces that are fitted, U first: (n, their ranks together)."""
        return self._fit.coordinates(vectors, self._ridge)

    def factors(self, vectors: Supervectors) -> tuple[Array, Array]:
        """The coordinates in U (n, rank) and in V (n, rank); rank 0 where one is not fitted."""
        both = self.coordinates(vectors)
        return both[:, : self._split], both[:, self._split :]

    def __call__(self, vectors: Supervectors) -> Supervectors:
        return self.applied(vectors, self.coordinates(vectors))

    def applied(
        self, vectors: Supervectors, coordinates: Array, room: Array | None = None
    ) -> Supervectors:
        """Given their `coordinates`. New offsets go into `room`, (n, C D), if there is one."""
        if not self.definition.subspaces:
            return vectors
        part = np.matmul(coordinates[:, self._used], self._fit.rows[self._used], out=room)
        kept = self.definition.keeps_speaker
        return vectors.with_offsets(part if kept else np.subtract(vectors.flat, part, out=part))


def _projection(model: Parameters, subspaces: tuple[str, ...], metric: Metric) -> Projection:
    """Systems and sides share their fits, wherever their metrics have the same numbers."""
    diagonal = metric.diagonal(model).astype(np.float64)
    return _shared_projection(model, subspaces, metric.power, diagonal.tobytes())


@memoised(16)  # the built-in systems need seven, but a plane of powers has no end of them
def _shared_projection(
    model: Parameters, subspaces: tuple[str, ...], power: float, numbers: bytes
) -> Projection:
    reference, diagonal = model.reference, np.frombuffer(numbers).reshape(model.shape)
    # On the scale of w / S, so that a ridge of 1 means the same under every metric.
    size = (reference.weights[:, None] ** power * diagonal * reference.variances).sum()
    columns = [np.empty((model.size, 0), np.float32), *(getattr(model, s) for s in subspaces)]
    return Projection(np.hstack(columns), diagonal * model.shape[1] / size, power)
