"""Bins, filters, matching and verdicts on groups, in Python and in commands. All is synthetic."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest

from ipdf_core import InputError, Study, evaluate
from ipdf_core.evaluation.conditions import as_numbers
from ipdf_core.study.filtering import Filter, choices, conditions_in, wanted

SPEAKERS, TAKES = 36, 4
AGES = 5 + np.arange(SPEAKERS)
CITIES = np.array(["Oslo", "Rome", "Washington, DC"])[np.arange(SPEAKERS) % 3]


@pytest.fixture(scope="module")
def trials():
    """Those under 17 have low targets, and a child against an adult is easy."""
    rng = np.random.default_rng(0)
    enroll, test = np.divmod(np.arange((SPEAKERS * TAKES) ** 2), SPEAKERS * TAKES)
    a, b = enroll // TAKES, test // TAKES
    child = AGES < 17
    score = rng.normal(size=len(a)) + (a == b) * (4 - 2.5 * child[a]) - 3 * (child[a] != child[b])
    ids = {
        "enroll": [f"s{who}/e{number}" for who, number in zip(a, enroll, strict=True)],
        "test": [f"s{who}/t{number}" for who, number in zip(b, test, strict=True)],
    }
    seconds = rng.uniform(1, 9, SPEAKERS * TAKES).round(2)[test]
    return pd.DataFrame(ids).assign(score=score, label=1 * (a == b), seconds=seconds, a=a, b=b)


@pytest.fixture
def files(trials, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trials.drop(columns=["a", "b"]).to_csv("scores.csv", index=False)
    people = {"speaker": [f"s{n}" for n in range(SPEAKERS)], "age": AGES, "city": CITIES}
    pd.DataFrame(people).to_csv("people.csv", index=False)
    return ["scores.csv", "--metadata", "people.csv"]


@pytest.fixture
def study(files):
    study = Study()
    study.add("scores.csv", name="a")
    study.add_metadata("people.csv")
    return study


def eer(rows):
    return evaluate(*(rows["score"][rows["label"] == label] for label in (1, 0))).eer


def both(trials, of_speakers):
    return trials[of_speakers[trials["a"]] & of_speakers[trials["b"]]]


def test_a_bin_holds_its_lower_edge_and_both_sides_unless_one_is_named(study, trials):
    table = study.table(by="age:9,17")
    assert list(table["age"]) == ["under 9", "9 to under 17", "17 or more"]
    assert list(table["group"]) == [{"age": label} for label in table["age"]]
    bins = [AGES < 9, (AGES >= 9) & (AGES < 17), AGES >= 17]
    assert list(table["eer"]) == pytest.approx([eer(both(trials, each)) for each in bins])
    young = study.table(by="Test_Age:17").iloc[0]
    assert young["eer"] == pytest.approx(eer(trials[AGES[trials["b"]] < 17]))


@pytest.mark.parametrize(("by", "rows"), [("age", 4), ("age:q3", 3), ("seconds:q6", 6)])
def test_quantiles_share_the_targets_equally(study, by, rows):
    assert list(study.table(by=by)["targets"]) == [SPEAKERS * TAKES**2 // rows] * rows


def test_every_system_gets_the_same_bins_and_a_number_can_stay_unbinned(study, trials):
    study.add(trials[trials["a"] > 3].drop(columns=["a", "b"]), name="b")
    assert (study.table(by="age:q2").groupby("age").size() == 2).all()
    study.remove("b")
    assert list(study.table(by="age:each")["age"]) == [str(age) for age in AGES]
    assert "seconds" not in dict(choices(study.analysis.results))


def test_common_groups_without_targets_do_not_crowd_out_those_with_them(trials):
    study, others = Study(), trials[(trials["label"] == 0) | (trials["score"] > 2)]
    study.add(others.assign(a="a" + others["a"].astype(str), b="b" + others["b"].astype(str)))
    assert study.table(by=["a", "b"])["targets"].sum() == others["label"].sum()


def test_a_quantile_is_not_rounded_past_the_numbers_that_share_it(trials):
    study = Study()
    study.add(trials.drop(columns=["a", "b"]).assign(seconds=1.2378 + 3 * (trials["b"] % 2)))
    assert list(study.table(by="seconds:q2")["seconds"]) == ["under 4.23", "4.23 or more"]


@pytest.mark.parametrize(
    ("by", "cause"),
    [
        ("age:17,9", "rising edges"),
        ("age:", "rising edges"),
        ("age:nan", "rising edges"),
        ("age:q1", "2 to 50"),
        ("city:3", "not numbers"),
        ("height:3", "not among the conditions; .*seconds"),
        (["age:9", "age:17"], "twice"),
    ],
)
def test_bad_bins_are_refused(study, by, cause):
    with pytest.raises(InputError, match=cause):
        study.table(by=by)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "", "2,250", "n/a", "−3"], [1.5, np.nan, 2.25, np.nan, -3]),
        (["2", "1.125", "１５"], [2, 1.125, 15]),
        (["984", "1,002"], None),
        (["984", "1.002"], None),
        (["007", "012"], None),
        (["3", "4 years"], None),
    ],
)
def test_only_what_is_surely_a_number_is_one(cells, numbers):
    np.testing.assert_equal(as_numbers(pd.Series(cells)), numbers)


def test_a_verdict_on_two_groups(study, trials):
    verdict = study.verdict(by="age:17")
    gap = eer(both(trials, AGES < 17)) - eer(both(trials, AGES >= 17))
    assert (verdict.groups, verdict.winner) == (("under 17", "17 or more"), "17 or more")
    assert 0 < verdict.interval[0] < verdict.difference == pytest.approx(gap)
    assert "“under 17” fares worse than “17 or more”" in verdict.sentence
    assert "resampling 12 and 24 speakers" in verdict.sentence
    turned = study.verdict(by="age:17", groups=verdict.groups[::-1])
    assert (turned.difference, turned.winner) == (pytest.approx(-gap), "17 or more")
    assert turned.interval == pytest.approx((-verdict.interval[1], -verdict.interval[0]))


def test_false_alarms_are_compared_at_one_threshold(study, trials):
    verdict = study.verdict(by="age:17", measure="p_fa", threshold=1, groups=["under 17", "mixed"])
    others, child = trials[trials["label"] == 0], AGES < 17
    mixed = others[child[others["a"]] != child[others["b"]]]
    rates = [np.mean(rows["score"] >= 1) for rows in (both(others, child), mixed)]
    assert (verdict.difference, verdict.winner) == (pytest.approx(rates[0] - rates[1]), "mixed")


def test_among_several_groups_the_interval_allows_for_every_pair(study):
    verdict = study.verdict(by="city")
    assert verdict.winner is None and "clearest of the 3 among 3 groups" in verdict.sentence
    alone = study.verdict(by="city", groups=verdict.groups)
    assert verdict.interval[0] < alone.interval[0] < alone.interval[1] < verdict.interval[1]


def test_a_group_of_four_speakers_gets_no_interval_and_no_blame(study):
    verdict = study.verdict(by="age:9")
    assert (verdict.interval, verdict.winner) == (None, None)
    assert "needs 5 speakers in each and they have 4 and 32" in verdict.sentence
    assert "Too few speakers to be compared: “under 9”" in study.verdict(by="age:9,17").sentence


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"by": "city", "measure": "min_dcf"}, "Choose from eer, p_miss, p_fa"),
        ({"by": "city", "groups": ["Oslo", "Bonn"]}, "It has 'Oslo'"),
        ({"by": "age:99"}, "fewer than two groups"),
        ({"groups": ["Oslo", "Rome"]}, "within one system"),
    ],
)
def test_a_verdict_that_cannot_be_given_says_why(study, asked, cause):
    with pytest.raises(InputError, match=cause):
        study.verdict(**asked)


def test_the_command_gives_the_librarys_verdict_and_says_what_it_left_out(study, files, ipdf):
    verdict, words = study.verdict(by="age:9,17"), ["eval", *files, "--name=a", "--by=age:9,17"]
    printed = " ".join(ipdf(*words)[1].split())
    assert verdict.sentence in printed and "having no targets: mixed" in printed
    _, worse, best = json.loads(ipdf(*words, "--json")[1])
    assert (worse["eer_against"], best["eer_difference"]) == ("17 or more", None)
    assert (worse["eer_difference_low"], worse["eer_difference_high"]) == verdict.interval
    assert worse["verdict"] == verdict.sentence


@pytest.mark.parametrize(
    ("flags", "asked", "kept"),
    [
        (
            "--where city=Oslo,Rome",
            {"where": {"city": ["Oslo", "Rome"]}},
            lambda a, b: (a == b) & (a < 2),
        ),
        ("--where 'city=Washington, DC'", {"where": {"city": CITIES[2]}}, lambda a, b: a + b == 4),
        ("--where city!=Oslo", {"where": {"city": {"not": "Oslo"}}}, lambda a, b: a + b > 0),
        ("--match city", {"match": "city"}, lambda a, b: a == b),
        (
            "--match city --where city!=Oslo",
            {"match": "city", "where": {"city": {"not": "Oslo"}}},
            lambda a, b: (a == b) & (a > 0),
        ),
    ],
)
def test_a_filter_is_the_same_in_a_command_a_saved_study_and_a_report(
    study, files, trials, ipdf, flags, asked, kept
):
    rows = trials[kept(trials["a"] % 3, trials["b"] % 3)]
    vars(study).update(asked)
    study.save("saved")
    again = Study.open("saved")
    assert again.filter == study.filter
    tables = [study.table(), again.table()]
    for words in (shlex.split(flags), study.filter.flags):
        tables.append(pd.DataFrame(json.loads(ipdf("eval", *files, *words, "--json")[1])))
    for table in tables:
        assert table["targets"][0] + table["nontargets"][0] == len(rows)
        assert table["eer"][0] == pytest.approx(eer(rows))


@pytest.mark.parametrize(
    "value",
    ["a, b", "a and b", ["a, b", 'say "x" and y = z'], {"not": ["é", "]"]}, {"not": "in [x"}, ""],
)
def test_a_filters_text_reads_back(value):
    where = (
        ("age and sex", wanted(value)),
        ("lives in", "x"),
        ("age:9,17", wanted({"not": "mixed"})),
    )
    assert conditions_in(Filter(where).condition) == where


def test_a_misspelt_value_is_not_passed_over(study):
    study.where = {"city": {"not": "oslo"}}
    assert any("No trial has city = oslo" in warning for warning in study.warnings)


def test_the_audit_names_a_number_that_makes_nontargets_easy_and_its_remedy_works(study):
    (found,) = (finding for finding in study.audit() if finding.kind == "easy_nontargets")
    assert found.ids == ("age",)
    study.match = re.search(r"match the trials on (\S+)\.$", found.sentence)[1]
    assert study.table()["eer"][0] == pytest.approx(found.without)
    kinds = {finding.kind: finding for finding in study.audit()}
    assert "easy_nontargets" not in kinds and "age = under 14" in kinds["worse_group"].ids


def test_a_trend_has_each_bins_rate_at_its_median_within_a_band(study, files, ipdf, tmp_path):
    band, line = study.trend("age:9,17,29").data
    table = study.table(by="age:9,17,29")
    assert list(line.x) == [6.5, 12.5, 22.5, 34.5]
    assert list(line.y) == pytest.approx(list(100 * table["eer"]))
    ends = [*table["eer_low"][1:], *table["eer_high"][:0:-1]]  # four speakers give no interval
    assert list(band.y) == pytest.approx([100 * end for end in ends])
    assert ipdf("eval", *files, "--by=seconds", "--figure=trend.pdf")[0] == 0
    assert (tmp_path / "trend.pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(InputError, match="against one number"):
        study.trend("city")


def test_a_report_has_the_verdict_and_the_trend_of_each_number(study, tmp_path):
    study.report("report.html")
    page = (tmp_path / "report.html").read_text()
    assert re.findall(r">By (\w+)<", page) == ["city", "age", "seconds"]
    assert page.count('<figure id="trend-') == 2 and "For a by age, “" in page
