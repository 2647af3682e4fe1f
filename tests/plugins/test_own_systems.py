"""Comparisons and scorers that a user registers."""

import html
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from ipdf_core import (
    InputError,
    Scorer,
    Study,
    System,
    Workspace,
    register_comparison,
    register_scorer,
)
from ipdf_core.cli import _COMMANDS
from ipdf_core.paper.timing import time_workspace
from ipdf_core.study.computed import computed_by, from_workspace
from ipdf_core.workspace.score_store import ScoreStore, score_store
from pages.widgets.common.view import View
from tests.conftest import forget_plugins
from tests.visits import page

PLUGIN = """
import numpy as np
from ipdf_core import Scorer, register_comparison, register_scorer

print("Loading")
POWER = 0.5
register_comparison(
    "mild", (0.25, 0.25), lambda model: model.ubm.weights[:, None] ** POWER / model.ubm.variances
)

class Signs(Scorer):
    def left(self, enroll):
        return np.sign(enroll.offsets.reshape(len(enroll), -1))

register_scorer("signs", Signs)
"""


@pytest.fixture
def plugin(tmp_path):
    (path := tmp_path / "mine.py").write_text(PLUGIN)
    return path


def precision(power):
    return lambda model: model.ubm.variances**-power


def scores(result):
    return result.table["score"].to_numpy()


@pytest.mark.parametrize(
    ("powers", "form", "twin"),
    [
        ((0.5, 0.5), "{}/matched/nap", "gm"),
        ((0.5, 0.5), "svm-{}/fa/fa", "gm"),
        ([(1, 0), (0, 1)], "{}-cosine/jfa/fa", "kl"),
        ((0, 1), "{}/jfa/fa+weights", "q"),
    ],
)
def test_a_comparison_that_copies_a_built_in_one_scores_alike(powers, form, twin, trained):
    register_comparison("copy", powers, precision(1))
    ours, theirs = (scores(trained.run(form.format(name))) for name in ("copy", twin))
    assert ours == pytest.approx(theirs, abs=1e-2)


def test_a_scorer_may_take_the_model_change_its_input_and_have_its_own_product(trained):
    class Blocks(Scorer):
        def __init__(self, model):
            self.scale = model.ubm.variances**-0.5

        def left(self, enroll):
            enroll.offsets[:] *= self.scale
            return enroll.flat

        def product(self, left, right):
            return -cdist(left, right, "cityblock")

    register_scorer("blocks", Blocks)
    model, trials = trained.model, trained.trials()
    points = model.supervectors(trained.own.data[:]).offsets / np.sqrt(model.ubm.variances)
    gaps = points[trials.first_rows[trials.model_index]] - points[trials.test_rows]
    right = -np.abs(gaps).sum(axis=(1, 2))
    assert scores(trained.run("blocks,norm=none")) == pytest.approx(right, rel=1e-4)
    with pytest.raises(InputError, match="cannot be a term of a sum"):
        System("blocks+weights")


