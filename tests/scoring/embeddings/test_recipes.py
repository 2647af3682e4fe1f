"""Each recipe against its formula, or against the toolkit that it comes from."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ipdf_core import evaluate, score_embeddings
from tests.synthetic_embeddings import embeddings, key, speaker_of, utt2spk

KALDI = Path(__file__).with_name("kaldi")
TEST = ("--embeddings", "test/xvector.scp", "--out", "out")


def written(path="out"):
    return pd.read_csv(path, sep=" ", names=["enroll", "test", "score"])


def cosine(x, y):
    return x @ y / np.linalg.norm(x) / np.linalg.norm(y)


def test_the_default_is_the_plain_cosine(recipe, ipdf):
    status, output, _ = ipdf("score", *TEST, "--trials", "test/trials", "--json")
    assert status == 0
    assert json.loads(output) == {"name": "cosine", "out": "out", "trials": 128, "warnings": []}
    _, test = recipe
    assert written("test/trials")[["enroll", "test"]].equals(written()[["enroll", "test"]])
    for enroll, other, score in written().itertuples(index=False):
        assert score == pytest.approx(cosine(test[enroll], test[other]), abs=1e-6)


def test_the_reference_cosines(shared):
    cases = json.loads((shared / "formats/field/cases.json").read_text())
    folder = shared / "formats/field/embeddings_trials_only"
    scores = score_embeddings(folder / "emb.ark", folder / "trials")["score"]
    assert list(scores) == pytest.approx(cases[folder.name]["expect"]["cosines"], abs=1e-4)


@pytest.mark.parametrize("top", [10, 40])
def test_wespeaker_s_recipe_is_one_command(top, recipe, ipdf):
    """The utterances' mean, a cohort of speakers' averages, and deviations that divide by N."""
    status, _, messages = ipdf(
        *("score", *TEST, "--trials", "test/trials", "--mean", "dev/xvector.scp"),
        *("--cohort", "dev/xvector.scp", "--cohort-labels", "dev/utt2spk", "--top", top),
    )
    assert status == 0 and "Warning" not in messages
    dev, test = recipe
    frame = pd.DataFrame(dev, dtype=float).T
    mean = frame.mean().to_numpy()
    cohort = frame.groupby(speaker_of).mean().to_numpy() - mean
    for enroll, other, score in written().itertuples(index=False):
        sides = test[enroll] - mean, test[other] - mean
        closest = [sorted(cosine(side, member) for member in cohort)[-top:] for side in sides]
        right = np.mean([(cosine(*sides) - np.mean(each)) / np.std(each) for each in closest])
        assert score == pytest.approx(right, abs=1e-4)


@pytest.mark.parametrize("suffix", ["", ".txt"])
def test_kaldi_s_files_give_kaldi_s_scores(suffix, recipe, ipdf):
    status, _, messages = ipdf(
        *("score", *TEST, "--trials", "test/model_trials", "--enroll", "test/spk2utt"),
        *("--mean", KALDI / f"mean.vec{suffix}", "--lda-file", KALDI / f"transform.mat{suffix}"),
        *("--plda-file", KALDI / f"plda{suffix}"),
    )
    assert status == 0, messages
    pd.testing.assert_frame_equal(written(), written(KALDI / "scores"), atol=2e-4)


def test_a_model_is_the_average_of_its_utterances():
    vectors = {"a": [2, 0], "b": [0, 1], "c": [[4, 2]], "d": [-1, 2]}
    trials = pd.DataFrame({"enroll": "ann", "test": ["c", "d"]})
    scores = score_embeddings(vectors, trials, enroll={"ann": ["a", "b", "b"]})["score"]
    assert list(scores) == pytest.approx([1, 0], abs=1e-6)


def test_nap_removes_the_directions_in_which_sessions_differ():
    """Sessions differ only along the first axis, and the training mean is zero."""
    train = {"a1": [3, 1, 0], "a2": [-3, 1, 0], "b1": [2, -1, 0], "b2": [-2, -1, 0]}
    test = {"x/1": [9, 3, 4], "y/1": [-7, 4, 3]}
    trials = pd.DataFrame({"enroll": ["x/1"], "test": ["y/1"], "label": [0]})
    labels = {name: name[0] for name in train}
    scores = score_embeddings(test, trials, train=train, train_labels=labels, nap=1)
    assert scores["score"][0] == pytest.approx(24 / 25)


@pytest.mark.parametrize(
    "steps", [{"nap": 2}, {"lda": 12}, {"plda": True}, {"nap": 2, "lda": 12, "plda": True}]
)
def test_what_is_learnt_from_other_speakers_halves_the_errors(steps):
    train, test = embeddings(range(100, 250), 6), embeddings(range(30), 4)
    ids = list(test)
    trials = pd.DataFrame(key(ids[::2], ids[1::2]), columns=["enroll", "test", "label"])

    def eer(**steps):
        by_label = score_embeddings(test, trials, **steps).groupby("label")["score"]
        return evaluate(by_label.get_group("target"), by_label.get_group("nontarget")).eer

    assert eer(train=train, train_labels=utt2spk(train), **steps) < eer() / 2


def test_zt_norm_never_scores_a_cohort_member_against_itself():
    test, others = embeddings(range(2), 1), embeddings(range(100, 106), 1)
    (x, y), cohort = test.values(), list(others.values())

    def z(model, probe):
        rest = [cosine(model, member) for member in cohort if member is not model]
        return (cosine(model, probe) - np.mean(rest)) / np.std(rest, ddof=1)

    theirs = [z(member, y) for member in cohort]
    trials = pd.DataFrame([list(test)], columns=["enroll", "test"])
    with pytest.warns(UserWarning, match="could not be ruled out"):
        (score,) = score_embeddings(test, trials, cohort=others, norm="zt")["score"]
    assert score == pytest.approx((z(x, y) - np.mean(theirs)) / np.std(theirs, ddof=1), abs=1e-4)
