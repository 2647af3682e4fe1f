import time

import numpy as np
import pytest

from ipdf_core.scoring import clock
from ipdf_core.scoring.catalogue import parse_method
from ipdf_core.scoring.projection import Projection
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials import preloading
from ipdf_core.scoring.trials.run import run
from ipdf_core.workspace.blocks import StoredBlocks
from ipdf_core.workspace.workspace import Workspace


@pytest.fixture
def workspace(trained):
    return Workspace.open(trained.folder)


def scores(result):
    return result.table["score"].to_numpy()


def test_a_system_scores_the_same_whatever_ran_before_it(workspace):
    texts = (
        *("gm/fa/fa,norm=none", "gm/fa/fa", "kl/jfa/fa,norm=z", "q/jfa/fa,norm=t", "svm/nap/nap"),
        *("gm/fa/fa,ridge=1", "gm/fa/fa,relevance=16", "gm/fa/fa,u=1", "gm/none/none", "gm/fa/fa"),
    )
    for enroll_by in ("id", "speaker"):
        trials = workspace.trials(enroll_by)
        for system in map(System.parse, texts):
            alone = scores(run(workspace.own, system, trials, preload=False))
            np.testing.assert_allclose(scores(workspace.run(system, trials)), alone, atol=2e-3)


def test_later_systems_read_nothing_unless_the_utterances_are_too_many(workspace, monkeypatch):
    workspace.run("gm/fa/fa")
    read, fetch = [], StoredBlocks.__getitem__
    monkeypatch.setattr(
        StoredBlocks, "__getitem__", lambda self, rows: read.extend(rows) or fetch(self, rows)
    )
    workspace.run("kl/nap/nap")
    assert len(read) == 2  # the score that starts things up
    monkeypatch.setattr(preloading, "MOST_BYTES", 0)
    workspace.run("kl/nap/nap")
    assert len(read) > len(workspace.utterances) / 2


def test_a_time_counts_shared_fits_and_leaves_out_reading(workspace, monkeypatch):
    """The clock is simulated: a fit takes a second an utterance, and a read 1,000."""
    spent, fit, fetch = [], Projection.coordinates, StoredBlocks.__getitem__

    def fitting(self, vectors, ridge):
        spent.append(len(vectors) * ((self, ridge) not in vectors.fitted))
        return fit(self, vectors, ridge)

    monkeypatch.setattr(Projection, "coordinates", fitting)
    monkeypatch.setattr(
        StoredBlocks, "__getitem__", lambda self, rows: spent.append(1000) or fetch(self, rows)
    )
    monkeypatch.setattr(clock, "now", lambda: sum(spent))
    tried = (workspace.utterances["split"] != "train").sum()
    assert workspace.run("gm/fa/fa,norm=none").seconds == tried
    spent.clear()
    assert workspace.run("kl/fa/fa,norm=none").seconds == tried
    assert sum(spent) % 1000 == 2  # only the score that starts things up was fitted


def test_the_clock_stands_still_when_stopped(monkeypatch):
    moment = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: moment[0])
    started = clock.now()
    with clock.stopped():
        moment[0] += 5
    moment[0] += 2
    assert clock.now() - started == pytest.approx(2)


@pytest.mark.parametrize(
    ("name", "plainest"),
    [
        ("gm/matched/matched", "gm/fa/fa"),
        ("q/jfa/matched", "q/jfa/fa"),
        ("kl-kernel/matched/none", "kl-kernel/nap/none"),
        ("glds/matched/oblique", "glds/matched/oblique"),
    ],
)
def test_names_of_one_system(workspace, name, plainest):
    assert parse_method(name).plainest_name == plainest
    np.testing.assert_array_equal(scores(workspace.run(name)), scores(workspace.run(plainest)))
