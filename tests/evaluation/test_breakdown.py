import numpy as np
import pandas as pd
import pytest

from ipdf_core.evaluation.breakdown import by_condition, by_speaker, worst_trials
from ipdf_core.evaluation.costs import PRESETS
from ipdf_core.evaluation.thresholds import at_equal_error
from ipdf_core.evaluation.trials import ScoredTrials
from tests.synthetic_trials import anonymous, bare, synthetic

COST = PRESETS["sre06"]


def test_each_condition_is_evaluated_by_itself():
    result = synthetic()
    row = by_condition(result, "room", COST).set_index("Value").loc["room 1"]
    part = result.where(result.table["room"] == "room 1")
    assert row["EER %"] == pytest.approx(100 * part.curve.eer)
    assert row["Targets"] == 240
    threshold = at_equal_error(result.curve).threshold
    assert row["Miss %"] == pytest.approx(100 * np.mean(part.targets < threshold))


def test_a_condition_of_one_class_or_none_keeps_its_row():
    table = synthetic().table
    kind = pd.Categorical(np.where(table["target"], "same", None), ["same", "unused"])
    rows = by_condition(ScoredTrials("a", table.assign(kind=kind)), "kind", COST)
    assert rows["Value"].tolist() == ["(unknown)", "same"]
    assert rows["EER %"].isna().all()
    assert rows["Targets"].tolist() == [0, 480]


def test_speakers_agree_with_filtering_the_table():
    result = synthetic()
    table, speakers = result.table, by_speaker(result)
    worst = speakers.iloc[0]
    theirs = table[(table[["enroll_speaker", "test_speaker"]] == worst["Speaker"]).any(axis=1)]
    means = theirs.groupby("target")["score"].mean()
    assert worst["Mean target score"] == pytest.approx(means[True])
    assert worst["Mean non-target score"] == pytest.approx(means[False])
    point = at_equal_error(result.curve)
    assert speakers["Misses"].sum() == point.misses
    assert speakers["False alarms"].sum() == 2 * point.false_alarms
    assert len(by_speaker(anonymous(result))["Enrolment id"]) == 120
    assert by_speaker(bare(result)) is None


def test_worst_trials_come_worst_first():
    result = synthetic()
    assert worst_trials(result, True, 3)["score"].tolist() == sorted(result.targets)[:3]
    assert worst_trials(result, False, 3)["score"].tolist() == sorted(result.nontargets)[:-4:-1]
    assert len(worst_trials(synthetic(speakers=2, takes=1), True)) == 2
