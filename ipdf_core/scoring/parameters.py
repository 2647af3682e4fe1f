"""What is learnt on top of a reference, and all that comparisons and compensations read."""

import math
from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass, field, replace
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from ipdf_core.common.arrays import Array, blocks, numbers
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.parallel import in_threads
from ipdf_core.models.gmm import GMM
from ipdf_core.models.plda import Plda
from ipdf_core.models.reference import Reference
from ipdf_core.models.statistics import RowSource
from ipdf_core.models.ubm import Moments
from ipdf_core.scoring.scorer import Side
from ipdf_core.scoring.supervectors import Supervectors

SUBSPACES = ("nuisance", "speaker")
DIAGONALS = ("glds_diagonal", "gaussian_diagonal", "fisher_diagonal")

Learnt = TypeVar("Learnt", bound="Parameters")
_FLOOR = 0.01  # of the median, in the UBM's units


@dataclass(frozen=True, eq=False)
class Parameters(ABC):
    nuisance: Array | None = field(default=None, repr=False)  # U, (C D, rank), in feature units
    speaker: Array | None = field(default=None, repr=False)  # V, likewise
    relevance: float = 0.1
    _: KW_ONLY
    glds_diagonal: Array | None = field(default=None, repr=False)  # Gamma, (C, D)
    gaussian_diagonal: Array | None = field(default=None, repr=False)  # Upsilon, (C, D)
    fisher_diagonal: Array | None = field(default=None, repr=False)  # Phi, (C, D)
    plda: Plda | None = field(default=None, repr=False)  # one that Kaldi trained

    def __post_init__(self) -> None:
        check_setting("relevance factor", self.relevance)
        for name in SUBSPACES + DIAGONALS:
            if (values := getattr(self, name)) is not None:
                values = numbers(values, name).astype(np.float32, copy=False)
                object.__setattr__(self, name, self._checked(name, values))

    @property
    @abstractmethod
    def reference(self) -> Reference: ...

    @abstractmethod
    def supervectors(self, data: Any) -> Supervectors:
        """Utterances as the offsets and weights that systems compare."""

    def side(self, data: RowSource, speakers: Array | None = None) -> Side:
        """Utterances that are read and adapted a block at a time."""
        return Side(len(data), lambda rows: self.supervectors(data[rows]), speakers)

    @property
    def shape(self) -> tuple[int, int]:
        """(C, D) of an utterance's offsets."""
        parts, dimensions = self.reference.variances.shape
        return parts, dimensions

    @property
    def size(self) -> int:
        """C D, the length of a supervector."""
        return math.prod(self.shape)

    def _checked(self, name: str, values: Array) -> Array:
        if name in SUBSPACES:
            wanted, fits = f"({self.size}, rank)", values.ndim == 2 and len(values) == self.size
        else:
            wanted, fits = str(self.shape), values.shape == self.shape
        if not fits:
            raise InputError(
                f"{name} has shape {values.shape}, but {self.reference} needs {wanted}."
            )
        if not np.isfinite(values).all() or (name in DIAGONALS and (values <= 0).any()):
            kind = "positive" if name in DIAGONALS else "finite"
            raise InputError(f"{name} must hold only {kind} numbers.")
        return values


def check_setting(name: str, value: Any) -> None:
    if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
        raise InputError(f"The {name} must be 0 or more, not {value!r}.")


def rank(subspace: Array | None) -> int:
    return 0 if subspace is None else subspace.shape[1]


def adjusted(
    model: Learnt, relevance: float | None, nuisance_rank: int | None, speaker_rank: int | None
) -> Learnt:
    """The model at another relevance or lower ranks; None leaves a setting as it is."""
    changes: dict[str, Any] = {} if relevance is None else {"relevance": relevance}
    for name, wanted in zip(SUBSPACES, (nuisance_rank, speaker_rank), strict=True):
        subspace = getattr(model, name)
        if wanted is None or wanted == rank(subspace):
            continue
        if not 0 <= wanted <= rank(subspace):
            raise InputError(
                f"The {name} subspace has rank {rank(subspace)}, so rank {wanted} is not on offer.",
                Remedy(
                    f"Choose a lower one, or train with --{name}-rank {wanted}.",
                    "Choose a lower one, or train at that rank on the Data page.",
                ),
            )
        changes[name] = subspace[:, :wanted]
    return replace(model, **changes) if changes else model


def glds_diagonal(ubm: GMM, moments: Moments) -> Array:
    """Gamma, the mean of `(g (x - m))^2`, from moments under squared posteriors."""
    return _floored(moments.squares / moments.frames, ubm.variances)


def utterance_diagonals(model: Parameters, data: RowSource, rows: Array) -> tuple[Array, Array]:
    """Upsilon and Phi: the variances, over utterances, of `d` and of `lambda d / S`."""

    def moments(block: slice) -> Array:
        vectors = model.supervectors(data[rows[block]])
        both = [vectors.scaled(power) for power in (0, 1)]
        sums = [values.sum(axis=0, dtype=np.float64) for values in both]
        return np.array([sums, [np.square(v).sum(axis=0, dtype=np.float64) for v in both]])

    first, second = sum(in_threads(moments, blocks(len(rows), 64)), np.zeros((2, 2, model.size)))
    plain, weighted = (second / len(rows) - (first / len(rows)) ** 2).reshape(2, *model.shape)
    units = model.reference.variances
    return _floored(plain, units), _floored(weighted, units) / units**2


def _floored(values: Array, units: Array) -> Array:
    typical = np.median(values / units)
    return np.maximum(values, (_FLOOR * typical if typical > 1e-9 else 1) * units)
