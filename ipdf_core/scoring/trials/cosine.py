"""The system that compares voices: each is a point of unit length, and a cosine is a product."""

from typing import Any

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.scoring.comparisons import COMPARISONS
from ipdf_core.scoring.ipdf import Ipdf
from ipdf_core.scoring.scorer import Side
from ipdf_core.scoring.supervectors import Supervectors
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.representation import Representation


class Cosine:
    """A network's vectors are left as they are, as its calibration has them. A small corpus's U
    would take speakers out of them. Statistics and imported vectors have U removed.
    """

    def __init__(self, representation: Representation) -> None:
        self.representation, vectors = representation, representation.holds_vectors
        self._plain = vectors and bool(representation.extractor or representation.utterances.empty)
        name, compensation = "cosine" if vectors else "gm-cosine", "none" if self._plain else "nap"
        self.system = System(f"{name}/{compensation}/{compensation}", "none")
        self.model = representation.model_for(self.system)
        self.ipdf = Ipdf(self.model, COMPARISONS["gm"], compensation, compensation)

    def compensated(self, vectors: Supervectors) -> Array:
        """(n, C D), in coordinates where the comparison is the dot product."""
        return self.ipdf.points(self.ipdf.compensate_enroll(vectors))

    def points(self, data: Any) -> tuple[Array, Array]:
        """Of statistics or vectors: (n, C D) of unit length, and the lengths (n,) that they had.

        A vector's length depends on how it was saved, so it is given as 1.
        """
        side = Side(len(data), lambda part: self.model.supervectors(data[part]))
        points = data[:].values if self._plain else side.mapped(self.compensated)
        if self.representation.holds_vectors:
            return unit(points), np.ones(len(points))
        return unit(points), np.linalg.norm(points, axis=1).clip(1e-15)


def unit(points: Array) -> Array:
    """Each row of (n, K) at length 1; a row of zeros stays so."""
    return points / np.sqrt(np.einsum("nk,nk->n", points, points)).clip(1e-15)[:, None]
