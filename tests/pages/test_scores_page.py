import json
from dataclasses import replace

import pytest

from ipdf_core import Study
from ipdf_core.evaluation.intervals import paired_test
from ipdf_core.study.entries import Entry
from pages.widgets.common.markup import text
from tests.synthetic_trials import bare, synthetic
from tests.visits import menu, page, press, saved

TABS = [
    "Error rates",
    "Audit",
    "Threshold",
    "Calibration and fusion",
    "Conditions",
    "Speakers",
    "Worst trials",
    "Export",
]
A, B = synthetic("a"), synthetic("b", separation=3.6, noise_seed=1)


def opened(*lists, **query):
    """The page with only these lists, or with none on the demo's systems."""
    return page("scores", **query, **({"study": saved(*lists)} if lists else {}))


@pytest.mark.slow
def test_the_demo_opens_with_a_verdict_and_offers_its_command():
    app = opened(view="Export")
    assert "resampling" in [*app.success, *app.info][0].value
    assert "--system=gm/nap/nap" in app.code[0].value


def test_the_verdict_is_on_the_two_best_and_names_stay_text():
    named = replace(B, name="<b>x</b> *y*")
    app = opened(synthetic("c", separation=1), A, named)
    assert app.success[0].value == text(paired_test(named, A).sentence)
    assert app.dataframe[0].value["System"].tolist() == ["c", "a", named.name]
    app.selectbox(key="against").select("c").run()
    assert "is better than c" in app.success[0].value


@pytest.mark.parametrize("tab", TABS)
@pytest.mark.slow
def test_every_tab_draws_rich_bare_and_tiny_lists(tab):
    tiny = synthetic("tiny", speakers=2, takes=1)
    tied = replace(A, table=A.table.assign(score=0.0))
    for lists in ([A, B], [bare(A)], [tied], [tiny]):
        app = opened(*lists, view=tab)
        assert [drawn.label for drawn in app.tabs if len(drawn.children)] == [tab]
        assert bool(app.error) == (lists == [tiny] and tab == "Calibration and fusion")
        for table in app.dataframe:
            tips = json.loads(table.proto.columns)
            assert [title for title in table.value if not tips[title].get("help")] == []


def test_the_threshold_follows_the_slider_and_a_wanted_rate():
    app = opened(A, view="Threshold")
    app.slider[0].set_value(2.0).run()
    assert app.metric[1].value == f"{(A.targets < 2).mean():.2%}"
    app = opened(A, view="Threshold", set_by="False alarms", false_alarms="0.5")
    assert app.metric[2].delta == "69 of 13,920"


def test_free_costs_reach_the_table():
    app = opened(A, cost="custom", p_target="0.2", c_miss="3")
    assert any(text("target prior 0.2, miss cost 3") in caption.value for caption in app.caption)


def test_a_fusion_says_how_it_was_fitted_and_can_be_kept():
    app = opened(A, B, view="Calibration and fusion", fuse="a")
    assert any("5 folds of speakers" in line.value for line in app.markdown)
    assert "b + a, fused" in press(app, "Keep as a system").selectbox("of").options
    assert app.dataframe[0].value["Term"].tolist() == ["b", "a", "bias"]  # not the fusion again


def test_a_system_kept_under_a_condition_has_every_trial_and_removes_no_other():
    app = opened(A, B, view="Calibration and fusion", condition="room = room 1", of="a")
    table = menu(press(app, "Keep as a system"), "compare")
    rows = table.selectbox("condition").select("All trials").run().dataframe[0].value
    rows = rows.set_index("System")
    assert len(rows) == 3
    kept, own = rows.loc["a, calibrated on room = room 1"], rows.loc["a"]
    assert kept["Targets"] == own["Targets"]
    assert kept["EER %"] == pytest.approx(own["EER %"], abs=0.3)


def test_the_enrolment_is_in_sight_where_it_changes_the_figures():
    app = opened(system="gm/none/none,norm=none", enroll_by="session")
    assert app.selectbox("enroll_by").value == "session"
    pooled = app.dataframe[0].value["Targets"].item()
    app.selectbox("enroll_by").select("utterance").run()
    assert app.dataframe[0].value["Targets"].item() > pooled


