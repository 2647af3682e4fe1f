import numpy as np
import pytest
from scipy.stats import binomtest, ttest_1samp

from ipdf_core.augmented.classifier import SYSTEMS, Decisions
from ipdf_core.augmented.outcome import Outcome, p_value, verdict


def outcome(*mistakes, speakers=None):
    """100 clips of one class, of which each system gets those listed wrong."""
    choices = (np.isin(np.arange(100), each).astype(int) for each in mistakes)
    decisions = {name: Decisions(c, None) for name, c in zip(SYSTEMS, choices, strict=True)}
    return Outcome(("a", "b"), np.zeros(100, int), decisions, speakers)


def test_the_chance_is_that_of_scipys_tests():
    mistakes = range(25), range(22, 27), range(25)
    assert p_value(outcome(*mistakes), "max-margin") == pytest.approx(binomtest(2, 24).pvalue)
    assert p_value(outcome(*mistakes), "cml") == 1
    left_out = outcome(*mistakes, speakers=np.arange(100) // 20)
    assert p_value(left_out, "max-margin") == pytest.approx(ttest_1samp([20, 0, 0, 0, 0], 0).pvalue)
    assert "A new speaker" in verdict(left_out)


@pytest.mark.parametrize(
    ("mistakes", "words"),
    [
        (([], [], []), "make 0 errors, which leaves too little"),
        ((range(6), [], []), "make 6 errors, which leaves too little"),
        ((range(7), [], range(7)), "fall from 7 to 0 (p = 0.016). With cml, it is a tie."),
        ((range(15), range(2, 17), range(13)), "mistakes that follow a pattern"),
        (([], [], range(20)), "With cml, the errors rise from 0 to 20 (p < 0.001)."),
    ],
)
def test_the_verdict_names_a_gain_a_loss_or_why_it_is_a_tie(mistakes, words):
    assert words in verdict(outcome(*mistakes))
