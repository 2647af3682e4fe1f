from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm, ttest_1samp

from ipdf_core.evaluation.bootstrap import resample
from ipdf_core.evaluation.costs import PRESETS
from ipdf_core.evaluation.intervals import det_band, interval, paired_test
from ipdf_core.evaluation.measures import Setting
from ipdf_core.evaluation.metrics import evaluate
from ipdf_core.evaluation.speakers import speakers_of
from ipdf_core.evaluation.thresholds import Decision
from tests.synthetic_trials import anonymous, bare, synthetic, true_eer, without

SRE06 = Setting(PRESETS["sre06"])


def eer_interval(result):
    return interval(result, "eer", SRE06)


def test_a_draw_is_the_list_with_its_speakers_repeated():
    result = synthetic(speakers=12, takes=3, separation=1.5)
    speakers, draws = speakers_of(result), resample(result)
    drawn = np.bincount(np.random.default_rng(0).integers(12, size=12), minlength=12)
    times = drawn[speakers.enroll] * np.where(result.table["target"], 1, drawn[speakers.test])
    copy = replace(result, table=result.table.loc[result.table.index.repeat(times)])
    expected = evaluate(copy.targets, copy.nontargets)
    assert draws.eer[0] == pytest.approx(expected.eer, abs=0.003)
    assert draws.min_dcf(PRESETS["sre06"])[0] == pytest.approx(expected.min_dcf)


def test_a_draw_accepts_the_scores_that_equal_a_threshold():
    result = synthetic(speakers=12, takes=3, separation=1.5)
    result = replace(result, table=result.table.round({"score": 0}))
    speakers, draws = speakers_of(result), resample(result)
    drawn = np.bincount(np.random.default_rng(0).integers(12, size=12), minlength=12)
    times = drawn[speakers.enroll[result.table["target"]]]
    missed = result.targets < draws.thresholds[:, None]
    assert draws.miss[0] == pytest.approx(missed @ times / times.sum())


@pytest.mark.parametrize(("enrolled", "strangers"), [(5, 0), (9, 0), (40, 0), (6, 24)])
def test_the_interval_of_a_mean_is_students_for_the_enrolled_speakers(enrolled, strangers):
    result = synthetic(speakers=enrolled + strangers, takes=1)
    draws = resample(result.where(result.table["enroll_speaker"].cat.codes < enrolled))
    sample = np.random.default_rng(0).normal(size=enrolled)
    levels = np.linspace(0, 1, 200_001)[1:-1]
    ideal_draws = norm.ppf(levels, sample.mean(), sample.std() / np.sqrt(enrolled))
    students = ttest_1samp(sample, 0).confidence_interval(0.95)
    assert draws.interval(ideal_draws) == pytest.approx(students, rel=0.005)


def test_the_miss_rate_of_few_speakers_has_nearly_students_interval():
    result = synthetic(speakers=8, takes=10, separation=1)
    targets = result.table[result.table["target"]]
    own_rates = (targets["score"] < 1).groupby(targets["enroll_speaker"]).mean()
    students = ttest_1samp(own_rates, 0).confidence_interval(0.95)
    ours = interval(result, "p_miss", Setting(PRESETS["sre06"], Decision(1.0)))
    assert np.ptp(ours) == pytest.approx(np.ptp(students), rel=0.1)


@pytest.mark.slow
def test_resampling_speakers_covers_and_resampling_trials_does_not():
    corpora = [synthetic(speakers=25, takes=4, seed=seed) for seed in range(100)]

    def coverage(results):
        ends = np.array([eer_interval(result) for result in results])
        return np.mean((ends[:, 0] <= true_eer(3)) & (true_eer(3) <= ends[:, 1]))

    assert 0.88 <= coverage(corpora) <= 0.99
    assert coverage(map(bare, corpora)) < 0.8


def test_says_what_was_resampled():
    result = synthetic()
    assert str(resample(result)) == "30 speakers"
    assert str(resample(without(result, "test_speaker"))) == "30 enrolment speakers"
    assert str(resample(anonymous(synthetic(takes=1)))) == "30 enrolment ids"
    assert str(resample(anonymous(result))).startswith("30 groups of enrolment ids")
    assert str(resample(bare(result))) == "14,400 trials"


def test_grouped_ids_give_the_speakers_interval():
    result = synthetic()
    assert eer_interval(anonymous(result)) == pytest.approx(eer_interval(result), rel=0.05)


def test_ids_are_not_grouped_by_labels_that_contradict_each_other():
    result = anonymous(synthetic())
    noisy = result.table.assign(target=result.table["target"] | (result.table["test"] == "t0"))
    assert str(resample(replace(result, table=noisy))) == "120 enrolment ids"


def test_row_and_category_order_do_not_matter():
    result = synthetic()
    table = result.table.sample(frac=1, random_state=0)
    names = [*table["test_speaker"].cat.categories[::-1], "absent"]
    table["test_speaker"] = pd.Categorical(table["test_speaker"], names)
    for key in ("eer", "min_dcf"):
        assert interval(replace(result, table=table), key, SRE06) == interval(result, key, SRE06)


def test_band_surrounds_the_curve():
    result = synthetic()
    false_alarm, low, high = det_band(result)
    miss = np.interp(-false_alarm, -result.curve.false_alarm, result.curve.miss)
    middle = (false_alarm > 0.005) & (false_alarm < 0.2)
    assert np.all((low < miss)[middle] & (miss < high)[middle])


def test_pairing_finds_a_lead_that_overlapping_intervals_hide():
    a, b = synthetic("a"), synthetic("b", separation=3.25)
    assert eer_interval(b)[1] > eer_interval(a)[0]
    test, mirrored = paired_test(a, b), paired_test(b, a)
    assert test.winner == "b"
    assert test.difference == pytest.approx(a.curve.eer - b.curve.eer)
    assert 0 < test.interval[0] < test.difference < test.interval[1]
    assert test.sentence.startswith("b is better than a: EER")
    assert f"{100 * test.interval[0]:.2f} to {100 * test.interval[1]:.2f}" in test.sentence
    assert mirrored.sentence == test.sentence
    assert "minDCF" in paired_test(a, b, "sre06").sentence


@pytest.mark.slow
def test_equal_systems_seldom_have_a_winner():
    pairs = [(synthetic(seed=seed), synthetic("b", seed=seed, noise_seed=1)) for seed in range(40)]
    assert sum(paired_test(*pair).winner is not None for pair in pairs) <= 4
    assert "cannot tell a from b" in paired_test(synthetic(), synthetic("b")).sentence


def test_too_few_speakers_give_no_interval_and_no_winner():
    a, b = synthetic(speakers=3, separation=0), synthetic("b", speakers=3, separation=9)
    assert eer_interval(a) is None
    assert det_band(a) is None
    assert paired_test(a, b).winner is None
    assert "needs 5 speakers and there are 3" in paired_test(a, b).sentence


def test_unequal_lists_and_missing_ids_are_declared():
    a, b = synthetic(), synthetic("b", separation=4)
    part = anonymous(b).where(np.arange(14_400) < 10_000)
    assert "30 speakers). Only the 10,000 trials" in paired_test(a, part).sentence
    assert "unpaired" in paired_test(bare(a), b).sentence
