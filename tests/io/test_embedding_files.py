"""The same synthetic vectors, saved in each way that people save them."""

import json
import shutil
from pathlib import Path

import h5py
import kaldiio
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.io import savemat

from ipdf_core import InputError, Study, Workspace, score_embeddings
from ipdf_core.frontend.raw_cepstra import as_kaldi_reads
from ipdf_core.io.models.embeddings import read_embeddings
from ipdf_core.io.models.mixtures import load_subspace
from ipdf_core.models.gmm import GMM
from tests.read_tables import read_utterances

RNG = np.random.default_rng(0)
SPEAKERS = np.repeat(["ann", "bob", "cy", "di"], 3).tolist()
IDS = [f"{speaker}_{n}" for n, speaker in enumerate(SPEAKERS)]
X = RNG.normal(size=(12, 5)).round(4)
BY_ID = dict(zip(IDS, X, strict=True))
WIDE = pd.DataFrame(X).add_prefix("e").assign(utt=IDS, spk=SPEAKERS, duration=1.5)
LONG = pd.DataFrame({"id": IDS, "speaker": SPEAKERS, "embedding": X.tolist()})


@pytest.fixture(autouse=True)
def _here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def each(write, suffix, top="x"):
    for (name, vector), speaker in zip(BY_ID.items(), SPEAKERS, strict=True):
        Path(top, speaker).mkdir(parents=True, exist_ok=True)
        write(Path(top, speaker, name + suffix), vector)
    Path("x/README").write_text("Made by version 1.2 of a script.\n")


def npz(**arrays):
    with Path("x").open("wb") as file:
        np.savez(file, **arrays)


WITH_SPEAKERS = {
    "wide csv": lambda: WIDE.to_csv("x"),
    "semicolons": lambda: WIDE.to_csv("x", sep=";", decimal=",", index=False),
    "no header": lambda: WIDE.drop(columns="duration").to_csv("x", header=False, sep=" "),
    "lists in csv": lambda: LONG.to_csv("x", index=False),
    "printed arrays": lambda: LONG.assign(embedding=list(X)).to_csv("x"),
    "json lines": lambda: LONG.to_json("x", orient="records", lines=True),
    "parquet": lambda: LONG.to_parquet("x"),
    "any names": lambda: npz(stuff=X, what=IDS, who=SPEAKERS),
    "unnamed": lambda: npz(arr_0=X[:, None], arr_1=SPEAKERS, arr_2=IDS),
    "matlab": lambda: savemat(
        "x", {"w": X.T, "files": np.array(IDS, object), "spk": SPEAKERS}, appendmat=False
    ),
    "a column a file": lambda: each(np.savetxt, ".txt"),
    "a list a file": lambda: each(lambda path, v: path.write_text(str(v.tolist())), ".json"),
    "extra axes": lambda: each(lambda path, v: np.save(path, v[None, None]), ".npy", "x/set"),
    "crops": lambda: each(lambda path, v: np.save(path, [v + 1, v - 1]), ".npy"),
}
WITHOUT = {
    "json": lambda: Path("x").write_text(json.dumps(dict(zip(IDS, X.tolist(), strict=True)))),
    "a column an id": lambda: pd.DataFrame(BY_ID).to_csv("x"),
    "one-row matrices": lambda: kaldiio.save_ark("x", {k: v[None] for k, v in BY_ID.items()}),
}


@pytest.mark.parametrize("way", [*WITH_SPEAKERS, *WITHOUT])
def test_every_way_gives_the_same_vectors(way):
    (WITH_SPEAKERS | WITHOUT)[way]()
    found = read_embeddings("x")
    order = found.ids.str.replace(".*/", "", regex=True).get_indexer(IDS)
    assert sorted(order) == list(range(12))
    assert_allclose(found.vectors[order], X, atol=1e-6)
    assert list(found.speakers[order]) == (SPEAKERS if way in WITH_SPEAKERS else [""] * 12)


