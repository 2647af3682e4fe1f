"""Without --force, a command replaces only its own earlier output."""

import os
import shutil
from pathlib import Path

import pytest

from tests.synthetic_corpus import write_corpus
from tests.synthetic_embeddings import write_recipe
from tests.synthetic_networks import write_network

SCORE = "score --embeddings test/xvector.scp --trials test/trials"
LIST = "list --key test/trials"
THEIRS = b"a b target\nc d nontarget\n"


@pytest.fixture
def run(ipdf, tmp_path, monkeypatch):
    monkeypatch.setenv("IPDF_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    write_recipe(tmp_path, dev_speakers=2)
    write_corpus(Path("corpus"), training=1, evaluated=1, takes=1)
    write_network(Path("n.onnx"))
    assert ipdf(*f"{SCORE} --out list".split())[0] == 0
    return lambda line: ipdf(*line.split())


@pytest.mark.parametrize(
    ("line", "file"),
    [
        (f"{SCORE} --out corpus/s00-0.wav", "corpus/s00-0.wav"),
        (f"{SCORE} --out new --key-out someones.key", "someones.key"),
        (f"eval {LIST} --out notes.md", "notes.md"),
        (f"eval {LIST} --figure drawing.svg", "drawing.svg"),
        (f"calibrate {LIST} --save settings.json", "settings.json"),
        ("read list --out notes.reading", "notes.reading"),
        ("embed corpus --network n.onnx --out feats.ark", "feats.scp"),
    ],
)
def test_other_work_needs_force_and_an_earlier_output_does_not(run, line, file):
    Path(file).write_bytes(THEIRS)
    before = sorted(Path().rglob("*"))
    status, _, message = run(line)
    assert (status, Path(file).read_bytes(), sorted(Path().rglob("*"))) == (1, THEIRS, before)
    assert f"{file} exists" in message and "--force" in message
    assert run(f"{line} --force")[0] == run(line)[0] == 0
    assert Path(file).read_bytes() != THEIRS


def test_an_output_may_move_but_not_be_edited_or_change_its_kind(run):
    assert run(f"eval {LIST} --out table.md")[0] == 0
    shutil.move("table.md", "moved.md")
    assert run(f"eval {LIST} --show eer --out moved.md")[0] == 0
    assert run(f"{SCORE} --out moved.md")[0] == run(f"{SCORE} --out a --key-out list")[0] == 1
    Path("moved.md").write_text(edited := Path("moved.md").read_text() + "\nMy conclusion.\n")
    assert run(f"eval {LIST} --out moved.md")[0] == 1
    assert Path("moved.md").read_text() == edited


def test_a_failed_command_does_not_adopt_the_file_in_its_way(run):
    Path("notes.md").write_bytes(THEIRS)
    assert run("eval missing --out notes.md --force")[0] == 1
    assert "--force" in run(f"eval {LIST} --out notes.md")[2]


def test_a_saved_reading_is_corrected_again_unless_it_is_the_users_own(run):
    assert run("read list --save")[0] == run("read list --scale log10 --save")[0] == 0
    assert "log10" in Path("list.reading").read_text()
    Path("list.reading").write_text('{"scale": "ln"}')
    assert "--force" in run("read list --save")[2]


def test_a_recording_that_is_read_is_kept_even_with_force(run):
    assert "files to read" in run("classify corpus --save corpus/s00-0.wav --force")[2]
    assert "--force" in run(f"report {LIST} --out {shutil.copy('list', 'page.html')}")[2]


def test_a_table_that_cannot_be_saved_is_refused_before_any_scoring(ipdf, trained, tmp_path):
    table = ["table", trained.folder, "--system", "gm/nap/nap", "--save"]
    assert ipdf(*table, tmp_path / "study")[0] == 0
    for words, why in (
        ([tmp_path / "study", "--enroll-by", "speaker"], "holds another study"),
        ([os.devnull], "not a folder that you can write in"),
    ):
        status, _, message = ipdf(*table, *words)
        assert status == 1 and why in message and "Systems" not in message
