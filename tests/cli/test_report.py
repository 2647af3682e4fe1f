import hashlib
import html
import re
import shlex

import pytest

from ipdf_core.cli import main
from ipdf_core.study.export.scores import scores_csv
from tests.synthetic_trials import synthetic


def run(*arguments):
    with pytest.raises(SystemExit) as ended:
        main(list(map(str, arguments)))
    return ended.value.code


def body(path):
    return path.read_text(encoding="utf-8").partition("<script>")[0]


@pytest.fixture
def lists(tmp_path):
    paths = [tmp_path / "old system.csv", tmp_path / "new.csv"]
    for path, separation in zip(paths, (2, 4), strict=True):
        path.write_bytes(scores_csv(synthetic(speakers=10, separation=separation)))
    return paths


def test_the_printed_command_makes_the_same_report(lists, tmp_path):
    out = tmp_path / "report.html"
    options = "--p-target", 0.2, "--c-fa", 2, "--false-alarm", 0.05, "--by", "ROOM"
    assert run("report", *lists, "--out", out, *options) == 0
    first = body(out)
    assert "new.csv is better than old system.csv" in first
    assert "By room" in first and "at most 5% false alarms, over all" in first
    assert hashlib.sha256(lists[0].read_bytes()).hexdigest() in first
    out.unlink()
    command = shlex.split(html.unescape(re.search(r"<pre[^>]*>(.*?)</pre>", first)[1]))
    assert run(*command[1:]) == 0
    assert body(out) == first


@pytest.mark.slow
def test_the_demo_is_the_default(tmp_path):
    out = tmp_path / "demo.html"
    assert run("report", "--system", "gm/nap/nap", "--norm", "none", "--out", out) == 0
    assert "gm/nap/nap,norm=none has an EER of" in body(out)
    assert "LibriSpeech" in body(out)


def test_mistakes_are_named_and_overwrite_nothing(lists, tmp_path, capsys):
    before, out = lists[1].read_bytes(), tmp_path / "report.html"
    for arguments, cause in (
        ([lists[0], "--out", lists[1]], "not an HTML file's name"),
        ([lists[0], tmp_path, "--out", out], "not both"),
        ([lists[0], "--norm", "z", "--out", out], "are for a workspace"),
        ([tmp_path, "--out", out], "not a workspace"),
    ):
        assert run("report", *arguments) == 1
        assert cause in capsys.readouterr().err
    assert lists[1].read_bytes() == before
    assert not out.exists()
