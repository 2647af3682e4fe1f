"""Spoofs, the user's own labels, likelihood ratios on other scales, weights and missing scores."""

import numpy as np
import pytest

from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.groups import split
from ipdf_core.io.tables.labels import labels_text, parse_labels
from ipdf_core.io.tables.reading import Reading
from tests.io.test_score_lists import file, load_scores

THREE = "bonafide target 3\nbonafide target 1\nbonafide nontarget 2\nA1 spoof 4\nA2 spoof 0.5\n"


def test_spoofs_are_a_third_class_and_every_attack_meets_all_the_genuine_trials():
    result = load_scores(file(THREE))
    assert (len(result.table), result.spoofs["score"].tolist()) == (3, [4, 0.5])
    groups, count = split(result, ["attack"])
    assert [group.values for group in groups] == [{"attack": "A1"}, {"attack": "A2"}]
    assert [(len(g.trials.table), len(g.trials.spoofs)) for g in groups] == [(3, 1)] * count


def test_asvspoof_5_keys():
    key = "spk\tfilename\tcm-label\tasv-label\n" + "".join(
        f"E_1\t{row}\n"
        for row in ("x\tbonafide\ttarget", "y\tbonafide\tnontarget", "z\tspoof\tspoof")
    )
    scores = "spk\tfilename\tcm-score\tasv-score\tsasv-score\n" + "".join(
        f"E_1\t{test}\t0.1\t0.2\t{score}\n"
        for test, score in zip("zyx", (0.5, 1.5, 2.5), strict=True)
    )
    result = load_scores(file(scores), file(key))
    assert (*result.targets, *result.nontargets, *result.spoofs["score"]) == (2.5, 1.5, 0.5)

    key = "filename\tcm-label\nx\tbonafide\ny\tspoof\nz\tspoof\n"
    result = load_scores(file("filename\tcm-score\nz\t0.5\ny\t1.5\nx\t2.5\n"), file(key))
    assert result.countermeasure
    assert (*result.targets, *result.nontargets) == (2.5, 1.5, 0.5)


@pytest.mark.parametrize("header", ["", "enroll test score label\n"])
def test_three_numbered_classes_need_their_meanings(header):
    text = file(f"{header}a b 0.5 1\na c 0.25 2\na d 0.75 0\n")
    with pytest.raises(InputError):
        load_scores(text)
    result = load_scores(text, reading=Reading(labels="Target=1.0, nontarget=2,spoof=0"))
    assert (*result.targets, *result.nontargets, *result.spoofs["score"]) == (0.5, 0.25, 0.75)


def test_a_class_may_have_several_labels():
    labels = labels_text({"target": "TC", "nontarget": ["TW", "IC"]})
    result = load_scores(
        file("a b 0.5 TC\na c 0.2 TW\na d 0.1 ic\n"), reading=Reading(labels=labels)
    )
    assert result.table["target"].tolist() == [True, False, False]
    for bad in ("1,2,0", "tar=1,non=1", "friend=1"):
        with pytest.raises(InputError):
            parse_labels(bad)


@pytest.mark.parametrize(
    ("title", "scale", "values"),
    [
        ("LR", None, "100 0"),
        ("log10(LR)", None, "2,0 -Inf"),
        ("score", "ratio", "1e2 0"),
        ("LR", "log10", "2 -infinity"),
    ],
)
def test_scales(title, scale, values):
    text = "label;{}\nsame;{}\ndifferent;{}\n".format(title, *values.split())
    result = load_scores(file(text), reading=Reading(scale=scale or ""))
    assert result.targets == pytest.approx(np.log(100))
    assert result.curve.cllr == pytest.approx(np.log2(1.01) / 2)


def test_a_negative_ratio_is_refused_and_a_wrong_certainty_costs_infinitely():
    with pytest.raises(InputError, match="cannot be a plain likelihood ratio"):
        load_scores(file("label,LR\nsame,2.5\ndifferent,-1\n"))
    assert load_scores(file("a b 0.5 target\na c inf nontarget\n")).curve.cllr == np.inf


def test_trials_without_a_score_are_kept_aside():
    key = file("a b target\na c target\na d target\na e nontarget\n")
    result = load_scores(file("a b 0.5\na d nan\na e 0.1\n"), key)
    assert (result.missing, result.unscored["test"].tolist()) == (2, ["c", "d"])


def test_a_channel_of_tel_and_mic_keeps_its_name():
    key = file("enroll,test,label,channel\na,b,target,tel\na,c,nontarget,mic\n")
    assert load_scores(file("a b 0.5\na c 0.1\n"), key).conditions == ["channel"]


def test_weights():
    text = "enroll,test,score,label,weight\na,b,0.5,1,2.5\na,c,0.1,0,1\na,d,0.9,0,0\n"
    assert load_scores(file(text)).weights.tolist() == [2.5, 1]
    with pytest.raises(InputError, match="line 2: a trial's weight"):
        load_scores(file(text.replace("2.5", "-1")))
