import json

import numpy as np
import pandas as pd
import pytest

from ipdf_core import evaluate
from ipdf_core.evaluation.trials import UNKNOWN_SESSIONS
from ipdf_core.lessons.world import TAKES, world
from ipdf_core.paper.findings import TABLE_1, TABLE_2
from ipdf_core.scoring.model import Model
from ipdf_core.scoring.system import System
from ipdf_core.workspace.training.entry import train_imported
from ipdf_core.workspace.training.settings import TrainingSettings
from ipdf_core.workspace.workspace import Workspace
from pages.widgets.common import surveys
from pages.widgets.common.markup import text
from pages.widgets.tables import paper
from tests.visits import page

TABS = ["Table 1", "Findings", "Every pair", "Accuracy against time", "Sweeps", "Table 2"]


def synthetic_workspace(folder, training, tested, embeddings=False, **settings):
    speaker, take = np.divmod(np.arange((training + tested) * TAKES), TAKES)
    table = pd.DataFrame(
        {
            "id": [f"{s}-{t}" for s, t in zip(speaker, take, strict=True)],
            "speaker": speaker.astype(str),
            "split": np.where(speaker < training, "train", np.where(take < 3, "enroll", "test")),
            "room": np.where(speaker % 2, "*hall*", "booth"),
        }
    )
    made = world(2, 400, 4)
    statistics = made.statistics[: len(table)]
    if embeddings:
        vectors = statistics.centred(made.model.ubm.means)[:, :8].reshape(len(table), -1)
        return train_imported(table, vectors, folder, None, TrainingSettings(**settings))
    given = Model(made.model.ubm)
    return train_imported(table, statistics, folder, given, TrainingSettings(**settings))


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return synthetic_workspace(tmp_path_factory.mktemp("tables") / "w", 40, 30, nuisance_rank=4)


def opened(workspace, tab, **query):
    app = page("tables", workspace=workspace.folder, table=tab, **query)
    assert [drawn.label for drawn in app.tabs if len(drawn.children)] == [tab]
    return app


def traces(app):
    return json.loads(app.get("plotly_chart")[0].proto.spec)["data"]


def test_table_1_has_our_figures_a_conditions_and_the_papers(workspace):
    table = opened(workspace, "Table 1", condition="room = booth").dataframe[0].value
    assert list(table.index) == list(TABLE_1)
    trials = workspace.run(System("kl/jfa/fa")).table
    expected = []
    for part in (trials, trials[trials["room"] == "booth"]):
        rates = evaluate(part["score"][part["target"]], part["score"][~part["target"]])
        expected += [100 * rates.eer, 100 * rates.min_dcf_raw]
    assert list(table.iloc[2]) == pytest.approx([*expected, 3.21, 1.70, 2.32, 1.32])


def test_unknown_sessions_are_said_on_the_page_and_in_what_leaves_it(workspace, monkeypatch):
    sheets = []
    monkeypatch.setattr("pages.widgets.tables.paper.export_row", lambda s, _: sheets.append(s))
    assert "sessions are not known" in opened(workspace, "Table 1").warning[0].value
    assert all(UNKNOWN_SESSIONS in sheets[-1].export(suffix) for suffix in (".csv", ".md"))
    assert "sessions are not known" in sheets[-1].export(".tex").partition(r"\bottomrule")[2]
    figure = opened(workspace, "Accuracy against time").get("plotly_chart")[0]
    assert "sessions are not" in figure.proto.spec


def test_rows_are_drawn_as_they_come_in_one_run_of_the_page(workspace, monkeypatch):
    rows, runs = [], []
    monkeypatch.setattr(paper, "_whole_table", lambda table: rows.append(table.iloc[:, 0].count()))
    monkeypatch.setattr(paper, "export_row", lambda *given: runs.append(given))
    monkeypatch.setattr(surveys, "_BROWSER_SECONDS", 0)
    page("tables", workspace=workspace.folder, norm="t")
    assert rows == list(range(len(TABLE_1) + 1)) and len(runs) == 1


def test_a_system_is_scored_once_for_all_visitors(workspace, monkeypatch):
    first = opened(workspace, "Table 1").dataframe[0].value
    monkeypatch.delattr(Workspace, "run")
    assert opened(workspace, "Table 1").dataframe[0].value.equals(first)


@pytest.mark.slow
def test_a_heat_map_cell_has_the_figure_of_the_system_that_it_adds(workspace):
    cells, points = traces(opened(workspace, "Every pair", pair_test="none", norm="z"))
    place = points["customdata"].index("gm/jfa/none,norm=z")
    eer = workspace.run(System("gm/jfa/none", "z")).curve.eer
    assert cells["text"][points["y"][place]][points["x"][place]] == f"{100 * eer:.2f}"


def test_removing_a_strong_nuisance_shows_in_the_sweep_and_the_findings(workspace):
    line = traces(opened(workspace, "Sweeps"))[0]
    assert (line["customdata"][0], line["customdata"][-1]) == ("gm/nap/nap,u=0", "gm/nap/nap")
    assert line["y"][0] > 2 * line["y"][-1]
    claims = [block.value for block in opened(workspace, "Findings").markdown]
    assert "Supported" in next(claim for claim in claims if "Removing U is" in claim)


def test_table_2_is_measured_beside_the_papers_ratios(workspace):
    table = opened(workspace, "Table 2").dataframe[0].value
    assert list(table["Paper"].dropna()) == list(TABLE_2.values())
    assert list(table["System"]) == [*TABLE_2, "kl-kernel/nap/nap"]  # and the visitor's own
    assert list(table["Relative"]) == pytest.approx(table["Seconds"] / table["Seconds"][0])


def test_a_condition_without_targets_gets_a_message(workspace):
    app = page("tables", workspace=workspace.folder, condition="room = mixed")
    assert "no targets" in app.error[0].value


@pytest.mark.parametrize(
    "kind",
    [
        {"training": 2, "tested": 3},
        {"training": 8, "tested": 6, "nuisance_rank": 0, "speaker_rank": 0},
        {"training": 20, "tested": 10, "embeddings": True},
    ],
    ids=["tiny", "rank 0", "embeddings"],
)
@pytest.mark.slow
def test_every_tab_copes_with(kind, tmp_path):
    workspace = synthetic_workspace(tmp_path / "w", **kind)
    apps = {tab: opened(workspace, tab) for tab in TABS}
    notes = {note.value for app in apps.values() for note in (*app.error, *app.warning)}
    assert notes == {text(UNKNOWN_SESSIONS)}
    assert apps["Table 1"].dataframe[0].value.notna().all(axis=None)
    fixed_metric = next(b.value for b in apps["Findings"].markdown if "A fixed metric" in b.value)
    assert "Undecided" in fixed_metric
