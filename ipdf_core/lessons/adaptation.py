"""One synthetic speaker's frames, and the small UBM that MAP adaptation pulls towards them."""

from dataclasses import dataclass

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.models.gmm import GMM
from ipdf_core.scoring.supervectors import adapt

MAX_FRAMES = 1000
_MEANS = np.array([[-3.4, -1.0, -0.8], [0.0, 1.8, 1.2], [3.4, -1.0, -0.4]])
_VARIANCES = np.array([[0.5, 0.8, 0.5], [0.9, 0.4, 0.5], [0.6, 0.6, 0.7]])
_SPEAKER = np.array([[-0.9, 1.0, 0.8], [1.0, 0.9, -0.6], [0.8, -1.1, 0.9]])  # the true offsets
_SPOKEN = (0.6, 0.33, 0.07)  # the last sound is rare, so its component adapts late


@dataclass(frozen=True, eq=False)
class Adaptation:
    ubm: GMM
    true_means: Array  # (C, D)
    frames: Array  # (T, D)
    counts: Array  # (C,)
    weights: Array  # (C,)
    offsets: Array  # (C, D)


def adaptation(dimensions: int, frames: int, relevance: float) -> Adaptation:
    """A longer utterance starts with the frames of a shorter one."""
    ubm = GMM(np.full(3, 1 / 3), _MEANS[:, :dimensions], _VARIANCES[:, :dimensions])
    true_means = ubm.means + _SPEAKER[:, :dimensions]
    rng = np.random.default_rng(1)
    sounds = rng.choice(3, MAX_FRAMES, p=_SPOKEN)[:frames]
    noise = rng.standard_normal((MAX_FRAMES, 3))[:frames, :dimensions]
    spoken = true_means[sounds] + noise * np.sqrt(ubm.variances[sounds])
    statistics = ubm.statistics([spoken])
    vector = adapt(ubm, statistics, relevance)
    return Adaptation(
        ubm, true_means, spoken, statistics.counts[0], vector.weights[0], vector.offsets[0]
    )
