from dataclasses import asdict

import numpy as np
import pytest
from llreval.pav_rocch import PAV, ROCCH
from llreval.quick_eval import tarnon_2_eer_cllr_mincllr
from llreval.utils import tarnon_2_scoreslabels
from scipy.special import logit

from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.cautions import looks_reversed
from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.curve import Curve
from ipdf_core.evaluation.metrics import error_rates, evaluate
from ipdf_core.evaluation.thresholds import (
    at_equal_error,
    at_false_alarm_rate,
    at_least_cost,
    at_threshold,
    shortest,
)


def random_scores(seed):
    """Either class may be the larger, and two seeds in three give many ties."""
    rng = np.random.default_rng(seed)
    sizes, places = rng.integers(1, 300, 2), (0, 1, 9)[seed % 3]
    return rng.normal(1.5, 1.5, sizes[0]).round(places), rng.normal(-1, 1, sizes[1]).round(places)


def every_point(targets, nontargets):
    thresholds = np.append(np.unique(np.append(targets, nontargets)), np.inf)
    at = thresholds[:, None]
    return thresholds, (targets < at).mean(axis=1), (nontargets >= at).mean(axis=1)


def test_worked_example():
    metrics = evaluate([1, 3, 4], [0, 2])
    assert (metrics.targets, metrics.nontargets) == (3, 2)
    assert (metrics.eer, metrics.eer_rocch) == pytest.approx((1 / 3, 1 / 5))
    assert (metrics.min_dcf, metrics.min_dcf_raw) == pytest.approx((1 / 3, 0.1 / 3))
    assert metrics.act_dcf == pytest.approx(1 / 3)  # log(9.9) lies between 2 and 3


def test_equal_scores_are_useless_and_separated_ones_perfect():
    tied, apart = evaluate([0, 0], [0, 0, 0]), evaluate([800, 900], [-900, -800])
    assert (tied.eer, tied.eer_rocch, tied.min_dcf) == (0.5, 0.5, 1)
    assert (tied.cllr, tied.min_cllr) == pytest.approx((1, 1))
    assert (apart.eer, apart.min_dcf, apart.act_dcf, apart.cllr, apart.min_cllr) == (0,) * 5


def test_the_largest_floats_do_not_overflow():
    assert evaluate([-1.7e308] * 2 + [1] * 2, [0]).cllr == pytest.approx(1.7e308 / 4 / np.log(2))


def test_a_score_at_the_threshold_is_accepted():
    assert evaluate([0.0], [0.0, -1.0], Cost(0.5)).act_dcf == 0.5


@pytest.mark.parametrize("seed", range(30))
def test_agrees_with_llreval(seed):
    targets, nontargets = random_scores(seed)
    metrics = evaluate(targets, nontargets, "voxsrc")
    expected = tarnon_2_eer_cllr_mincllr(targets, nontargets)
    assert (metrics.eer_rocch, metrics.cllr, metrics.min_cllr) == pytest.approx(expected, abs=1e-6)
    hull = ROCCH(PAV(*tarnon_2_scoreslabels(targets, nontargets)))
    assert metrics.min_dcf_raw == pytest.approx(hull.Bayes_error_rate(logit(0.05)))


@pytest.mark.parametrize("seed", range(30))
def test_agrees_with_trying_every_threshold(seed):
    targets, nontargets = random_scores(seed)
    _, miss, false_alarm = every_point(targets, nontargets)
    curve, metrics = Curve.of(targets, nontargets), evaluate(targets, nontargets)
    assert metrics.eer == pytest.approx(np.interp(0, miss - false_alarm, miss))
    assert metrics.min_dcf == pytest.approx(np.min(miss + 9.9 * false_alarm))
    assert asdict(error_rates(targets, nontargets)).items() <= asdict(metrics).items()

    cost = Cost(0.01, 10)
    assert at_least_cost(curve, cost)[0].dcf(cost) == pytest.approx(metrics.min_dcf)
    for rate in (0, 0.03, 0.29, 1):
        point, fewest = at_false_alarm_rate(curve, rate), miss[false_alarm <= rate].min()
        assert point.miss_rate == pytest.approx(fewest)
        assert point.false_alarm_rate == pytest.approx(false_alarm[miss == fewest].min())
    equal = at_equal_error(curve)
    gap = abs(equal.miss_rate - equal.false_alarm_rate)
    assert gap == pytest.approx(np.abs(miss - false_alarm).min())


