"""What a visitor chose is in the URL, and what they did not choose is the workspace's to say."""

import logging

import pytest
from streamlit.elements.lib import policies

from tests.small_workspaces import embedding_workspace
from tests.synthetic_trials import synthetic
from tests.visits import labelled, menu, page, press, ran, saved

ONE = "gm/none/none,norm=none"


def open_workspace(app, folder):
    menu(app, "data")
    next(box for box in app.text_input if "A workspace" in box.label).set_value(str(folder))
    return menu(press(app, "Open"), "compare")


def systems(app):
    return app.dataframe[0].value["System"].tolist()


@pytest.mark.parametrize("touched", [False, True])
@pytest.mark.slow
def test_a_small_workspace_follows_the_demo_with_its_own_defaults(trained, touched):
    app = page("compare", system=ONE)
    assert app.slider("u").value > trained.own.nuisance_rank
    if touched:
        app.slider("u").set_value(40)
        ran(app.number_input("relevance").set_value(4))
    open_workspace(app, trained.folder)
    assert app.slider("u").value == trained.own.nuisance_rank
    assert systems(press(app, "Add")) == [ONE, "gm/fa/fa"]


def test_a_workspace_of_vectors_adds_its_own_usual_system(small_start, tmp_path):
    app = open_workspace(page("compare"), embedding_workspace(tmp_path).folder)
    ran(app.selectbox("comparison").select("plda"))
    assert systems(press(app, "Add"))[-1] == "plda"


def test_a_setting_typed_just_before_add_is_added(small_start):
    app = page("compare", system=ONE)
    app.number_input("relevance").set_value(4)
    assert systems(press(app, "Add"))[-1] == "gm/fa/fa,relevance=4"


def test_an_action_counts_though_the_browsers_url_is_one_behind(small_start):
    app = page("compare")
    stale = dict(app.query_params)
    ran(app.selectbox("cost").select("voxsrc")).query_params = stale
    assert press(app, "Add").query_params["cost"] == "voxsrc"


def test_a_condition_and_a_cost_outlast_a_reload_and_other_pages(small_start):
    app = page("compare")
    app.selectbox("condition").select("room = booth")
    ran(app.selectbox("cost").select("voxsrc"))
    app = page("compare", app, **app.query_params)
    for name in ("geometry", "tables", "scores"):
        menu(app, name)
    assert (app.selectbox("condition").value, app.selectbox("cost").value) == (
        "room = booth",
        "voxsrc",
    )
    assert app.dataframe[0].value["Targets"].tolist() == [6, 6, 6]


def test_a_bookmark_and_an_old_link_do_not_follow_the_browsers_latest_choice(trained):
    app = page("scores", system=ONE)
    bookmark, figures = dict(app.query_params), app.dataframe[0].value
    ran(open_workspace(app, trained.folder).selectbox("cost").select("voxsrc"))
    assert page("scores", app).query_params["workspace"] == str(trained.folder)  # a bare address
    for link in (bookmark, {"system": ONE}):
        again = page("scores", app, **link)
        assert again.dataframe[0].value.equals(figures)
        assert again.session_state["tab view"].workspace == ":demo"
    assert page("geometry", app, space="3-D").query_params["workspace"] == ":demo"


def test_a_typed_threshold_outlasts_a_reload_and_the_slider():
    result = synthetic()
    app = page("scores", study=saved(result), view="Threshold", set_by="Value")
    ran(labelled(app.number_input, "Threshold").set_value(2.25))
    again = page("scores", **app.query_params)
    for shown in (again, ran(again.selectbox("set_by").select("Slider"))):
        assert shown.metric[1].value == f"{(result.targets < 2.25).mean():.2%}"


@pytest.mark.parametrize("value", ["-1", "1e999", "nan", "x", "9" * 30])
def test_a_number_that_cannot_be_offered_shows_the_default(small_start, trained, value):
    app = page("compare", u=value, relevance=value)
    assert app.slider("u").value == trained.own.nuisance_rank
    assert app.number_input("relevance").value == pytest.approx(0.1)


def test_old_links_choose_by_label_too(small_start):
    app = page("supervectors", view="U", after="nap (nuisance projection)")
    assert (app.selectbox("layout").value, app.selectbox("after").value) == ("U", "nap")


def test_a_fault_of_ours_is_a_sentence_and_a_way_on(small_start, monkeypatch, caplog):
    monkeypatch.setattr("pages.widgets.compare.picker.explain", lambda system: 1 / 0)
    app = page("compare", ridge=2)
    assert "a fault in IPDF Lab" in app.error[0].value and "division" not in app.error[0].value
    assert [r.levelno for r in caplog.records if r.name.startswith("pages")] == [logging.ERROR]
    monkeypatch.undo()
    caplog.clear()
    assert "ridge" not in press(app, "Go back to the usual choices").query_params


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("compare", {"system": ONE, "cost": "custom", "comparison": "kl", "sum_with": "weights"}),
        ("geometry", {"space": "3-D", "frames": 5}),
    ],
)
def test_no_control_has_both_a_default_and_a_state(name, query, small_start, monkeypatch):
    """Streamlit warns of that, but only once in a process."""
    monkeypatch.setattr(policies, "_shown_default_value_warning", False)
    page(name, **query)
    assert not policies._shown_default_value_warning
