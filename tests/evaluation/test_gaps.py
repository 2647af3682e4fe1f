"""The test between groups, on synthetic speakers whose true rates are known."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from ipdf_core.evaluation.gaps import RATES, gap_interval, rate_of
from ipdf_core.evaluation.trials import ScoredTrials
from tests.synthetic_trials import gap_intervals, grouped, true_gap


def rates(result, key, threshold=1.5):
    return [rate_of(result, (result.table["group"] == g).to_numpy(), key, threshold) for g in "ba"]


@pytest.mark.slow
@pytest.mark.parametrize("by", ["speaker", "recording"])
def test_the_interval_holds_the_true_gap_95_times_in_100_and_is_not_vacuous(by):
    ends = np.array([gap_intervals(grouped(24, by, seed)) for seed in range(80)])
    held = (ends[..., 0] <= true_gap()) & (true_gap() <= ends[..., 1])
    for count in held.sum(axis=0):
        assert binomtest(count, len(held), 0.95, alternative="less").pvalue > 0.01
    # No wider than half as much again as the spread of the estimates calls for.
    spread = ends.mean(axis=2).std(axis=0)
    assert (np.diff(ends).mean(axis=(0, 2)) < 1.5 * 2 * 2.37 * spread).all()  # t for 8 speakers


def test_groups_that_share_their_speakers_are_drawn_together():
    b, a = rates(grouped(40, "recording", 0), "p_fa")
    assert np.corrcoef(a.draws, b.draws)[0, 1] > 0.7
    apart = 2 * 1.96 * np.hypot(a.draws.std(), b.draws.std())
    assert np.ptp(gap_interval(b, a)) < 0.8 * apart


def test_a_speaker_counts_on_the_test_side_of_a_nontarget_too():
    table = grouped(30, "recording", 0).table
    lure = (table["test_speaker"] == "s0") & (table["group"] == "b") & ~table["target"]
    table["score"] = np.where(lure | table["target"], 9, -9)  # one voice has every false alarm
    b, a = rates(ScoredTrials("a", table), "p_fa")
    assert (b.value, a.value) == (pytest.approx(1 / 30), 0)
    assert gap_interval(b, a)[0] < 0


def test_independent_trials_give_newcombes_interval():
    """That of 56 in 70 against 48 in 80, from the Wilson intervals of SciPy."""
    wrong = np.repeat([1, 0, 1, 0], [56, 14, 48, 32])
    names = pd.Categorical([f"s{number}" for number in range(150)])
    table = {"score": 1.0 - 2 * wrong, "target": True, "group": ["b"] * 70 + ["a"] * 80}
    result = ScoredTrials("a", pd.DataFrame(table).assign(enroll_speaker=names))
    b, a = (binomtest(*counts).proportion_ci(method="wilson") for counts in ((56, 70), (48, 80)))
    low, high = 0.2 - np.hypot(0.8 - b.low, a.high - 0.6), 0.2 + np.hypot(b.high - 0.8, 0.6 - a.low)
    assert gap_interval(*rates(result, "p_miss", 0)) == pytest.approx((low, high), abs=0.012)


@pytest.mark.parametrize("key", RATES)
def test_there_is_no_interval_with_four_speakers_in_a_group(key):
    few, enough = (rates(grouped(speakers, "speaker", 0), key) for speakers in (12, 15))
    assert (few[0].units, gap_interval(*few)) == (4, None)
    assert gap_interval(*enough) is not None


@pytest.mark.parametrize("key", RATES)
def test_a_weight_counts_as_that_many_listings(key):
    table = grouped(20, "speaker", 1).table
    times = np.arange(len(table)) % 3
    weighted = rates(ScoredTrials("a", table.assign(trial_weight=times * 1.0)), key)
    listed = rates(ScoredTrials("a", table.loc[table.index.repeat(times)].reset_index()), key)
    assert [rate.value for rate in weighted] == pytest.approx([rate.value for rate in listed])
    assert gap_interval(*weighted) == pytest.approx(gap_interval(*listed), abs=0.01)
