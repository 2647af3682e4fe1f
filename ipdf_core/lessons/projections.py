"""One vector under each compensation, with one nuisance and one speaker direction."""

from dataclasses import dataclass

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.lessons.axes import shares, unit_ubm, utterance
from ipdf_core.scoring.comparisons import COMPARISONS
from ipdf_core.scoring.compensations import Compensator
from ipdf_core.scoring.model import Model

_VECTOR = (1.0, 2.0, 1.4)
_SPEAKER = (-1.0, 0.75, 0.1)
_TILT = 0.15  # of U, out of the first two axes


@dataclass(frozen=True, eq=False)
class Fit:
    """Each is (C,)."""

    metric: Array  # the weight of each axis in the squared distance
    nuisance: Array  # U a
    fitted: Array  # U a, plus V b where V is fitted too: the nearest point under the metric
    result: Array  # what the compensation keeps


@dataclass(frozen=True, eq=False)
class Projections:
    vector: Array  # d, (C,)
    nuisance: Array  # U, (C,)
    speaker: Array  # V, (C,)
    fits: dict[str, Fit]  # by compensation

    def distance(self, name: str) -> float:
        """From the vector to its fit, under that fit's metric."""
        fit = self.fits[name]
        return float(np.sqrt(fit.metric @ (self.vector - fit.fitted) ** 2))


def projections(dimensions: int, ubm_share: float, own_share: float, degrees: float) -> Projections:
    """The shares are component 1's weight in the UBM and in the utterance; `degrees` turns U."""
    angle = np.radians(degrees)
    nuisance = np.array([np.cos(angle), np.sin(angle), _TILT][:dimensions])
    speaker, vector = np.array(_SPEAKER[:dimensions]), np.array(_VECTOR[:dimensions])
    model = Model(unit_ubm(shares(ubm_share, dimensions)), nuisance[:, None], speaker[:, None])
    spoken = utterance(vector, shares(own_share, dimensions))

    def fit(name: str) -> Fit:
        compensate = Compensator(name, model, COMPARISONS["gm"])
        metric = compensate.definition.metric
        assert metric is not None  # only "matched" borrows the comparison's
        a, b = (float(factor.sum()) for factor in compensate.factors(spoken))
        return Fit(
            spoken.weights[0] ** metric.power * metric.diagonal(model)[:, 0],
            a * nuisance,
            a * nuisance + b * speaker,
            compensate(spoken).flat[0],
        )

    fits = {name: fit(name) for name in ("nap", "fa", "jfa", "oblique")}
    return Projections(vector, nuisance, speaker, fits)
