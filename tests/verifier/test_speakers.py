import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score, top_k_accuracy_score

from ipdf_core.common.errors import InputError
from ipdf_core.verifier.clustering import Agreement, Tree, agreement, tree_of
from ipdf_core.verifier.identification import Ranking, accuracy, protocol


@pytest.mark.parametrize("seed", range(3))
def test_the_cmc_curve_is_top_k_accuracy(seed):
    rng = np.random.default_rng(seed)
    scores, truth = rng.standard_normal((6, 200)), rng.integers(6, size=200)
    expected = [top_k_accuracy_score(truth, scores.T, k=k) for k in range(1, 6)]
    assert accuracy(scores, truth, calibrated=False).cmc == pytest.approx([*expected, 1])


def test_open_set_rates_worked_by_hand():
    # A name needs ln 3 = 1.10, and ln 2 = 0.69 once the test's own speaker is out.
    llrs = np.array([[2, 0.5, 0], [1, -1, -1], [2, 3, 0], [4, 0.8, 0]]).T
    found = accuracy(llrs, np.zeros(4, int), calibrated=True)
    assert (found.cmc[0], found.named, found.strangers_rejected) == (0.75, 0.5, 0.5)
    assert accuracy(np.zeros((3, 2)), np.arange(2), calibrated=False).cmc.tolist() == [0, 0, 1]
    names = np.array(list("abc"))
    assert [Ranking(names, row, row).speaker for row in llrs.T[:2]] == ["a", None]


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
    [([9, 0.4, -1], 2), ([9, 0.3, -1], 3), ([0.5, 0.4, 0.1], 1), ([-1] * 3, 4)],
)
def test_where_merging_stops(levels, speakers):
    # The three merges need 0.55, 0.35 and 0.
    tree = Tree(np.array([[0, 1], [2, 3], [4, 5]]), np.array(levels), calibrated=True)
    assert tree.likely_speakers() == speakers


def test_purity_and_coverage_worked_by_hand():
    assert agreement(np.array([1, 1, 1, 2, 3]), list("aabbb")) == Agreement(2, 0.8, 0.6)
