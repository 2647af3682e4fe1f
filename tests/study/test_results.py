"""Costs, test sets, groups, thresholds, spoofs and missing scores, in commands and in Python."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from ipdf_core import Study, evaluate
from ipdf_core.cli import main
from ipdf_core.common.errors import InputError


@pytest.fixture
def ipdf(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(words, fails=False):
        with pytest.raises(SystemExit) as ended:
            main(words.split())
        out, err = capsys.readouterr()
        assert bool(ended.value.code) == fails, err
        return err if fails else json.loads(out) if "--json" in words else out

    return run


@pytest.fixture
def trials(tmp_path):
    """Synthetic: 24 speakers, of whom the women score higher, and two systems."""
    rng = np.random.default_rng(0)
    a, b, take = np.indices((24, 24, 5)).reshape(3, -1)
    frame = pd.DataFrame({"a": a, "b": b, "label": (a == b).astype(int)})
    frame["enroll"] = [f"s{n}/0" for n in a]
    frame["test"] = [f"s{n}/{k}" for n, k in zip(b, take + 1, strict=True)]
    frame["room"] = np.where(take < 1, "hall", "booth")
    frame[["enroll", "test", "label", "room"]].to_csv(tmp_path / "key", index=False)
    for name, gap in (("old", 1.5), ("new", 3)):
        frame[name] = rng.normal(gap * frame["label"] + (a % 2) * (b % 2))
        frame[["enroll", "test", name]].to_csv(tmp_path / name, sep=" ", header=False, index=False)
    rows = "".join(f"s{n},{'mf'[n % 2]},{'UK' if n < 20 else 'NZ'}\n" for n in range(24))
    (tmp_path / "people").write_text("speaker,sex,country\n" + rows)
    return frame


def expected(rows, system, cost="sre06"):
    return evaluate(*(rows[system][rows["label"] == label] for label in (1, 0)), cost)


def test_a_row_for_each_cost_and_set(ipdf, trials, tmp_path):
    hall = trials[trials["room"] == "hall"]
    hall[["enroll", "test", "label"]].to_csv(tmp_path / "hall", index=False)
    rows = ipdf("eval old new --key key --key hall --cost voxsrc --cost sre10 --json")
    assert len(rows) == 8
    for row in rows:
        own = expected(hall if row["set"] == "hall" else trials, row["name"], row["cost"])
        assert (row["min_dcf"], row["warnings"]) == (pytest.approx(own.min_dcf), [])
    out = ipdf("eval old new --key key --key hall --set E --set H --show eer,cllr --intervals")
    assert out.split()[:8] == ["System", "Set", "EER", "%", "EER", "interval", "Cllr", "Cllr"]
    assert "new on H is better than old on H: EER" in out


def test_lists_of_two_sets_may_share_a_name(ipdf, trials):
    rows = ipdf("eval old new --key key --name x --name x --set O --set H --json")
    assert [(row["name"], row["set"]) for row in rows] == [("x", "O"), ("x", "H")]
    assert "--name" in ipdf("eval old new --key key --name x --name x", fails=True)


def test_crossed_groups_at_one_threshold(ipdf, trials):
    rows = ipdf("eval new --key key --metadata people --by sex --by country --threshold 1 --json")
    groups = {tuple(row["group"].values()): row for row in rows}
    row, odd = groups["f", "UK"], (trials["a"] % 2 == 1) & (trials["b"] % 2 == 1)
    own = trials[odd & (trials["a"] < 20) & (trials["b"] < 20)]
    assert (row["speakers"], row["eer"]) == (10, pytest.approx(expected(own, "new").eer))
    assert row["p_fa"] == pytest.approx(np.mean(own["new"][own["label"] == 0] >= 1))
    assert row["p_fa_low"] < row["p_fa"] < row["p_fa_high"]
    assert (groups["f", "NZ"]["speakers"], groups["f", "NZ"]["eer_low"]) == (2, None)
    assert all(row["targets"] for row in rows)
    *_, mixed = ipdf(
        "eval new --key key --metadata people --by sex --show p_fa --threshold 1 --json"
    )
    assert (mixed["group"], mixed["targets"], mixed["p_miss"]) == ({"sex": "mixed"}, 0, None)
    assert 0.1 < mixed["p_fa"] < 0.2


def test_thresholds_and_paired_tests_are_numbers(ipdf, trials, tmp_path):
    old, new = ipdf("eval old new --key key --false-alarm 0.05 --intervals --json --out t.csv")
    accepted = (trials["old"] >= old["threshold"]).groupby(trials["label"]).mean()
    assert (old["p_fa"], 1 - old["p_miss"]) == pytest.approx(tuple(accepted))
    assert 0.045 < old["p_fa"] <= 0.05
    assert old["threshold_low"] < old["threshold"] < old["threshold_high"]
    assert (old["against"], new["against"]) == ("new", None)
    assert old["p_miss_difference"] == pytest.approx(old["p_miss"] - new["p_miss"])
    assert 0 < old["p_miss_difference_low"] < old["p_miss_difference"]
    saved = pd.read_csv(tmp_path / "t.csv")
    assert saved["eer_difference_high"][0] == pytest.approx(old["eer_difference_high"])


def test_missing_scores_are_counted_beside_the_figure(ipdf, trials, tmp_path):
    kept = trials[(trials["label"] == 0) | (trials["new"] > 2.5)]
    kept[["enroll", "test", "new"]].to_csv(tmp_path / "new", sep=" ", header=False, index=False)
    lost = len(trials) - len(kept)
    header, _, row = ipdf("eval new --key key --show eer --save study").splitlines()[:3]
    assert (header.split()[-1], row.split()[-1]) == ("Missing", str(lost))
    assert sum(row["missing"] for row in ipdf("eval study --by room --json")) == lost
    assert f"{lost} of new" in Study.open(tmp_path / "study").verdict().sentence
    assert f"{lost} trials have no score" in ipdf("eval new --key key --strict", fails=True)


@pytest.mark.parametrize(
    "words",
    ["eval old --scale ln --scale log10", "train x --out a --out=b", "table --norm z --norm t"],
)
def test_no_option_keeps_only_its_last_value(ipdf, words):
    assert "takes one value" in ipdf(words, fails=True)


def test_spoofs_and_weights_survive_saving_filtering_and_export(trials, tmp_path):
    frame = trials[["enroll", "test", "new", "room"]].rename(columns={"new": "score"})
    spoofed = (trials["label"] == 0) & (trials["b"] < 2)
    frame["label"] = np.where(spoofed, 0, 2 - trials["label"])
    frame["attack"] = np.where(spoofed, trials["b"].map("A{}".format), "-")
    study = Study(["asvspoof5", "voxsrc"], equalise="room")
    study.add(frame, name="x", labels={"target": 1, "nontarget": 2, "spoof": 0})
    study.save(tmp_path / "study")
    table = study.table()
    pd.testing.assert_frame_equal(Study.open(tmp_path / "study").table(), table)

    again = Study("asvspoof5")
    again.add(pd.read_csv(io.BytesIO(study.analysis.scores_csv("x"))))
    assert again.table()["min_a_dcf"][0] == pytest.approx(table["min_a_dcf"][0])
    assert again.table(by="attack")[["targets", "spoofs"]].to_numpy().tolist() == [[120, 115]] * 2
    again.where = {"room": "hall"}
    assert again.table()["spoofs"][0] == 46


def test_odd_systems_are_explained():
    study, labels = Study(), [1] * 20 + [0] * 20
    for name, scores in (("clean", np.linspace(1, 0, 40)), ("flat", [1.0] * 25 + [0.5] * 15)):
        study.add(pd.DataFrame({"score": scores, "label": labels}), name=name)
    assert study.table(false_alarm=0.1)["threshold"].tolist() == pytest.approx([0.5, 1.01])
    assert "clean makes no errors" in " ".join(study.warnings)
    assert "flat saturate: 20 targets and 5 non-targets" in " ".join(study.warnings)
    with pytest.raises(InputError, match="no figure named"):
        study.table(show="auc")


def test_a_csv_file_has_a_negative_threshold_as_a_number(ipdf, trials, tmp_path):
    ipdf("eval new --key key --threshold=-0.25 --by room --out table.csv")
    table = pd.read_csv(tmp_path / "table.csv")
    assert table["Threshold"].max() == pytest.approx(-0.25, abs=0.01)
    assert table["threshold"].tolist() == [-0.25, -0.25]
    assert table["room"].tolist() == table["Value"].tolist() == ["booth", "hall"]


def test_the_threshold_of_a_system_without_errors_stays_in_its_gap(trials):
    study = Study()
    study.add(
        trials[["enroll", "test", "label"]].assign(score=trials["new"] + 40 * trials["label"])
    )
    row = study.table(intervals=True, threshold="eer").iloc[0]
    assert 10 < row["threshold_low"] <= row["threshold"] <= row["threshold_high"] < 35
