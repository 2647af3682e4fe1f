"""A trial of weight k gives every figure that k copies of it give."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ipdf_core import evaluate
from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.breakdown import by_speaker
from ipdf_core.evaluation.columns import MEASURES
from ipdf_core.evaluation.costs import PRESETS, Cost
from ipdf_core.evaluation.groups import split
from ipdf_core.evaluation.intervals import compare, interval
from ipdf_core.evaluation.measures import Setting
from ipdf_core.evaluation.partitions import as_planned, equalised, plan_warning
from ipdf_core.evaluation.thresholds import Decision
from ipdf_core.evaluation.trials import WEIGHT
from tests.synthetic_trials import bare, synthetic

RATED = {key: measure for key, measure in MEASURES.items() if measure.draws}
COST = Cost((0.2, 0.05), c_miss=2)
DECISIONS = [Decision(), Decision("min_dcf"), Decision(0.4), Decision(false_alarm=0.1)]


def weighted_and_repeated(seed, noise_seed=0, least=0):
    """With ties, and with spoofs. Only the ratios of the weights matter."""
    result = synthetic(speakers=8, takes=3, separation=1.5, seed=seed, noise_seed=noise_seed)
    table = result.table.assign(score=result.table["score"].round(1))
    spoofs = table[table["target"]].assign(score=lambda rows: rows["score"] - 0.5, target=False)
    spoofs["test"] = spoofs["test"].cat.rename_categories("spoofed {}".format)
    result = replace(result, table=table, spoofs=spoofs.reset_index(drop=True))

    def times(rows):
        return np.random.default_rng(seed).integers(least, 5, len(rows))

    weighted = result.changed(lambda rows: rows.assign(**{WEIGHT: times(rows) / 8}))
    return weighted, result.changed(lambda rows: rows.loc[rows.index.repeat(times(rows))])


@pytest.mark.parametrize("seed", range(20))
def test_every_figure_and_curve(seed):
    weighted, repeated = weighted_and_repeated(seed)
    setting = Setting(COST, DECISIONS[seed % 4])
    for key, measure in RATED.items():
        assert measure.of(weighted, setting) == pytest.approx(measure.of(repeated, setting)), key
    at = np.linspace(-4, 5, 50)
    assert np.allclose(weighted.curve.rates_at(at), repeated.curve.rates_at(at))


@pytest.mark.parametrize("seed", range(4))
def test_every_interval_and_paired_test(seed):
    (a, copies_of_a), (b, copies_of_b) = (weighted_and_repeated(seed, n, least=1) for n in (0, 1))
    setting = Setting(COST, DECISIONS[seed])
    for key in RATED.keys() - ({"eer_rocch", "min_cllr"} if seed else set()):
        # Draws are judged on a grid of thresholds, which depends a little on the number of rows.
        near = {"abs": 0.11 if key == "threshold" else 0.004}
        expected = interval(copies_of_a, key, setting)
        assert interval(a, key, setting) == pytest.approx(expected, **near), key
        if key != "threshold":
            expected = compare(copies_of_a, copies_of_b, key, setting).interval
            assert compare(a, b, key, setting).interval == pytest.approx(expected, **near), key


def test_groups_and_speakers():
    weighted, repeated = weighted_and_repeated(0, least=1)
    for ours, theirs in zip(*(split(r, ["room"])[0] for r in (weighted, repeated)), strict=True):
        assert ours.trials.curve.eer == pytest.approx(theirs.trials.curve.eer)
    means = [
        by_speaker(result).set_index("Speaker").sort_index().filter(like="Mean")
        for result in (weighted, repeated)
    ]
    assert np.allclose(*means)


def test_every_interval_holds_its_own_figure():
    result = weighted_and_repeated(3, least=1)[0]
    for decision in DECISIONS:
        for key, measure in RATED.items():
            if key not in ("eer_rocch", "min_cllr") or decision == Decision():
                low, high = interval(result, key, Setting(COST, decision))
                assert low <= measure.of(result, Setting(COST, decision)) <= high, key


def test_without_ids_the_interval_of_a_rate_is_near_the_binomial():
    result = bare(synthetic(speakers=40, takes=4, separation=1))
    setting = Setting(COST, Decision(0.5))
    low, high = interval(result, "p_miss", setting)
    rate = MEASURES["p_miss"].of(result, setting)
    assert high - low == pytest.approx(2 * 1.96 * np.sqrt(rate * (1 - rate) / 640), rel=0.15)


def test_evaluate_takes_weights():
    weighted = evaluate([1, 3, 4], [0, 2], target_weights=[2, 1, 1], nontarget_weights=[1, 3])
    repeated = evaluate([1, 1, 3, 4], [0, 2, 2, 2])
    assert (weighted.eer, weighted.cllr) == pytest.approx((repeated.eer, repeated.cllr))
    for weights in ([1, 1], [1, -1, 1], [0, 0, 0], [1, np.nan, 1]):
        with pytest.raises(InputError, match="one finite weight each"):
            evaluate([1, 3, 4], [0, 2], target_weights=weights)


def test_equalised_rates_are_the_mean_of_each_partitions_own():
    result = synthetic(speakers=10)
    result = result.where((result.table["room"] == "room 0") | (result.table.index % 5 == 0))
    wrong = (result.table["score"] >= 1) != result.table["target"]
    rates = wrong.groupby([result.table["target"], result.table["room"]]).mean()
    expected = rates[True].mean(), rates[False].mean()
    assert equalised(result, ("Room",)).curve.rates_at(1) == pytest.approx(expected)


def test_a_key_without_nists_columns_is_pooled_and_says_so():
    result, cost = synthetic(speakers=6), PRESETS["sre24"]
    assert as_planned(result, cost) is result
    assert "gender, source_type_match, language_match" in plan_warning(result, cost)
    assert plan_warning(result, cost, ["room"]) is None


def test_sre18_leaves_out_the_other_track():
    result = synthetic(speakers=6)
    source = pd.Categorical(np.where(result.table["room"] == "room 0", "cmn2", "VAST"))
    result = replace(result, table=result.table.assign(data_source=source))
    assert set(as_planned(result, PRESETS["sre18"]).table["room"]) == {"room 0"}
    assert set(as_planned(result, PRESETS["sre18-vast"]).table["room"]) == {"room 1"}


@pytest.mark.parametrize("seed", range(5))
def test_a_dcf_agrees_with_trying_every_threshold(seed):
    result = weighted_and_repeated(seed)[1]
    at = np.append(np.unique([*result.table["score"], *result.spoofs["score"]]), np.inf)[:, None]
    costs = (
        0.9405 * np.mean(result.targets < at, axis=1)
        + 0.0095 * 10 * np.mean(result.nontargets >= at, axis=1)
        + 0.05 * 10 * np.mean(result.spoofs["score"].to_numpy() >= at, axis=1)
    )
    assert MEASURES["min_a_dcf"].of(result, Setting(COST)) == pytest.approx(costs.min() / 0.595)
