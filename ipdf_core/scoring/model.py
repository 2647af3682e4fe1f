"""A UBM with everything learnt on top of it."""

import math
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

import numpy as np

from ipdf_core.arrays import Array
from ipdf_core.errors import InputError
from ipdf_core.models.gmm import GMM
from ipdf_core.models.statistics import Statistics
from ipdf_core.scoring.supervectors import Supervectors, adapt

SUBSPACES = ("nuisance", "speaker")
DIAGONALS = ("glds_diagonal", "gaussian_diagonal", "fisher_diagonal")


@dataclass(frozen=True, eq=False)
class Model:
    ubm: GMM
    nuisance: Array | None = field(default=None, repr=False)  # U, (C D, rank), in feature units
    speaker: Array | None = field(default=None, repr=False)  # V, likewise
    relevance: float = 0.1
    _: KW_ONLY
    glds_diagonal: Array | None = field(default=None, repr=False)  # Gamma, (C, D)
    gaussian_diagonal: Array | None = field(default=None, repr=False)  # Upsilon, (C, D)
    fisher_diagonal: Array | None = field(default=None, repr=False)  # Phi, (C, D)
    _fits: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        if not 0 <= self.relevance < math.inf:
            raise InputError(f"The relevance factor must be 0 or more, not {self.relevance}.")
        for name in SUBSPACES + DIAGONALS:
            if (values := getattr(self, name)) is not None:
                object.__setattr__(self, name, self._checked(name, np.asarray(values, np.float32)))

    def score(
        self,
        system: str,
        enroll: Statistics,
        test: Statistics,
        *,
        ridge: float = 0.0,
        background: Statistics | None = None,
    ) -> Array:
        """Raw scores, (n_enroll, n_test), of a system such as "gm/nap/nap".

        `ridge` regularises the compensation's fit; at 1 it gives the MAP estimate. An SVM needs
        the `background` utterances of other speakers.
        """
        from ipdf_core.scoring.catalogue import build_scorer
        from ipdf_core.scoring.scorer import Side, score_matrix

        others = None if background is None else self._adapt(background)
        return score_matrix(
            build_scorer(system, self, ridge, others),
            Side(len(enroll), lambda rows: self._adapt(enroll[rows])),
            Side(len(test), lambda rows: self._adapt(test[rows])),
        )

    def _adapt(self, statistics: Statistics) -> Supervectors:
        return adapt(self.ubm, statistics, self.relevance)

    def _checked(self, name: str, values: Array) -> Array:
        components, dimensions = self.ubm.means.shape
        if name in SUBSPACES:
            wanted = f"({components * dimensions}, rank)"
            fits = values.ndim == 2 and len(values) == components * dimensions
        else:
            wanted = f"({components}, {dimensions})"
            fits = values.shape == (components, dimensions)
        if not fits:
            raise InputError(
                f"{name} has shape {values.shape}, but a UBM of {components} components x "
                f"{dimensions} dimensions needs {wanted}."
            )
        if not np.isfinite(values).all() or (name in DIAGONALS and (values <= 0).any()):
            kind = "positive" if name in DIAGONALS else "finite"
            raise InputError(f"{name} must hold only {kind} numbers.")
        return values


def rank(subspace: Array | None) -> int:
    return 0 if subspace is None else subspace.shape[1]


def adjusted(
    model: Model, relevance: float | None, nuisance_rank: int | None, speaker_rank: int | None
) -> Model:
    """The model at another relevance or lower ranks; None leaves a setting as it is."""
    changes: dict[str, Any] = {} if relevance is None else {"relevance": relevance}
    for name, wanted in zip(SUBSPACES, (nuisance_rank, speaker_rank), strict=True):
        subspace = getattr(model, name)
        if wanted is None or wanted == rank(subspace):
            continue
        if not 0 <= wanted <= rank(subspace):
            raise InputError(
                f"The {name} subspace has rank {rank(subspace)}, so rank {wanted} is not on "
                f"offer. Choose a lower one, or train with --{name}-rank {wanted}."
            )
        changes[name] = subspace[:, :wanted]
    return replace(model, **changes) if changes else model
