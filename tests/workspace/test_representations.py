"""The `format-*` folders stand for what users have stored. Never rebuild them."""

import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

from ipdf_core import InputError, Study, Workspace
from ipdf_core.frontend.cepstra import cepstra
from ipdf_core.frontend.extractor import Extractor
from ipdf_core.scoring.model import VectorModel
from ipdf_core.workspace.extractors import register_extractor
from ipdf_core.workspace.training import extraction
from ipdf_core.workspace.training.entry import train_imported
from ipdf_core.workspace.training.representations import add_representation
from ipdf_core.workspace.training.tuning import tune
from tests.synthetic_corpus import write_corpus

HERE = Path(__file__).parent
FIRST_SCORES = json.loads((HERE / "first-scores.json").read_text())


@dataclass(frozen=True)
class MeanCepstrum(Extractor):
    name, gives_vectors = "mean-cepstrum", True
    count: int = 12

    def __call__(self, audio):
        return cepstra(audio, self.count + 1, 30, (20, 7600))[:, 1:].mean(axis=0)


@pytest.fixture(autouse=True)
def _registered():
    register_extractor(MeanCepstrum)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def first_scores(workspace, names):
    return np.array([workspace.run(name).table["score"][:3] for name in names])


@pytest.mark.parametrize("name", FIRST_SCORES)
def test_stored_workspaces_score_as_they_did(name):
    expected = FIRST_SCORES[name]
    found = first_scores(Workspace.open(HERE / name), expected)
    assert found == pytest.approx(np.array([*expected.values()]), abs=5e-3)


def test_embeddings_are_vectors_and_keep_the_first_releases_scores(tmp_path):
    old, expected = (
        Workspace.open(HERE / "format-1-embeddings"),
        FIRST_SCORES["format-1-embeddings"],
    )
    new = train_imported(old.utterances, old.own.data.values, tmp_path)
    assert isinstance(old.model, VectorModel)
    assert not (tmp_path / "model" / "means.npy").exists()
    assert np.load(tmp_path / "vectors.npy").shape == (72, 12)
    fixed = {name: scores for name, scores in expected.items() if "u=" in name}
    assert first_scores(new, fixed) == pytest.approx(np.array([*fixed.values()]), abs=5e-3)


def test_a_vector_model_scores_plain_arrays():
    model = VectorModel(3, nuisance=[[1], [0], [0]])
    assert model.score("cosine/nap/nap", [[9, 3, 4]], [[-5, 0, 2]]).item() == pytest.approx(0.8)


@pytest.mark.slow
def test_format_1_gains_a_representation_and_is_tuned_again_without_being_rewritten(tmp_path):
    folder = shutil.copytree(HERE / "format-1", tmp_path / "old")
    workspace, before = Workspace.open(folder), contents(folder)
    assert workspace.representations == ["own", "unnormalised", "with_pauses"]
    corpus = write_corpus(tmp_path / "corpus", training=12, evaluated=3, takes=2).parent
    table = workspace.utterances.assign(
        path=[f"{corpus / n}.wav" for n in workspace.utterances["id"]]
    )
    workspace = replace(workspace, own=replace(workspace.own, utterances=table))
    revision = workspace.revision

    added = add_representation(workspace, "mean", MeanCepstrum())
    assert workspace.revision != revision
    assert before.items() <= contents(folder).items()
    fresh = added.extract(workspace.audio(7)).values
    assert added.data[7].values == pytest.approx(fresh)
    reopened = Workspace.open(folder)
    assert reopened.representation("mean").extractor.settings() == {"count": 12}
    assert reopened.run("cosine/none/none,on=mean").curve.eer < 0.2

    assert tune(workspace).tried == ["mean"]
    assert "mean" in workspace.representations
    assert reopened.run("tuned").curve.eer < 0.3


def test_a_missing_recording_stops_the_work_until_it_is_back(trained, tmp_path, monkeypatch):
    workspace = Workspace.open(shutil.copytree(trained.folder, tmp_path / "w"))
    path = workspace.utterances.loc[70, "path"]
    workspace.utterances.loc[70, "path"] = "gone.wav"
    with pytest.raises(InputError, match=r"needs every recording.*gone\.wav"):
        add_representation(workspace, "mean", MeanCepstrum())
    assert workspace.representations == ["own"]
    workspace.utterances.loc[70, "path"] = path
    monkeypatch.setattr(extraction, "read_utterance", read := Mock(wraps=extraction.read_utterance))
    assert len(add_representation(workspace, "mean", MeanCepstrum()).data) == 72
    assert read.call_count == 72 - 64  # the first block was kept
    with pytest.raises(InputError, match="other files or settings"):
        add_representation(workspace, "mean", MeanCepstrum(5))


def test_a_study_gives_a_system_its_own_representations_normalisation():
    workspace, name = Workspace.open(HERE / "format-2"), "cosine/none/none,on=mean"
    study = Study()
    assert study.add(workspace, system=name) == name
    assert workspace.own.usual_norm == "zt"
    plain = workspace.run(f"{name},norm=none").table["score"]
    np.testing.assert_array_equal(study.entries[0].result.table["score"], plain)
