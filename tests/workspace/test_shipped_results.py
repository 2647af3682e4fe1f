"""The results that come with the demos. `make results` computes them again."""

import numpy as np
import pytest

from ipdf_core import Study, Workspace
from ipdf_core.scoring.system import System
from ipdf_core.study.demo_results import demo_results
from ipdf_core.workspace.files import read_json
from ipdf_core.workspace.locations import RESULTS
from ipdf_core.workspace.score_store import ScoreStore, code_version, scores_key
from ipdf_core.workspace.shipped import Shipped
from tests.visits import page

NAP = System("gm/nap/nap")
ONE_TARGET = 1 / 5219  # by which another processor's rounding may move a rate


def as_they_are():
    return Shipped.open(RESULTS, read_json(RESULTS / "results.json")["code"])


def rates_of(summary):
    """Of a thinned curve, a judgement or an outline. Thresholds and counts follow the rounding."""
    if "scores" in summary:
        below = [
            np.cumsum(summary[kind]) / sum(summary[kind]) for kind in ("targets", "nontargets")
        ]
        return np.interp([0.5, 0.8, 0.9, 0.99], below[1], below[0]).tolist()
    if "verdict" in summary:
        return [summary["verdict"], summary["lead"], *summary["interval"]]
    return [value for title in sorted(summary) for value in (title, *summary[title].values())]


@pytest.mark.slow
def test_they_were_made_by_this_code():
    assert Shipped.open(RESULTS, code_version()).summaries, "run make results"


@pytest.mark.slow
def test_they_equal_fresh_ones():
    shipped, fresh = as_they_are(), demo_results()
    assert shipped.scores.keys() == fresh.scores.keys()
    assert shipped.summaries.keys() == fresh.summaries.keys()
    for key, scores in fresh.scores.items():
        np.testing.assert_allclose(shipped.scores[key], scores, atol=1e-3)
    for key, summary in fresh.summaries.items():
        slack = (10 if "scores" in summary else 4) * ONE_TARGET  # a condition has fewer targets
        assert rates_of(shipped.summaries[key]) == pytest.approx(rates_of(summary), abs=slack)


@pytest.mark.slow
@pytest.mark.parametrize("demo", [":demo", ":channels"])
def test_the_pages_score_nothing(demo, tmp_path, monkeypatch):
    monkeypatch.setenv("IPDF_HOME", str(tmp_path))
    monkeypatch.setattr("ipdf_core.workspace.score_store._shipped", as_they_are)
    monkeypatch.delattr(Workspace, "run")
    visits = [page("tables", workspace=demo, table=tab) for tab in ("Findings", "Every pair")]
    visits += [page("tables", workspace=demo, table="Sweeps"), page("family", workspace=demo, a=1)]
    for app in [*visits, page("compare")]:
        assert app.get("plotly_chart") and not (app.error or app.warning)
    assert page("tables", workspace=demo).dataframe[0].value.notna().all(axis=None)


def test_edited_code_finds_none_of_them(tmp_path):
    Shipped({"system": np.array([0.5, 2.0])}, {"table": {"eer": 0.25}}).write(tmp_path, "before")
    found, edited = (Shipped.open(tmp_path, code) for code in ("before", "after"))
    assert (list(found.scores["system"]), found.summaries) == ([0.5, 2], {"table": {"eer": 0.25}})
    assert not (edited.scores or edited.summaries)


def test_whoever_asks_for_a_time_gets_a_run_on_this_machine(trained, tmp_path, monkeypatch):
    ones = np.ones(len(trained.trials().table), np.float32)
    store = ScoreStore(tmp_path, Shipped({scores_key(trained, NAP, trained.trials()): ones}))
    assert (store.scored(trained, NAP).table["score"] == 1).all()
    monkeypatch.setattr("ipdf_core.study.computed.score_store", lambda: store)
    (study := Study()).add(trained, system="gm/nap/nap")
    assert study.entries[0].result.seconds > 0
    assert study.table()["eer"].iloc[0] == trained.run(NAP).curve.eer
