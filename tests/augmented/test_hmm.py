import sys
from dataclasses import replace
from importlib import import_module
from itertools import pairwise, product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm

from ipdf_core.models.gmm import GMM
from ipdf_core.models.hmm import HMM
from ipdf_core.models.hmm_sequences import Sequences
from ipdf_core.models.hmm_training import Topology, reestimate, train_hmm


def batch(seed, lengths, dimensions, offset=0):
    rng = np.random.default_rng(seed)
    return Sequences.of([rng.normal(offset, 1.5, (length, dimensions)) for length in lengths])


@pytest.fixture
def hmmlearn():
    if sys.version_info >= (3, 14):
        pytest.skip("hmmlearn has no wheel for this Python")
    return import_module("hmmlearn.hmm")


@pytest.mark.parametrize("seed", range(8))
def test_likelihoods_and_posteriors_agree_with_hmmlearn(random_hmm, seed, hmmlearn):
    states, mixtures, dimensions = np.random.default_rng(seed).integers(1, 5, 3)
    model = random_hmm(seed, states, mixtures, dimensions, ergodic=seed % 2)
    moves = model.transitions / model.transitions.sum(axis=1, keepdims=True)
    model = replace(model, transitions=moves, end=np.ones(states))
    other = hmmlearn.GMMHMM(states, mixtures, covariance_type="diag")
    other.startprob_, other.transmat_ = model.start, model.transitions
    other.weights_, other.means_, other.covars_ = model.weights, model.means, model.variances
    sequences = batch(seed, [7, 1, 300, 7, 22], dimensions)

    alignment = model.align(sequences)
    each = [other.score(part) for part in np.split(sequences.frames, sequences.starts[1:])]
    assert_allclose(alignment.log_likelihoods, each, rtol=1e-10)
    assert_allclose(model.log_likelihoods(sequences), each, rtol=1e-10)
    expected = other.predict_proba(sequences.frames, sequences.lengths)
    assert_allclose(alignment.states.T, expected, atol=1e-9)


def test_a_forced_end_agrees_with_summing_every_path(random_hmm):
    model, sequences = random_hmm(0, 3, 2, 1, ergodic=False), batch(0, [5], 1)
    gaussians = norm.pdf(
        sequences.frames[:, None], model.means[..., 0], model.variances[..., 0] ** 0.5
    )
    emissions, joint = (gaussians * model.weights).sum(axis=2), np.zeros((3, 5))
    for path in product(range(3), repeat=5):
        moves = np.prod([model.transitions[a, b] for a, b in pairwise(path)])
        chance = model.start[path[0]] * moves * model.end[path[-1]]
        joint[path, range(5)] += chance * emissions[range(5), path].prod()
    alignment = model.align(sequences)
    assert_allclose(alignment.log_likelihoods, np.log(joint[:, 0].sum()))
    assert_allclose(alignment.states, joint / joint.sum(axis=0), atol=1e-12)
    assert model.shortest == 3


def test_a_path_far_behind_can_still_win(random_hmm):
    """The last state is e^-5000 behind on every frame, yet the sequence must end there."""
    model = random_hmm(0, 2, 1, 1, ergodic=False)
    model = replace(model, means=np.array([[[0.0]], [[100.0]]]), variances=np.ones((2, 1, 1)))
    alignment = model.align(Sequences.of(np.zeros((1, 2000, 1))))
    moves = 1998 * np.log(model.transitions[0, 0]) + np.log(model.transitions[0, 1] * model.end[1])
    assert_allclose(alignment.log_likelihoods, 2000 * norm.logpdf(0) - 5000 + moves)
    assert_allclose(alignment.states[1, -2:], [0, 1], atol=1e-12)


def test_one_state_is_the_gmm(random_hmm):
    model, sequences = random_hmm(1, 1, 4, 3), batch(1, [50], 3)
    gmm = GMM(model.weights[0], model.means[0], model.variances[0])
    alignment = HMM.mixture(gmm.weights, gmm.means, gmm.variances).align(sequences)
    assert_allclose(alignment.log_likelihoods, gmm.log_likelihood(sequences.frames).sum(), 1e-5)
    assert_allclose(alignment.components.T, gmm.posteriors(sequences.frames), atol=1e-5)


def test_a_baum_welch_step_agrees_with_hmmlearn(random_hmm, hmmlearn):
    model, sequences = random_hmm(2, 3, 1, 2), batch(2, [40, 25, 60, 33], 2)
    other = hmmlearn.GaussianHMM(3, "diag", n_iter=1, init_params="", covars_prior=0)
    other.startprob_, other.transmat_ = model.start, model.transitions
    other.means_, other.covars_ = model.means[:, 0], model.variances[:, 0]
    other.fit(sequences.frames, sequences.lengths)
    updated, _ = reestimate(model, sequences, np.zeros(2))
    assert_allclose(updated.start, other.startprob_, atol=1e-4)
    assert_allclose(updated.transitions, other.transmat_, atol=1e-4)
    assert_allclose(updated.means[:, 0], other.means_, atol=1e-4)
    assert_allclose(updated.variances[:, 0], other.covars_.diagonal(axis1=1, axis2=2), rtol=1e-4)


@pytest.mark.parametrize("ergodic", [False, True])
def test_baum_welch_never_lowers_the_likelihood(random_hmm, ergodic):
    model, sequences, fits = random_hmm(3, 3, 2, 2, ergodic), batch(3, range(5, 30), 2), []
    for _ in range(10):
        model, fit = reestimate(model, sequences, np.full(2, 0.01))
        fits.append(fit)
    assert (np.diff(fits) > 0).all()
    assert_allclose(model.transitions.sum(axis=1) + model.end * (not ergodic), 1)


def test_training_recovers_an_ergodic_model():
    moves, means = np.array([[0.9, 0.1], [0.3, 0.7]]), np.array([[[-2.0]], [[2.0]]])
    truth = HMM(np.array([0.5, 0.5]), moves, np.ones(2), np.ones((2, 1)), means, np.ones((2, 1, 1)))
    drawn = Sequences.of(truth.sample(200, 50, np.random.default_rng(0)))
    model = train_hmm(drawn, Topology(2, 1, ergodic=True), np.full(1, 0.01))
    assert_allclose(model.transitions, moves, atol=0.03)
    assert_allclose(model.means, means, atol=0.1)


def test_training_finds_the_segments_of_a_left_to_right_model():
    rng = np.random.default_rng(0)
    levels = [np.repeat([1e4, 1e4 + 5, 1e4 - 5], rng.integers(2, 12, 3)) for _ in range(60)]
    drawn = Sequences.of([rng.normal(each)[:, None] for each in levels])
    model = train_hmm(drawn, Topology(3, 3), np.full(1, 0.1))
    assert model.weights.shape == (3, 3)
    assert_allclose((model.weights * model.means[..., 0]).sum(axis=1) - 1e4, [0, 5, -5], atol=0.2)