@pytest.mark.parametrize(
    "name",
    ["gm", "power", "svm", "gm-cosine", "plda", "none", "a/b", "a,b", "a+b", "a@b", "Big", 1],
)
def test_a_name_that_is_taken_or_cannot_be_parsed_is_refused(name):
    for register in (
        lambda: register_comparison(name, (0, 0), precision(1)),
        lambda: register_scorer(name, Scorer),
    ):
        with pytest.raises(InputError, match=re.escape(f"cannot be named {name!r}")):
            register()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(0.25, 0.25)", "(0.25,)", "mild: Its powers are (0.25,)"),
        ("[:, None] ** POWER / model.ubm.variances", "", "mild: Its diagonal must have the shape"),
        ("** POWER", "* -1", "mild: Its diagonal must hold some positive"),
        ("** POWER", "* np.nan", "mild: Its diagonal must hold only finite"),
        ("** POWER", "** (1 / 0)", "mild failed at mine.py, line 8: ZeroDivisionError"),
        ("len(enroll), -1", "-1", "signs: Its left must have the shape (1, any)"),
        ("return np.sign", "np.sign", "signs: Its left must be an array of real numbers, not None"),
        ("def left", "def right", "signs failed: TypeError: Can't instantiate abstract"),
        ("\nregister_scorer", "    right = lambda _, y: y.weights\nregister_scorer", "Its right"),
        ('"signs", Signs', '"signs", Signs()', "signs: Give a subclass of Scorer"),
        ("POWER = 0.5", "POWER = (", "mine.py failed: SyntaxError"),
        ("POWER = 0.5", "import nowhere", "mine.py failed at mine.py, line 6: ModuleNotFound"),
        ("POWER = 0.5", "raise SystemExit", "mine.py failed at mine.py, line 6: SystemExit"),
    ],
)
def test_a_fault_gives_one_message_that_names_the_plugin(old, new, message, plugin, trained, ipdf):
    plugin.write_text(PLUGIN.replace(old, new))
    systems = "--system", "mild/nap/nap", "--system", "signs"
    status, _, said = ipdf("table", trained.folder, "--plugin", plugin, *systems)
    assert status == 1 and said.count("Error: The plug-in") == 1 and message in said


@pytest.mark.parametrize("command", _COMMANDS)
def test_every_command_offers_the_option(command, ipdf):
    assert "--plugin" in ipdf(command, "--help")[1]


def test_a_plugin_that_is_not_there_stops_the_command(ipdf):
    assert "gone.py: There is no such file" in ipdf("app", "--plugin", "gone.py")[2]
    assert "No module named 'gone'" in ipdf("timing", "--plugin", "gone")[2]


def test_they_join_a_commands_usual_systems_and_leave_its_json_alone(plugin, trained, ipdf):
    chosen = trained.folder, "--plugin", plugin, "--json"
    rows = json.loads(ipdf("timing", *chosen)[1])
    assert [row["operations"] for row in rows[4:]] == [rows[2]["operations"], None]
    names = [row["name"] for row in json.loads(ipdf("table", *chosen)[1])]
    assert names[15:] == ["mild/nap/nap", "signs"]
    assert '"signs"' in ipdf("stress", *chosen, "--against", "duration", "--seconds", 1)[1]


def test_one_that_fails_leaves_the_rest_of_the_pages_table_2(trained):
    register_scorer("broken", type("Broken", (Scorer,), {"left": lambda *_: 1 / 0}))
    assert len(time_workspace(trained.own, [System("broken")])) == 4


def test_an_edited_file_is_scored_again_and_an_unchanged_one_is_not(plugin, trained, ipdf):
    def table():
        chosen = "--plugin", plugin, "--system", "mild/matched/matched+weights", "--json"
        (row,) = json.loads(ipdf("table", trained.folder, *chosen)[1])
        return row["min_cllr"], len(list((score_store().folder / "scores").iterdir()))

    first = table()
    assert table() == first
    plugin.write_text(PLUGIN.replace("POWER = 0.5", "POWER = -3.0"))
    assert all(np.not_equal(table(), first))


@pytest.mark.parametrize("known", [True, False])
def test_the_store_follows_a_name_that_is_registered_again(known, trained, tmp_path, monkeypatch):
    def diagonal(power):
        return precision(power) if known else lambda model: precision(power)(os.sep and model)

    register_comparison("mine", (0.5, 0.5), diagonal(0))
    system, store = System("mine/matched/matched"), ScoreStore(tmp_path)
    before = scores(store.scored(trained, system))
    register_comparison("mine", (0.5, 0.5), diagonal(1))
    right = scores(trained.run("gm/fa/fa"))
    assert before != pytest.approx(right, abs=1e-2)
    for each in (store, ScoreStore(tmp_path)):
        assert scores(each.scored(trained, system)) == pytest.approx(right, abs=1e-2)
    monkeypatch.setattr(Workspace, "run", Mock(return_value=trained.run(system)))
    ScoreStore(tmp_path).scored(trained, system)
    assert Workspace.run.called != known


