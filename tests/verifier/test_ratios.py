"""The calibration's arithmetic, and what it says of real strangers."""

import json
import math
import shutil
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.stats import norm

from ipdf_core import Verifier, Workspace
from ipdf_core.calibration.ratios import Ratios, closeness, fit_ratios, pairs_of
from ipdf_core.frontend.channels.simulator import Simulator
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.verifier.calibrating import joined
from ipdf_core.verifier.clustering import agreement, grow
from ipdf_core.verifier.identification import rank
from ipdf_core.verifier.model import model_of
from ipdf_core.verifier.recordings import Recordings, from_audio
from ipdf_core.verifier.verification import verify
from ipdf_core.workspace.ratios import RATIOS
from tests.synthetic_corpus import utterance
from tests.synthetic_networks import write_network

QUIET = {"warn": lambda _: None}


def pairs(cosines, seconds=8.0, narrow=0.0, near=0.0, spread=1.0):
    facts = np.array([seconds, narrow, 1, near, spread])
    return pairs_of(np.asarray(cosines, float), facts, facts)


@pytest.fixture(scope="module")
def gaussian():
    """Fitted on synthetic scores of N(0.4, 0.1) and N(0.1, 0.1), whose true log ratio is known."""
    rng, target = np.random.default_rng(0), np.arange(40_000) % 2 == 0
    names = {side: rng.integers(300, size=len(target)) for side in ("enroll", "test")}
    return fit_ratios(
        pairs(rng.normal(0.1 + 0.3 * target, 0.1)).assign(target=target, weight=1.0, **names)
    )


def test_closeness_worked_by_hand():
    cosines = np.tile([0.9, 0.1, 0.5, 0.3], (4, 1))
    allowed = np.array([[1, 1, 1, 1], [0, 1, 1, 1], [0, 1, 0, 0], [0, 0, 0, 0]], bool)
    near, spread = closeness(cosines, allowed, 100).T  # so chance has a variance of 0.01
    assert near == pytest.approx([0.7, 0.4, 0.1, np.nan], nan_ok=True)
    pooled = np.array([(0.35 + 0.0825) / 7, (0.08 + 0.0825) / 6, 0.0825 / 4, np.nan])
    floors = 0.41 * np.array([0.55, 0.7, 0.9, np.nan])
    assert spread**2 == pytest.approx(pooled + floors**2, nan_ok=True)
    assert pairs([0.6], near=0.2, spread=0.1)["score"][0] == pytest.approx(4)


def test_the_fit_finds_the_true_ratio_and_survives_json(gaussian):
    scores = np.array([0.15, 0.25, 0.35])
    true = norm.logpdf(scores, 0.4, 0.1) - norm.logpdf(scores, 0.1, 0.1)
    again = Ratios.of_record(json.loads(json.dumps(gaussian.record())))
    assert again.unbounded(pairs(scores)) == pytest.approx(true, abs=0.1)


@pytest.mark.parametrize(("people", "near", "most"), [(0, np.nan, 10), (3, 0, 100), (10, 0, 3000)])
def test_the_bound_follows_the_reference_and_keeps_the_order(gaussian, people, near, most):
    llrs = gaussian(pairs(np.linspace(-0.3, 0.9, 50), near=near), people)
    assert np.exp(llrs[-1]) == pytest.approx(most, rel=0.01)
    assert (np.diff(llrs) > 0).all() and np.exp(llrs[-1]) < most


def test_what_the_fit_never_saw_is_withheld(gaussian):
    assert np.isnan(gaussian(pairs([0.4], seconds=3), 10)[0])
    assert np.isnan(gaussian(pairs([0.4], narrow=1, near=np.nan), 0)[0])
    assert gaussian(pairs([0.4], narrow=1), 10)[0] > 0  # a reference shows what the line does


