import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile

from ipdf_core import InputError
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.scoring.system import System
from ipdf_core.workspace.training.entry import train
from ipdf_core.workspace.training.settings import TrainingSettings
from ipdf_core.workspace.workspace import Workspace
from ipdf_core.workspace.writer import claimed
from tests.synthetic_corpus import write_corpus

GM = System("gm/nap/nap")

KILLED_AT_A_WRITE = """
import itertools, os, pathlib, signal, sys
from ipdf_core.cli import main
writes, rename = itertools.count(1), pathlib.Path.replace
def replace(self, target):
    if next(writes) == int(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)
    return rename(self, target)
pathlib.Path.replace = replace
main(sys.argv[2:])
"""


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != ".lock"]
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def test_a_small_corpus_works_and_says_what_was_adapted(trained):
    assert trained.run(GM).curve.eer < 0.1
    notes = " ".join(trained.notes)
    assert "16 components rather than 512" in notes
    assert "rank 12 rather than 100" in notes
    assert "as cross-validation on the training speakers chose" in notes


@pytest.mark.slow
def test_telephone_audio_is_analysed_at_its_own_rate(tmp_path):
    workspace = train(read_corpus(write_corpus(tmp_path / "calls", rate=8000)), tmp_path / "w")
    assert Workspace.open(workspace.folder).front_end.rate == 8000
    assert workspace.run(GM).curve.eer < 0.1


@pytest.mark.slow
def test_killed_again_and_again_it_ends_with_the_same_workspace(manifest, trained, tmp_path):
    kills = 0
    for write in (1, 2, 4, 7, 11, 14, 4, 3, 5, 3, 1000):
        command = [sys.executable, "-c", KILLED_AT_A_WRITE, write, "train", manifest]
        ended = subprocess.run([*map(str, command), "--out", tmp_path], capture_output=True)
        if ended.returncode == 0:
            break
        kills += 1
        assert ended.returncode == -9, ended.stderr
        with pytest.raises(InputError, match=r"not fully trained|not a workspace"):
            Workspace.open(tmp_path)
    assert kills >= 7
    ours, theirs = contents(tmp_path), contents(trained.folder)
    later = {name for name in theirs if name.startswith("results") and "ratios" not in name}
    assert ours == {name: data for name, data in theirs.items() if name not in later}


@pytest.mark.slow
def test_bad_files_are_skipped_and_listed(manifest, tmp_path):
    folder = shutil.copytree(manifest.parent, tmp_path / "corpus")
    (folder / "s00-0.wav").write_text("not audio")
    soundfile.write(folder / "s01-0.wav", np.zeros(16_000), 16_000)
    soundfile.write(folder / "s12-1.wav", np.sin(np.arange(800)), 16_000)
    (folder / "s02-0.wav").unlink()
    workspace = train(read_corpus(folder / "manifest.csv"), tmp_path / "w")
    assert sorted(workspace.skipped) == ["s00-0", "s01-0", "s02-0", "s12-1"]
    assert "has no speech" in workspace.skipped["s01-0"]
    # Rows still line up with their statistics after the gaps.
    for row in (0, 40, 67):
        frames = workspace.front_end.frames(workspace.audio(row))
        fresh = workspace.own.model.ubm.statistics([frames])
        assert workspace.own.data[row].sums == pytest.approx(fresh.sums, abs=1e-2)


def test_nothing_of_the_users_is_overwritten(manifest, trained, tmp_path):
    corpus = read_corpus(manifest)
    (tmp_path / "workspace.json").write_text('{"editor": "settings"}')
    for folder in (tmp_path, manifest.parent, trained.folder):
        before = contents(folder)
        with pytest.raises(InputError, match=r"not a workspace|other files or settings"):
            train(corpus, folder, TrainingSettings(components=2))
        assert contents(folder) == before
    assert not (manifest.parent / ".lock").exists()
    assert train(corpus, trained.folder).fingerprint == trained.fingerprint


@pytest.mark.slow
def test_a_second_writer_is_turned_away(manifest, tmp_path):
    with claimed(tmp_path, "first"):
        command = [sys.executable, "-m", "ipdf_core", "train", manifest, "--out", tmp_path]
        ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == 1
    assert "Another process is writing" in ended.stderr
    assert train(read_corpus(manifest), tmp_path).run(GM).curve.eer < 0.1


@pytest.mark.slow
def test_without_a_split_no_speaker_is_on_both_sides(manifest, tmp_path):
    corpus = read_corpus(manifest)
    corpus = replace(corpus, table=corpus.table.drop(columns=["split", "session"]))
    workspace = train(corpus, tmp_path)
    sides = pd.crosstab(workspace.utterances["speaker"], workspace.utterances["split"] == "train")
    assert ((sides > 0).sum(axis=1) == 1).all()
    assert "6 of the 18 speakers" in " ".join(workspace.notes)
    assert workspace.run(GM).curve.eer < 0.15


def test_damage_and_later_formats_get_a_message(trained, tmp_path):
    folder = shutil.copytree(trained.folder, tmp_path / "copy")
    sums = folder / "statistics" / "00000.sums.npy"
    sums.write_bytes(sums.read_bytes()[:500])
    with pytest.raises(InputError, match=r"00000\.sums\.npy is missing or damaged"):
        Workspace.open(folder).run(GM)
    np.save(folder / "model" / "nuisance.npy", np.array([{}]), allow_pickle=True)
    with pytest.raises(InputError, match=r"nuisance\.npy is damaged or was edited"):
        Workspace.open(folder)
    (folder / "workspace.json").write_text(json.dumps({"format": "ipdf-workspace", "version": 3}))
    with pytest.raises(InputError, match="Upgrade"):
        Workspace.open(folder)