def test_the_store_follows_a_value_that_a_notebook_changes(trained, tmp_path):
    power, store = 0, ScoreStore(tmp_path)
    register_comparison("mine", (0.5, 0.5), lambda model: model.ubm.variances**-power)
    store.scored(trained, system := System("mine/matched/matched"))
    power = 1
    right = scores(trained.run("gm/fa/fa"))
    assert scores(store.scored(trained, system)) == pytest.approx(right, abs=1e-2)


def test_a_reports_command_loads_its_plugins(plugin, trained, ipdf, tmp_path):
    chosen = "--plugin", plugin, "--system", "mild/nap/nap", "--system", "signs"
    ipdf("report", trained.folder, *chosen, "--out", out := tmp_path / "r.html")
    command = html.unescape(re.search(r"ipdf (report [^<]*)", out.read_text())[1])
    forget_plugins()
    assert command.count(f"--plugin={plugin}") == 1 and ipdf(*shlex.split(command))[0] == 0
    (entry,) = from_workspace(trained, ["signs"])
    assert str(tmp_path) not in repr(entry.without_paths().origin)


def test_a_study_keeps_its_scores_when_the_plugin_changes_or_goes(trained, ipdf, tmp_path):
    register_comparison("mine", (0.5, 0.5), precision(0))
    study = Study()
    study.entries = from_workspace(trained, ["gm/nap/nap", "mine/nap/nap"])
    study.save(saved := tmp_path / "study")
    assert len(computed_by(trained, Study.open(saved).entries)) == 2
    for change in (lambda: register_comparison("mine", (0, 0), precision(0)), forget_plugins):
        change()
        entries = Study.open(saved).entries
        assert computed_by(trained, entries) == entries[:1]
        assert scores(entries[1].result) == pytest.approx(scores(study.entries[1].result))
    ipdf("report", saved, "--out", out := tmp_path / "r.html")
    assert "mine/nap/nap" in out.read_text()


def test_a_link_cannot_load_a_plugin(plugin):
    link = {"workspace": [":demo"], "system": ["signs", "gm/nap/nap"], "plugin": [str(plugin)]}
    view = View.parse(link, problems := [])
    assert view.systems == (System("gm/nap/nap"),) and "its --plugin" in problems[0]


def test_an_installed_package_is_found_when_needed_and_a_broken_one_stops_nothing(plugin):
    (about := plugin.with_name("mine-1.dist-info")).mkdir()
    (about / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[ipdf.plugins]\nbroken = gone\nmine = mine\n")
    program = (
        "import sys; from ipdf_core import System; System('gm/nap/nap+weights');"
        "print('mine' in sys.modules, System('signs+mild/fa/fa').text())"
    )
    paths = {"PYTHONPATH": os.pathsep.join([str(plugin.parent), str(Path(__file__).parents[2])])}
    ran = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | paths, capture_output=True, text=True
    )
    assert ran.stdout == "False signs+mild/fa/fa\n"
    assert "The plug-in broken failed" in ran.stderr and "Traceback" not in ran.stderr


def test_the_page_says_which_scores_are_a_changed_plugins_saved_ones(trained, tmp_path):
    register_comparison("mine", (0.5, 0.5), precision(0))
    (study := Study()).add(trained, system="mine/nap/nap")
    study.save(tmp_path / "study")

    def warnings():
        link = {"study": tmp_path / "study", "workspace": trained.folder, "system": "mine/nap/nap"}
        found = (each.value.replace("\\", "") for each in page("compare", **link).warning)
        return [text.partition(",")[0] for text in found if "plug-in" in text]

    assert warnings() == []
    register_comparison("mine", (0.5, 0.5), precision(1))
    study.save(tmp_path / "study")  # as a new server would read it
    assert warnings() == ["mine/nap/nap (2) has its saved scores"]