@pytest.mark.parametrize("labels", ["utt2spk", "speakers.txt", "speakers.npy"])
def test_a_stack_takes_its_labels_in_order(ipdf, labels):
    np.save("x.npy", X), np.save("speakers.npy", SPEAKERS), np.save("short.npy", X[1:])
    LONG[["id", "speaker"]].to_csv("utt2spk", sep=" ", header=False, index=False)
    Path("speakers.txt").write_text("\n".join(SPEAKERS))
    assert "in order" in ipdf("import", "x.npy", "--labels", labels, "--out", "w")[2]
    assert Workspace.open("w").utterances["speaker"].tolist() == SPEAKERS
    assert_allclose(np.load("w/vectors.npy"), X, atol=1e-6)
    assert "11 rows and no ids" in ipdf("import", "short.npy", "--labels", labels, "--out", "v")[2]


def test_a_bad_vector_is_skipped_with_its_trials(ipdf):
    npz(ids=IDS, speakers=SPEAKERS, vectors=np.vstack([X[0] * np.nan, X[1:]]))
    trials = pd.DataFrame({"enroll": IDS[:2], "test": IDS[2]})
    with pytest.warns(UserWarning, match="ann_0|1 trial"):
        assert score_embeddings("x", trials)["enroll"].tolist() == ["ann_1"]
    made = json.loads(ipdf("import", "x", "--out", "w", "--json")[1])
    assert (made["utterances"], list(made["skipped"])) == (11, ["ann_0"])


def test_crops_are_not_silently_frames_and_a_tar_is_opened(ipdf):
    WITH_SPEAKERS["crops"]()
    tar = shutil.make_archive("all", "gztar", ".", "x")
    assert "--kind embeddings" in ipdf("import", tar, "--out", "frames")[2]
    assert ipdf("import", tar, "--out", "w", "--kind", "embeddings")[0] == 0
    assert Workspace.open("w").kind == "embeddings"


def test_refusals_name_the_true_cause():
    npz(a=X, b=X, ids=IDS)
    with pytest.raises(InputError, match="2 matrices: a, b"):
        read_embeddings("x")
    WIDE.astype(object).replace(X[3, 4], "oops").to_csv("x")
    with pytest.raises(InputError, match="line 5: 'oops' in e4"):
        read_embeddings("x")


def test_an_archive_of_the_same_name_is_not_taken_for_a_missing_one():
    for name in ("a", "b"):
        Path(name).mkdir()
        kaldiio.save_ark(f"{name}/x.ark", {f"{name}-1": X[ord(name) % 2]}, scp=f"{name}/x.scp")
    shutil.copy("b/x.scp", "a/other.scp")
    assert_allclose(read_embeddings("a/other.scp").vectors[0], X[0], atol=1e-6)
    Path("b").rename("moved")
    assert_allclose(read_embeddings("moved/x.scp").vectors[0], X[0], atol=1e-6)
    with pytest.raises(InputError, match="is another archive"):
        read_embeddings("a/other.scp")


def test_vad_marks_the_frames_to_keep():
    kaldiio.save_ark("f.ark", {"u": X, "unmarked": X}, scp="feats.scp")
    kaldiio.save_ark("v.ark", {"u": np.arange(12.0) % 2}, scp="vad.scp")
    (only,) = read_utterances(Path())
    assert_allclose(only.values, X[1::2])


def test_raw_cepstra_are_prepared_as_by_kaldi_s_programs():
    folder = Path(__file__).with_name("kaldi")
    prepared = dict(kaldiio.load_ark(str(folder / "prepared.ark")))
    for name, raw in kaldiio.load_ark(str(folder / "raw.ark")):
        assert_allclose(as_kaldi_reads(raw), prepared[name], atol=1e-5)


