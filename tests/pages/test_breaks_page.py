from ipdf_core.common.serving import WORKSPACE_VARIABLE
from ipdf_core.stress.survey import Request, survey
from tests.small_workspaces import embedding_workspace
from tests.visits import page


def opened(monkeypatch, workspace, **query):
    monkeypatch.setenv(WORKSPACE_VARIABLE, str(workspace.folder))
    return page("breaks", **query)


def test_the_page_waits_to_be_asked_and_then_keeps_the_cores_figures(monkeypatch, trained):
    query = {"channels": ["clean", "landline"], "stressed": "gm/nap/nap"}
    app = opened(monkeypatch, trained, **query)
    assert not app.dataframe
    app.main.button[0].click().run()
    expected = survey(trained, ["gm/nap/nap"], Request(channels=query["channels"])).tables[
        "channel"
    ]
    assert expected["eer"].notna().all()
    for visit in (app, opened(monkeypatch, trained, **query)):
        assert list(visit.dataframe[0].value["EER %"]) == list(100 * expected["eer"])
    assert not app.segmented_control(key="vary").set_value("Noise").run().dataframe


def test_a_workspace_without_audio_says_so(monkeypatch, tmp_path):
    app = opened(monkeypatch, embedding_workspace(tmp_path))
    assert "recordings are not at hand" in app.error[0].value
