"""Inner product discriminant functions between compensated utterances, and their weighted sums."""

from collections.abc import Sequence

import numpy as np

from ipdf_core.calibration.logistic import fit_fusion
from ipdf_core.common.arrays import Array, cached_rows
from ipdf_core.common.errors import InputError
from ipdf_core.models.reference import Reference
from ipdf_core.scoring.comparisons import Comparison
from ipdf_core.scoring.compensations import Compensator, meets_within_v
from ipdf_core.scoring.method import Card, Context, Method, needs_workspace
from ipdf_core.scoring.operations import Operations, total
from ipdf_core.scoring.parameters import Parameters
from ipdf_core.scoring.scorer import Scorer
from ipdf_core.scoring.supervectors import Supervectors

MAX_TERMS = 6


class Ipdf(Scorer):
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
        self._cosine, self.symmetric = cosine, comparison.is_kernel and enroll == test
        self._diagonal = comparison.diagonal(model).astype(np.float32).ravel()
        self._left_powers, self._right_powers = zip(*comparison.powers, strict=True)
        self._within_speaker_space = None
        if meets_within_v(comparison, enroll, cosine):
            basis = self.compensate_enroll.speaker_basis
            self._within_speaker_space = basis * self._diagonal[:, None]

    def left(self, enroll: Supervectors) -> Array:
        if self._within_speaker_space is not None:
            return self.compensate_enroll.factors(enroll)[1]
        return self._full_left(enroll)

    def right(self, test: Supervectors) -> Array:
        if self._within_speaker_space is not None:
            return self._full_right(test) @ self._within_speaker_space
        return self._full_right(test)

    def points(self, vectors: Supervectors) -> Array:
        """Coordinates (n, C D) in which the comparison's own metric is the Euclidean one."""
        return self._weighted(vectors, (self.comparison.metric.power / 2,), self._diagonal**0.5)

    def terms(self, enroll: Supervectors, test: Supervectors) -> Array:
        """Each coordinate's share of the scores of matching rows, (n, C, D)."""
        shares = self._full_left(enroll).astype(np.float64) * self._full_right(test)
        return shares.reshape(len(enroll), -1, *enroll.offsets.shape[1:]).sum(axis=1)

    def _full_left(self, enroll: Supervectors) -> Array:
        vectors, share = self.compensate_enroll(enroll), self._diagonal / len(self._left_powers)
        return self._weighted(vectors, self._left_powers, share, reuse=vectors is not enroll)

    def _full_right(self, test: Supervectors) -> Array:
        vectors = self.compensate_test(test)
        return self._weighted(vectors, self._right_powers, None, reuse=vectors is not test)

    def _weighted(
        self,
        vectors: Supervectors,
        powers: tuple[float, ...],
        diagonal: Array | None,
        reuse: bool = False,
    ) -> Array:
        """`lambda^power diagonal d` for each power, side by side: (n, len(powers) C D).

        With `reuse`, it may overwrite the offsets.
        """
        factors = np.stack([vectors.weights**power for power in powers], axis=1)[..., None]
        if self._cosine:
            squares = np.square(vectors.scaled(self.comparison.metric.power / 2)) @ self._diagonal
            factors /= np.sqrt(np.maximum(squares, 1e-30))[:, None, None, None]
        offsets = vectors.offsets[:, None]
        shape = (len(vectors), len(powers), *offsets.shape[2:])
        result = offsets if reuse and len(powers) == 1 else np.empty(shape, np.float32)
        for rows in cached_rows(offsets):
            np.multiply(offsets[rows], factors[rows], out=result[rows])
            if diagonal is not None:
                result[rows] *= diagonal.reshape(shape[2:])
        return result.reshape(len(vectors), len(powers) * len(self._diagonal))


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
