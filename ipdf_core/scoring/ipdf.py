"""An inner product discriminant function: a comparison between two compensations."""

import numpy as np

from ipdf_core.arrays import Array
from ipdf_core.scoring.comparisons import Comparison
from ipdf_core.scoring.compensations import Compensator
from ipdf_core.scoring.model import Model
from ipdf_core.scoring.scorer import Scorer
from ipdf_core.scoring.supervectors import Supervectors


class Ipdf(Scorer):
    """With `cosine`, each side has unit length under the comparison's own metric."""

    def __init__(
        self,
        model: Model,
        comparison: Comparison,
        enroll: str,
        test: str,
        ridge: float = 0.0,
        cosine: bool = False,
    ) -> None:
        self.comparison = comparison
        self.compensate_enroll = Compensator(enroll, model, comparison, ridge)
        self.compensate_test = Compensator(test, model, comparison, ridge)
        self._cosine = cosine
        self._diagonal = comparison.diagonal(model).astype(np.float32).ravel()
        self._left_powers, self._right_powers = zip(*comparison.powers, strict=True)
        # JFA's shortcut: an unweighted V b can stay as b, and meet the test side within V.
        self._within_speaker_space = None
        keeps_speaker = self.compensate_enroll.definition.keeps_speaker
        if keeps_speaker and self._left_powers == (0,) and not cosine:
            basis = self.compensate_enroll.speaker_basis
            self._within_speaker_space = basis * self._diagonal[:, None]

    def left(self, enroll: Supervectors) -> Array:
        if self._within_speaker_space is not None:
            return self.compensate_enroll.factors(enroll)[1]
        return self._weighted_left(self.compensate_enroll(enroll))

    def right(self, test: Supervectors) -> Array:
        vectors = self._weighted(self.compensate_test(test), self._right_powers)
        if self._within_speaker_space is not None:
            return vectors @ self._within_speaker_space
        return vectors

    def points(self, vectors: Supervectors) -> Array:
        """Coordinates (n, C D) in which the comparison's own metric is the Euclidean one."""
        return self._weighted(vectors, (self.comparison.metric.power / 2,)) * self._diagonal**0.5

    def terms(self, enroll: Supervectors, test: Supervectors) -> Array:
        """Each coordinate's share of the scores of matching rows, (n, C, D)."""
        left = self._weighted_left(self.compensate_enroll(enroll))
        right = self._weighted(self.compensate_test(test), self._right_powers)
        shares = left.astype(np.float64) * right
        return shares.reshape(len(enroll), -1, *enroll.offsets.shape[1:]).sum(axis=1)

    def _weighted_left(self, vectors: Supervectors) -> Array:
        terms = len(self._left_powers)
        return self._weighted(vectors, self._left_powers) * np.tile(self._diagonal / terms, terms)

    def _weighted(self, vectors: Supervectors, powers: tuple[float, ...]) -> Array:
        """`lambda^power d` for each power, side by side: (n, len(powers) C D)."""
        parts = [vectors.scaled(power) for power in powers]
        result = parts[0] if len(parts) == 1 else np.hstack(parts)
        if self._cosine:
            squares = np.square(vectors.scaled(self.comparison.metric.power / 2)) @ self._diagonal
            return result / np.sqrt(np.maximum(squares, 1e-30))[:, None]
        return result
