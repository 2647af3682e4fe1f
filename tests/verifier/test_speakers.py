import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score, top_k_accuracy_score

from ipdf_core.common.errors import InputError
from ipdf_core.models.vectors import Vectors
from ipdf_core.verifier.accuracy import accuracy, protocol, trial_speakers
from ipdf_core.verifier.clustering import Agreement, Tree, agreement, tree_of
from ipdf_core.verifier.identification import Ranking, Rule, rank
from ipdf_core.verifier.model import bare_workspace, model_of
from ipdf_core.verifier.recordings import Recordings, from_row


def vectors(rows, names=None):
    rows = np.asarray(rows, np.float32)
    return Recordings.plain(
        np.arange(len(rows)).astype(str) if names is None else names, Vectors.of(rows)
    )


def test_the_cmc_curve_is_top_k_accuracy(trained):
    model, rows = model_of(trained), protocol(trained.utterances)[1]
    enrolled, tests = trial_speakers(model), trained.own.data[rows]
    scores = trained.model.score("gm-cosine/nap/nap", enrolled.data, tests)
    truth = pd.Index(enrolled.names).get_indexer(trained.utterances["speaker"].iloc[rows])
    expected = [top_k_accuracy_score(truth, scores.T, k=k) for k in range(1, 6)]
    assert accuracy(model, Rule()).cmc == pytest.approx([*expected, 1])


def test_the_open_set_rates_are_those_of_single_rankings(trained):
    model, rows = model_of(trained), protocol(trained.utterances)[1]
    enrolled, named, rejected = trial_speakers(model), [], []
    for test in (from_row(model, row) for row in rows):
        asked = Recordings.of([test])
        named += [each.speaker == test.speaker for each in rank(model, enrolled, asked)]
        rejected += [
            each.speaker is None
            for each in rank(model, enrolled[enrolled.names != test.speaker], asked)
        ]
    found = accuracy(model, Rule())
    assert (found.named, found.strangers_rejected) == pytest.approx(
        (np.mean(named), np.mean(rejected))
    )


@pytest.mark.parametrize("seed", range(3))
def test_the_ranking_is_that_of_the_plain_cosine(seed):
    rng, model = np.random.default_rng(seed), model_of(bare_workspace(None, 8))
    known, asked = rng.normal(1, 1, (300, 8)), rng.normal(1, 1, (140, 8))
    distances, found = (
        cdist(asked, known, "cosine"),
        list(rank(model, vectors(known), vectors(asked))),
    )
    listed = np.take_along_axis(distances, np.array([each.speakers for each in found], int), 1)
    assert listed == pytest.approx(np.sort(distances)[:, :10], abs=1e-6)
    assert all((np.diff(each.scores) <= 0).all() and each.outcome == "closest" for each in found)


@pytest.mark.parametrize(
    ("ratios", "outcome", "probability"),
    [
        ([96, 0.5, 0.5], "named", 0.96),
        ([6, 0.5, 0.5], "narrow", 0.6),
        ([50, 46, 1], "narrow", 0.5),
        ([2, 2, 1], "unsure", 0.25),
        ([0.1, 0.05, 0.05], "stranger", 1 / 32),
    ],
)
def test_a_narrow_pass_reads_as_narrow(ratios, outcome, probability):
    ranking = Ranking("x", np.array(list("abc")), np.log(ratios), np.log(ratios), 3, np.log(3))
    assert (ranking.outcome, ranking.probability) == (outcome, pytest.approx(probability))


def test_no_test_shares_a_session_with_its_enrolment():
    rows = "a 1 enroll,a 2 enroll,a 1 test,a 2 test,b 1 test,c 1 train".split(",")  # noqa: SIM905
    table = pd.DataFrame(map(str.split, rows), columns=["speaker", "session", "split"])
    assert [part.tolist() for part in protocol(table)] == [[0], [3]]


@pytest.mark.parametrize("seed", range(3))
def test_every_cut_agrees_with_scikit_learn(seed):
    points = np.random.default_rng(seed).standard_normal((20, 4))
    similarities = points @ points.T
    tree = tree_of(similarities, calibrated=False)
    for count in (1, 2, 7, 20):
        reference = AgglomerativeClustering(count, metric="precomputed", linkage="average")
        groups = tree.cut(count)
        assert adjusted_rand_score(reference.fit_predict(100 - similarities), groups) == 1
        assert np.count_nonzero(np.diff(groups[tree.order()])) == count - 1
    with pytest.raises(InputError, match="1 to 20"):
        tree.cut(21)


@pytest.mark.parametrize(
    ("levels", "speakers"),
    [([9, 0.2, -1], 2), ([9, 0.15, -1], 3), ([0.25, 0.2, 0.1], 1), ([-1] * 3, 4)],
)
def test_where_merging_stops(levels, speakers):
    # The three merges need 0.27, 0.17 and 0.
    tree = Tree(np.array([[0, 1], [2, 3], [4, 5]]), np.array(levels), calibrated=True)
    assert tree.likely_speakers() == speakers


def test_purity_and_coverage_worked_by_hand():
    assert agreement(np.array([1, 1, 1, 2, 3]), list("aabbb")) == Agreement(2, 0.8, 0.6)
