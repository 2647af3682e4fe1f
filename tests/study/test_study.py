import hashlib
import html
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_curve

from ipdf_core import InputError, Study
from ipdf_core.io.source import Source
from ipdf_core.study.library import STUDIES, Library, zipped
from ipdf_core.study.results import results
from pages.widgets.common.markup import text
from tests.synthetic_trials import synthetic
from tests.visits import page


def frame(separation=3.0, seed=0):
    table = synthetic(speakers=12, separation=separation, noise_seed=seed).table
    return table[["enroll", "test", "score", "room"]].assign(label=table["target"])


@pytest.fixture
def study(tmp_path):
    """A file with a key, which lacks some trials, and a DataFrame."""
    old = frame(2, seed=1)
    old[["enroll", "test", "score"]][100:].to_csv(tmp_path / "old.scores", index=False)
    old.drop(columns="score").to_csv(tmp_path / "trials", index=False)
    study = Study(cost="voxceleb", where={"room": old["room"][0]}, common=True)
    study.add(tmp_path / "old.scores", key=tmp_path / "trials", name="old")
    study.add(frame(), name="new")
    return study


@pytest.mark.slow
def test_python_the_command_the_page_and_the_report_agree(study, tmp_path, ipdf):
    folder, report = tmp_path / "paper", tmp_path / "report.html"
    table, sentence = study.table(intervals=True), study.verdict("old", "new").sentence
    checksum = hashlib.sha256((tmp_path / "old.scores").read_bytes()).hexdigest()
    study.save(folder)
    for source in ("old.scores", "trials"):
        (tmp_path / source).unlink()

    counted = frame()[100:].query("room == @study.where['room']")
    false_alarms, hits, _ = roc_curve(counted["label"], counted["score"])
    least = np.min(0.01 * (1 - hits) + 0.99 * false_alarms) / 0.01
    assert table["min_dcf"][1] == pytest.approx(least)

    pd.testing.assert_frame_equal(Study.open(folder).table(intervals=True), table)
    printed = json.loads(ipdf("eval", folder, "--intervals", "--json")[1])
    pd.testing.assert_frame_equal(pd.DataFrame(printed), table)
    assert sentence in ipdf("eval", folder, "--intervals")[1]

    app = page("scores", study=str(folder))
    assert app.success[0].value == text(sentence)
    assert app.dataframe[0].value["EER %"].tolist() == (100 * table["eer"]).tolist()
    assert app.dataframe[0].value["minDCF"].tolist() == table["min_dcf"].tolist()

    assert ipdf("report", folder, "--out", report)[0] == 0
    written = html.unescape(report.read_text(encoding="utf-8"))
    for row in table.itertuples():
        assert f">{100 * row.eer:.2f}<" in written
        assert f">{100 * row.eer_low:.2f} to {100 * row.eer_high:.2f}<" in written
    assert all(part in written for part in (sentence, checksum, f"{len(counted):,} trials with"))


def test_every_export_states_its_scope_and_costs(study):
    analysis, room = study.analysis, f"room = {study.where['room']}"
    for sheet in (results(analysis).sheet(), analysis.thresholds("old"), analysis.speakers("old")):
        for suffix in (".csv", ".tex", ".md"):
            exported = sheet.export(suffix)
            assert all(part in exported for part in (room, "common to all", "voxceleb", "old"))
    assert room.encode() in analysis.scores_csv("old")
    assert room in study.det().layout.xaxis.title.text


def test_the_report_is_on_the_chosen_pair(study, tmp_path):
    study.add(frame(1, seed=2), name="weak")
    study.report(tmp_path / "report.html", "weak", "old")
    assert '"verdict">old is better than weak' in (tmp_path / "report.html").read_text("utf-8")


def test_a_workspace_gives_the_commands_figures(trained, ipdf):
    study = Study()
    assert study.add(trained, system="gm/nap/nap") == "gm/nap/nap"
    printed = json.loads(ipdf("table", trained.folder, "--system", "gm/nap/nap", "--json")[1])
    pd.testing.assert_frame_equal(pd.DataFrame(printed), study.table())


def test_groups_partition_the_trials(study):
    study.where = {}
    groups = study.table(by="ROOM").query("name == 'new'")
    assert len(groups) > 1
    assert groups["targets"].sum() == study.table()["targets"][1]


def test_exported_scores_load_again(study):
    again = Study(study.cost)
    again.add(Source("scores.csv", study.analysis.scores_csv("new")))
    assert again.table()["eer"][0] == study.table()["eer"][1]


@pytest.mark.parametrize(
    "mistake",
    [
        lambda study: Study().table(),
        lambda study: Study(cost=0.01),
        lambda study: study.add([1, 2]),
        lambda study: study.add(frame().drop(columns="label")),
        lambda study: study.add(frame(), name="old"),
        lambda study: study.add(frame(), system="gm/nap/nap"),
        lambda study: study.verdict("absent"),
        lambda study: study.table(by="absent"),
        lambda study: study.remove("absent"),
        lambda study: study.save(Path(__file__).parent),
        lambda study: Study.open(Path(__file__).parent),
    ],
)
def test_mistakes_are_input_errors(study, mistake):
    with pytest.raises(InputError):
        mistake(study)
    assert study.names == ["old", "new"]


def test_saving_again_drops_removed_scores_and_damage_is_named(study, tmp_path):
    study.save(folder := tmp_path / "paper")
    study.remove("old")
    study.save(folder)
    (table,) = (folder / "scores").iterdir()
    assert Study.open(folder).names == ["new"]
    table.write_bytes(table.read_bytes()[:-1] + b"x")
    with pytest.raises(InputError, match=f"{table.name} is missing or damaged"):
        Study.open(folder)


def test_the_library_renames_zips_and_deletes_only_its_own(study, tmp_path):
    library = Library(tmp_path / "home")
    study.save(elsewhere := tmp_path / "paper")
    library.enter(elsewhere, "My paper")
    copy = library.receive(Source("copy.zip", zipped(elsewhere)))
    assert {item.title for item in library.items(STUDIES)} == {"My paper", "copy"}
    assert library.find(STUDIES, "My paper") == elsewhere
    pd.testing.assert_frame_equal(Study.open(copy).table(), study.table())
    for folder in (copy, elsewhere):
        library.discard(folder)
    assert (library.items(STUDIES), copy.exists(), elsewhere.exists()) == ([], False, True)
