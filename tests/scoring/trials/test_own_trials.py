"""A workspace on its user's own trial list, with nothing leaking into it."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ipdf_core import InputError, Study, evaluate, score_embeddings
from ipdf_core.study.computed import listing_of
from ipdf_core.workspace.training.entry import train_imported
from tests.synthetic_embeddings import embeddings, key, speaker_of, write_lines

COSINE = "cosine/none/none"
TRIED = embeddings(range(24), 3, dimensions=64, noise=1.6)
ENROLLS = [name for name in TRIED if name.endswith("/0.wav")]
TESTS = [name for name in TRIED if name not in ENROLLS]
OTHERS = embeddings(range(100, 130), 4, dimensions=64, noise=1.6)


def imported(vectors, folder, **columns):
    """As `ipdf import` makes it: unless a split is given, speakers are divided at random."""
    table = pd.DataFrame({"id": list(vectors), "speaker": map(speaker_of, vectors), **columns})
    table["session"] = table["id"]
    return train_imported(table, np.array(list(vectors.values())), folder)


def listed(enrolls=ENROLLS, tests=TESTS):
    return pd.DataFrame(key(enrolls, tests), columns=["enroll", "test", "label"])


@pytest.fixture(scope="module")
def only_tried(tmp_path_factory):
    return imported(TRIED, tmp_path_factory.mktemp("tried"))


def test_a_speaker_s_model_holds_none_of_the_list_s_tests(only_tried, tmp_path, ipdf):
    """Pooling by speaker once put test utterances into their own models."""
    speakers = [speaker_of(name) for name in ENROLLS]
    trials = write_lines(tmp_path / "trials", key(speakers, TESTS))
    _, output, _ = ipdf(
        *("table", only_tried.folder, "--system", COSINE, "--trials", trials),
        *("--enroll-by", "speaker", "--json"),
    )
    (row,) = json.loads(output)

    def eer(models):
        unit = [
            x / np.linalg.norm(x, axis=1)[:, None] for x in (models, takes[:, 1:].reshape(48, 64))
        ]
        scores, target = unit[0] @ unit[1].T, np.eye(24, dtype=bool).repeat(2, axis=1)
        return evaluate(scores[target], scores[~target]).eer

    takes = np.array(list(TRIED.values())).reshape(24, 3, 64)
    assert eer(takes.mean(axis=1)) < 0.05 and eer(takes[:, 0]) > 0.15
    assert row["eer"] == pytest.approx(eer(takes[:, 0])) and len(row["warnings"]) == 1


def test_vectors_are_not_normalised_unless_asked(only_tried):
    assert only_tried.own.has_cohort
    scores = only_tried.on_trials(listed()).run(COSINE).table["score"]
    assert list(scores) == pytest.approx(list(score_embeddings(TRIED, listed())["score"]), abs=1e-5)


@pytest.mark.parametrize("system", ["plda", "cosine/nap/nap,u=2", f"{COSINE},norm=s"])
@pytest.mark.slow
def test_the_list_s_speakers_are_kept_out_of_training(system, tmp_path):
    mixed = imported(TRIED | OTHERS, tmp_path / "mixed")
    split = ["test"] * len(TRIED) + ["train"] * len(OTHERS)
    apart = imported(TRIED | OTHERS, tmp_path / "apart", split=split)
    ours, right = (each.on_trials(listed()).run(system) for each in (mixed, apart))
    assert list(ours.table["score"]) == pytest.approx(list(right.table["score"]), abs=1e-3)
    assert "learnt again from the 30 speakers" in ours.warnings[0] and not right.warnings


def test_an_overlap_that_cannot_be_avoided_is_in_every_output(only_tried, tmp_path, ipdf):
    trials = write_lines(tmp_path / "trials", key(ENROLLS, TESTS))
    common = only_tried.folder, "--system", "plda", "--trials", trials
    _, output, messages = ipdf("score", *common, "--out", tmp_path / "scores", "--json")
    (warning,) = json.loads(output)["warnings"]
    assert warning.startswith("Leakage: 16 of the trials' speakers") and warning in messages
    _, output, _ = ipdf("table", *common, "--json", "--out", tmp_path / "table.md")
    assert warning in json.loads(output)[0]["warnings"]
    ipdf("report", *common, "--out", tmp_path / "report.html")
    for name in ("table.md", "report.html"):
        assert "16 of the trials" in (tmp_path / name).read_text()
    assert not only_tried.on_trials(trials).run(COSINE).warnings


def test_leakage_follows_a_system_into_calibrations_figures_and_saved_studies(only_tried, tmp_path):
    study = Study()
    study.calibrate(study.add(only_tried, system="plda", trials=listed()))
    study.add(only_tried, system=COSINE, trials=listed())
    study.save(tmp_path)
    study = Study.open(tmp_path)
    assert [len(entry.result.leaks) for entry in study.entries] == [1, 1, 0]
    assert "Optimistic" in study.det().to_json()


def test_a_ubm_has_seen_its_training_speakers(trained):
    ids = trained.utterances.groupby("split")["id"].first()
    trials = pd.DataFrame({"enroll": ids["enroll"], "test": [ids["test"], ids["train"]]})
    assert not trained.on_trials(trials[:1]).run("gm/none/none,norm=none").warnings
    assert "Leakage" in trained.on_trials(trials).run("gm/none/none,norm=none").warnings[0]


def test_plda_on_one_utterance_a_speaker_is_refused(tmp_path):
    single = embeddings(range(100, 130), 1, dimensions=64)
    workspace = imported(TRIED | single, tmp_path, split=["test"] * len(TRIED) + ["train"] * 30)
    with pytest.raises(InputError, match="more than one utterance"):
        workspace.run("plda")


def test_the_list_keeps_its_order_ids_labels_and_conditions(only_tried):
    trials = pd.DataFrame(
        [
            ("id1/0", "id1/0.wav", "target", "x"),  # against itself
            ("id1/0", "id2/1.wav", "target", "near"),
            ("id0/0", "lost.wav", "nontarget", "far"),
            ("id0/0", "id1/1.wav", "nontarget", "far"),
        ],
        columns=["enroll", "test", "label", "room"],
    )
    with pytest.raises(InputError, match="line 4: 1 of the 4 test ids"):
        only_tried.on_trials(trials)
    result = replace(only_tried, skipped={"lost": "silent"}).on_trials(trials).run(COSINE)
    assert result.table[["enroll", "target", "room"]].to_numpy().tolist() == [
        ["id1/0", True, "near"],
        ["id0/0", False, "far"],
    ]
    assert len(result.warnings) == 3


def test_a_saved_study_holds_its_list(only_tried, tmp_path):
    study, trials = Study(), listed([speaker_of(name) for name in ENROLLS])
    study.add(only_tried, system=COSINE, trials=trials)
    study.save(tmp_path / "study")
    (entry,) = Study.open(tmp_path / "study").entries
    again = only_tried.on_trials(listing_of(entry))
    assert again.listed.digest == entry.origin.run["trials_digest"]
    assert again.run(COSINE).table.equals(entry.result.table)
