import shutil

import numpy as np
import soundfile

from ipdf_core import Study
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.workspace.training.entry import train
from ipdf_core.workspace.training.settings import TrainingSettings


def test_the_trials_of_a_refused_recording_count_as_missing(manifest, trained, tmp_path):
    corpus = shutil.copytree(manifest.parent, tmp_path / "corpus")
    whole = trained.trials().table
    lost = whole[whole["test"] == "s12-3"]
    soundfile.write(corpus / "s12-3.wav", np.random.default_rng(0).normal(0, 0.1, 32_000), 16_000)
    workspace = train(read_corpus(corpus / manifest.name), tmp_path / "w", TrainingSettings(2))
    result = workspace.run("gm/nap/nap")
    assert (result.missing, result.unscored["target"].sum()) == (len(lost), lost["target"].sum())
    assert len(result.table) + result.missing == len(whole) > len(result.table)
    study = Study()
    study.add(workspace, system="gm/nap/nap")
    assert study.table()["missing"][0] == len(lost)
