import json
import shutil

import numpy as np
import pandas as pd
import pytest

from ipdf_core.paper.findings import TABLE_1

KEYS = "name targets nontargets eer eer_rocch min_dcf min_dcf_raw act_dcf cllr min_cllr"


def test_train_takes_its_settings(ipdf, manifest, tmp_path):
    settings = ["--components", 4, "--nuisance-rank", 2, "--speaker-rank", 3, "--relevance", 1]
    status, output, messages = ipdf("train", manifest, "--out", tmp_path, *settings, "--json")
    assert status == 0
    assert json.loads(output)["components"] == 4
    assert "Statistics: 2/2" in messages
    header = json.loads((tmp_path / "representation.json").read_text())
    assert (header["nuisance_rank"], header["relevance"]) == (2, 1)


@pytest.mark.parametrize(("columns", "sessions"), [(["session"], 18), ([], None)])
def test_only_known_sessions_are_counted(ipdf, tmp_path, columns, sessions):
    ids = [f"u{n}" for n in range(36)]
    table = pd.DataFrame({"id": ids, "speaker": list("abcdefghi") * 4, "session": ["x", "y"] * 18})
    table[["id", "speaker", *columns]].to_csv(labels := tmp_path / "labels.csv", index=False)
    vectors = np.random.default_rng(0).normal(size=(36, 6))
    np.savez(data := tmp_path / "vectors.npz", **dict(zip(ids, vectors, strict=True)))
    _, output, _ = ipdf("import", data, "--labels", labels, "--out", tmp_path / "w", "--json")
    assert json.loads(output)["sessions"] == sessions


def test_table_gives_the_papers_rows(ipdf, trained):
    rows = json.loads(ipdf("table", trained.folder, "--json")[1])
    assert [row["name"] for row in rows] == list(TABLE_1)
    assert set(rows[0]) >= set(KEYS.split())
    assert (rows[0]["targets"], rows[0]["nontargets"]) == (6 * 3, 6 * 15)


def test_written_scores_evaluate_as_the_table_does(ipdf, trained, tmp_path):
    scores, key = tmp_path / "scores", tmp_path / "key"
    system = [trained.folder, "--system", "kl/fa/fa,u=2", "--norm", "s"]
    assert ipdf("score", *system, "--out", scores, "--key-out", key)[0] == 0
    (listed,) = json.loads(ipdf("eval", scores, "--key", key, "--json")[1])
    (direct,) = json.loads(ipdf("table", *system, "--json")[1])
    assert direct["name"] == "kl/fa/fa,norm=s,u=2"
    for figure in KEYS.split()[1:]:
        assert listed[figure] == pytest.approx(direct[figure], abs=1e-5)


def test_a_trial_list_keeps_its_order(ipdf, trained, tmp_path):
    command = ["score", trained.folder, "--system", "gm/nap/nap", "--out", tmp_path / "out"]
    ipdf(*command)
    everything = [line.split() for line in (tmp_path / "out").read_text().splitlines()]
    wanted = everything[::-9]
    (tmp_path / "trials").write_text("".join(f"{x} {y}.wav\n" for x, y, _ in wanted))
    assert ipdf(*command, "--trials", tmp_path / "trials")[0] == 0
    written = [line.split() for line in (tmp_path / "out").read_text().splitlines()]
    assert [row[:2] for row in written] == [[x, f"{y}.wav"] for x, y, _ in wanted]
    assert [float(r[2]) for r in written] == pytest.approx([float(r[2]) for r in wanted], abs=1e-4)

    (tmp_path / "trials").write_text("s12-0 nobody\n")
    status, _, messages = ipdf(*command, "--trials", tmp_path / "trials")
    assert status == 1
    assert "'nobody'" in messages


def test_timing_is_relative_to_jfa(ipdf, trained):
    rows = json.loads(ipdf("timing", trained.folder, "--json")[1])
    assert [row["relative"] for row in rows] == [r["seconds"] / rows[0]["seconds"] for r in rows]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["table", "nowhere"], "not a workspace"),
        (["table", "--system", "gm"], "as in gm/nap/nap"),
        (["table", "--norm", "q"], "no normalisation"),
        (["table", "--enroll-by", "sex"], "several speakers"),
        (["app", "nowhere"], "not a workspace"),
        (["train", "nowhere.csv", "--out", "w"], "nowhere.csv"),
        (["train", "nowhere.csv", "--out", "w", "--components", "0"], "from 1 to"),
    ],
)
def test_bad_input_gets_one_message(ipdf, arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, output, messages = ipdf(*arguments)
    assert (status, output) == (1, "")
    assert cause in messages
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_part_of_the_real_speech_reaches_its_error_rate(ipdf, shared, tmp_path):
    """An utterance from each session. `make accuracy` holds the whole corpus to its figure."""
    folder, out = shared / "librispeech", tmp_path / "workspace"
    table = pd.read_csv(folder / "manifest.csv").drop_duplicates(["speaker", "session", "split"])
    table = table[table.duplicated("speaker", keep=False)]
    table["path"] = [folder / path for path in table["path"]]
    table.to_csv(tmp_path / "part.csv", index=False)
    assert ipdf("train", tmp_path / "part.csv", "--out", out, "--components", 128)[0] == 0
    rows = {row["name"]: row for row in json.loads(ipdf("table", out, "--json")[1])}
    assert [(row["targets"], row["nontargets"]) for row in rows.values()] == [(297, 14_263)] * 15
    assert rows["gm/nap/nap"]["eer"] <= 0.05  # six seeds give 4.0% to 4.7%; a miss adds 0.34
    assert rows["gm/nap/nap"]["min_dcf"] < rows["kl-kernel/nap/nap"]["min_dcf"]
    shutil.rmtree(out)  # over 100 MB, which pytest would keep
