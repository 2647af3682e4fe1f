"""The comparison on mixture weights, and positively weighted sums of inner products."""

from collections.abc import Sequence

import numpy as np

from ipdf_core.calibration.logistic import fit_fusion
from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.models.reference import Reference
from ipdf_core.scoring.method import Card, Context, Method, needs_workspace
from ipdf_core.scoring.scorer import Scorer
from ipdf_core.scoring.supervectors import Supervectors

MAX_TERMS = 6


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

    @property
    def cards(self) -> dict[str, Card]:
        return {title: card for term in self.terms for title, card in term.cards.items()}

    def build(self, context: Context) -> WeightedSum:
        if context.weights is None:
            raise needs_workspace(self.name)
        weights = context.weights(self.terms)
        return WeightedSum([term.build(context) for term in self.terms], list(weights))


def shares(scores: Array, target: Array) -> Array:
    """The weights (terms,) that best fuse `scores` (trials, terms): none negative, 1 in all."""
    weights = fit_fusion(scores, target, positive=True).weights
    return weights / weights.sum() if weights.any() else np.full(len(weights), 1 / len(weights))
