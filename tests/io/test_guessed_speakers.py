"""Where two readings of who speaks fit, the user is asked."""

import json

import numpy as np
import pandas as pd
import pytest
import soundfile

from ipdf_core.common.errors import InputError
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.io.source import Source
from ipdf_core.io.tables.reading import told
from tests.read_tables import read_lists
from tests.synthetic_corpus import utterance


def corpus(folder, files):
    for name in files.split():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return read_corpus(folder)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ("data/a/1.wav data/b/1.wav eval/enroll/c-1.wav eval/test/c-2.wav", "'eval' could be"),
        ("a/1.wav b/1.wav Test_set/1.wav", "'Test_set' could be"),
        ("a/s/1.wav dev/b/1.wav dev/c/1.wav", "'dev' could be"),
        ("a_x_1.wav a_x_2.wav a_y_1.wav b_x_1.wav b_x_2.wav b_y_1.wav", "'a_x', or only 'a'"),
    ],
)
def test_folders_and_names_that_fit_two_readings(tmp_path, files, cause):
    with pytest.raises(InputError, match=f"{cause}.*manifest"):
        corpus(tmp_path, files)


def test_a_person_may_have_a_split_in_their_name(tmp_path):
    found = corpus(tmp_path, "Dev_Patel/1.wav Val_Kilmer/1.wav")
    assert found.table["speaker"].tolist() == ["Dev_Patel", "Val_Kilmer"]


def test_the_summary_counts_recordings_and_sessions(tmp_path):
    found = corpus(tmp_path, "a/p_1.wav a/p_2.wav a/q_1.wav b/r_1.wav b/s_1.wav").understood()
    assert found.summary().endswith("a (3), b (2). They are from 5 recordings in 4 sessions.")


SCORES = np.arange(16.0).reshape(4, 4) + 0.5


def load_scores(source):
    return read_lists([source])[0].trials


def matrix(ids, scores=SCORES):
    return Source("m.csv", pd.DataFrame(scores, ids.split(), ids.split()).to_csv().encode())


def test_the_sexes_of_a_matrix_are_not_its_speakers():
    ids = "F_01 F_02 M_01 M_02"
    assert sorted(load_scores(matrix(ids)).targets) == [0.5, 5.5, 10.5, 15.5]
    with pytest.raises(InputError, match="do not begin with their speakers"):
        load_scores(matrix(ids, SCORES + SCORES.T + 0.5))


def test_ids_that_may_be_whole_speakers_are_asked_about():
    scores = matrix("uk_01 uk_02 us_01 us_02")
    with pytest.raises(InputError, match=r"'uk' \(1\) or 'uk_01' \(2\)"):
        load_scores(scores)
    assert len(load_scores(told(scores, speaker_parts=2)).nontargets) == 12


def test_a_namesake_of_a_training_speaker_is_no_leakage(tmp_path, ipdf):
    for speaker, name in enumerate(["19", "26"]):  # who trained the demo
        (tmp_path / name).mkdir()
        soundfile.write(tmp_path / name / "1.wav", utterance(speaker, 0), 16_000)
    for command in (["identify", tmp_path / "19/1.wav", "--enroll"], ["cluster"]):
        assert "Leakage" not in str(json.loads(ipdf(*command, tmp_path, "--json")[1]))
