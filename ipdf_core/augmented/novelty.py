"""Whether a clip is like its nearest class at all. Some class is nearest even to an audiobook."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from ipdf_core.augmented.spaces import ScoreSpace
from ipdf_core.common.arrays import Array
from ipdf_core.models.hmm import HMM

_REFUSED = 0.01  # of a class's own clips, if they are like those that trained it
_STRETCH = 2  # times the length of a class's longest training clip


@dataclass(frozen=True, eq=False)
class Novelty:
    """What each class asks of a clip."""

    least_fits: Array  # (K,)
    most_frames: Array  # (K,)

    def unlike(self, models: Sequence[HMM], sequences: Sequence[Array], nearest: Array) -> Array:
        """Whether each (T, D) sequence is unlike its class in `nearest` (n,); (n,) bool."""
        poor = fits(models, sequences, nearest) < self.least_fits[nearest]
        return poor | (_lengths(sequences) > self.most_frames[nearest])


def fits(models: Sequence[HMM], sequences: Sequence[Array], labels: Array) -> Array:
    """The log-likelihood ratio a frame, (n,), of each sequence's HMM against its own Gaussian.

    A steady sound is likely under any model, but likelier still under a Gaussian fitted to it.
    Another voice or microphone shifts all frames alike, so the HMM's means may shift together
    too, by one Newton step.
    """
    ratios = np.empty(len(sequences))
    for k in np.unique(labels):
        model, rows = models[k], np.flatnonzero(labels == k)
        own = [sequences[row] for row in rows.tolist()]
        scores = ScoreSpace(("means",)).scores([model], own)
        curvature = (model.weights[..., None] / model.variances).sum(axis=1).mean(axis=0)  # (D,)
        gradients = scores.derivatives.reshape(len(own), -1, len(curvature)).sum(axis=1)
        shifted = scores.log_likelihoods[0] + (gradients**2 / curvature).sum(axis=1) / 2
        variances = np.array([each.var(axis=0) for each in own]) + 1e-6 / curvature  # never 0
        ratios[rows] = shifted + np.log(2 * np.pi * np.e * variances).sum(axis=1) / 2
    return ratios


def train_novelty(sequences: Sequence[Array], labels: Array, held_fits: Array) -> Novelty:
    """`held_fits` (n,) are the training clips' fits to HMMs that did not see them.

    The least fit is Student's prediction bound, which is the more lenient the fewer clips there
    are. Each class has its own mean, and all share one spread.
    """
    counts, lengths = np.bincount(labels), _lengths(sequences)
    means, freedom = np.bincount(labels, held_fits) / counts, len(labels) - len(counts)
    variance = np.sum((held_fits - means[labels]) ** 2) / freedom
    least = means + stdtrit(freedom, _REFUSED) * np.sqrt(variance * (1 + 1 / counts))
    longest = np.array([lengths[labels == k].max() for k in range(len(counts))])
    return Novelty(least, _STRETCH * longest)


def _lengths(sequences: Sequence[Array]) -> Array:
    return np.array([len(each) for each in sequences])
