"""Confidence and novelty, on synthetic leads and sequences."""

import numpy as np
import pytest
from scipy.special import expit, ndtr

from ipdf_core.augmented.classifier import SYSTEMS, Settings, train_classifier
from ipdf_core.augmented.clips import Clips
from ipdf_core.augmented.confidence import Confidence
from ipdf_core.augmented.novelty import train_novelty
from ipdf_core.models.hmm_training import Topology


def ramps(count, seed, gap=3.0, length=12):
    """Three classes of rising sequences."""
    rng, labels = np.random.default_rng(seed), np.arange(count) % 3
    rise = np.linspace(0, 8, length)[:, None]
    return Clips.of([rng.normal(gap * k + rise, 1, (length, 2)) for k in labels], labels)


def labelled(training, sequences):
    classifier = train_classifier(training, Settings(Topology(3, 1)))
    return classifier.label(sequences, [""] * len(sequences))


@pytest.mark.parametrize(("slope", "rivals"), [(0.002, 1), (1, 3), (300, 9)])
def test_confidence_finds_the_true_chance_at_any_scale(slope, rivals):
    rng, leads = np.random.default_rng(0), np.array([0, 0.5, 2, 4])
    held = rng.exponential(2, (1, 5000))
    right = rng.random(5000) < expit(held - np.log(rivals))
    found = Confidence(held / slope, right).of(0, leads / slope, classes=10)
    assert found == pytest.approx(expit(leads - np.log(rivals)), abs=0.03)


def test_a_few_successes_give_no_certainty():
    confidence = Confidence(np.linspace(5, 10, 9)[None], np.ones((1, 9)))
    tie, narrow, huge = confidence.of(0, np.array([0, 1, 1e6]), classes=2)
    assert (tie, huge) == pytest.approx((0.5, 10 / 11))
    assert tie < narrow < 0.8


def test_every_system_is_right_as_often_as_it_says():
    new = ramps(1500, 1, gap=0.5)
    table = labelled(ramps(300, 0, gap=0.5), new.sequences).assign(truth=new.labels).dropna()
    for system in SYSTEMS:
        said, right = table[f"{system}_confidence"], table[system] == table["truth"]
        sure = said > said.median()
        assert right[sure].mean() > right[~sure].mean() + 0.1
        for half in (sure, ~sure):
            assert said[half].mean() == pytest.approx(right[half].mean(), abs=0.07)


@pytest.mark.parametrize("each", [3, 30])
def test_one_fit_in_a_hundred_is_below_the_bound_however_few_clips_set_it(each):
    rng, labels, means = np.random.default_rng(0), np.repeat([0, 1], each), np.array([-5, 20])
    clips = [np.zeros((4, 1))] * len(labels)
    least = [
        train_novelty(clips, labels, rng.normal(means[labels])).least_fits for _ in range(4000)
    ]
    assert ndtr(least - means).mean(axis=0) == pytest.approx([0.01, 0.01], abs=0.003)


def test_backward_steady_and_overlong_sequences_are_like_no_class():
    own = ramps(60, 1).sequences
    others = [own[0][::-1], np.full((12, 2), 4.0), ramps(1, 1, length=25).sequences[0]]
    table = labelled(ramps(30, 0), [*others, *own])
    assert table["like_no_class"][:3].all() and table["like_no_class"][3:].sum() <= 2
    assert table[:3].drop(columns=["id", "like_no_class", "nearest"]).isna().all(axis=None)
    assert table["nearest"][2] == "0"
