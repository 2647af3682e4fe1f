from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from ipdf_core.calibration.held_out import (
    fit_calibration,
    fuse_across_speakers,
    fuse_on_development,
)
from ipdf_core.calibration.logistic import fit_fusion
from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.trials import WEIGHT
from tests.read_tables import read_lists
from tests.synthetic_trials import anonymous, bare, synthetic


def rescored(result, scores):
    return replace(result, table=result.table.assign(score=scores))


@pytest.mark.parametrize("prior", [0.5, 0.01])
def test_agrees_with_scikit_learn(prior):
    rng = np.random.default_rng(0)
    target = rng.random(4000) < 0.2
    scores = rng.normal(size=(4000, 2)) + target[:, None] * [2, 1]
    weight = np.where(target, prior / target.mean(), (1 - prior) / (~target).mean())
    # One more trial of each class, spread over the other class's scores.
    extra = np.where(target, 1 - prior, prior) / np.where(target, target.mean(), 1 - target.mean())
    extra /= np.where(target, (~target).sum(), target.sum()) + 1
    reference = LogisticRegression(C=1e9, tol=1e-10).fit(
        np.tile(scores, (2, 1)), np.append(target, ~target), np.append(weight, extra)
    )
    fusion = fit_fusion(scores, target, prior)
    assert fusion.weights == pytest.approx(reference.coef_[0], rel=1e-3)
    assert fusion.bias == pytest.approx(reference.intercept_[0] - logit(prior), rel=1e-3)


def test_recovers_the_likelihood_ratio_of_two_gaussians_in_any_unit():
    target = np.arange(100_000) % 2 == 0
    scores = np.random.default_rng(0).normal(2.0 * target)
    fusion = fit_fusion(1e-6 * scores + 5, target)
    assert fusion(1e-6 * np.array([0, 1, 2]) + 5) == pytest.approx([-2, 0, 2], abs=0.05)


def test_positive_weights_drop_a_reversed_system():
    target = np.arange(1000) % 2 == 0
    scores = np.random.default_rng(0).normal(target[:, None] * [2.0, -1.0])
    assert fit_fusion(scores, target).weights[1] < 0
    assert fit_fusion(scores, target, positive=True).weights[1] == 0


def test_separated_scores_give_no_larger_a_ratio_than_their_number_supports():
    fusion = fit_fusion([[0, 7]] * 99 + [[5, 7]] * 4, np.arange(103) >= 99)
    assert np.exp(fusion([[0, 7], [5, 7]])) == pytest.approx([1 / 5, 100], rel=1e-3)


def test_few_speakers_shrink_the_weights():
    target = np.arange(1000) % 2 == 0
    scores = np.random.default_rng(0).normal(4.0 * target)
    few, many, plain = (fit_fusion(scores, target, speakers=n).weights for n in (8, 300, None))
    assert 3 * few < many == pytest.approx(plain, rel=0.01)


def test_a_weighted_list_calibrates_as_its_repeated_trials_do():
    result = synthetic(speakers=10)
    table = result.table
    times = np.where(table["score"] > 2, 5, 1)
    weighted = fit_calibration([replace(result, table=table.assign(**{WEIGHT: times}))]).fusion
    repeated = fit_fusion(table["score"].repeat(times), table["target"].repeat(times))
    assert (*weighted.weights, weighted.bias) == pytest.approx(
        (*repeated.weights, repeated.bias), rel=1e-4
    )


def test_a_tiny_list_is_not_ruined_and_is_called_too_small(shared):
    small = shared / "formats/small"
    result = read_lists([small / "nist_output.tsv"], small / "nist_key.tsv")[0].trials
    fused = fuse_across_speakers([result])
    assert fused.result.curve.cllr < 0.8
    assert "too few" in fused.method
    assert "too few" not in fuse_across_speakers([synthetic()]).method


@pytest.mark.parametrize("known", [lambda result: result, anonymous])
def test_a_speakers_other_trials_cannot_affect_their_own(known):
    result = synthetic(speakers=15)
    table = result.table
    involved = (table["enroll_speaker"] == "s0") | (table["test_speaker"] == "s0")
    changed = involved & (np.arange(len(table)) % 2 == 0)
    before, after = (
        fuse_across_speakers([known(rescored(result, scores))]).result.table["score"]
        for scores in (table["score"], table["score"].mask(changed, 9.0))
    )
    assert before[involved & ~changed].equals(after[involved & ~changed])
    assert not np.allclose(before[~involved], after[~involved])


def test_cross_validation_calibrates_and_fusion_helps():
    a, b = synthetic("a"), synthetic("b", seed=1)
    skewed = rescored(a, 20 * a.table["score"] + 100)
    assert skewed.curve.cllr > 10
    for result in (skewed, bare(skewed)):
        assert fuse_across_speakers([result]).result.curve.cllr < a.curve.min_cllr + 0.05
    fused = fuse_across_speakers([a, b])
    assert fused.result.name == "a + b, fused"
    assert fused.result.curve.eer < 0.6 * min(a.curve.eer, b.curve.eer)


def test_a_separate_list_is_used_and_the_same_one_refused():
    whole = synthetic()
    early = [whole.table[side].cat.codes < 15 for side in ("enroll_speaker", "test_speaker")]
    development, result = whole.where(early[0] & early[1]), whole.where(~early[0] & ~early[1])
    fused = fuse_on_development([result], [development])
    fusion = fit_fusion(development.table["score"], development.table["target"])
    assert fused.result.targets == pytest.approx(fusion(result.targets))
    assert not fused.result.leaks
    assert fuse_on_development([result], [whole.where(early[0])]).result.leaks
    for pair in ([result], [whole]), ([bare(result)], [bare(result)]):
        with pytest.raises(InputError, match="has 3,600 of the trials"):
            fuse_on_development(*pair)


def test_too_little_to_fit_on_is_refused():
    with pytest.raises(InputError, match="too few speakers"):
        fuse_across_speakers([synthetic(speakers=3)])
    with pytest.raises(InputError, match="both target and non-target"):
        fit_fusion([1, 2], [True, True])
