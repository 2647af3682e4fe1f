"""Where the two papers meet: the `fisher` comparison is an inner product in a Fisher score-space.

The gradient for a mean, over the length, is lambda (F / N - m) / S. The comparison uses
lambda d / S, and the MAP offset d becomes F / N - m as the relevance factor goes to zero.
"""

from collections.abc import Sequence

import numpy as np

from ipdf_core.augmented.spaces import ScoreSpace, whitening
from ipdf_core.common.arrays import Array
from ipdf_core.models.gmm import GMM
from ipdf_core.models.hmm import HMM
from ipdf_core.models.hmm_sequences import Sequences
from ipdf_core.scoring.diagonals import utterance_diagonals
from ipdf_core.scoring.model import Model


def fisher_kernel(ubm: GMM, utterances: Sequence[Array]) -> Array:
    """Inner products of the whitened, length-normalised gradients for the means, (n, n)."""
    model = HMM.mixture(ubm.weights, ubm.means, ubm.variances)
    _, vectors = ScoreSpace(("means",)).fisher(model, Sequences.of(utterances))
    white = vectors * whitening(vectors)[1]
    return white @ white.T


def fisher_comparison(ubm: GMM, utterances: Sequence[Array], relevance: float) -> Array:
    """The scores of fisher/none/none, with Phi learnt from the same utterances, (n, n)."""
    statistics = ubm.statistics(utterances)
    rows = np.arange(len(utterances))
    _, phi = utterance_diagonals(Model(ubm, relevance=relevance), statistics, rows)
    model = Model(ubm, relevance=relevance, fisher_diagonal=phi)
    return model.score("fisher/none/none", statistics, statistics)