@pytest.mark.parametrize("rate", [0.1, 0.01])
def test_a_threshold_lets_that_share_of_strangers_pass(gaussian, rate):
    llrs = gaussian(pairs(np.random.default_rng(1).normal(0.1, 0.1, 100_000)), 10)
    assert np.mean(llrs >= gaussian.threshold(rate, 10)) == pytest.approx(rate, rel=0.2)


def test_training_saves_the_ratios_and_an_older_workspace_gets_the_same(trained, tmp_path):
    older = shutil.copytree(trained.folder, tmp_path / "older")
    (older / RATIOS).unlink()
    expected, found = (
        Verifier(each, **QUIET).compare("s12-0", "s12-1") for each in (trained, older)
    )
    assert found.llr == pytest.approx(expected.llr, abs=1e-3)
    (older / RATIOS).write_text("{}")
    assert "ratios.json is missing or damaged" in Verifier(older, **QUIET).model.why_no_ratios


@pytest.mark.slow
def test_calibrating_gives_a_network_ratios_wherever_its_file_lies(
    ipdf, manifest, tmp_path, monkeypatch
):
    monkeypatch.setenv("IPDF_HOME", str(tmp_path / "home"))
    network = write_network(tmp_path / "model.onnx")
    files = [tmp_path / f"{number}.wav" for number in range(3)]
    for file, (speaker, take) in zip(files, [(30, 0), (30, 1), (31, 0)], strict=True):
        soundfile.write(file, utterance(speaker, take), 16_000)
    assert Verifier(network=network, **QUIET).compare(*files[:2]).llr is None
    status, out, _ = ipdf("calibrate", manifest, "--network", network, "--json")
    assert (status, json.loads(out)["speakers"]) == (0, 18)
    moved = Verifier(network=shutil.move(network, tmp_path / "moved.onnx"), **QUIET)
    assert moved.compare(*files[:2]).llr > moved.compare(*files[1:]).llr
    assert "only a corpus" in ipdf("calibrate", "--network", tmp_path / "moved.onnx")[2]


@pytest.fixture(scope="module")
def men(shared):
    """Two halves of the speech of each of 20 men, who share AN4's microphone and many sentences."""
    table = read_corpus(shared / "an4/manifest.csv").table.query("sex == 'm'")
    speakers = list(table.groupby("speaker"))[1:40:2]
    return [(joined(own[half::2], 11), name) for name, own in speakers for half in (0, 1)]


@pytest.mark.slow
@pytest.mark.parametrize("channel", ["clean", "telephone"])
@pytest.mark.parametrize("network", [None, "network/campplus.onnx"])
def test_strangers_on_one_microphone_are_not_one_speaker(shared, men, network, channel):
    model, line = Verifier(network=network and shared / network).model, Simulator(3).for_trials()
    every = [from_audio(model, line.degrade(audio, channel).audio, name) for audio, name in men]
    tried, reference = every[:20], Recordings.of(every[20:]).as_reference(model)
    same = [a.name == b.name for a, b in combinations(tried, 2)]
    llrs = pd.Series([verify(model, *pair, reference).llr for pair in combinations(tried, 2)])
    strangers, targets = (own for _, own in llrs.groupby(same))
    assert strangers.max() < math.log(100) and np.mean(strangers > math.log(10)) < 0.05
    assert targets.median() > (1 if network or channel == "clean" else 0)  # a line hides much
    three = Recordings.of(tried[:6:2])
    assert np.mean([r.speaker is None for r in rank(model, three, Recordings.of(every[6:]))]) >= 0.8
    if channel == "clean":
        tree = grow(model, Recordings.of(tried[:12]).voices(model))
        found = agreement(tree.cut(tree.likely_speakers()), [each.name for each in tried[:12]])
        assert min(found.purity, found.coverage) > 0.8


def test_the_demos_ship_their_ratios():
    assert all(
        model_of(Workspace.open(name)).ratios.most[1] == 3000 for name in (":demo", ":channels")
    )
