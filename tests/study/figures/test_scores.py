from dataclasses import replace

import numpy as np
import pytest

from ipdf_core.evaluation.breakdown import by_speaker
from ipdf_core.evaluation.costs import PRESETS
from ipdf_core.evaluation.metrics import evaluate
from ipdf_core.study.figures.scores import (
    cost_figure,
    distribution_figure,
    tippett_figure,
    zoo_figure,
)
from tests.synthetic_trials import synthetic

COLOURS = {"a": "#0072B2"}


def test_one_wild_score_does_not_flatten_the_histograms():
    result = synthetic()
    wild = result.table["score"].mask(result.table.index == 100, -1e9)
    for trace in distribution_figure(replace(result, table=result.table.assign(score=wild))).data:
        assert trace.y.sum() == pytest.approx(100, abs=0.3)
        assert trace.y.max() < 20


def test_tippett_reads_natural_logs_and_shows_base_ten():
    result = synthetic()
    targets = tippett_figure([result], COLOURS).data[0]
    assert targets.y[200] == pytest.approx(
        100 * np.mean(np.exp(result.targets) >= 10 ** targets.x[200])
    )


def test_cost_curves_pass_through_the_tables_figures():
    result, cost = synthetic(), PRESETS["sre06"]
    actual, least = cost_figure([result], COLOURS, cost).data[:2]
    metrics = evaluate(result.targets, result.nontargets, cost)
    at = list(actual.customdata).index(0.01)
    assert (actual.y[at], least.y[at]) == pytest.approx((metrics.act_dcf, metrics.min_dcf))
    assert np.all(least.y <= actual.y + 1e-12)


def test_zoo_has_a_point_a_speaker_named_in_plain_text():
    speakers = by_speaker(synthetic()).replace({"s3": "<b>x</b>"})
    points = zoo_figure(speakers, "#0072B2").data[0]
    assert len(points.x) == 30
    assert "&lt;b&gt;x&lt;/b&gt;" in points.text
