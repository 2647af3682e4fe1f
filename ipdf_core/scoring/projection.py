"""The least-squares fit of supervectors to a basis, under a diagonal metric."""

import numpy as np

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.models.normal_equations import component_grams, solve
from ipdf_core.scoring.supervectors import Supervectors

_ROWS = 1024  # that are in double precision at once


class Projection:
    """Minimises `T |d - basis a|^2 + ridge |a|^2` under the metric `lambda^power * diagonal`.

    `basis` is (C D, R) and `diagonal` (C, D). What no utterance affects is computed here, once.
    """

    def __init__(self, basis: Array, diagonal: Array, power: float) -> None:
        self.basis = np.ascontiguousarray(basis, np.float32)
        self.rows, self.power = self.basis.T.copy(), power  # (R, C D), which is quicker to combine
        weighted = self.basis * diagonal.reshape(-1, 1).astype(np.float32)
        if power and basis.size:
            shape = (*diagonal.shape, -1)
            self._grams = component_grams(weighted.reshape(shape), self.basis.reshape(shape))
            self._weighted = weighted
        else:
            # One normal matrix serves all. In its eigenvectors even the ridge is a division.
            parts = blocks(len(basis), _ROWS)
            normal = sum(weighted[p].T.astype(float) @ self.basis[p].astype(float) for p in parts)
            scale = 1 / np.sqrt(np.diag(normal).clip(1e-300))
            scaled = np.linalg.eigvalsh(normal * scale * scale[:, None])
            values, vectors = np.linalg.eigh(normal)
            redundant = int((scaled < 1e-6).sum())
            self._values = values[redundant:].astype(np.float32)
            self._vectors = vectors[:, redundant:].astype(np.float32)
            self._weighted = weighted @ self._vectors

    def coordinates(self, vectors: Supervectors, ridge: float = 0.0) -> Array:
        """The fitted `a`, (n, R)."""
        if (self, ridge) in vectors.fitted:
            return vectors.fitted[self, ridge]
        if not self.basis.size:
            return np.empty((len(vectors), 0), np.float32)
        penalty = ridge / np.maximum(vectors.frames, 1e-6)
        products = vectors.scaled(self.power) @ self._weighted
        if self.power:
            return solve(vectors.weights**self.power @ self._grams, products, penalty)
        return (products / (self._values + penalty[:, None])) @ self._vectors.T


Fit = tuple[Projection, float]  # with its ridge
