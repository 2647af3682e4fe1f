"""Inner product discriminant functions between compensated utterances, and their weighted sums."""

from collections.abc import Sequence

import numpy as np

from ipdf_core.calibration.logistic import fit_fusion
from ipdf_core.common.arrays import Array, blocks, cached_rows
from ipdf_core.common.errors import InputError
from ipdf_core.models.reference import Reference
from ipdf_core.scoring.comparisons import Comparison
from ipdf_core.scoring.compensations import Compensator, within_v
from ipdf_core.scoring.method import Card, Context, Method, needs_workspace
from ipdf_core.scoring.operations import Operations, total
from ipdf_core.scoring.parameters import Parameters
from ipdf_core.scoring.scorer import LongScorer, Scorer
from ipdf_core.scoring.supervectors import Supervectors

MAX_TERMS = 6
_CACHED_NUMBERS = 2**19


class Ipdf(LongScorer):
    """With `cosine`, each side has unit length under the comparison's own metric."""

    def __init__(
        self,
        model: Parameters,
        comparison: Comparison,
        enroll: str,
        test: str,
        ridge: float = 0.0,
        cosine: bool = False,
    ) -> None:
        self.comparison = comparison
        self.compensate_enroll = Compensator(enroll, model, comparison, ridge)
        self.compensate_test = Compensator(test, model, comparison, ridge)
        self.left_fits, self.right_fits = self.compensate_enroll.fits, self.compensate_test.fits
        mirrored = sorted(pair[::-1] for pair in comparison.powers) == sorted(comparison.powers)
        self._cosine, self.symmetric = cosine, mirrored and enroll == test
        self._diagonal = comparison.diagonal(model).astype(np.float32).ravel()
        self._share = self._diagonal / len(comparison.powers)
        self._compensators = self.compensate_enroll, self.compensate_test
        # The powers of the products that are taken in full, and of those that are within V.
        inner = within_v(comparison, enroll, test, cosine)
        products = [*zip(comparison.powers, inner, strict=True)]
        self._full = [powers for powers, side in products if side is None]
        self._short = [
            (powers, side, self._compensators[side].speaker_basis * self._share[:, None])
            for powers, side in products
            if side is not None
        ]
        self.is_kernel = comparison.is_kernel and enroll == test
        self._diagonals = (self._share**0.5,) * 2 if self.is_kernel else (self._share, None)
        self.width = len(self._full) * model.size + sum(v.shape[1] for *_, v in self._short)

    def among(self, left: Array, right: Array) -> Array:
        if not self.symmetric or len(self.comparison.powers) != 2:
            return self.product(left, right)
        first = self.product(left[:, : self.width // 2], right[:, : self.width // 2])
        return first + first.T  # the second product is the first with its sides exchanged

    def points(self, vectors: Supervectors) -> Array:
        """Coordinates (n, C D) in which the comparison's own metric is the Euclidean one."""
        return self._weighted(vectors, [self.comparison.metric.power / 2], self._diagonal**0.5)

    def terms(self, enroll: Supervectors, test: Supervectors) -> Array:
        """Each coordinate's share of the scores of matching rows, (n, C, D)."""
        left_powers, right_powers = zip(*self.comparison.powers, strict=True)
        left = self._weighted(self.compensate_enroll(enroll), left_powers, self._share)
        shares = left.astype(np.float64) * self._weighted(self.compensate_test(test), right_powers)
        return shares.reshape(len(enroll), -1, *enroll.offsets.shape[1:]).sum(axis=1)

    def write(self, side: int, vectors: Supervectors, out: Array) -> Array:
        compensate, size = self._compensators[side], len(self._diagonal)
        factors, end = compensate.coordinates(vectors), len(self._full) * size

        def weighted(powers: list[float], diagonal: Array | None, room: Array) -> Array:
            # A few rows stay in cache from step to step, but each block reads the whole basis.
            for rows in blocks(len(room), max(compensate.rank, _CACHED_NUMBERS // size)):
                part = compensate.applied(vectors[rows], factors[rows], room[rows, -size:])
                self._weighted(part, powers, diagonal, room[rows])
            return room

        if self._full:
            weighted([p[side] for p in self._full], self._diagonals[side], out[:, :end])
        for powers, inner, basis in self._short:
            part, end = out[:, end : end + basis.shape[1]], end + basis.shape[1]
            if side == inner:
                part[:] = factors[:, factors.shape[1] - basis.shape[1] :]
            else:
                part[:] = weighted([powers[side]], None, np.empty_like(vectors.flat)) @ basis
        return out

    def _weighted(
        self,
        vectors: Supervectors,
        powers: Sequence[float],
        diagonal: Array | None = None,
        out: Array | None = None,
    ) -> Array:
        """`lambda^power diagonal d` for each power, side by side: (n, len(powers) C D).

        The offsets may lie in the last C D columns of `out`.
        """
        factors = np.stack([vectors.weights**power for power in powers])[..., None]
        if self._cosine:
            squares = np.square(vectors.scaled(self.comparison.metric.power / 2)) @ self._diagonal
            factors /= np.sqrt(np.maximum(squares, 1e-30))[:, None, None]
        offsets, count = vectors.offsets, len(powers)
        if out is None:
            out = np.empty((len(vectors), count * len(self._diagonal)), np.float32)
        parts = out.reshape(len(vectors), count, *offsets.shape[1:], copy=False)
        for rows in cached_rows(offsets):
            for at in range(count):
                part = np.multiply(offsets[rows], factors[at, rows], out=parts[rows, at])
                if diagonal is not None:
                    part *= diagonal.reshape(offsets.shape[1:])
        return out


class MixtureWeights(Scorer):
    """Near the UBM, the symmetrised divergence of two weight vectors is `2 |sqrt x - sqrt y|^2`.

    Polarising it, as the paper does for the means, gives this inner product.
    """

    def __init__(self, reference: Reference) -> None:
        self._origin = np.sqrt(reference.weights).astype(np.float32)

    def left(self, enroll: Supervectors) -> Array:
        return 2 * (np.sqrt(enroll.weights) - self._origin)


class WeightedSum(Scorer):
    """A sum of inner products is one inner product, of the vectors side by side."""

    def __init__(self, terms: Sequence[Scorer], weights: Sequence[float]) -> None:
        self._terms, self.weights = terms, [float(weight) for weight in weights]

    def left(self, enroll: Supervectors) -> Array:
        pairs = zip(self._terms, self.weights, strict=True)
        return np.hstack([weight * term.left(enroll) for term, weight in pairs])

    def right(self, test: Supervectors) -> Array:
        return np.hstack([term.right(test) for term in self._terms])


class Sum(Method):
    """The weights are non-negative, sum to 1, and are fitted to held-out raw scores."""

    def __init__(self, terms: Sequence[Method]) -> None:
        if len(terms) > MAX_TERMS:
            raise InputError(f"A sum can have at most {MAX_TERMS} terms.")
        for term in terms:
            if not term.summable:
                raise InputError(
                    f"{term.name} cannot be a term of a sum: only inner products can. To combine "
                    "any systems, fuse them on the Scores page."
                )
        self.terms, self.name = terms, "+".join(term.name for term in terms)
        self.uses_speaker_subspace = any(term.uses_speaker_subspace for term in terms)
        self.takes_powers = any(term.takes_powers for term in terms)
        self.plugins = tuple(plugin for term in terms for plugin in term.plugins)

    @property
    def cards(self) -> dict[str, Card]:
        return {title: card for term in self.terms for title, card in term.cards.items()}

    def operations(self, model: Parameters) -> Operations | None:
        return total(term.operations(model) for term in self.terms)

    def build(self, context: Context) -> WeightedSum:
        if context.weights is None:
            raise needs_workspace(self.name)
        weights = context.weights(self.terms)
        return WeightedSum([term.build(context) for term in self.terms], list(weights))


def shares(scores: Array, target: Array) -> Array:
    """The weights (terms,) that best fuse `scores` (trials, terms): none negative, 1 in all."""
    weights = fit_fusion(scores, target, positive=True).weights
    return weights / weights.sum() if weights.any() else np.full(len(weights), 1 / len(weights))
