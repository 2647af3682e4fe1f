"""The comparison on mixture weights, and positively weighted sums of inner products."""

from collections.abc import Sequence

import numpy as np

from ipdf_core.arrays import Array
from ipdf_core.models.gmm import GMM
from ipdf_core.scoring.scorer import Scorer
from ipdf_core.scoring.supervectors import Supervectors


class MixtureWeights(Scorer):
    """Near the UBM, the symmetrised divergence of two weight vectors is `2 |sqrt x - sqrt y|^2`.

    Polarising it, as the paper does for the means, gives this inner product.
    """

    def __init__(self, ubm: GMM) -> None:
        self._origin = np.sqrt(ubm.weights).astype(np.float32)

    def left(self, enroll: Supervectors) -> Array:
        return 2 * (np.sqrt(enroll.weights) - self._origin)

    def right(self, test: Supervectors) -> Array:
        return self.left(test)


class WeightedSum(Scorer):
    """A sum of inner products is one inner product, of the vectors side by side."""

    def __init__(self, terms: Sequence[Scorer], weights: Sequence[float]) -> None:
        self._terms, self.weights = terms, [float(weight) for weight in weights]

    def left(self, enroll: Supervectors) -> Array:
        pairs = zip(self._terms, self.weights, strict=True)
        return np.hstack([weight * term.left(enroll) for term, weight in pairs])

    def right(self, test: Supervectors) -> Array:
        return np.hstack([term.right(test) for term in self._terms])
