import hashlib
import json

import numpy as np
import pytest

from ipdf_core.cli import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(["eval", *arguments])
        return ended.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def lists(tmp_path):
    """Synthetic: twelve speakers, a strong and a weak system, and a key with a condition."""
    rng = np.random.default_rng(0)
    trials = [(f"s{a}-0 s{b}-{n}", a == b, n) for a, b, n in np.ndindex(12, 12, 8)]
    key = [f"{ids} {int(same)} {['=1+1', '<b>x</b>'][n % 2]}\n" for ids, same, n in trials]
    (tmp_path / "key").write_text("enroll test label Room\n" + "".join(key))
    for name, gap in (("strong", 5), ("weak", 1)):
        lines = [f"{ids} {rng.normal() + gap * same}\n" for ids, same, _ in trials]
        (tmp_path / name).write_text("".join(lines))
    return "weak", "strong", "--key", "key"


def test_a_saved_study_has_the_checksums_of_its_files(run, lists, tmp_path):
    assert run(*lists, "--save", "study")[0] == 0
    saved = (tmp_path / "study/study.json").read_text()
    for name in ("weak", "strong", "key"):
        assert hashlib.sha256((tmp_path / name).read_bytes()).hexdigest() in saved


def test_every_reference_case(run, shared, monkeypatch):
    monkeypatch.chdir(shared / "formats")
    for case in json.loads((shared / "formats/cases.json").read_text()):
        status, out, err = run(*case["args"], "--json")
        if case.get("refuses"):
            assert status and not out and err.startswith("Error: small/"), case
            continue
        (found,) = json.loads(out)
        assert {k: found[k] for k in case["expect"]} == pytest.approx(case["expect"], abs=1e-4), (
            case
        )
        assert ("Warning" in err) == case.get("warns", False), (case, err)


def test_the_verdict_and_the_account(run, lists):
    status, out, err = run(*lists, "--intervals")
    assert not status and "strong is better than weak" in out and "12 speakers" in out
    assert "key: 1,152 rows below a header on line 1" in err


def test_groups_name_a_threshold_only_beside_errors_at_it(run, lists):
    def named(*shown):
        return "at one threshold" in " ".join(run(*lists, "--by", "room", *shown)[1].split())

    assert named() and named("--show", "p_fa") and not named("--show", "eer,min_dcf")


def test_conditions_stay_text_in_a_saved_table(run, lists, tmp_path):
    _, out, _ = run(*lists, "--by", "room", "--out", "table.csv")
    assert "<b>x</b>" in out
    assert "\nweak,'=1+1," in (tmp_path / "table.csv").read_text()
    assert "these lists have Room" in run(*lists, "--by", "sex")[2]


def test_a_table_never_replaces_an_input(run, tmp_path):
    (tmp_path / "a.csv").write_text(text := "a,b,1.5,target\na,c,0.5,nontarget\n")
    assert run("a.csv", "--out", "a.csv")[0] == 1
    assert (tmp_path / "a.csv").read_text() == text


@pytest.mark.parametrize("arguments", [[], ["--targets", "weak"], ["absent"], ["."]])
def test_bad_calls_end_in_one_message(run, arguments):
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (1, "", 1)


def test_different_trials_are_flagged_in_the_file_or_made_common(run, lists, tmp_path):
    lines = (tmp_path / "weak").read_text().splitlines(keepends=True)
    (tmp_path / "weak").write_text("".join(lines[:1000]))
    run(*lists, "--out", "table.md")
    assert "not comparable" in (tmp_path / "table.md").read_text()
    rows = json.loads(run(*lists, "--common", "--name", "A", "--name", "B", "--json")[1])
    assert [(r["name"], r["targets"] + r["nontargets"]) for r in rows] == [("A", 1000), ("B", 1000)]
    assert "2 times" in run(*lists, "--name", "A")[2]
