"""The two kinds of model, ready to score: one of a UBM's statistics, and one of vectors."""

from dataclasses import dataclass
from typing import Any

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.models.gmm import GMM
from ipdf_core.models.statistics import Statistics
from ipdf_core.models.vectors import Origin, Vectors
from ipdf_core.scoring.method import Context, needs_workspace
from ipdf_core.scoring.parameters import DIAGONALS, SUBSPACES, Parameters, adjusted, rank
from ipdf_core.scoring.scorer import score_matrix
from ipdf_core.scoring.supervectors import Supervectors, adapt, as_offsets
from ipdf_core.scoring.system import System

__all__ = ["DIAGONALS", "SUBSPACES", "AnyModel", "Model", "VectorModel", "rank"]


@dataclass(frozen=True, eq=False)
class _Scoring(Parameters):
    def score(
        self,
        system: System | str,
        enroll: Any,
        test: Any,
        *,
        ridge: float = 0.0,
        background: Any = None,
    ) -> Array:
        """Raw scores, (n_enroll, n_test), of a system such as "gm/nap/nap" or "power/fa/fa,a=1".

        `enroll` and `test` are `Statistics`, or (n, D) arrays for a model of vectors. `ridge`
        regularises the compensation's fit; at 1 it gives the MAP estimate. An SVM needs the
        `background` utterances of other speakers.
        """
        system = system if isinstance(system, System) else System.parse(system)
        if system.on or system.top or system.norm not in (None, "none"):
            raise needs_workspace(system.text())
        model = adjusted(self, system.relevance, system.nuisance_rank, system.speaker_rank)
        others = None if background is None else model.supervectors(self._data(background))
        scorer = system.method.build(Context(model, system.ridge or ridge, others))
        return score_matrix(scorer, model.side(self._data(enroll)), model.side(self._data(test)))

    def _data(self, given: Any) -> Any:
        raise NotImplementedError


# A dataclass takes its fields from its last base first, so these two give the first argument.
@dataclass(frozen=True, eq=False)
class _OfStatistics:
    ubm: GMM


@dataclass(frozen=True, eq=False)
class _OfVectors:
    dimensions: int


@dataclass(frozen=True, eq=False)
class Model(_Scoring, _OfStatistics):
    """A universal background model (UBM) with everything learnt on top of it.

    `ubm` is a `GMM` of C components in D dimensions. `nuisance` (U) spans how one speaker's
    sessions differ, and `speaker` (V) how speakers do. Each is (C D, rank), in feature units, one
    component's rows after another. Every compensation but "none" needs U; "jfa" and "oblique"
    also need V. `relevance` is how many frames it takes to move a mean half way from the UBM's.
    The three diagonals, (C, D), serve the comparisons of those names.

        model = Model(ubm, nuisance=U)
        scores = model.score("gm/nap/nap", ubm.statistics(enroll), ubm.statistics(test))

    `Workspace.model` gives a trained one.
    """

    def __post_init__(self) -> None:
        if not isinstance(self.ubm, GMM):
            raise InputError(
                f"A Model is built on a GMM, not on a {type(self.ubm).__name__}. Read one from a "
                "file with load_gmm."
            )
        super().__post_init__()

    @property
    def reference(self) -> GMM:
        return self.ubm

    def supervectors(self, data: Statistics) -> Supervectors:
        return adapt(self.ubm, data, self.relevance)

    def _data(self, given: Any) -> Statistics:
        if not isinstance(given, Statistics):
            raise InputError(
                f"A Model scores Statistics, not a {type(given).__name__}. Collect them from "
                "frames with model.ubm.statistics(utterances)."
            )
        return given


@dataclass(frozen=True, eq=False)
class VectorModel(_Scoring, _OfVectors):
    """U and V, each (D, rank), of fixed-length vectors. It scores as a `Model` does."""

    relevance: float = 0.0

    @property
    def reference(self) -> Origin:
        return Origin(self.dimensions)

    @property
    def ubm(self) -> GMM:
        raise InputError(
            "This needs a UBM, and vectors have none. Use a workspace that was trained on "
            "recordings or features."
        )

    def supervectors(self, data: Vectors) -> Supervectors:
        return as_offsets(self.reference, data, self.relevance)

    def _data(self, given: Any) -> Vectors:
        return given if isinstance(given, Vectors) else Vectors.of(given)


AnyModel = Model | VectorModel