def test_a_list_that_holds_the_reported_trials_is_not_fitted_on():
    app = opened(A, B, view="Calibration and fusion", fit_on="A separate list")
    app.selectbox(key="development b").select("a").run()
    assert "would flatter the result" in app.error[0].value


def test_unequal_lists_are_flagged_and_unrelated_ones_not_compared():
    early = A.table["enroll"].cat.codes < 60
    app = opened(A.where(early), B.where(~early))
    assert "trials differ" in app.warning[0].value
    assert "has an EER of" in app.info[0].value


def give(app, field, path):
    """Type a file's path into the tab's one file field."""
    app.session_state[f"{field} way"] = "Path"
    app.run().text_input[0].set_value(str(path)).run()
    assert not app.exception and not app.error
    return app


def test_rare_columns_wait_behind_a_choice():
    app = opened(A)
    shown = ["System", "EER %", "EER interval", "minDCF", "minDCF interval"]
    assert app.dataframe[0].proto.column_order == shown
    app.toggle("all_error-rates").set_value(True).run()
    assert not app.dataframe[0].proto.column_order and "Cllr" in app.dataframe[0].value


def test_a_table_of_speakers_is_joined_kept_and_crossed(tmp_path):
    rows = "".join(f"s{n},{'ab'[n % 2]}\n" for n in range(30))
    (tmp_path / "people.csv").write_text("speaker,accent\n" + rows)
    app = give(opened(A, view="Conditions"), "metadata", tmp_path / "people.csv")
    link = press(app, "Join it to the score lists").query_params
    again = page("scores", **link, split_by="accent", crossed="room")
    table = again.dataframe[0].value
    assert table.query("accent == 'a'")["Speakers"].tolist() == [15, 15]
    assert table["Targets"].sum() == len(A.targets)


def test_a_number_is_binned_compared_and_matched_and_the_address_keeps_all_that():
    ages = {
        f"{side}_age": 10.0 + A.table[f"{side}_speaker"].cat.codes for side in ("enroll", "test")
    }
    study = Study(match="age:25")
    study.extend([Entry(aged := replace(A, table=A.table.assign(**ages)))])
    app = opened(aged, view="Conditions", split_by="age", bins_age="q2")
    assert app.selectbox(key="condition").options == [
        "All trials",
        "room = room 0",
        "room = room 1",
    ]
    link = app.multiselect(key="narrow Leave out").select("mixed").run().query_params
    assert (link["condition"], link["bins_age"]) == ("age:25 != mixed", "25")
    again = page("scores", **link)
    assert again.dataframe[0].value["age"].tolist() == ["under 25", "25 or more"]
    assert text(study.verdict(by="age:25").sentence) in [line.value for line in again.markdown]
    assert again.multiselect(key="narrow Leave out").value == ["mixed"]


def test_the_audit_takes_the_training_speakers(tmp_path):
    (tmp_path / "ids").write_text("s3\nnobody\n")
    app = give(opened(A, view="Audit"), "trained", tmp_path / "ids")
    assert any(text("used in training: s3") in line.value for line in app.markdown)


def test_a_saved_calibration_is_applied(tmp_path):
    study = Study()
    study.extend([Entry(B)])
    study.calibrate("b", prior=0.2, save=tmp_path / "saved.json")
    app = opened(A, view="Calibration and fusion", fit_on="Nothing: apply a saved calibration")
    give(app, "calibration", tmp_path / "saved.json")
    weight = json.loads((tmp_path / "saved.json").read_text())["weights"][0]
    assert float(app.dataframe[0].value["Weight"][0]) == pytest.approx(weight, rel=1e-5)


def test_lists_become_one_system_on_two_test_sets():
    early = A.table["enroll"].cat.codes < 60
    app = opened(A.where(early), B.where(~early))
    for key, value in {"set a": "dev", "set b": "eval", "system b": "a"}.items():
        app.text_input(key).set_value(value)
    table = press(app, "Name them").dataframe[0].value
    assert table[["System", "Set"]].to_numpy().tolist() == [["a", "dev"], ["a", "eval"]]
    assert not app.warning
