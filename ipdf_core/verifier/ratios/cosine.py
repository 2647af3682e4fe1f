"""A system that treats both sides alike, as comparing new recordings and clustering need."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.scoring.catalogue import parse_product
from ipdf_core.scoring.comparisons import COMPARISONS
from ipdf_core.scoring.ipdf import Ipdf
from ipdf_core.scoring.normalisation import NORMS
from ipdf_core.scoring.scorer import Side
from ipdf_core.scoring.supervectors import Supervectors
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.scoring.trials.splits import cohort_rows


class Cosine:
    """Turns data into points of unit length, so that a raw score is a product.

    It keeps the cohort's points, so normalising a score costs one more product.
    """

    def __init__(self, representation: Representation, system: System) -> None:
        system = replace(system, on=representation.name)  # results are named by it
        self.representation, self.system = representation, system
        self.model, self._norm = (
            representation.model_for(system),
            NORMS[representation.norm_of(system)],
        )
        product = parse_product(system.name)
        comparison = COMPARISONS[product.form.comparison]
        alike = product.enroll == product.test and self._norm.by_enroll == self._norm.by_test
        if not (product.form.cosine and comparison.is_kernel and alike) or self._norm.chained:
            raise InputError(
                f"The workspace's calibration is of {system.text()}, which is not a "
                "symmetric cosine. Delete its results/calibration.json to have it fitted again."
            )
        self.ipdf = Ipdf(self.model, comparison, product.enroll, product.test, system.ridge or 0)
        rows = cohort_rows(representation.utterances)
        self.cohort, self._cohort_speakers = self.points_of_rows(rows), self.speakers_of(rows)

    def supervectors(self, data: Any) -> Supervectors:
        return self.model.supervectors(data)

    def compensated(self, vectors: Supervectors) -> Array:
        """(n, C D), in coordinates where the comparison is the dot product."""
        return self.ipdf.points(self.ipdf.compensate_enroll(vectors))

    def points(self, data: Any) -> Array:
        """(n, C D), from statistics or vectors."""
        return Side(len(data), lambda part: self.supervectors(data[part])).mapped(self._unit)

    def points_of_rows(self, rows: Array) -> Array:
        side = Side(
            len(rows), lambda part: self.representation.supervectors(self.model, rows[part])
        )
        return side.mapped(self._unit)

    def speakers_of(self, rows: Array) -> Array:
        return self.representation.utterances["speaker"].iloc[rows].to_numpy(object)

    def moments(self, cohort_scores: Array, speakers: Sequence[str | None]) -> Array:
        """(n, 2), of (n, cohort) scores. A speaker who is named is left out of their own cohort."""
        if len(speakers):
            cohort_scores[np.array(speakers, object)[:, None] == self._cohort_speakers] = np.nan
        return self._norm.moments(cohort_scores)

    def normalised(self, raw: Array, enroll_moments: Array, test_moments: Array) -> Array:
        """Of (n_enroll, n_test) raw scores."""
        scores = raw.astype(np.float64)
        for row, moments in zip(scores, enroll_moments, strict=True):
            row[:] = self._norm.apply(row, moments[None], test_moments)
        return scores

    def _unit(self, vectors: Supervectors) -> Array:
        return unit(self.compensated(vectors))


def unit(points: Array) -> Array:
    """Each row of (n, K) at length 1; a row of zeros stays so."""
    return points / np.linalg.norm(points, axis=1, keepdims=True).clip(1e-15)
