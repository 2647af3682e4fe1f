"""A supervector that can be drawn: each of two or three components has one feature, so one axis."""

import numpy as np
from numpy.typing import ArrayLike

from ipdf_core.common.arrays import Array
from ipdf_core.models.gmm import GMM
from ipdf_core.scoring.supervectors import Supervectors


def shares(first: float, components: int) -> Array:
    """Mixture weights (C,) in which the other components divide equally what the first leaves."""
    return np.array([first, *[(1 - first) / (components - 1)] * (components - 1)])


def unit_ubm(weights: Array) -> GMM:
    """Its variances are 1, so that a metric is just the weights."""
    return GMM(weights, np.zeros((len(weights), 1)), np.ones((len(weights), 1)))


def utterance(offsets: ArrayLike, weights: Array) -> Supervectors:
    """One utterance, from its offsets (C,) and weights (C,)."""
    return Supervectors(
        np.asarray(offsets, np.float32).reshape(1, -1, 1),
        weights.astype(np.float32)[None],
        np.ones(1),
    )
