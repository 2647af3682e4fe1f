import pandas as pd
import pytest

from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.alignment import common_trials, trial_mismatch
from ipdf_core.evaluation.trials import ScoredTrials
from tests.synthetic_trials import bare, synthetic


def listed(name, *lines):
    table = pd.DataFrame([line.split() for line in lines], columns=["enroll", "test", "score"])
    table["target"] = table["enroll"] == table["test"]
    kinds = {"enroll": "category", "test": "category", "score": float}
    return ScoredTrials(name, table.astype(kinds))


def test_common_trials_follow_the_first_list():
    a = listed("a", "x x 1", "x y 2", "y x 3", "y y 4")
    b = listed("b", "y y 40", "z x 0", "z q 0", "x y 20", "x x 10")
    assert [r.table["score"].tolist() for r in common_trials([a, b])] == [[1, 2, 4], [10, 20, 40]]
    assert "a has 4; b has 5; 3 are common" in trial_mismatch([a, b])


def test_another_order_is_no_mismatch():
    assert trial_mismatch([listed("a", "x x 1", "x y 2"), listed("b", "x y 1", "x x 2")]) is None


def test_repeats_are_matched_in_turn():
    a, b = listed("a", "x x 1", "x x 2", "x y 3"), listed("b", "x y 30", "x x 10", "x x 20")
    assert common_trials([a, b])[1].table["score"].tolist() == [10, 20, 30]


def test_aligned_systems_keep_their_caches():
    results = [synthetic(), synthetic("b")]
    assert common_trials(results) == results


def test_lists_without_ids_are_compared_by_size():
    assert trial_mismatch([bare(synthetic()), synthetic("b")]) is None
    assert "differ" in trial_mismatch([bare(synthetic()), synthetic("b", speakers=5)])


def test_what_cannot_be_aligned_is_named():
    a = listed("a", "x x 1", "x y 2")
    with pytest.raises(InputError, match="no trial in common"):
        common_trials([a, listed("b", "p q 1")])
    with pytest.raises(InputError, match="disagree on whether 1 trial is a target, such as x y"):
        common_trials([a, ScoredTrials("b", a.table.assign(target=True))])
    with pytest.raises(InputError, match="no enrolment and test ids"):
        common_trials([a, bare(synthetic())])
