"""Clips of one sitting, and copies of one recording, are never a target trial."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr

from ipdf_core import Study
from ipdf_core.evaluation.trials import GUESSED_SESSIONS, UNKNOWN_SESSIONS, session_warnings
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.scoring.trials.lists import all_trials
from ipdf_core.scoring.trials.splits import with_splits
from ipdf_core.workspace.training.entry import train, train_imported
from ipdf_core.workspace.training.screening import check_usable
from ipdf_core.workspace.training.settings import TrainingSettings
from tests.synthetic_corpus import utterance

CLIPS = [
    {"who": who, "video": f"x-{n}Q_{day}z", "day": day, "clip": clip}
    for (n, who), day, clip in product(enumerate(["ann", "bob", "cy"]), (1, 2), (1, 2))
]


def write(folder, name, line):
    (folder / name).write_text("".join(line(n, clip) + "\n" for n, clip in enumerate(CLIPS)))


def as_files(folder, form):
    for clip in CLIPS:
        (folder / clip["who"]).mkdir(exist_ok=True)
        (folder / clip["who"] / f"{form.format(**clip)}.wav").touch()


def as_kaldi(folder, form):
    write(folder, "wav.scp", lambda n, clip: f"{form.format(**clip)} {n}.wav")
    write(folder, "utt2spk", lambda _, clip: f"{form.format(**clip)} {clip['who']}")


def as_segments(folder, form):
    as_kaldi(folder, form)
    write(folder, "segments", lambda n, clip: f"u{n} {form.format(**clip)} 0 1")
    write(folder, "utt2spk", lambda n, clip: f"u{n} {clip['who']}")


def as_lhotse(folder, form):
    def cut(n, clip):
        source = {"type": "file", "channels": [0], "source": f"{n}.wav"}
        stretch = {"id": f"u{n}", "start": 0, "duration": 1}
        recording = {"id": form.format(**clip), "sources": [source]}
        spoken = [stretch | {"speaker": clip["who"]}]
        return json.dumps(stretch | {"supervisions": spoken, "recording": recording})

    write(folder, "cuts.jsonl", cut)


@pytest.mark.parametrize("layout", [as_files, as_kaldi, as_segments, as_lhotse])
@pytest.mark.parametrize(
    ("form", "size", "doubts"),
    [
        ("{who}-{video}-0000{clip}", 2, ()),
        ("{who}_{video}_{clip}00_{clip}90", 2, ()),
        ("{who}_day{day}_{clip}", 2, (GUESSED_SESSIONS,)),
        ("{who}_{day}{clip}", 1, (UNKNOWN_SESSIONS,)),
    ],
)
def test_sessions_in_names(tmp_path, layout, form, size, doubts):
    layout(tmp_path, form)
    corpus = read_corpus(tmp_path)
    table, notes = with_splits(corpus.table, 0)
    assert pd.factorize(table["session"])[0].tolist() == [n // size for n in range(12)]
    assert session_warnings([*corpus.warnings, *notes]) == doubts


def stretches(files):
    rows = [(f"u{n}", files.format(**clip), clip["who"]) for n, clip in enumerate(CLIPS)]
    return pd.DataFrame(rows, columns=["id", "path", "speaker"])


def test_stretches_of_one_file_are_no_target_trial():
    table, notes = with_splits(stretches("{who}{day}.wav"), 0)
    trials, path = all_trials(table).table.query("target"), table.set_index("id")["path"]
    assert len(trials) == 8 and not session_warnings(notes)
    assert (path[trials["enroll"]].to_numpy() != path[trials["test"]].to_numpy()).all()


def test_speakers_of_one_sitting_each_train_a_model_without_trials():
    check_usable(table := stretches("{who}.wav").assign(session=lambda rows: rows["speaker"]))
    table, notes = with_splits(table, 0)
    assert set(table["split"]) == {"train"} and "no error rates" in notes[0]


def test_unknown_sessions_are_said_with_every_figure(tmp_path, ipdf):
    table = pd.DataFrame({"id": [f"u{n}" for n in range(36)], "speaker": list("abcdefghi") * 4})
    vectors = np.random.default_rng(0).normal(size=(36, 6))
    workspace = train_imported(table, vectors, tmp_path / "w")
    assert UNKNOWN_SESSIONS in workspace.run("cosine/none/none").warnings
    for _ in ("computed", "from the cache"):
        study = Study()
        study.add(workspace, system="cosine/none/none")
        assert UNKNOWN_SESSIONS in study.analysis.scope
    for name in ("t.csv", "t.md", "t.tex"):
        ipdf("table", tmp_path / "w", "--system", "cosine/none/none", "--out", tmp_path / name)
        assert "sessions are not known" in (tmp_path / name).read_text()


@pytest.mark.parametrize(
    ("copy", "rate"),
    [("{}.WAV.wav", 16_000), ("{}b.flac", 16_000), ("{}b.mp3", 16_000), ("{}b.wav", 8000)],
)
def test_a_recording_that_is_there_twice_is_used_once(tmp_path, copy, rate):
    for speaker, take in np.ndindex(3, 2):
        samples, folder = utterance(speaker, take), tmp_path / f"c/s{speaker}"
        folder.mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / f"{take}.WAV", samples, 16_000, format="NIST")
        soundfile.write(folder / copy.format(take), soxr.resample(samples, 16_000, rate), rate)
    made = train(read_corpus(tmp_path / "c"), tmp_path / "w", TrainingSettings(components=2))
    assert made.utterances["id"].tolist() == [f"s{s}/{take}" for s, take in np.ndindex(3, 2)]
    assert len(made.skipped) == 6 and "Left out 6 duplicates" in made.notes[0]


def test_a_shared_opening_makes_no_duplicate(tmp_path):
    (tmp_path / "ann").mkdir()
    for take, kind in enumerate(["wav", "wav", "flac"]):
        samples = np.r_[np.zeros(8000), utterance(0, take)[:16_000]]
        soundfile.write(tmp_path / f"ann/{take}.{kind}", samples, 16_000)
    assert not read_corpus(tmp_path).understood().repeats
