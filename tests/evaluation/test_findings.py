from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.paper.findings import FINDINGS, MARGIN, Finding, judge
from ipdf_core.paper.survey import outline, pareto_front
from tests.synthetic_trials import synthetic

BEATS, AS_GOOD = Finding("", "", "a", "b"), Finding("", "", "a", "b", MARGIN)
GOOD, POOR = synthetic("good", separation=4), synthetic("poor", separation=1.5, noise_seed=1)


def test_a_clear_lead_supports_or_contradicts():
    for finding in (BEATS, AS_GOOD):
        assert judge(finding, GOOD, POOR).verdict == "supported"
        assert judge(finding, POOR, GOOD).verdict == "contradicted"
    judgement = judge(BEATS, GOOD, POOR)
    assert judgement.lead == pytest.approx(POOR.curve.eer - GOOD.curve.eer)
    assert 0 < judgement.interval[0] < judgement.lead < judgement.interval[1]


def test_a_twin_is_as_good_but_not_better():
    jitter = 0.01 * np.random.default_rng(0).standard_normal(len(POOR.table))
    twin = ScoredTrials("twin", POOR.table.assign(score=POOR.table["score"] + jitter))
    assert judge(BEATS, twin, POOR).verdict == "undecided"
    assert judge(AS_GOOD, twin, POOR).verdict == "supported"


def test_finding_no_difference_does_not_show_that_one_is_as_good():
    a, b = (synthetic(str(n), speakers=8, takes=3, separation=2, noise_seed=n) for n in (1, 2))
    assert {judge(AS_GOOD, a, b).verdict, judge(AS_GOOD, b, a).verdict} == {"undecided"}


@pytest.mark.parametrize("finding", FINDINGS)
def test_nothing_is_decided_by_few_speakers_or_by_one_system_twice(finding):
    few = synthetic("a", speakers=4, separation=9), synthetic("b", speakers=4, separation=0)
    for pair in (few, (POOR, replace(POOR, name="again"))):
        judgement = judge(finding, *pair)
        assert (judgement.verdict, judgement.interval) == ("undecided", None)


def test_an_outline_worked_by_hand():
    table = pd.DataFrame(
        {
            "score": [1.0, 3, 4, 0, 2, 9],
            "target": [True, True, True, False, False, True],
            "room": pd.Categorical([*"aaaaa", "b"]),
        }
    )
    rates = outline(ScoredTrials("s", table, 2.0))
    assert {key: value["eer"] for key, value in rates.items()} == pytest.approx(
        {"": 1 / 4, "room=a": 1 / 3}
    )


@pytest.mark.parametrize("seed", range(10))
def test_the_pareto_front_is_what_nothing_beats(seed):
    points = np.unique(np.random.default_rng(seed).integers(8, size=(15, 2)), axis=0)[::-1]
    unbeaten = [i for i, point in enumerate(points) if (points <= point).all(axis=1).sum() == 1]
    assert list(pareto_front(*points.T)) == unbeaten[::-1]
