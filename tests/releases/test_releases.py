"""What earlier releases wrote still opens, and gives the figures that those releases gave.

Each archive is named after its release and commit, where `record.py` made it from synthetic data.
Never make one again: it stands for what users have stored.
"""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ipdf_core import Study, Workspace
from ipdf_core.io.audio.reading import read_audio
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.run import score_all
from tests.releases.record import answer

HERE = Path(__file__).parent
FIRST, SECOND = "1.0.0-3a5b194", "1.0.0-bf1e9fb"
ANSWERS = {
    archive.stem: json.loads(zipfile.Path(archive, "answers.json").read_text())
    for archive in sorted(HERE.glob("*.zip"))
}


@pytest.fixture
def unpack(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda release: shutil.unpack_archive(HERE / f"{release}.zip")


@pytest.fixture
def ask(ipdf):
    def printed(line):
        status, output, messages = ipdf(*line.split())
        assert status == 0, messages
        return output

    return lambda question: answer(question, printed)


def assert_same_figures(now, then):
    """A later release may add keys, and word its warnings in another way."""
    if isinstance(then, list):
        for row_now, row_then in zip(now, then, strict=True):
            assert_same_figures(row_now, row_then)
    elif isinstance(then, dict):
        for key in then.keys() - {"warnings"}:
            assert_same_figures(now[key], then[key])
    else:
        assert now == (pytest.approx(then, abs=1e-3) if isinstance(then, float) else then)


def has_changed(release, question):
    """On purpose. The changelog says how, and two tests below check what is left the same."""
    return question.startswith("compare") or (release == FIRST and "from-vectors" in question)


@pytest.mark.parametrize(
    ("release", "question"),
    [(name, line) for name in ANSWERS for line in ANSWERS[name] if not has_changed(name, line)],
)
def test_the_answer_is_the_one_that_the_release_gave(release, question, unpack, ask):
    unpack(release)
    assert_same_figures(ask(question), ANSWERS[release][question])


def test_the_first_releases_embeddings_score_as_they_did_under_its_normalisation(unpack, ask):
    unpack(FIRST)
    scores, table = (line for line in ANSWERS[FIRST] if "from-vectors" in line)
    assert_same_figures(ask(f"{scores} --norm zt"), ANSWERS[FIRST][scores])
    renamed = [row | {"name": row["name"] + ",norm=zt"} for row in ANSWERS[FIRST][table]]
    assert_same_figures(ask(f"{table} --norm zt"), renamed)


@pytest.mark.parametrize("release", ANSWERS)
def test_new_audio_is_analysed_as_it_was_and_gets_a_ratio_without_retraining(release, unpack, ask):
    unpack(release)
    own, question = Workspace.open("audio").own, "compare new.wav s10-0 --workspace audio --json"
    sides = (
        own.extract(read_audio(Path("new.wav"))),
        own.data[np.flatnonzero(own.utterances["id"] == "s10-0")],
    )
    then = score_all(own, System("gm-cosine/fa/fa", "s"), *sides).item()
    assert then == pytest.approx(ANSWERS[release][question]["score"], abs=1e-3)
    same, other = (
        ask(f"compare s10-0 {name} --workspace audio --json") for name in ("s10-1", "s11-0")
    )
    assert same["llr"] > max(other["llr"], 0)
    assert abs(ask(question)["llr"]) < np.log(10)


@pytest.mark.parametrize("saved_again", [False, True])
def test_a_study_keeps_the_trials_that_its_filter_hides_and_their_origin(saved_again, unpack):
    unpack(SECOND)
    if saved_again:
        Study.open("study").save("study")
    study = Study.open("study")
    assert study.names == ["old.csv", "new.csv"]
    assert study.filter.where == (("sex", "f"),)
    for entry, name in zip(study.entries, study.names, strict=True):
        columns = ["enroll", "test", "score"]
        listed = pd.read_csv(name)[columns].to_numpy().tolist()
        assert entry.result.table[columns].to_numpy().tolist() == listed
        assert entry.origin.files == [name, "speakers.csv"]
