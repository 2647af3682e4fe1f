"""A visitor who does things in any order."""

import os
import shutil
import tempfile
from pathlib import Path
from unittest.mock import patch

import pytest
import streamlit
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from ipdf_core.common.memo import Memo
from ipdf_core.study import opening
from pages.widgets.common import visitor
from tests.pages.saved_work import add_list, ask_to_delete, contents, open_saved, save
from tests.small_workspaces import embedding_workspace, tiny_workspace
from tests.visits import labelled, menu, page, press, ran

PICK = st.integers(0, 11)  # which of the things on offer
PAGES = ["compare", "scores", "data", "tables", "supervectors", "geometry"]


def figures(app):
    """All that a page says of the scores. Times are measured anew."""
    tables = [t.value.drop(columns="Seconds", errors="ignore").to_csv() for t in app.dataframe]
    lines = [line.value for line in [*app.metric, *app.success, *app.error]]
    choices = [(box.key, box.value) for box in [*app.selectbox, *app.slider] if box.key]
    return tables, lines, choices if app.title[0].value != "Data and models" else []


class Visitor(RuleBasedStateMachine):
    def __init__(self, workspaces):
        super().__init__()
        self.home = Path(tempfile.mkdtemp(dir=workspaces.parent))
        shutil.copytree(workspaces, self.home / "workspaces")
        os.environ["IPDF_HOME"] = str(self.home)
        self.app, self.page = page("compare"), "compare"
        self.history, self.studies = [], {}

    def teardown(self):
        shutil.rmtree(self.home)

    def on(self, name):
        self.app, self.page = menu(self.app, name), name
        return self.app

    def buttons(self, start):
        keyed = (button for button in self.app.button if (button.key or "").startswith(start))
        return [button for button in keyed if not button.disabled]

    def click_one(self, start, pick):
        if offered := self.buttons(start):
            ran(offered[pick % len(offered)].click())

    @rule(comparison=st.sampled_from(["gm", "kl", "cosine"]), rank=PICK)
    def add_system(self, comparison, rank):
        app = self.on("compare")
        app.selectbox("comparison").select(comparison)
        for slider in app.slider[:1]:  # a rank of 0 has none
            slider.set_value(rank % (int(slider.max) + 1))
        if not labelled(ran(app).button, "Add").disabled:
            press(app, "Add")

    @rule(seed=st.integers(0, 2))
    def add_list(self, seed):
        add_list(self.on("data"), f"list {seed}", seed)

    @rule(pick=PICK, undo=st.booleans())
    def remove(self, pick, undo):
        self.on("compare")
        before = figures(self.app)
        chips = [button for button in self.buttons("remove ") if button.key != "remove undone"]
        if chips and ran(chips[pick % len(chips)].click()) and undo:
            assert figures(ran(self.app.button("remove undone").click())) == before

    @rule(key=st.sampled_from(["condition", "cost"]), pick=PICK)
    def filter(self, key, pick):
        box = self.on("compare").selectbox(key)
        ran(box.select_index(pick % len(box.options)))

    @rule(name=st.sampled_from(PAGES))
    def change_page(self, name):
        before = dict(self.app.query_params)
        assert self.on(name).query_params == before

    @rule(kind=st.sampled_from(["workspaces", "studies"]), pick=PICK)
    def open(self, kind, pick):
        self.on("data")
        if offered := self.buttons(f"open {kind}"):
            open_saved(self.app, offered[pick % len(offered)].key.removeprefix("open "))

    @rule(title=st.sampled_from(["one", "two"]))
    def save(self, title):
        app = self.on("compare")
        if not app.dataframe:
            return
        before = figures(app)[0]
        if "Replace it" in [button.label for button in save(app, title).button]:
            self.saved_studies_are_unchanged()
            press(app, "Replace it")
        self.studies[title] = contents(self.home / "studies" / title)
        kept = figures(page("compare", study=title))[0]
        assert [sorted(t.splitlines()) for t in kept] == [sorted(t.splitlines()) for t in before]

    @rule(pick=PICK)
    def delete(self, pick):
        if folders := sorted([*self.home.glob("studies/*"), *self.home.glob("workspaces/*")]):
            folder = folders[pick % len(folders)]
            ask_to_delete(self.on("data"), f"{folder.parent.name} {folder.name}")
            assert folder.exists()
            press(self.app, "Delete for good")
            assert not folder.exists()
            self.studies.pop(folder.name, None)

    @rule()
    def reload(self):
        self.app = page(self.page, self.app, **self.app.query_params)

    @precondition(lambda self: self.history[1:])
    @rule()
    def back(self):
        self.history.pop()
        self.page, query = self.history[-1]
        self.app.query_params = dict(query)
        with patch("pages.widgets.common.address.went_back", return_value=True):
            ran(self.app.switch_page(f"pages/{self.page}.py"))
        assert self.app.query_params == query
        if "Go on without it" in [button.label for button in self.app.button]:
            press(self.app, "Go on without it")  # something was deleted since

    @rule()
    def restart(self):
        before = dict(self.app.query_params)
        streamlit.cache_resource.clear()
        streamlit.cache_data.clear()
        opening._workspaces = Memo(6)
        visitor._memory_of.cache_clear()
        self.app, self.page = page("compare", self.app), "compare"
        assert self.app.query_params == before

    @invariant()
    def the_url_alone_gives_the_same_figures(self):
        place = self.page, dict(self.app.query_params)
        if self.history[-1:] != [place]:
            self.history.append(place)
        assert not any("a fault in" in error.value for error in self.app.error)
        assert figures(page(self.page, **place[1])) == figures(self.app)

    @invariant()
    def saved_studies_are_unchanged(self):
        found = {folder.name: contents(folder) for folder in self.home.glob("studies/*")}
        assert found == self.studies


@pytest.mark.slow
def test_any_walk_keeps_the_figures_and_the_saved_studies(home, small_start, tmp_path):
    shutil.move(tiny_workspace(tmp_path).folder, tmp_path / "workspaces" / "audio")
    embedding_workspace(tmp_path / "workspaces" / "vectors")
    effort = settings(
        max_examples=int(os.environ.get("IPDF_WALKS", "3")),
        stateful_step_count=20,
        derandomize=True,
        deadline=None,
        phases=["generate"],  # shrinking would take minutes, and each step is printed
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Visitor(tmp_path / "workspaces"), settings=effort)
