"""Work that hears a workspace's recordings again must hear the same ones."""

import json
import shutil

import numpy as np
import pytest
import soundfile

from ipdf_core import InputError, Workspace
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.stress import simulated
from ipdf_core.workspace.training import representations, tuning
from ipdf_core.workspace.training.copies import Degradation
from ipdf_core.workspace.training.entry import train
from ipdf_core.workspace.training.originals import check_recordings, relocate
from ipdf_core.workspace.training.settings import TrainingSettings
from tests.synthetic_corpus import utterance, write_corpus


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """A workspace whose corpus has left the place where it was trained."""
    folder = tmp_path_factory.mktemp("stored")
    manifest = write_corpus(folder / "old/audio", training=9, evaluated=2, takes=2)
    train(read_corpus(manifest), folder / "w", TrainingSettings(components=2))
    (folder / "old").rename(folder / "new")
    return folder


@pytest.fixture
def here(stored, tmp_path):
    return shutil.copytree(stored, tmp_path / "here")


@pytest.mark.slow
def test_tuning_says_what_it_leaves_out_and_takes_it_up_again(here, ipdf, monkeypatch):
    monkeypatch.setattr(representations, "_VIEWS", {"linear": representations._VIEWS["linear"]})
    fingerprint = Workspace.open(here / "w").fingerprint
    status, printed, messages = ipdf("tune", here / "w", "--json")
    warning = json.loads(printed)[0]["warnings"][0]
    assert (status, warning in messages) == (0, True)
    assert "leaves out the front ends linear, as it cannot find 22" in warning

    assert "lacks 22 of the recordings" in ipdf("relocate", here / "w", here / "w")[2]
    assert ipdf("relocate", here / "w", here / "new")[0] == 0  # the folder above the audio will do
    workspace, stages = Workspace.open(here / "w"), set()
    assert workspace.fingerprint == fingerprint
    assert tuning.tune(workspace, lambda stage, *_: stages.add(stage)).left_out == []
    assert "Features" in stages
    shutil.rmtree(here / "new")
    assert "leaves out" not in ipdf("tune", here / "w")[2]


@pytest.mark.parametrize("checksums", [True, False])
@pytest.mark.slow
def test_a_changed_recording_is_refused(here, ipdf, checksums, monkeypatch):
    if not checksums:
        (here / "w/recordings.parquet").unlink()
    workspace = relocate(Workspace.open(here / "w"), here / "new/audio")
    check_recordings(workspace)
    for name in ("s03-1", "s10-0"):  # another take of the same talker
        soundfile.write(here / f"new/audio/{name}.wav", utterance(int(name[1:3]), 7), 16_000)
    with pytest.raises(InputError, match=r"s03-1\.wav is not the recording .* nor are 1 more"):
        tuning.tune(workspace)
    monkeypatch.setattr(simulated, "FEWEST_TRIALS", 1)
    assert "s10-0.wav is not the recording" in ipdf("stress", here / "w", "--seconds", 1)[2]
    assert "is not the recording" in ipdf("relocate", here / "w", here / "new")[2]
    assert workspace.representations == ["own"]


def test_babble_is_made_from_the_moved_recordings(tmp_path):
    manifest = write_corpus(tmp_path / "old", training=4, evaluated=2, takes=2)
    plan = Degradation(copies=1, channels=("babble",))
    before = train(read_corpus(manifest), tmp_path / "w", TrainingSettings(2, degradation=plan))
    copy = before.audio(1).samples
    moved = relocate(before, manifest.parent.rename(tmp_path / "new"))
    assert np.array_equal(moved.audio(1).samples, copy)
