import io

import numpy as np
import pandas as pd
import pytest

from ipdf_core.common.progress import silent
from ipdf_core.workspace.training import jobs
from ipdf_core.workspace.training.copies import Degradation
from ipdf_core.workspace.training.entry import train_imported
from pages.widgets.data import training
from tests.pages.saved_work import upload
from tests.visits import lists_of, menu, page, press


def opened(monkeypatch, local):
    if not local:
        monkeypatch.setattr("tests.visits.COOKIES", {})
    return page("data")


@pytest.mark.parametrize("local", [True, False])
def test_only_a_local_visitor_may_name_paths(monkeypatch, local):
    app = opened(monkeypatch, local)
    assert not app.exception
    assert any("Save the workspace" in field.label for field in app.text_input) == local
    assert any("Path" in picker.options for picker in app.segmented_control) == local


def test_a_list_by_path_is_added_and_removed(monkeypatch, tmp_path):
    (tmp_path / "scores").write_text("a b 1.5 target\na c 0.5 nontarget\n")
    app = opened(monkeypatch, local=True)
    app.segmented_control(key="lists way").set_value("Path").run()
    app.text_area[0].set_value(f"{tmp_path}/absent")
    assert "no such file" in press(app, "Add the lists").error[0].value
    app.text_area[0].set_value(f'"{tmp_path}/scores"')
    (entry,) = lists_of(press(app, "Add the lists"))
    assert entry.result.targets.tolist() == [1.5]
    assert not lists_of(press(app, "Remove"))


def choice(app, label):
    return next(box for box in app.selectbox if box.label == label)


def test_a_reading_is_corrected_on_the_page(monkeypatch, tmp_path):
    (tmp_path / "scores").write_text("m t 7.5 2\nm u 8.5 -1\n")
    (tmp_path / "key").write_text("m t\n")
    app = opened(monkeypatch, local=True)
    app.segmented_control(key="lists way").set_value("Path").run()
    app.text_area[0].set_value(f"{tmp_path}/scores")
    next(field for field in app.text_input if "Key" in field.label).set_value(f"{tmp_path}/key")
    choice(app, "Scale").set_value("log10").run()
    app.toggle(key="check lists 0").set_value(True).run()
    assert not app.exception and not app.error
    assert "the score could be" in app.warning[0].value
    choice(app, "column 4").set_value("score").run()
    choice(app, "File").set_value(1).run()
    next(box for box in app.checkbox if "only the target" in box.label).check().run()
    (entry,) = lists_of(press(app, "Add the lists"))
    assert entry.result.targets.tolist() == pytest.approx([4.60517])  # ln 100


def test_the_speakers_are_shown_before_training_with_copies(monkeypatch, manifest):
    asked = []
    monkeypatch.setattr(training, "train", lambda corpus, out, settings, _: asked.append(settings))
    monkeypatch.setattr(training, "begin", lambda title, work: work(silent))
    app = opened(monkeypatch, local=True)
    app.segmented_control(key="corpus way").set_value("Path").run()
    app.text_input(key="corpus 0 Path").set_value(str(manifest))
    app.number_input(key="copies").set_value(2)
    app.checkbox(key="degrade trials").check().run()
    assert any("72 utterances of 18 speakers" in each.value for each in app.markdown)
    press(app, "Train")
    assert asked[0].degradation == Degradation(2, True)


def test_a_manifests_reading_is_corrected_before_training(monkeypatch, tmp_path):
    (tmp_path / "takes.csv").write_text("wer,datei\nann,1.wav\nbob,2.wav\n")
    app = opened(monkeypatch, local=True)
    app.segmented_control(key="corpus way").set_value("Path").run()
    field = next(field for field in app.text_input if field.label == "Recordings")
    field.set_value(f"{tmp_path}/takes.csv").run()
    app.toggle(key="check corpus").set_value(True).run()
    next(box for box in app.number_input if box.label == "Header line").set_value(1).run()
    choice(app, "wer").set_value("speaker").run()
    choice(app, "datei").set_value("path").run()
    assert app.success[0].value.startswith("2 rows below a header")


def test_a_correction_outlasts_a_reload():
    app = upload(page("data"), "Score lists", "both", b"0.5 2.5 target\n1.5 0.5 nontarget\n")
    assert "the score could be column 1" in press(app, "Add the lists").error[0].value
    app.toggle(key="check lists 0").set_value(True).run()
    choice(app, "column 2").set_value("score").run()
    (entry,) = lists_of(press(page("data", app), "Add the lists"))
    assert entry.result.targets.tolist() == [2.5]


def test_a_students_embeddings_join_the_plots_and_are_theirs_alone(in_class):
    rng = np.random.default_rng(0)
    vectors = np.repeat(rng.normal(size=(30, 16)), 4, axis=0) + rng.normal(size=(120, 16))
    np.savez(data := io.BytesIO(), speakers=np.arange(120) // 4, embeddings=vectors)
    app = upload(page("data"), "Embeddings, features or statistics", "xv.npz", data.getvalue())
    press(app, "Import")
    assert all(job.ended.wait(60) for job in jobs._jobs.values())
    shown = menu(press(app.run(), "Add its scores to the plots"), "compare").dataframe[0].value
    assert shown["System"].tolist() == [f"xv: cosine/{s}/{s}" for s in ("nap", "none")]
    link = press(menu(app, "data"), "Open this workspace").query_params
    assert "no workspace" in page("data", workspace=link["workspace"]).error[0].value
    assert not any("xv" in line.value for line in page("data").markdown)


@pytest.mark.parametrize("known", [True, False])
def test_sessions_are_counted_only_where_they_are_known(tmp_path, known):
    table = pd.DataFrame({"id": [f"u{n}" for n in range(36)], "speaker": list("abcdefghi") * 4})
    table = table.assign(session=np.arange(36) // 18) if known else table
    train_imported(table, np.random.default_rng(0).normal(size=(36, 6)), tmp_path / "w")
    assert ("Sessions" in page("data", workspace=tmp_path / "w").dataframe[0].value) == known
