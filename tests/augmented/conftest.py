import numpy as np
import pytest

from ipdf_core.models.hmm import HMM


@pytest.fixture
def random_hmm():
    def make(seed, states, mixtures, dimensions, ergodic=True):
        rng = np.random.default_rng(seed)
        start, end = rng.dirichlet(np.ones(states)), np.ones(states)
        moves = rng.dirichlet(np.ones(states), states)
        if not ergodic:
            stay, one = rng.uniform(0.3, 0.8, states), np.eye(states)
            moves = np.diag(stay) + np.diag(1 - stay[:-1], 1)
            start, end = one[0], one[-1] * (1 - stay)
        shape = (states, mixtures, dimensions)
        weights = rng.dirichlet(np.full(mixtures, 3), states)
        return HMM(start, moves, end, weights, rng.normal(size=shape), rng.uniform(0.6, 2, shape))

    return make
