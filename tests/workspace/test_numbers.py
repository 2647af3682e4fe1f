"""Lengths, and a corpus's own numbers, on their way to the trials."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

from ipdf_core import InputError, Study, Workspace, train
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.workspace.training.imports import Materials, import_workspace

HERE = Path(__file__).parent


def speech_in_features(workspace):
    rows = np.arange(len(workspace.utterances))
    return [len(frames) / 100 for frames in workspace.own.frames(rows)]


def test_training_notes_each_duration_and_the_counts_give_the_speech(trained):
    table = trained.utterances
    assert list(table["duration"]) == [soundfile.info(path).duration for path in table["path"]]
    assert list(table["speech_seconds"]) == speech_in_features(trained)


def test_a_trial_has_each_sides_number_and_a_pooled_model_the_sum_of_its_lengths(trained):
    seconds = trained.utterances.set_index("id")["speech_seconds"]
    listed = pd.DataFrame({"enroll": ["s13-1", "s12-0"], "test": ["s12-2", "s12-3"]})
    for table in (trained.trials().table, trained.on_trials(listed).trials().table):
        for side in ("enroll", "test"):
            assert list(table[f"{side}_speech_seconds"]) == list(seconds[table[side]])
    pooled = trained.on_trials(pd.DataFrame({"enroll": ["s00", "s01"], "test": "s00-3"}))
    expected = [seconds["s00-0":"s00-2"].sum(), seconds["s01-0":"s01-3"].sum()]
    assert list(pooled.trials().table["enroll_speech_seconds"]) == pytest.approx(expected)


def test_an_earlier_workspace_knows_its_speech_but_no_duration(tmp_path):
    workspace = Workspace.open(shutil.copytree(HERE / "format-2-checksums", tmp_path / "stored"))
    counts = workspace.own.data[:].counts.sum(axis=1)
    assert list(workspace.utterances["speech_seconds"]) == pytest.approx(counts / 100, abs=0.005)
    study = Study()
    study.add(workspace, system="gm/none/none,norm=none")
    with pytest.raises(InputError, match="'duration' is not among the conditions"):
        study.table(by="duration")


def test_the_demos_lengths_are_no_conditions():
    table = Workspace.open().trials().table
    assert list(table.select_dtypes("category"))[4:] == ["sex", "quality"]
    assert 1 < table["test_speech_seconds"].median() < 35


def test_a_manifests_numbers_reach_the_trials_even_of_a_skipped_file(manifest, tmp_path):
    table = pd.read_csv(manifest).assign(snr=np.arange(72) + 0.5, height=170 + np.arange(72) // 4)
    table["path"] = [str(manifest.with_name(name)) for name in table["path"]]
    table.loc[71, "path"], table.loc[70, "snr"] = str(tmp_path / "gone.wav"), np.nan
    with pytest.warns(UserWarning, match="1 unused file"):
        workspace = train(table, tmp_path / "mine", components=4)
    trials = workspace.trials().table
    np.testing.assert_equal(
        trials["test_snr"].array, table.set_index("id")["snr"][trials["test"]].array
    )
    study = Study()
    study.add(workspace, system="gm/none/none")
    rows = study.table(by="test_snr:60").set_index("test_snr")[["targets", "missing"]]
    assert rows.T.to_dict("list") == {"under 60": [9, 0], "60 or more": [7, 6], "unknown": [1, 0]}


def test_a_cell_that_spoils_a_column_of_numbers_is_named(manifest, tmp_path):
    table = pd.read_csv(manifest).assign(age=[*range(71), "12 years"])
    table.to_csv(tmp_path / "manifest.csv", index=False)
    (warning,) = read_corpus(tmp_path / "manifest.csv").warnings
    assert "age has the value '12 years'" in warning


def write_kaldi(folder, table):
    speakers = table.drop_duplicates("speaker")["speaker"]
    files = {
        "wav.scp": zip(table["id"], table["path"], strict=True),
        "utt2spk": zip(table["id"], table["speaker"], strict=True),
        "spk2utt": table.groupby("speaker")["id"].agg(" ".join).items(),
        "utt2dur": zip(table["id"], np.arange(72) + 1.25, strict=True),
        "spk2age": zip(speakers[1:], range(21, 38), strict=True),
        "spk2accent": zip(speakers, ["New York", "Leeds"] * 9, strict=True),
        "utt2lang": [],
    }
    for name, lines in files.items():
        (folder / name).write_text("".join(f"{key} {value}\n" for key, value in lines))


def test_kaldis_files_on_speakers_and_utterances_become_columns(trained, tmp_path):
    write_kaldi(tmp_path, trained.utterances)
    corpus = read_corpus(tmp_path)
    facts = corpus.table.drop(columns="path").iloc[[0, 5]].to_dict("records")
    assert facts == [
        {"id": "s00-0", "speaker": "s00", "duration": "1.25", "age": "", "accent": "New York"},
        {"id": "s01-1", "speaker": "s01", "duration": "6.25", "age": "21", "accent": "Leeds"},
    ]
    empty, partial = corpus.warnings
    assert "utt2lang: the file is empty" in empty and "nothing of 4 utterances" in partial


@pytest.mark.parametrize(("shape", "counted"), [((8,), []), ((50, 3), ["num_frames"])])
def test_an_import_takes_them_too_and_guesses_no_seconds(trained, tmp_path, shape, counted):
    write_kaldi(tmp_path, trained.utterances)
    rng = np.random.default_rng(0)
    arrays = {name: rng.normal(size=shape) for name in trained.utterances["id"]}
    np.savez(tmp_path / "data.npz", **arrays)
    workspace, _ = import_workspace(Materials([tmp_path / "data.npz"]), tmp_path / "mine")
    assert list(workspace.utterances.filter(["speech_seconds", "num_frames"])) == counted
    assert {"test_duration", "enroll_age", "accent"} <= set(workspace.trials().table)
