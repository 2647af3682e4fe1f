import pandas as pd

from ipdf_core import Workspace
from ipdf_core.io.trial_lists import read_trials
from ipdf_core.scoring.trials.lists import all_trials
from ipdf_core.workspace.listed import listed_trials


def table_of(rows):
    return pd.DataFrame(map(str.split, rows), columns=["id", "speaker", "session", "split"])


def test_a_list_may_name_files_of_any_kind():
    table = table_of(["a/1 a 1 enroll", "a/2.flac a 2 test", "é b 3 test", "b.x1 b 4 test"])
    tests = ["a\\2.WAV", "e\u0301.opus", "b.x1", "b.x1.npy", "a/2.flac.ark"]
    pairs = pd.DataFrame({"enroll": "a/1.htk", "test": tests})
    assert listed_trials(table, read_trials(pairs), "id", {}).trials.test_rows.tolist() == [
        1,
        2,
        3,
        3,
        1,
    ]


def test_models_spare_sessions_only_where_there_would_be_no_target_trial():
    rows = ["a1 a 1 enroll", "a2 a 2 enroll", "a3 a 1 test", "a4 a 2 test", "b1 b 3 enroll"]
    spared = all_trials(table_of([*rows, "b2 b 3 test"]), "speaker")
    assert [model.tolist() for model in spared.models] == [[0], [4]]
    assert spared.table.query("target")["test"].tolist() == ["a4"]
    assert "1 of the 2 models" in spared.warnings[0]
    whole = all_trials(table_of([*rows, "b2 b 4 test"]), "speaker")
    assert ([model.tolist() for model in whole.models], whole.warnings) == ([[0, 1], [4]], ())


def test_the_demo_enrols_by_speaker():
    demo = Workspace.open()
    result = demo.run("gm/nap/nap,norm=none", demo.own.trials_by("speaker"))
    assert len(result.targets) > 300
    assert result.curve.eer < 0.05
    assert "leave out half" in result.warnings[0]
