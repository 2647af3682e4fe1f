import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import cubature, quad
from scipy.stats import norm

from ipdf_core.augmented.density import Augmented
from ipdf_core.augmented.examples import MEANS, SLIDES_ALPHAS, augmented_mixture, on_the_line
from ipdf_core.augmented.spaces import ScoreSpace
from ipdf_core.common.errors import InputError
from ipdf_core.models.hmm import HMM

SHAPE = ScoreSpace(("means", "variances"))


def gaussian(dimensions):
    return HMM.mixture(np.ones(1), np.full((1, dimensions), 3.0), np.ones((1, dimensions)))


def log_tau_by_hand(shifts, stretches):
    """log E exp(a z + b (z^2 - 1) / 2) for standard normal z, summed over dimensions."""
    return np.sum(shifts**2 / (1 - stretches) - stretches - np.log(1 - stretches)) / 2


@pytest.mark.parametrize(
    ("means", "variances"), [*((a, (0, 0)) for a in SLIDES_ALPHAS), ((3, 3), (0.9, -2))]
)
def test_the_density_integrates_to_one(means, variances):
    model = augmented_mixture(means, variances)
    tau = model.normaliser()

    def density(x):
        return np.exp(model.log_density(on_the_line(x), tau))[0]

    assert quad(density, -60, 60, points=[-3, 0, 3])[0] == pytest.approx(1, abs=1e-7)


@pytest.mark.slow
def test_it_integrates_to_one_in_two_dimensions_at_second_order(random_hmm):
    alpha = np.random.default_rng(0).normal(0, 0.15, 8)
    model = Augmented(random_hmm(0, 1, 2, 2), alpha, ScoreSpace(("means",), order=2))
    tau = model.normaliser()
    total = cubature(lambda x: np.exp(model.log_density(x[:, None], tau)), [-20, -20], [20, 20])
    assert total.estimate == pytest.approx(1, abs=1e-6)


def test_zero_alpha_gives_back_the_base_model(random_hmm):
    x = np.linspace(-8, 8, 33)
    density = np.exp(augmented_mixture((0, 0), (0, 0)).log_density(on_the_line(x)))
    assert_allclose(density, (norm.pdf(x, -2) + norm.pdf(x, 2)) / 2, rtol=1e-9)
    tau = Augmented(random_hmm(0, 2, 1, 2), np.zeros(4), MEANS, length=3).normaliser()
    assert abs(tau.log_tau) < 4 * tau.error < 0.03


@pytest.mark.parametrize("dimensions", [1, 2, 3, 10])
def test_the_normaliser_agrees_with_a_closed_form(dimensions):
    shifts, stretches = np.linspace(1.5, -1, dimensions), np.linspace(0.6, -1, dimensions)
    tau = Augmented(gaussian(dimensions), np.r_[shifts, stretches], SHAPE).normaliser()
    assert (tau.effective_samples is None) == (dimensions <= 2)
    assert tau.error < 0.01
    assert abs(tau.log_tau - log_tau_by_hand(shifts, stretches)) < 4 * tau.error + 1e-9


def test_the_standard_error_matches_the_scatter_about_quadrature(random_hmm):
    model = Augmented(random_hmm(1, 2, 1, 1, ergodic=False), np.array([1, -0.5]), MEANS, length=2)
    exact = model.normaliser().log_tau
    runs = [model.sampled(2000, seed) for seed in range(30)]
    misses = np.array([(run.log_tau - exact) / run.error for run in runs])
    assert abs(misses.mean()) < 0.6
    assert 0.6 < misses.std() < 1.5


@pytest.mark.parametrize("dimensions", [1, 2, 12])
@pytest.mark.parametrize("stretch", [0.99, 1, 1.01])
def test_an_alpha_that_cancels_one_tail_is_invalid(dimensions, stretch):
    alpha = np.r_[np.zeros(2 * dimensions - 1), stretch]
    assert Augmented(gaussian(dimensions), alpha, SHAPE).is_valid() == (stretch < 1)


def test_divergence_along_the_ridge_between_components_is_found():
    """Where the two tie, each second derivative for a mean of y is about y^2 / 4."""
    base = HMM.mixture(np.full(2, 0.5), np.array([[-1, 0.3], [1, -0.3]]), np.ones((2, 2)))
    space = ScoreSpace(("means",), order=2)
    assert Augmented(base, np.array([0, 0, 0, 0, 0, 1, 0, 1]), space).is_valid()
    with pytest.raises(InputError, match="no valid density"):
        Augmented(base, np.array([0, 0, 0, 0, 0, 3, 0, 3]), space).normaliser()
