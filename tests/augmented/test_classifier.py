from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime
from scipy.stats import binomtest, ttest_1samp
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from ipdf_core.augmented import examples
from ipdf_core.augmented.classifier import Decisions, Settings, train_classifier
from ipdf_core.augmented.clips import Clips, folds, seeded_test_set
from ipdf_core.augmented.cml import Objective, train_cml
from ipdf_core.augmented.density import Augmented
from ipdf_core.augmented.margin import MaxMargin, train_max_margin
from ipdf_core.augmented.outcome import Outcome, hold_out, leave_speakers_out
from ipdf_core.augmented.spaces import Scores
from ipdf_core.common.errors import InputError
from ipdf_core.models.hmm_training import Topology

SMALL = Settings(Topology(2, 1))


def random_scores(classes, count=90, size=4):
    rng, labels = np.random.default_rng(0), np.arange(count) % classes
    own = np.arange(classes)[:, None] == labels
    derivatives = rng.normal(own[..., None] * 0.5, 1, (classes, count, size)) * np.arange(
        1, size + 1
    )
    return Scores(rng.normal(own), derivatives, np.ones(count)), labels


def steps(count=48, gap=3.0):
    """Three classes of rising sequences, by four speakers."""
    rng, labels = np.random.default_rng(0), np.arange(count) % 3
    sequences = [rng.normal(gap * k + np.arange(6.0)[:, None], 1, (6, 2)) for k in labels]
    return replace(Clips.of(sequences, labels), speakers=(np.arange(count) % 4).astype(str))


def test_max_margin_is_a_linear_svm_on_the_whitened_space():
    scores, labels = random_scores(2)
    vectors = scores.generative(0, 1)
    white = (vectors - vectors.mean(axis=0)) / vectors.std(axis=0) / np.sqrt([1] + [8] * 8)
    expected = SVC(kernel="linear", C=0.5).fit(white, labels == 0).decision_function(white)
    [svm] = train_max_margin(scores, labels, [2.0])
    assert_allclose(svm.decide(scores)[1][:, 0], expected, atol=1e-6)


def test_recovered_alphas_give_the_svms_decision_by_bayes_rule():
    problem = examples.two_classes()
    *alphas, bias = problem.boundary.alphas()
    points = examples.on_the_line(problem.inputs)
    first, second = (
        Augmented(model, alpha, examples.MEANS).log_unnormalised(points)
        for model, alpha in zip(problem.models, alphas, strict=True)
    )
    _, margins = problem.boundary.decide(examples.MEANS.scores(problem.models, list(points)))
    assert_allclose(
        (first - second + bias) * problem.boundary.weights[0, 0], margins[:, 0], atol=1e-4
    )
    with pytest.raises(InputError, match="no positive weight"):
        MaxMargin(np.array([[-1.0, 1, 1]]), np.zeros(1)).alphas()


@pytest.mark.parametrize(
    ("margins", "winner"),
    [([0.1, 0.1, 9], 0), ([-1, 5, 1], 1), ([1, -3, 0.5], 2)],  # the last is a three-way tie
)
def test_pairs_vote_and_the_worst_margin_breaks_ties(margins, winner):
    svm = MaxMargin(np.zeros((3, 3)), np.array(margins, float))
    assert svm.decide(Scores(np.zeros((3, 1)), np.zeros((3, 1, 1)), np.ones(1)))[0] == [winner]


def test_the_cml_gradient_agrees_with_finite_differences():
    objective, point = Objective(*random_scores(3)), np.random.default_rng(1).normal(size=15)
    numeric = approx_fprime(point, lambda at: objective(at, 0.7)[0], 1e-7)
    assert_allclose(objective(point, 0.7)[1], numeric, atol=1e-4)


def test_cml_with_equal_base_models_is_logistic_regression():
    scores, labels = random_scores(2)
    scores = replace(scores, log_likelihoods=np.zeros((2, 90)))
    both = np.hstack(scores.derivatives)
    white = np.c_[(both - both.mean(axis=0)) / both.std(axis=0) / 2, np.ones((90, 2))]
    other = LogisticRegression(C=2, fit_intercept=False, tol=1e-8).fit(white, labels)
    [cml] = train_cml(scores, labels, [0.5])
    assert_allclose(np.exp(cml.log_posteriors(scores)), other.predict_proba(white), atol=2e-3)


