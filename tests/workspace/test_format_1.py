"""`format-1` is a tuned workspace of synthetic talkers, as the first release wrote it.

Never rebuild it: it stands for what users have stored. The figures are those it gave then.
"""

import json
import shutil
from pathlib import Path

import pytest
import soundfile

from ipdf_core.scoring.system import System
from ipdf_core.verifier.ratios.plain import plain_calibration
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


def test_its_front_end_and_calibration_hear_new_audio_as_they_did(stored, ipdf, tmp_path):
    soundfile.write(tmp_path / "new.wav", utterance(12, 5), 16_000)
    printed = ipdf("compare", tmp_path / "new.wav", "s12-0", "--workspace", stored, "--json")[1]
    found = json.loads(printed)
    assert found["score"] == pytest.approx(1.456, abs=0.02)
    line = plain_calibration(Workspace.open(stored).own)
    assert line.fusion(found["score"]) == pytest.approx(1.969, abs=0.02)
    assert 0 < found["llr"] < 1.969  # now held back, for few speakers and unknown conditions
