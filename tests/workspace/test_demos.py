import json
import shutil

import pytest
from streamlit.testing.v1 import AppTest

from ipdf_core import Workspace
from ipdf_core.common.errors import InputError
from ipdf_core.paper.findings import FINDINGS, judge
from ipdf_core.workspace.locations import APP_FOLDER, DEMO, DEMOS, Demo
from ipdf_core.workspace.writer import refuse_demo


@pytest.fixture
def second(trained, tmp_path, monkeypatch):
    """A small workspace stands in for the second demo."""
    folder = shutil.copytree(trained.folder, tmp_path / "second")
    monkeypatch.setitem(DEMOS, ":channels", Demo(":channels", "Mixed channels", "", folder))
    return Workspace.open(folder)


def test_a_demo_is_opened_by_its_name_and_the_first_by_none(second):
    assert Workspace.open().folder == Workspace.open(":demo").folder == DEMO
    assert Workspace.open(":channels").folder == second.folder
    assert second.is_demo
    with pytest.raises(InputError, match="read-only"):
        refuse_demo(second.folder)


def test_commands_take_the_name_and_a_report_gives_it_back(second, ipdf, tmp_path):
    (row,) = json.loads(ipdf("table", ":channels", "--system", "gm/nap/nap", "--json")[1])
    assert row["eer"] == second.run("gm/nap/nap").curve.eer
    assert (
        ipdf("report", ":channels", "--system", "gm/nap/nap", "--out", tmp_path / "r.html")[0] == 0
    )
    assert "ipdf report :channels " in (tmp_path / "r.html").read_text()


def test_a_class_reaches_the_second_demo_in_one_click_and_by_its_link(second):
    app = AppTest.from_file(APP_FOLDER / "app.py", default_timeout=120)
    app.query_params["cost"] = "sre06"
    assert app.run().radio("demo").value == ":demo"  # a link that names no workspace
    after = second.run("gm/nap/nap").curve.eer

    app.radio("demo").set_value(":channels").run()
    linked = AppTest.from_file(APP_FOLDER / "app.py", default_timeout=120)
    linked.query_params.update(app.query_params)
    assert app.query_params["workspace"] in (":channels", [":channels"])
    for visit in (app, linked.run()):
        assert visit.radio("demo").value == ":channels"
        assert visit.dataframe[0].value["EER %"][0] == 100 * after
    assert app.radio("demo").set_value(":demo").run().query_params["workspace"] == ":demo"


@pytest.mark.slow
def test_removing_u_is_supported_on_mixed_channels():
    workspace = Workspace.open(":channels")
    (finding,) = (each for each in FINDINGS if each.rival == "gm/none/none")
    compensated = workspace.run(finding.system)
    assert judge(finding, compensated, workspace.run(finding.rival)).verdict == "supported"
    assert compensated.curve.eer < 0.19


def test_the_demos_fit_in_50_megabytes():
    files = [path for path in (APP_FOLDER / "assets").rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 50e6
