import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.study.figures.scores import det_figure
from ipdf_core.study.figures.style import PALETTE, colours
from tests.synthetic_trials import synthetic


def traces(result, cost="sre06", **options):
    figure = det_figure([result], colours([result.name]), cost, **options)
    return [trace for trace in figure.data if trace.legendgroup == result.name]


def test_the_curve_is_thinned_and_every_point_is_exact():
    result = synthetic(speakers=73, takes=7)
    line, marks = traces(result)
    assert len(line.x) < 1200
    for at in range(50, len(line.x) - 50, 60):
        threshold = line.customdata[at, 0]
        assert ndtr(line.y[at]) == pytest.approx(np.mean(result.targets < threshold), abs=1e-8)
        assert ndtr(line.x[at]) == pytest.approx(np.mean(result.nontargets >= threshold), abs=1e-8)
    assert ndtr([marks.x[0], marks.y[0]]) == pytest.approx([result.curve.eer] * 2)


def test_each_prior_has_a_mark_and_bands_are_optional():
    band, _, marks = traces(synthetic(), "sre18", bands=True)
    assert band.fill == "toself"
    assert marks.text == ("EER", "minDCF", "minDCF")


@pytest.mark.parametrize("scores", [[1.0, 0.0], [0.0, 0.0], [0.0, 1.0]])
def test_perfect_useless_and_reversed_systems_are_drawn(scores):
    result = ScoredTrials("a", pd.DataFrame({"score": scores, "target": [True, False]}))
    for trace in traces(result, bands=True):
        assert np.isfinite([trace.x, trace.y]).all()


def test_names_are_not_markup():
    assert traces(synthetic("<b>x</b> %{y}"))[0].name == "&lt;b&gt;x&lt;/b&gt; %&#123;y}"


def test_systems_that_share_a_colour_differ_in_dash():
    results = [synthetic(str(number), speakers=3) for number in range(len(PALETTE) + 3)]
    figure = det_figure(results, colours(result.name for result in results))
    lines = {
        (t.line.color, t.line.dash) for t in figure.data if t.legendgroup and t.mode == "lines"
    }
    assert len(lines) == len(results)
