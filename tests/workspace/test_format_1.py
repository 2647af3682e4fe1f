"""`format-1` is a tuned workspace of synthetic talkers, as the first release wrote it.

Never rebuild it: it stands for what users have stored. The figures are those it gave then.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

from ipdf_core.frontend.audio import Audio
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.run import score_all
from ipdf_core.workspace.workspace import Workspace
from tests.synthetic_corpus import utterance

FIRST_SCORES = {
    "gm/nap/nap": [1.2059, 1.1707],
    "q/jfa/fa": [1.1408, 1.0683],
    "glds/matched/matched": [1.2081, 1.1681],
    "gaussian/matched/matched": [1.2219, 1.2221],
    "fisher/matched/matched": [1.2399, 1.2405],
    "gmm-ubm": [1.9702, 1.1975],
    "tuned": [47.1657, 7.3463],
}


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "moved")


@pytest.mark.parametrize("name", FIRST_SCORES)
def test_it_scores_as_it_did(stored, name):
    scores = Workspace.open(stored).run(System(name)).table["score"]
    assert scores[:2].tolist() == pytest.approx(FIRST_SCORES[name], abs=5e-3)


def test_it_analyses_new_audio_as_it_did_and_gets_ratios_without_retraining(stored, ipdf, tmp_path):
    workspace = Workspace.open(stored)
    new = workspace.own.extract(Audio(utterance(12, 5), 16_000))
    old = workspace.own.data[np.flatnonzero(workspace.utterances["id"] == "s12-0")]
    then = score_all(workspace.own, System("gm-cosine/fa/fa", "s"), new, old).item()
    assert then == pytest.approx(1.456, abs=0.02)  # as that release printed
    soundfile.write(tmp_path / "new.wav", utterance(12, 5), 16_000)
    same, other = (
        json.loads(ipdf("compare", tmp_path / "new.wav", name, "--workspace", stored, "--json")[1])
        for name in ("s12-0", workspace.utterances["id"].iloc[0])
    )
    assert same["score"] == pytest.approx(
        workspace.model.score("gm-cosine/nap/nap", new, old).item(), abs=1e-3
    )
    assert other["llr"] < same["llr"] < np.log(10)