def test_sre18_minimises_each_prior_by_itself():
    scores = random_scores(2)
    both, *each = (evaluate(*scores, cost) for cost in ("SRE18", Cost(0.01), Cost(0.005)))
    assert both.min_dcf == pytest.approx(np.mean([metrics.min_dcf for metrics in each]))
    assert both.act_dcf == pytest.approx(np.mean([metrics.act_dcf for metrics in each]))


def test_errors_at_a_threshold():
    point = at_threshold(Curve.of([1, 3, 4], [0, 2]), 2)
    assert (point.misses, point.false_alarms, point.false_alarm_rate) == (1, 1, 0.5)


def test_a_system_without_errors_gets_the_middle_of_its_gap():
    curve = Curve.of(np.linspace(6, 9, 50), np.linspace(-5, 2, 1700))
    points = [at_equal_error(curve), at_false_alarm_rate(curve, 0.01)]
    for point in [*points, *at_least_cost(curve, Cost(0.01))]:
        assert (point.threshold, point.misses, point.false_alarms) == (4, 0, 0)


def test_saturated_scores_get_a_finite_threshold():
    curve = Curve.of([1.0] * 10, [1.0] * 5 + [0.0] * 95)
    for point in (at_false_alarm_rate(curve, 0.01), *at_least_cost(curve, Cost(0.01))):
        assert (point.threshold, point.misses, point.false_alarms) == (1.01, 10, 0)
    assert at_false_alarm_rate(curve, 0.05).threshold == 0.5


def test_a_printed_threshold_makes_the_same_decisions():
    curve = Curve.of([1.2345678, 3], [-0.5551, -0.5559, 1.2345])
    printed = [shortest(curve, at) for at in (1.2345678, -0.5551, 3, np.inf)]
    assert printed == ["1.23456", "-0.5551", "3.0", "inf"]


def test_input_is_left_unsorted():
    targets = np.array([3.0, 1.0])
    evaluate(targets, [0])
    assert targets.tolist() == [3, 1]


def test_distances_look_reversed_and_noise_does_not():
    rng = np.random.default_rng(0)
    assert looks_reversed(Curve.of(rng.normal(-1, 1, 50), rng.normal(0, 1, 500)))
    assert not looks_reversed(Curve.of(rng.normal(0, 1, 500), rng.normal(0, 1, 500)))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([], [1]), "no target"),
        (([1], []), "no non-target"),
        (([1, np.nan], [0]), "1 of the target scores are NaN"),
        (([1], [-np.inf, 0]), "non-target scores are NaN or infinite"),
        ((["a"], [0]), "not an array of numbers"),
        (([1], [0], "sre99"), "sre06, sre08"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(*arguments)


@pytest.mark.parametrize("values", [(0,), (1,), (np.nan,), (0.1, 0), (0.1, 1, np.inf), ((),)])
def test_impossible_costs_are_refused(values):
    with pytest.raises(InputError):
        Cost(*values)


def test_labels_are_not_taken_for_scores():
    labels, scores = np.arange(40) % 2, np.random.default_rng(0).normal(size=40)
    with pytest.raises(InputError, match="like labels"):
        evaluate(labels, scores)
    with pytest.raises(InputError, match=r"shape \(40, 2\)"):
        evaluate(np.column_stack([labels, scores]), scores)
    assert evaluate(scores[:, None], scores).eer == pytest.approx(0.5)


def test_scores_that_are_sorted_in_halves_give_the_same_curve(monkeypatch):
    monkeypatch.setattr("ipdf_core.evaluation.curve._WORTH_A_THREAD", 8)
    targets, nontargets = np.random.default_rng(0).normal(size=(2, 101)).round(1)
    given, curve = nontargets.tolist(), Curve.of(targets, nontargets)
    assert curve.targets.tolist() == sorted(targets) and curve.nontargets.tolist() == sorted(given)
    assert nontargets.tolist() == given
