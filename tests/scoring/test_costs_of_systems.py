"""What an utterance and a trial cost."""

import json
from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from ipdf_core import System, Workspace
from ipdf_core.paper import costs
from ipdf_core.paper.timing import time_workspace
from ipdf_core.scoring.method import Context
from ipdf_core.study.figures.tables import timing_figure


@pytest.mark.parametrize(
    "text",
    [
        *("gm/nap/nap", "kl/fa/fa", "q/jfa/fa", "q-cosine/jfa/fa", "kl/jfa/jfa", "weights"),
        *("power/jfa/fa,a=0", "power/jfa/fa,a=0.1", "q/jfa/fa+kl/nap/nap+weights"),
    ],
)
def test_a_trial_costs_a_product_of_the_rows_that_the_scorer_makes(text, model, statistics):
    method = System.parse(text).method
    rows = method.build(costs.unweighted(Context(model))).left(model.supervectors(statistics))
    assert method.operations(model).trial == 2 * rows.shape[1]


def test_jfa_counted_by_hand(model):
    """6 components and 24 coordinates, with U of rank 2 and V of rank 3."""
    both = 2 * 24 * 5 + 6 * 5 * 6 + 5**3 / 3 + 2 * 5**2
    u_alone = 2 * 24 * 2 + 6 * 2 * 3 + 2**3 / 3 + 2 * 2**2
    removed, weighted, into_v = 2 * 24 * 2, 24, 2 * 24 * 3
    right = (both, u_alone + removed + weighted + into_v, 6)
    assert System("q/jfa/fa").method.operations(model) == pytest.approx(right)


def test_a_count_follows_ranks_and_metrics_and_adds_a_fusions_terms():
    demo = Workspace.open()
    nap, fa, low = (costs.operations(demo, s) for s in ("gm/nap/nap", "gm/fa/fa", "gm/fa/fa,u=1"))
    assert low.utterance < nap.utterance < fa.utterance
    assert costs.operations(demo, "gm/matched/matched") == fa
    both = costs.operations(demo, "gm/nap/nap+gm/fa/fa@own")
    assert both.utterance == pytest.approx(nap.utterance + fa.utterance)
    assert both.trial == nap.trial + fa.trial
    assert costs.operations(demo, "gm/nap/nap+svm/nap/nap@own") is None


@pytest.mark.parametrize(("name", "tests"), [("svm/nap/nap", 128), ("gmm-ubm", 2)])
def test_seconds_are_divided_among_the_utterances_and_trials(name, tests, trained, monkeypatch):
    monkeypatch.setattr(costs, "_cpu_seconds", lambda work: 1.0 + 0 * len(work()))
    workspace = Workspace.open(trained.folder)
    assert costs.seconds(workspace, name) == costs.UnitCost(1 / 32, 1 / (128 * tests))
    assert costs.seconds(workspace, f"{name}+weights@own").utterance == 2 / 32


def test_a_measurement_leaves_out_the_call_that_warms_up():
    calls, now = count(), [0.0]

    def work():
        now[0] += 0.004 if next(calls) else 60

    assert costs._cpu_seconds(work, lambda: now[0]) == pytest.approx(0.004)


def test_extraction_is_unknown_for_imported_data(trained):
    assert costs.extraction_seconds(trained.own) > 0
    assert costs.extraction_seconds(replace(trained.own, extractor=None)) is None


def test_further_systems_join_table_2_once_and_have_no_published_time(trained):
    more = ["gm/nap/nap,norm=s", "gm/nap/nap,u=0", "gmm-ubm", "plda,on=network", "tuned"]
    timings = time_workspace(trained.own, [*map(System.parse, more)])
    assert [row.name for row in timings[4:]] == ["gm/nap/nap,u=0", "gmm-ubm"]
    assert [row.published for row in timings] == [1, 0.17, 0.08, 0.04, None, None]
    assert timings[4].utterance_operations == costs.operations(trained, more[1]).utterance
    assert [np.size(bars.y) for bars in timing_figure(timings).data] == [6, 6, 6]


def test_the_command_times_a_system_or_says_why_it_cannot(ipdf, trained):
    *_, row = json.loads(ipdf("timing", trained.folder, "--system", "svm/nap/nap", "--json")[1])
    assert (row["name"], row["operations"]) == ("svm/nap/nap", None)
    assert min(row["utterance_seconds"], row["trial_seconds"], row["extraction_seconds"]) > 0
    status, _, said = ipdf("timing", trained.folder, "--system", "tuned")
    assert status == 1 and "a fusion by its terms" in said
