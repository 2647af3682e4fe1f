"""Floating-point additions and multiplications, counted from shapes as the scorers do the work."""

from collections.abc import Iterable
from typing import NamedTuple

from ipdf_core.scoring.comparisons import Comparison
from ipdf_core.scoring.compensations import COMPENSATIONS, within_v
from ipdf_core.scoring.parameters import Parameters, rank


class Operations(NamedTuple):
    enroll: float  # for each enrolment utterance
    test: float  # for each test utterance
    trial: float


def of_ipdf(
    model: Parameters, comparison: Comparison, enroll: str, test: str, cosine: bool
) -> Operations:
    size, v, inner = model.size, rank(model.speaker), within_v(comparison, enroll, test, cosine)
    full = inner.count(None)

    def of_side(side: int, compensation: str) -> float:
        into_v = inner.count(1 - side)
        return (
            _fit(model, comparison, compensation)
            + _result(model, compensation) * (bool(full) + into_v)
            + (full + into_v + 4 * cosine) * size  # a length is weighted, squared and summed
            + into_v * 2 * size * v
        )

    trial = 2 * (full * size + (len(inner) - full) * v)
    return Operations(of_side(0, enroll) + full * size, of_side(1, test), trial)  # the diagonal


def of_weights(model: Parameters) -> Operations:
    components = model.shape[0]
    return Operations(3 * components, 3 * components, 2 * components)


def of_plda(model: Parameters) -> Operations | None:
    """A rotation of each vector, and a few passes over it. Kaldi's has no count."""
    side = 2 * model.size**2 + 9 * model.size
    return None if model.plda else Operations(side, side, 2 * (model.size + 2))


def total(counts: Iterable[Operations | None]) -> Operations | None:
    terms = list(counts)
    known = [term for term in terms if term]
    return Operations(*map(sum, zip(*known, strict=True))) if known == terms else None


def _fit(model: Parameters, comparison: Comparison, compensation: str) -> float:
    definition = COMPENSATIONS[compensation]
    fitted = sum(rank(getattr(model, subspace)) for subspace in definition.subspaces)
    count = 2.0 * model.size * fitted + 2 * fitted**2  # the right-hand side, and the solution
    if (definition.metric or comparison.metric).power:  # half a normal matrix, and Cholesky
        count += model.shape[0] * fitted * (fitted + 1) + fitted**3 / 3
    return count


def _result(model: Parameters, compensation: str) -> float:
    """`V b`, or `d - U a`."""
    definition = COMPENSATIONS[compensation]
    basis = model.speaker if definition.keeps_speaker else model.nuisance
    return 2 * model.size * rank(basis) * bool(definition.subspaces)
