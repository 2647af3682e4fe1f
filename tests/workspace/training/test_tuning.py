import json
import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile

from ipdf_core import InputError
from ipdf_core.calibration.selection import greedy_fusion
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials import run as scoring
from ipdf_core.workspace.training.entry import train
from ipdf_core.workspace.training.settings import TrainingSettings
from ipdf_core.workspace.training.tuning import tune
from ipdf_core.workspace.workspace import Workspace
from tests.synthetic_corpus import utterance


def weak_workspace(manifest, folder):
    """Two components leave errors to tune away."""
    return train(read_corpus(manifest), folder, TrainingSettings(components=2))


@pytest.fixture(scope="module")
def tuned(manifest, tmp_path_factory):
    workspace = weak_workspace(manifest, tmp_path_factory.mktemp("tuned"))
    return workspace, tune(workspace)


@pytest.mark.slow
def test_evaluation_speakers_cannot_affect_the_choice(manifest, tuned, tmp_path):
    folder = shutil.copytree(manifest.parent, tmp_path / "corpus")
    table = pd.read_csv(folder / "manifest.csv")
    tried = table["split"] != "train"
    for number, path in enumerate(table.loc[tried, "path"]):
        soundfile.write(folder / path, utterance(100 + number, 0, syllables=20), 16_000)
    table.loc[tried, "speaker"] = [f"other{number % 5}" for number in range(tried.sum())]
    table.to_csv(folder / "manifest.csv", index=False)
    assert tune(weak_workspace(folder / "manifest.csv", tmp_path / "w")) == tuned[1]


@pytest.mark.slow
def test_an_interrupted_search_resumes(manifest, tuned, tmp_path, monkeypatch):
    def interrupt(stage, done, total):
        if stage == "Choosing a fusion":
            raise KeyboardInterrupt

    workspace = weak_workspace(manifest, tmp_path)
    with pytest.raises(KeyboardInterrupt):
        tune(workspace, interrupt)
    with pytest.raises(InputError, match="no tuned system"):
        workspace.run(System("tuned"))
    runs, run = [], scoring.run
    monkeypatch.setattr(scoring, "run", lambda *a, **k: runs.append(a[1]) or run(*a, **k))
    assert tune(Workspace.open(tmp_path)) == tuned[1]
    assert set(runs) <= {System("gm/nap/nap", "zt")}  # the baseline, which is reported last


@pytest.mark.slow
def test_the_tuned_system_is_its_terms_whatever_the_norm(tuned, ipdf):
    workspace, choice = tuned
    expected = choice.bias
    for term in choice.terms:
        system = System.parse(f"{term.system},on={term.view}")
        expected += term.weight * workspace.run(system).table["score"].to_numpy()
    for norm in ("zt", "none"):
        assert workspace.run(System("tuned", norm)).table["score"].to_numpy() == pytest.approx(
            expected
        )
    (row,) = json.loads(ipdf("table", workspace.folder, "--system", "tuned", "--json")[1])
    assert row["name"] == "tuned"
    assert row["eer"] < 0.3
    assert "Front end" in ipdf("tune", workspace.folder)[1]


def test_the_demo_is_never_written_to():
    with pytest.raises(InputError, match="read-only"):
        tune(Workspace.open())


def test_fusion_takes_independent_evidence_and_leaves_copies_and_noise():
    rng = np.random.default_rng(0)
    target = np.arange(20_000) < 5000
    first, second, noise = rng.normal(size=(3, 20_000))
    scores = {"a": first + 2 * target, "b": second + target, "noise": noise}
    scores["blurred a"] = scores["a"] + noise
    chosen, fusion = greedy_fusion(scores, target)
    assert chosen == ["a", "b"]
    assert fusion.weights == pytest.approx([2, 1], abs=0.1)  # for unit Gaussians, the shifts
