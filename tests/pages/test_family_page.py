import json

import numpy as np
import pytest
import streamlit as st

from ipdf_core import Cost
from ipdf_core.paper import family
from ipdf_core.scoring.system import System
from pages.widgets.common import picks
from tests.synthetic_trials import synthetic
from tests.visits import labelled, menu, page, press, ran


@pytest.fixture(autouse=True)
def coarse(monkeypatch):
    """Nine points in place of 81."""
    for module in ("paper.family", "study.figures.family"):
        monkeypatch.setattr(f"ipdf_core.{module}.POWERS", (0.0, 0.5, 1.0))


def figures(app):
    return [json.loads(chart.proto.spec) for chart in app.get("plotly_chart")]


@pytest.mark.parametrize("seed", range(5))
def test_a_thinned_curve_keeps_the_eer_and_every_least_cost(seed):
    result = synthetic(speakers=30, noise_seed=seed)
    if seed % 2:  # with ties
        result = result.changed(lambda table: table.assign(score=table["score"].round(1)))
    stored = json.loads(json.dumps(family.thinned(result, None)))
    thin = family.as_trials("thin", stored).curve
    assert len(stored["scores"]) < len(result.table) / 4
    assert thin.eer == pytest.approx(result.curve.eer, abs=1e-12)
    for cost in map(Cost, (0.001, 0.05, 0.5, 0.9)):
        assert thin.min_dcf(cost) == pytest.approx(result.curve.min_dcf(cost), abs=1e-12)


def test_the_map_has_the_papers_systems_at_their_points(small_start, trained):
    contours = figures(page("family", family_side="none", norm="z"))[0]["data"][0]
    for name in ("gm", "q", "kl-kernel"):
        a, b = family.NAMED[name]
        shown = contours["z"][contours["y"].index(b)][contours["x"].index(a)]
        assert shown == pytest.approx(100 * trained.run(f"{name}/none/none,norm=z").curve.eer)
    assert np.ptp(contours["z"]) > 0


def test_the_sliders_give_a_formula_a_curve_and_a_system_to_compare(small_start):
    app, name = page("family"), "power/nap/nap,a=0.25,b=0.5"
    assert labelled(app.button, "On Compare systems").disabled  # the middle is gm/nap/nap
    ran(app.slider("a").set_value(0.25))
    assert any(r"\lambda_{x,c}^{0.25}\, \lambda_{y,c}^{0.5}" in m.value for m in app.markdown)
    assert name in [trace.get("name") for trace in figures(app)[1]["data"]]
    assert labelled(press(app, "Add to Compare systems").button, "On Compare systems").disabled
    assert name in list(menu(app, "compare").dataframe[0].value["System"])


def test_a_choice_is_in_the_address_before_the_map_is_whole(small_start, monkeypatch):
    seen = []  # a click on the map is taken after the page's frame has written the address
    monkeypatch.setattr(picks, "on_pick", lambda take: take(["0.25 1"]))
    monkeypatch.setattr(family, "reading", lambda *_: seen.append(st.query_params.get("a")) or "")
    page("family")
    assert seen == ["0.25"]


def test_the_named_points_come_first_and_none_is_scored_twice():
    systems = family.plane(System("power/nap/nap"))
    assert list(systems)[:4] == list(family.NAMED.values())
    assert len(set(systems.values())) == len(systems) == 9