def test_a_heavy_penalty_leaves_the_base_models():
    scores, labels = random_scores(3)
    [cml] = train_cml(scores, labels, [1e6])
    assert_array_equal(cml.log_posteriors(scores).argmax(axis=1), scores.log_likelihoods.argmax(0))


def test_augmented_models_capture_a_dependence_that_the_hmm_misses():
    outcomes = examples.dependence_outcomes(examples.dependent_clips(0.3))
    assert outcomes["first order"].error("base") > 0.4
    assert outcomes["full second order"].error("max-margin") < 0.05
    assert outcomes["full second order"].error("cml") < 0.05


def test_test_clips_do_not_shape_the_classifier():
    clips, test = steps(gap=0.5), np.arange(48) >= 36
    changed = replace(clips, sequences=clips.sequences[:36] + [9 * x for x in clips.sequences[36:]])
    (one, _), (other, _) = (hold_out(each, test, SMALL) for each in (clips, changed))
    assert one.penalties == other.penalties
    assert_array_equal(one.cml.alphas, other.cml.alphas)
    assert_array_equal(one.max_margin.weights, other.max_margin.weights)


def test_leaving_speakers_out_charges_errors_to_the_right_speaker():
    clips = steps()
    odd = clips.speakers == "2"
    swapped = [x + 100 * is_odd for x, is_odd in zip(clips.sequences, odd, strict=True)]
    table = leave_speakers_out(replace(clips, sequences=swapped), SMALL).table()
    assert table.loc[0, "Wrong"].endswith("of 48")
    assert table.loc[0, "[2]"] == "66.7%"  # all are given the one nearest class


def test_divisions_keep_speakers_whole_where_they_can():
    clips = steps()
    fold = folds(clips, by_speaker=True)
    assert all(len(set(fold[clips.speakers == each])) == 1 for each in "0123")
    test, how = seeded_test_set(clips.labels, clips.speakers)
    assert len(set(clips.speakers[test])) == 1
    assert how.startswith("1 of the 4 speakers")
    test, how = seeded_test_set(clips.speakers, clips.speakers)
    assert_array_equal(np.unique(clips.speakers[test], return_counts=True)[1], [3] * 4)


def test_intervals_agree_with_scipy():
    speakers = np.repeat(list("abcd"), 100)
    choices = np.concatenate([np.arange(100) < errors for errors in (20, 45, 30, 40)]).astype(int)
    decisions = {"base": Decisions(choices, np.zeros((400, 2)))}
    outcome = Outcome(("x", "y"), np.zeros(400, int), decisions)
    assert_allclose(outcome.interval("base"), binomtest(135, 400).proportion_ci())
    expected = ttest_1samp([0.2, 0.45, 0.3, 0.4], 0).confidence_interval()
    assert_allclose(replace(outcome, speakers=speakers).interval("base"), expected)
    assert_array_equal(outcome.confusion("base"), [[265, 135], [0, 0]])


@pytest.mark.parametrize(
    ("frames", "message"),
    [
        (np.zeros((1, 2)), "sequence 5 has 1 frames, and the model needs at least 2"),
        (np.array([[0, 0], [0, np.nan]]), "sequence 5 has features that are not finite.*frame 1"),
        (np.full((4, 2), np.inf), "not finite"),
        (np.zeros((4, 3)), r"shape \(4, 3\), not \(frames, 2\)"),
    ],
)
def test_a_bad_sequence_is_named(frames, message):
    clips = steps()
    clips.sequences[5] = frames
    with pytest.raises(InputError, match=message):
        train_classifier(clips, SMALL)


def test_bad_classes_are_named():
    clips = steps()
    with pytest.raises(InputError, match="Every clip is of class '1'"):
        train_classifier(clips[clips.labels == "1"], SMALL)
    with pytest.raises(InputError, match="Class '2' has no training clips"):
        hold_out(clips, clips.labels == "2", SMALL)
    with pytest.raises(InputError, match="Class '2' has 2 training clip"):
        train_classifier(clips[np.arange(48) < 8], SMALL)


def test_constant_features_and_more_gaussians_than_frames_still_train():
    clips = Clips.of([np.full((2, 2), [k % 2, 7.0]) for k in range(6)], np.arange(6) % 2)
    decided = train_classifier(clips, Settings(Topology(2, 8))).decide(clips.sequences)
    assert all(each.choices.tolist() == [0, 1] * 3 for each in decided.values())
