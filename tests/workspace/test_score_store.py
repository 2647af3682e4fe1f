import os
import platform
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ipdf_core import InputError
from ipdf_core.paper.findings import FINDINGS, Judgement, judge, judgement_of
from ipdf_core.paper.survey import outline, outline_of
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.lists import TrialList
from ipdf_core.workspace import score_store
from ipdf_core.workspace.score_store import ScoreStore
from ipdf_core.workspace.workspace import Workspace

NAP, FA = System("gm/nap/nap"), System("gm/fa/fa")


@pytest.fixture
def store(tmp_path):
    """Each call is a new process, with nothing in memory."""
    return lambda name="store": ScoreStore(tmp_path / name)


@pytest.fixture
def runs(monkeypatch):
    found, run = [], Workspace.run
    monkeypatch.setattr(Workspace, "run", lambda *given: found.append(given[1]) or run(*given))
    return found


def copied(workspace, folder):
    return Workspace.open(shutil.copytree(workspace.folder, folder, copy_function=shutil.copy))


def test_stored_scores_equal_fresh_ones_under_any_name_of_their_system(trained, store, runs):
    names = FA, System("gm/matched/matched")
    first, again = (store().scored(trained, each, timed=True) for each in names)
    assert runs == [FA] and again.name == "gm/matched/matched"
    assert (again.seconds, again.warnings) == (first.seconds, first.warnings) and first.seconds
    pd.testing.assert_frame_equal(again.table, trained.run(FA).table, check_exact=True)


def test_a_warning_of_leakage_comes_back_with_the_scores(trained, store, runs):
    ids = trained.utterances.groupby("split")["id"].first()
    trials = pd.DataFrame({"enroll": ids["enroll"], "test": [ids["test"], ids["train"]]})
    results = [store().scored(trained.on_trials(trials), NAP) for _ in range(2)]
    assert len(runs) == 1 and results[0].leaks == results[1].leaks != []


def test_other_settings_content_trials_or_code_find_nothing(trained, store, runs, monkeypatch):
    store().scored(trained, NAP)
    for other in ("gm/fa/fa", "gm/nap/nap,norm=s", "gm/nap/nap,relevance=4", "gm/nap/nap,u=1"):
        store().scored(trained, System.parse(other))
    store().scored(trained.on_trials(trained.trials().table[["enroll", "test"]].head(20)), NAP)
    store().scored(replace(trained, fingerprint="other"), NAP)
    monkeypatch.setattr(score_store, "code_version", lambda *_: "other")
    store().scored(trained, NAP)
    assert len(runs) == 8


def test_trials_with_other_models_have_another_digest():
    def digest(*models):
        return TrialList([*map(np.array, models)], np.array([0, 1]), np.array([5, 5]), None).digest

    assert digest([0], [1, 2]) == digest([0], [1, 2])
    assert len({digest([0], [1, 2]), digest([0, 1], [2]), digest([0], [1, 3])}) == 3


def test_scores_move_to_another_machine_and_times_do_not(
    trained, store, runs, tmp_path, monkeypatch
):
    here = store().scored(trained, NAP)
    shutil.copytree(tmp_path / "store", tmp_path / "there")
    monkeypatch.setattr(platform, "node", lambda: "another machine")
    moved = copied(trained, tmp_path / "moved")
    there = store("there").scored(moved, NAP)
    assert len(runs) == 1 and there.table.equals(here.table)
    assert there.seconds is store("there").seconds(moved, NAP, compute=False) is None
    assert (
        store("there").seconds(moved, NAP) == store("there").scored(moved, NAP, timed=True).seconds
    )
    assert len(runs) == 2


def test_a_file_that_was_edited_since_is_noticed(trained, store, tmp_path):
    store().scored(workspace := copied(trained, tmp_path / "copy"), NAP)
    path = workspace.folder / "statistics/00000.counts.npy"
    path.write_bytes(path.read_bytes()[:-4] + bytes(3) + b"@")
    with pytest.raises(InputError, match="damaged or was edited"):
        store().scored(Workspace.open(workspace.folder), NAP)


def test_a_slow_system_holds_up_no_other_and_neither_gets_a_time(trained, store, monkeypatch):
    shared, run, runs = store(), Workspace.run, []
    started, finish = threading.Event(), threading.Event()

    def slowly(workspace, system, trials):
        runs.append(system)
        if system == FA:
            started.set()
            finish.wait(60)
        return run(workspace, system, trials)

    monkeypatch.setattr(Workspace, "run", slowly)
    with ThreadPoolExecutor(3) as pool:
        slow = [pool.submit(shared.scored, trained, FA, timed=True) for _ in range(2)]
        started.wait(60)
        quick = pool.submit(shared.scored, trained, NAP, timed=True).result(30)
        finish.set()
    assert runs == [FA, NAP] and slow[0].result() is slow[1].result()
    assert quick.seconds is slow[0].result().seconds is None


def test_a_stored_summary_equals_a_fresh_one_and_needs_no_scores(trained, store, tmp_path):
    finding = FINDINGS[3]
    pair = [System(finding.system), System(finding.rival)]
    questions = [outline_of(NAP), judgement_of(finding)]
    assert [store().summary(trained, each, compute=False) for each in questions] == [None, None]
    first = [store().summary(trained, each) for each in questions]
    shutil.rmtree(tmp_path / "store/scores")
    assert [store().summary(trained, each, compute=False) for each in questions] == first
    assert first[0] == outline(trained.run(NAP)) and len(first[0]) > 1
    assert Judgement(**first[1]).evidence == judge(finding, *map(trained.run, pair)).evidence


def test_a_summary_follows_the_labels_of_a_list(trained, store):
    table = trained.trials().table
    trials = table[["enroll", "test"]].assign(label=table["target"] * 1)
    right, swapped = (
        store().summary(trained.on_trials(each), outline_of(NAP))[""]["eer"]
        for each in (trials, trials.assign(label=1 - trials["label"]))
    )
    assert right < 0.3 < swapped


def test_a_damaged_or_unwritable_store_only_costs_time(trained, store, runs, tmp_path):
    right = store().scored(trained, NAP).table
    (path,) = (tmp_path / "store/scores").iterdir()
    path.write_bytes(path.read_bytes()[:-8] + bytes(8))
    (tmp_path / "file").write_text("where the folder should be")
    assert all(store(name).scored(trained, NAP).table.equals(right) for name in ("store", "file"))
    assert len(runs) == 3


def test_the_results_unused_for_longest_make_room(store, tmp_path, monkeypatch):
    monkeypatch.setattr(score_store, "MOST_BYTES", 2 * 4096)
    store()._write("scores", "used", b"1")
    store()._write("times", "unused", b"2")
    for path in tmp_path.glob("store/*/*"):
        os.utime(path, (0, 0))
    store()._read("scores", "used")
    store()._write("scores", "new", b"3")
    assert {path.read_bytes()[-1:] for path in tmp_path.glob("store/*/*")} == {b"1", b"3"}
