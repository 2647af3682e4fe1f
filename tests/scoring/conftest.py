import numpy as np
import pytest

from ipdf_core import GMM, Model


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def model(rng):
    """Synthetic: 6 components of 4 dimensions, U of rank 2 and V of rank 3."""
    ubm = GMM(rng.dirichlet([8] * 6), rng.normal(size=(6, 4)), rng.uniform(0.5, 2, (6, 4)))
    names = ("glds_diagonal", "gaussian_diagonal", "fisher_diagonal")
    diagonals = {name: rng.uniform(0.5, 2, (6, 4)) for name in names}
    return Model(ubm, rng.normal(size=(24, 2)), rng.normal(size=(24, 3)), 0.5, **diagonals)


@pytest.fixture
def statistics(model, rng):
    return model.ubm.statistics(rng.normal(size=(12, 60, 4)) + 0.5 * rng.normal(size=(12, 1, 4)))
