from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax

from ipdf_core.augmented import examples
from ipdf_core.augmented.examples import fisher_comparison, fisher_kernel
from ipdf_core.augmented.spaces import ScoreSpace, gradients, hessians, whitening
from ipdf_core.common.errors import InputError
from ipdf_core.models.hmm_sequences import Sequences

SHAPES = [(1, 3, 2, True), (3, 1, 2, False), (2, 2, 2, True), (3, 2, 1, False)]


def moved(model, step):
    dimensions = model.means.shape[2]
    step = step.reshape(*model.weights.shape, -1)
    return replace(
        model,
        means=model.means + step[..., :dimensions],
        variances=model.variances * np.exp(step[..., dimensions:-1]),
        weights=softmax(np.log(model.weights) + step[..., -1], axis=1),
    )


def clips(dimensions):
    rng = np.random.default_rng(0)
    return [rng.normal(0.5, 1.5, (length, dimensions)) for length in (5, 9, 3, 9)]


@pytest.mark.parametrize("shape", SHAPES)
def test_every_derivative_agrees_with_finite_differences(random_hmm, shape):
    model, sequences = random_hmm(0, *shape), Sequences.of(clips(shape[2]))
    alignment = model.align(sequences)
    first = gradients(model, sequences, alignment)
    h = 1e-4
    steps = h * np.eye(first.shape[1])

    def slope(at, step):
        up, down = (moved(model, at + way).log_likelihoods(sequences) for way in (step, -step))
        return (up - down) / (2 * h)

    assert_allclose(first.T, [slope(0, step) for step in steps], atol=1e-6)
    second = np.transpose([[(slope(a, b) - slope(-a, b)) / (2 * h) for b in steps] for a in steps])
    assert_allclose(hessians(model, sequences, alignment, full=True), second, atol=2e-5)
    diagonal = hessians(model, sequences, alignment, full=False)
    assert_allclose(diagonal, second.diagonal(axis1=1, axis2=2), atol=2e-5)


def test_a_space_picks_its_parameters_halves_the_hessian_and_divides_by_length(random_hmm):
    model, frames = random_hmm(0, 1, 1, 1), np.array([[1.0], [2.0], [6.0]])
    model = replace(model, means=np.ones((1, 1, 1)), variances=np.full((1, 1, 1), 2.0))
    # Offsets 0, 1 and 5: their sum is 6 and that of their squares 26.
    space = ScoreSpace(("means", "variances"), order=2, full=True, per_frame=False)
    by_hand = np.array([[3, 5, -1.5 / 2, -3 / 2, -6.5 / 2]])
    assert_allclose(space.fisher(model, Sequences.of([frames]))[1], by_hand)
    per_frame = ScoreSpace(("variances",), order=2).fisher(model, Sequences.of([frames]))[1]
    assert_allclose(per_frame, by_hand[:, [1, 4]] / 3)


def test_the_generative_space_stacks_the_ratio_and_both_gradients(random_hmm, monkeypatch):
    monkeypatch.setattr("ipdf_core.augmented.spaces._BATCH_VALUES", 80)
    models, space = [random_hmm(seed, 2, 2, 2) for seed in (0, 1)], ScoreSpace()
    for clip, row in zip(clips(2), space.scores(models, clips(2)).generative(0, 1), strict=True):
        (a, first), (b, second) = (space.fisher(model, Sequences.of([clip])) for model in models)
        assert_allclose(row, np.r_[a - b, first[0], -second[0]], atol=1e-6)


def test_whitening_gives_unit_variance_and_drops_constants():
    vectors = np.random.default_rng(0).normal([5, 0, 7], [0.01, 30, 0], (100, 3))
    centre, factor = whitening(vectors)
    assert_allclose(((vectors - centre) * factor).std(axis=0), [1, 1, 0])


def test_impossible_requests_are_refused(random_hmm):
    with pytest.raises(InputError, match="3 frames, and the model needs 4"):
        ScoreSpace().fisher(random_hmm(0, 4, 1, 2, ergodic=False), Sequences.of(clips(2)))
    with pytest.raises(InputError, match="Use the diagonal"):
        ScoreSpace(order=2, full=True).fisher(random_hmm(0, 8, 8, 3), Sequences.of(clips(3)))


def test_the_fisher_comparison_tends_to_the_fisher_kernel():
    ubm, utterances = examples.synthetic_speakers()
    kernel = fisher_kernel(ubm, utterances)
    gaps = [
        np.abs(fisher_comparison(ubm, utterances, relevance) - kernel).max() / kernel.max()
        for relevance in (16, 1, 0.01, 0)
    ]
    assert gaps == sorted(gaps, reverse=True)
    assert gaps[0] > 0.01
    assert gaps[-1] < 1e-5


def test_two_inputs_wrap_around_and_the_ratio_parts_them():
    inputs = examples.wrapped_inputs()
    assert_allclose(inputs, 2 * np.tanh(2 * inputs))  # the modes, by hand
    assert_allclose(*examples.fisher_points(inputs), atol=1e-12)
    ratio, _ = examples.two_classes().coordinates(inputs)
    assert ratio[0] > 0 > ratio[1]