def test_sidekit_s_features_and_subspaces():
    with h5py.File("f.h5", "w") as out:
        out["a/cep"], out["a/energy"], out["a/cep_mean"] = X[:, 1:], X[:, 0], X[0]
        out["a/vad"], out["compression"] = np.arange(12) % 2, 0
        out["b/cep"], out["b/cep_comp"] = np.int16([[0, 10], [20, 30]]), [10.0, 5.0]
        out["c/cep"], out["c/cep_min_range"] = np.uint8([[0], [64], [128], [255]]), [-1.0, 5.0]
        out["c/cep_header"] = np.uint16([[0, 13107, 39321, 65535]])
    a, b, c = (each.values for each in read_utterances(Path("f.h5")))
    assert_allclose(a, X[1::2])
    assert_allclose(b, [[0.5, 1.5], [2.5, 3.5]])
    assert_allclose(c.ravel(), [-1, 0, 1, 4], atol=1e-9)

    ubm = GMM(np.full(4, 0.25), np.zeros((4, 3)), np.full((4, 3), 4.0))
    for sigma, scale in ((4.0, 1), (0.0, 2)):
        with h5py.File("fa.h5", "w") as out:
            out["fa/f"], out["fa/g"], out["fa/sigma"] = X[:, :2], X[:, 2:], np.full(12, sigma)
        assert_allclose(load_subspace("fa.h5", ubm, "V"), scale * X[:, :2])
        assert_allclose(load_subspace("fa.h5", ubm, "U"), scale * X[:, 2:])


def test_bosaris_in_matlab_and_in_its_older_hdf5():
    ids = {"modelset": np.array(["m", "n"], object), "segset": np.array(["a", "b", "cc"], object)}
    tar, non = np.array([[[1, 0, 0], [0, 1, 0]], [[0, 1, 1], [1, 0, 0]]], bool)
    savemat("s.mat", {**ids, "scoremat": [[9.0, 1, 2], [3, 8, 5]], "scoremask": tar | True})
    savemat("k.mat", {"key": {**ids, "tar": tar, "non": non}})
    with h5py.File("k.h5", "w") as out:
        out["ID/row_ids"], out["ID/column_ids"] = (each.astype("S") for each in ids.values())
        out["target_mask"], out["nontarget_mask"] = tar.astype("u1"), non.astype("u1")
    for key in ("k.mat", "k.h5"):
        study = Study()
        study.add("s.mat", key=key, name="s")
        assert study.table()[["targets", "nontargets", "eer"]].iloc[0].tolist() == [2, 3, 0]


IMPORTS = ("crops", "csv", "one_nan", "stacked", "txt")


@pytest.mark.parametrize(
    "name", [*(f"embeddings_{n}" for n in IMPORTS), "kaldi_one_row_matrices", "kaldi_raw_features"]
)
def test_imports_from_the_field(shared, tmp_path, monkeypatch, ipdf, name):
    case = json.loads((shared / "formats/field/cases.json").read_text())[name]
    monkeypatch.chdir(shared / "formats/field" / name)
    words = [tmp_path if word == "ws" else word for word in case["command"].split()[1:]]
    if "raw" in name:
        assert "--raw-cepstra" in ipdf(*words)[2]
        words.append("--raw-cepstra")
    _, printed, messages = ipdf(*words, "--json")
    made, expected = json.loads(printed), case["expect"]
    made |= {"kind": Workspace.open(tmp_path).kind, "dimension": made["dimensions"]}
    assert expected.pop("warns", "") in messages
    assert {key: made[key] for key in expected} == expected


def test_scripts_and_trials_from_the_field(shared):
    field = shared / "formats/field"
    both = read_utterances(field / "kaldi_same_archive_name/exp/train/both.scp")
    assert {each.id: each.values[0] for each in both} == {"a1": 1, "a2": 2, "b1": 8, "b2": 9}
    assert {len(each.values) for each in read_utterances(field / "kaldi_vad/feats.scp")} == {40}
    right = json.loads((field / "cases.json").read_text())["embeddings_trials_only"]["expect"]
    scores = score_embeddings(
        *(field / "embeddings_trials_only" / n for n in ("emb.ark", "trials"))
    )
    assert_allclose(scores["score"], right["cosines"], atol=1e-4)


def test_an_id_that_is_not_unicode_is_kept_as_an_escape():
    npz(ids=["a\ud800", "b"], vectors=X[:2])
    assert list(read_embeddings("x").ids) == ["a\\ud800", "b"]
