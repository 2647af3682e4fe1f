"""A saved study changes only when it is saved again, and unsaved work is kept apart."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ipdf_core import Study
from ipdf_core.study.library import zipped
from pages.widgets.common import visitor
from tests.pages.saved_work import (
    add_list,
    ask_to_delete,
    contents,
    open_saved,
    save,
    score_list,
    upload,
)
from tests.small_workspaces import embedding_workspace
from tests.visits import labelled, lists_of, menu, page, press, ran

pytestmark = pytest.mark.usefixtures("home")


@pytest.fixture
def app(home, trained):
    """With the study "first" of the workspace "a" saved, and a second workspace "b"."""
    shutil.copytree(trained.folder, home / "workspaces" / "a")
    embedding_workspace(home / "workspaces" / "b")
    return save(page("compare", workspace="a", cost="voxsrc"), "first")


def figures(app):
    table = menu(app, "compare").dataframe[0].value
    return table.set_index("System")["minDCF"].to_dict()


def test_another_corpus_and_other_choices_leave_a_study_as_it_was(app, home):
    before, shown = contents(home / "studies"), figures(app)
    ran(app.selectbox("cost").select("sre10"))
    assert any("with unsaved changes" in line.value for line in app.sidebar.caption)
    assert figures(open_saved(app, "workspaces b")).keys().isdisjoint(shown)
    assert "study" not in app.query_params
    assert figures(open_saved(app, "studies first")) == shown
    assert contents(home / "studies") == before


@pytest.mark.slow
def test_deleting_a_workspace_asks_first_and_its_study_keeps_its_scores(app, home):
    before, shown, link = contents(home / "studies"), figures(app), dict(app.query_params)
    press(ask_to_delete(menu(app, "data"), "workspaces a"), "Keep it")
    assert (home / "workspaces" / "a").is_dir()
    press(ask_to_delete(app, "workspaces a"), "Delete for good")
    assert not (home / "workspaces" / "a").exists()
    assert figures(app) == figures(page("compare", study="first")) == shown
    bookmark = page("compare", **link)
    assert "no workspace" in bookmark.error[0].value and not bookmark.dataframe
    assert figures(press(bookmark, "Go on without it")) == shown
    assert contents(home / "studies") == before


@pytest.mark.slow
def test_a_removal_is_undone_and_reaches_the_study_only_by_a_confirmed_save(app, home):
    save(add_list(app, "mine"), "first")  # nothing is lost, so nothing is asked
    before, shown = contents(home / "studies"), figures(app)
    assert "mine" in shown and "mine" not in figures(ran(app.button("remove mine").click()))
    assert figures(ran(app.button("remove undone").click())) == shown
    save(ran(app.button("remove mine").click()), "first")
    assert "lose its scores of mine" in app.get("dialog")[0].warning[0].value
    assert contents(home / "studies") == before
    press(app, "Replace it")
    assert Study.open(home / "studies" / "first").names == list(shown)[:3]


def test_saving_needs_a_name_and_asks_before_taking_another_studys(app, home):
    before = contents(home / "studies")
    assert "a name" in save(open_saved(app, "workspaces b"), " ").error[0].value
    labelled(app.get("dialog")[0].text_input, "Name").set_value("first")
    assert "saved already" in press(app, "Save").get("dialog")[0].warning[0].value
    assert contents(home / "studies") == before


def test_own_lists_take_the_demos_place_and_stay_a_draft_through_a_restart(home):
    app = add_list(page("data"), "mine")
    assert list(figures(app)) == ["mine"] and not (home / "studies").exists()
    visitor._memory_of.cache_clear()
    assert figures(page("compare", app)) == figures(app)
    elsewhere = page("data", app, system="gm/none/none,norm=none")  # an old bookmark
    assert not lists_of(elsewhere)
    draft = next(button for button in elsewhere.button if (button.key or "").startswith("open "))
    assert list(figures(ran(draft.click()))) == ["mine"]


def test_systems_that_were_chosen_on_the_demo_make_way_too_and_can_be_brought_back():
    app = add_list(page("data", system="gm/none/none,norm=none"), "mine")
    assert list(figures(app)) == ["mine"]
    assert list(figures(ran(app.button("remove undone").click()))) == [
        "gm/none/none,norm=none",
        "mine",
    ]


def test_a_corrected_upload_takes_the_bad_ones_place():
    app = upload(page("data"), "Score lists", "mine", b"not scores")
    assert press(app, "Add the lists").error
    upload(app, "Score lists", "mine", score_list(0))
    assert [entry.name for entry in lists_of(press(app, "Add the lists"))] == ["mine"]


@pytest.mark.slow
def test_a_workspaces_own_zip_opens(app, home):
    shown, archive = figures(app), zipped(home / "workspaces" / "a")
    other = page("data", cost="voxsrc")
    ran(labelled(other.file_uploader, "Or the zip of one").set_value(("a.zip", archive, "a/b")))
    assert press(other, "Open").query_params["workspace"] == "a-2"
    assert figures(other) == shown


def test_a_training_that_a_restart_cut_short_is_mentioned_until_dismissed(home):
    program = (
        "import os, pathlib, sys, time; from ipdf_core.workspace.training import jobs;"
        "jobs.start('Training calls', lambda _: time.sleep(600), pathlib.Path(sys.argv[1]));"
        "print(flush=True); input(); os._exit(0)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program, home / "jobs"], **pipes) as server:
        server.stdout.readline()
        assert not page("geometry").warning  # it still runs, in another server
        server.communicate(b"\n")
    app = page("geometry")
    assert "Training calls** was cut short" in app.warning[0].value
    assert not press(app, "Dismiss").warning


def test_a_class_is_shown_and_downloads_no_path_of_the_server(
    in_class, trained, tmp_path, monkeypatch
):
    folder = tmp_path / "the lecturer's files"
    shutil.copytree(trained.folder, folder / "mine")
    (folder / "old.scores").write_bytes(score_list(0))
    (study := Study()).add(folder / "old.scores")
    study.save(folder / "paper")
    monkeypatch.setenv("IPDF_WORKSPACE", str(folder / "mine"))
    monkeypatch.setenv("IPDF_STUDY", str(folder / "paper"))

    app = save(press(page("compare"), "Add"), "copy")
    assert list(figures(app)) == ["gm/fa/fa", "old.scores"]
    (header,) = Path(visitor._classroom().name).glob("*/studies/copy/study.json")
    words = [header.read_text(), str(app.query_params)]
    words += [line.value.replace("\\", "") for line in menu(app, "data").caption]
    (folder / "mine" / "workspace.json").write_text("{")
    words.append(ran(app).error[0].value.replace("\\", ""))
    assert "workspace.json is missing or damaged" in words[-1]
    assert [line for line in words if "lecturer" in line or tmp_path.name in line] == []


@pytest.mark.slow
def test_a_class_gets_nothing_that_the_owner_of_the_same_server_left(home, trained, monkeypatch):
    monkeypatch.setenv("IPDF_WORKSPACE", str(trained.folder))
    owner = save(add_list(page("data"), "marks"), "exam")
    assert not any("class visitor" in line.value for line in owner.caption)
    assert str(trained.folder) in page("scores", owner, view="Export").code[0].value

    monkeypatch.setattr("tests.visits.COOKIES", {})
    for link in ("exam", home / "studies" / "exam"):
        app = page("data", study=link)
        assert "There is no study" in app.error[0].value
        assert "`ipdf app` prints" in app.sidebar.caption[0].value
    app = save(page("compare"), "copy")  # of the scores that were cached for the owner
    mine = Path(visitor._classroom().name).glob("*/studies/copy/study.json")
    assert {str(trained.folder) in header.read_text() for header in mine} == {False}
    assert [folder.name for folder in (home / "studies").iterdir()] == ["exam"]
