"""Files as people have them, and the cause and remedy of each mistake."""

from pathlib import Path

import kaldiio
import numpy as np
import pandas as pd
import pytest

from ipdf_core import InputError, score_embeddings
from tests.synthetic_embeddings import write_lines

KALDI = Path(__file__).with_name("kaldi")


def test_several_files_of_any_format_and_voxceleb_s_list(recipe):
    entries = [(name.removesuffix(".wav"), vector) for name, vector in recipe[1].items()]
    kaldiio.save_ark("rows.ark", {name: vector[None] for name, vector in entries[:25]})
    ids, vectors = zip(*entries[20:], strict=True)
    np.savez("rest.npz", ids=ids, vectors=vectors)
    right = score_embeddings("test/xvector.scp", "test/trials")
    write_lines(
        "vox", zip((right["label"] == "target") * 1, right["enroll"], right["test"], strict=True)
    )
    pd.testing.assert_frame_equal(score_embeddings(["rows.ark", "rest.npz"], "vox"), right)


def test_an_enrolment_table_gives_what_spk2utt_does(recipe):
    lines = [line.split() for line in Path("test/spk2utt").read_text().splitlines()]
    rows = [(name, each) for name, *ids in lines for each in ids]
    pd.DataFrame(rows, columns=["modelid", "segmentid"]).to_csv("models.csv", index=False)
    files = "test/xvector.scp", "test/model_trials"
    assert score_embeddings(*files, "models.csv").equals(score_embeddings(*files, "test/spk2utt"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "needs --trials"),
        ("--trials test/model_trials", "line 1: 8 of the 8 enroll ids"),
        ("--trials test/model_trials --enroll dev/utt2spk", "not utt2spk"),
        ("T --norm s", "--cohort"),
        ("T --plda", "--train"),
        ("T --system plda", "takes no workspace"),
        ("T --train dev/xvector.scp", "Add --nap"),
        ("T --train dev/xvector.scp --lda 9", "at most 8 directions"),
        ("T --train dev/xvector.scp --nap 0", "at least 1"),
        ("T --train test/xvector.scp --plda", "--train-labels"),
        ("T --mean wide.npy", "9 dimensions"),
        ("T --embeddings wide.npy", "9 dimensions"),
        ("T --cohort stack.npy", "have 3 dimensions"),
        ("T --cohort dev/xvector.scp --cohort-labels one", "a cohort of 1"),
        ("T --lda-file stack.npy", "8 or 9 columns"),
        ("T --plda-file K/plda", "--lda-file"),
        ("T --plda-file K/transform.mat", "<Plda>"),
        ("T --plda-file short", "not a whole Kaldi matrix"),
        ("T --key-out test/xvector.scp", "files to read"),
    ],
)
def test_a_mistake_names_its_cause_and_writes_nothing(options, message, recipe, ipdf):
    np.save("wide.npy", np.ones(9))
    np.save("stack.npy", np.ones((4, 3)))
    write_lines("one", [("id100/0.wav", "ann"), ("id100/1.wav", "ann")])
    Path("short").write_bytes((KALDI / "plda").read_bytes()[:150])
    words = options.replace("T ", "--trials test/trials ").split()
    words = [word.replace("K/", f"{KALDI}/") for word in words]
    status, _, messages = ipdf("score", "--embeddings", "test/xvector.scp", "--out", "out", *words)
    assert status == 1 and message in messages and not Path("out").exists()


@pytest.mark.parametrize(
    ("vector", "message"),
    [([0, 0], "all zeros"), ([1, np.nan], "not finite"), ("text", "not a vector"), ([], "shape")],
)
def test_a_vector_without_a_cosine_is_refused(vector, message):
    with pytest.raises(InputError, match=message):
        score_embeddings({"a": [1, 2], "b": vector}, pd.DataFrame({"enroll": ["a"], "test": ["b"]}))


def test_spoof_trials_are_scored_and_keep_their_label():
    labels = ["target", "nontarget", "spoof"]
    trials = pd.DataFrame({"enroll": "a", "test": ["b", "c", "d"], "label": labels})
    scores = score_embeddings({"a": [1, 0], "b": [2, 0], "c": [0, 1], "d": [3, 4]}, trials)
    assert list(scores["label"]) == labels and list(scores["score"]) == pytest.approx([1, 0, 0.6])
