import pytest
from streamlit.testing.v1 import AppTest

from ipdf_core import Workspace
from ipdf_core.scoring.system import System
from ipdf_core.study import ahead
from ipdf_core.workspace.locations import APP_FOLDER
from ipdf_core.workspace.score_store import ScoreStore
from pages.widgets.common.markup import text
from tests.synthetic_trials import synthetic
from tests.visits import menu, page, press, saved


@pytest.fixture
def app(trained, monkeypatch):
    monkeypatch.setenv("IPDF_WORKSPACE", str(trained.folder))
    app = AppTest.from_file(APP_FOLDER / "app.py", default_timeout=120)
    app.session_state["owner"] = True
    return app


def table(app):
    assert not app.exception
    return app.dataframe[0].value.set_index("System")


def add(app):
    return next(button for button in app.button if button.label == "Add")


def test_a_system_is_added_with_its_settings(app, trained):
    app.run()
    app.selectbox("comparison").select("kl")
    app.selectbox("add_norm").select("s")
    app.number_input("relevance").set_value(4)
    app.slider("u").set_value(2).run()
    add(app).click().run()
    system = System("kl/fa/fa", "s", 4, 2)
    assert table(app).loc[system.text(), "EER %"] == 100 * trained.run(system).curve.eer
    app.button("remove gm/nap/nap").click().run()
    assert "gm/nap/nap" not in table(app).index


def test_the_sentence_reads_the_curves_on_show(app, trained):
    before, after = (trained.run(f"gm/{side}/{side}").curve.eer for side in ("none", "nap"))
    app.query_params["system"] = ["gm/nap/nap", "gm/none/none"]
    gain = f"compensation takes it from {before:.1%} (gm/none/none) to {after:.1%} (gm/nap/nap)."
    assert app.run().tabs[0].markdown[0].value.endswith(text(gain))
    app.button("remove gm/nap/nap").click().run()
    assert app.tabs[0].markdown[0].value.endswith(text(f": {before:.1%} for gm/none/none."))


def test_the_cost_lines_cross_where_the_sentence_says():
    app = page("compare", workspace=":channels", shown="Compute cost")
    costs, size = table(app)[["Utterance cost", "Trial cost"]].astype(float), 128 * 60
    assert costs.loc["gm/nap/nap", "Trial cost"] == 2 * size  # a product and a sum for each
    model = Workspace.open(":channels").model
    jfa, nap = (System(name).method.operations(model) for name in ("q/jfa/fa", "gm/nap/nap"))
    saved = 521 * (jfa.enroll - nap.enroll) + 1037 * (jfa.test - nap.test)
    crossing = round(saved / (nap.trial - jfa.trial), -4)
    assert text(f"cross at {crossing:,.0f} trials") in app.tabs[1].markdown[0].value


def test_a_score_list_has_no_cost_and_an_uncounted_system_is_timed(small_start):
    study = saved(synthetic("theirs"))
    assert "has none" in page("compare", study=study, shown="Compute cost").tabs[1].info[0].value
    app = page("compare", system="svm/nap/nap", shown="Compute cost")
    assert "Seconds in all" in app.get("plotly_chart")[0].proto.spec


@pytest.mark.parametrize(
    ("name", "query", "demo"),
    [("compare", {}, ":channels"), ("compare", {"system": "none"}, ":demo"), ("data", {}, ":demo")],
)
def test_a_first_visit_opens_on_mixed_channels_and_a_link_on_clean_speech(name, query, demo):
    assert page(name, **query).radio("demo").value == demo


def test_only_a_quick_system_is_scored_on_the_chance_that_it_is_added(trained, monkeypatch):
    scored = []
    monkeypatch.setattr(ScoreStore, "scored", lambda *given: scored.append(given[2].name))
    for name in ("gm/fa/fa", "gmm-ubm", "gm/fa/fa+weights"):
        ahead.score_if_quick(trained, System(name), "id")
    monkeypatch.setattr(ahead, "_QUICK", 1000)
    ahead.score_if_quick(trained, System("gm/nap/nap"), "id")
    assert scored == ["gm/fa/fa"]


def test_a_condition_narrows_the_trials(app):
    app.run().selectbox("condition").select("room = booth").run()
    assert table(app)["Targets"].tolist() == [6, 6, 6]


def test_an_svm_without_a_kernel_is_refused(app):
    app.run().selectbox("comparison").select("svm-kl").run()
    assert add(app).disabled
    assert "kernel" in app.warning[-1].value


def test_a_link_with_bad_systems_keeps_the_good_ones(app):
    app.query_params["system"] = ["nonsense", "tuned", "q/none/none,norm=t"]
    assert table(app.run()).index.tolist() == ["q/none/none,norm=t"]
    assert "nonsense" in app.warning[0].value
    assert "tune" in app.warning[1].value


def test_an_imported_list_shares_the_table_with_a_warning(app):
    app.query_params.update(study=saved(synthetic("theirs")), system="gm/nap/nap")
    assert "theirs" in table(app.run()).index
    assert "trials differ" in app.warning[0].value


@pytest.mark.parametrize("missing", ["workspace", "study"])
def test_a_link_to_a_missing_folder_shows_no_other_results_until_asked(app, missing):
    app.query_params[missing] = "/no/such/folder"
    assert not app.run().exception
    assert "There is no" in app.error[0].value
    assert not app.dataframe
    assert len(table(press(app, "Go on without it"))) == 3


def test_the_add_row_leaves_the_papers_tables_alone(app):
    app.run().selectbox("add_norm").select("s").run()
    assert menu(app, "tables").selectbox("norm").value == "zt"
