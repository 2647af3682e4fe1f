"""Features and checksums come from the same bytes, whenever a recording is replaced."""

import os

import pandas as pd
import pytest
import soundfile

from ipdf_core import InputError
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.workspace.files import digest
from ipdf_core.workspace.training import extraction
from ipdf_core.workspace.training.entry import train
from ipdf_core.workspace.training.originals import check_recordings
from ipdf_core.workspace.training.representations import add_representation
from ipdf_core.workspace.training.settings import TrainingSettings
from tests.synthetic_corpus import write_corpus

SMALL = TrainingSettings(components=2, nuisance_rank=1, speaker_rank=1)


@pytest.fixture
def corpus(tmp_path):
    return read_corpus(write_corpus(tmp_path / "c", training=2, evaluated=2, takes=2))


@pytest.fixture
def replace(tmp_path):
    """The first recording, by another of the same size and time."""
    path = tmp_path / "c/s00-0.wav"

    def reverse():
        before, (samples, rate) = path.stat(), soundfile.read(path, dtype="int16")
        soundfile.write(path, samples[::-1], rate)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    return reverse


def at(stage, action):
    """A progress function that acts once, when the stage is first reported."""
    waiting = [action]
    return lambda name, *_: name == stage and waiting and waiting.pop()()


def test_one_replaced_during_training_is_not_the_one_trained_on(corpus, replace, tmp_path):
    made = train(corpus, tmp_path / "w", SMALL, at("Statistics", replace))
    with pytest.raises(InputError, match=r"s00-0\.wav is not the recording"):
        check_recordings(made)


def test_one_replaced_before_resuming_is_heard_again(corpus, replace, tmp_path):
    with pytest.raises(ZeroDivisionError):
        train(corpus, tmp_path / "w", SMALL, at("Statistics", lambda: 1 / 0))
    replace()
    resumed, fresh = (train(corpus, tmp_path / name, SMALL) for name in ("w", "fresh"))
    assert (resumed.own.data[:].sums == fresh.own.data[:].sums).all()
    stored = pd.read_parquet(tmp_path / "w/recordings.parquet")["sha256"]
    assert stored[0] == digest(tmp_path / "c/s00-0.wav")


def test_one_replaced_as_it_is_read_ends_the_stage(corpus, replace, tmp_path, monkeypatch):
    read = extraction.read_utterance
    monkeypatch.setattr(extraction, "read_utterance", lambda row: (read(row), replace())[0])
    with pytest.raises(InputError, match=r"s00-0\.wav changed while"):
        train(corpus, tmp_path / "w", SMALL)


def test_one_replaced_while_a_representation_is_added_is_refused(corpus, replace, tmp_path):
    made = train(corpus, tmp_path / "w", SMALL)
    with pytest.raises(InputError, match=r"s00-0\.wav is not the recording"):
        add_representation(made, "again", made.extractor, SMALL, at("Features", replace))
