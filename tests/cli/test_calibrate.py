import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from ipdf_core import Study, evaluate
from ipdf_core.calibration.logistic import fit_fusion
from tests.study.test_results import ipdf  # noqa: F401


@pytest.fixture
def lists(tmp_path):
    """Synthetic: two systems, the first of which scores short recordings too high."""
    rng, frames, seconds = np.random.default_rng(0), {}, {}
    for part in ("dev", "eval"):
        a, b, take = np.indices((30, 30, 8)).reshape(3, -1)
        frame = pd.DataFrame({"label": (a == b).astype(int)})
        frame["enroll"] = [f"{part}{n}/0" for n in a]
        frame["test"] = [f"{part}{n}/{k + 1}" for n, k in zip(b, take, strict=True)]
        ids = pd.unique(frame[["enroll", "test"]].to_numpy().ravel())
        seconds |= zip(ids, np.exp(rng.uniform(0, 4, len(ids))).round(2), strict=True)
        shortest = np.minimum(frame["enroll"].map(seconds), frame["test"].map(seconds))
        frame["a"] = rng.normal(2.5 * frame["label"]) - np.log(shortest)
        frame["b"] = 10 * rng.normal(1.5 * frame["label"])
        for name in "ab":
            rows = frame.sample(frac=1, random_state=1) if name == "b" else frame
            rows[["enroll", "test", name]].to_csv(
                tmp_path / f"{name}.{part}", header=False, index=False
            )
        frame[["enroll", "test", "label"]].to_csv(tmp_path / f"key.{part}", index=False)
        frames[part] = frame
    pd.Series(seconds, name="duration").rename_axis("id").to_csv(tmp_path / "utterances")
    return frames


def ratios(path):
    return pd.read_csv(path, sep=" ", header=None)[2].to_numpy()


def test_a_fusion_agrees_with_scikit_learn(ipdf, lists):  # noqa: F811
    found = ipdf(
        "calibrate a.dev b.dev --key key.dev --apply a.eval b.eval --out llr --prior 0.2 --json"
    )
    dev, label = lists["dev"], lists["dev"]["label"]
    shares = np.where(label, 0.2 / label.sum(), 0.8 / (1 - label).sum())
    theirs = LogisticRegression(C=1e9, tol=1e-9).fit(dev[["a", "b"]], label, shares)
    expected = theirs.decision_function(lists["eval"][["a", "b"]]) - np.log(0.25)
    # Ours is a little more cautious, by Laplace's rule.
    assert np.polyfit(expected, ratios("llr"), 1) == pytest.approx([0.96, 0], abs=0.05)
    assert np.corrcoef(expected, ratios("llr"))[0, 1] > 0.9999
    assert found["warnings"] == []


def test_a_quality_helps_and_a_saved_calibration_gives_the_same(ipdf, lists):  # noqa: F811
    ipdf("calibrate a.dev --key key.dev --apply a.eval --out plain")
    ipdf("calibrate a.dev --key key.dev --quality duration --metadata utterances --save c.json")
    ipdf("calibrate --load c.json --apply a.eval --metadata utterances --out better")
    same = lists["eval"]["label"] == 1
    plain, better = (evaluate(ratios(f)[same], ratios(f)[~same]).cllr for f in ("plain", "better"))
    assert better < 0.8 * plain
    assert "--metadata" in ipdf("calibrate --load c.json --apply a.eval --out x", fails=True)

    study = Study()
    study.add_metadata("utterances")
    for part in ("dev", "eval"):
        study.add(f"a.{part}", key=f"key.{part}", name="a", test_set=part)
    study.calibrate("a on eval", development="a on dev", quality="duration")
    study.calibrate("a on eval", load="c.json")
    assert study.table()["cllr"].tolist()[2:] == pytest.approx([better] * 2)


def test_a_saved_calibration_knows_its_speakers_in_other_recordings(ipdf, lists):  # noqa: F811
    again = lists["eval"][["enroll", "test", "a"]].replace(
        {r"^eval([12])/": r"dev\1/x"}, regex=True
    )
    again.to_csv("again", header=False, index=False)
    ipdf("calibrate a.dev --key key.dev --save c")
    (warning,) = ipdf("calibrate --load c --apply again --out x --json")["warnings"]
    assert "fitted on 2 speakers of again, such as 'dev1'" in warning


def test_mistakes(ipdf, lists, tmp_path):  # noqa: F811
    fit = "calibrate a.dev --key key.dev"
    assert "Leakage" in ipdf(f"{fit} --apply a.dev --out x --save c --json")["warnings"][0]
    assert "1 list to" in ipdf(f"{fit} --apply a.eval b.eval --out x", fails=True)
    assert "files to read" in ipdf(f"{fit} --apply a.eval --out a.eval", fails=True)
    record = json.loads((tmp_path / "c").read_text())
    for change, cause in (({"version": 99}, "Upgrade"), ({"weights": [1, 2]}, "damaged")):
        (tmp_path / "c").write_text(json.dumps(record | change))
        assert cause in ipdf("calibrate --load c --apply a.eval --out x", fails=True)


@pytest.mark.parametrize("seed", range(5))
def test_a_weighted_fit_is_that_of_repeating_the_trials(seed):
    rng = np.random.default_rng(seed)
    target, times = np.arange(200) < 40, rng.integers(1, 6, 200)
    scores = rng.normal(size=(200, 2)) + target[:, None]
    weighted = fit_fusion(scores, target, 0.1, weights=times.astype(float))
    repeated = fit_fusion(scores.repeat(times, axis=0), target.repeat(times), 0.1)
    assert weighted(scores) == pytest.approx(repeated(scores), abs=1e-4)
