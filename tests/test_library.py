import json
import pickle
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ipdf_core
from ipdf_core import (
    GMM,
    Cost,
    InputError,
    Model,
    Statistics,
    Workspace,
    compare,
    evaluate,
    load_gmm,
    train,
)
from ipdf_core.scoring.system import System

UBM = GMM([0.5, 0.5], [[-1, 0], [1, 0]], np.ones((2, 2)))
ONE = Statistics(np.ones((1, 2)), np.ones((1, 2, 2)))


@pytest.mark.slow
def test_a_data_frame_trains_as_its_manifest_does(manifest, trained, tmp_path, monkeypatch):
    monkeypatch.chdir(manifest.parent)
    workspace = train(pd.read_csv(manifest), tmp_path)
    pd.testing.assert_frame_equal(workspace.utterances, trained.utterances)
    assert workspace.model.nuisance == pytest.approx(trained.model.nuisance, abs=1e-5)


def test_a_workspace_gives_the_model_that_commands_use(trained):
    assert trained.model.nuisance.shape[1] < trained.own.model.nuisance.shape[1]
    trials, statistics = trained.own.trials_by(), trained.own.data[:]
    scores = trained.model.score("gm/nap/nap", statistics, statistics)
    mine = scores[np.concatenate(trials.models)[trials.model_index], trials.test_rows]
    theirs = trained.run("gm/nap/nap,norm=none").table["score"].to_numpy()
    assert mine == pytest.approx(theirs, abs=1e-4)


def test_compare_gives_the_commands_verdict(manifest, trained, ipdf):
    pair = manifest.with_name("s12-0.wav"), "s12-1"
    printed = json.loads(ipdf("compare", *pair, "--workspace", trained.folder, "--json")[1])
    verdict = compare(*pair, trained.folder)
    assert [verdict.score, verdict.llr] == pytest.approx([printed["score"], printed["llr"]])


def test_a_gmm_cannot_be_edited():
    for gmm in (UBM, pickle.loads(pickle.dumps(UBM))):
        with pytest.raises(ValueError, match="read-only"):
            gmm.means[0] += 1


def test_a_system_is_its_text_in_any_spelling():
    system = System.parse(" GM/nap/NAP + weights,U=3,on=zt")
    assert system.text() == "gm/nap/nap+weights,on=zt,u=3"
    assert [term.name for term in system.method.terms] == ["gm/nap/nap", "weights"]
    assert pickle.loads(pickle.dumps(system)) == System.parse(system.text()) == system
    assert System.parse("plda,on=own") == System("plda")


def test_the_package_the_citation_and_the_changelog_give_one_version():
    root, version = Path(__file__).parents[1], ipdf_core.__version__
    assert tomllib.loads((root / "pyproject.toml").read_text())["project"]["version"] == version
    assert f"\nversion: {version}\n" in (root / "CITATION.cff").read_text()
    assert f"\n## {version}\n" in (root / "CHANGELOG.md").read_text()


@pytest.mark.parametrize(
    "call",
    [
        lambda: evaluate([1, 2], [0, 1], 0.01),
        lambda: evaluate([[1, 2], [3]], [0]),
        lambda: evaluate(None, [0]),
        lambda: Cost("voxceleb"),
        lambda: Cost(0.01, None),
        lambda: GMM([1], [[0, 1], [2]], [[1]]),
        lambda: GMM("a", "b", "c"),
        lambda: UBM.statistics([[[0, 1], [2]]]),
        lambda: UBM.statistics(None),
        lambda: UBM.statistics([[["a", "b"]]]),
        lambda: UBM.log_likelihood([[0, 1], [2]]),
        lambda: Statistics([[1], [1, 2]], [[[1]]]),
        lambda: ONE + 1,
        lambda: ONE + Statistics(np.ones((1, 3)), np.ones((1, 3, 2))),
        lambda: ONE.pooled([[0, 5]]),
        lambda: ONE.pooled([0]),
        lambda: Model("final.dubm"),
        lambda: Model(UBM, relevance="low"),
        lambda: Model(UBM, nuisance=[[1], [1, 2]]),
        lambda: Model(UBM).score("gm/none/none", [np.ones((5, 2))], ONE),
        lambda: Model(UBM).score(None, ONE, ONE),
        lambda: Model(UBM).score("gm/none/none", ONE, ONE, ridge=None),
        lambda: Model(UBM).score("plda", ONE, ONE),
        lambda: load_gmm(None),
        lambda: load_gmm("absent.npz"),
        lambda: Workspace.open(3),
        lambda: Workspace.open().run(3),
        lambda: Workspace.open().run("gm/nap/nap", "trials.txt"),
        lambda: Workspace.open().run("gm/nap/nap,on=network"),
        lambda: train(["a.wav"], "out"),
        lambda: train("absent", "out"),
        lambda: train(pd.DataFrame({"file": ["a.wav"]}), "out"),
        lambda: train(pd.DataFrame(), "out"),
        lambda: train("corpus", "out", components="many"),
        lambda: compare(np.zeros(100), "b.wav"),
        lambda: compare("absent.wav", "b.wav"),
    ],
)
def test_bad_arguments_raise_input_error(call):
    with pytest.raises(InputError):
        call()
