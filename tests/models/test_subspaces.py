import numpy as np
import pytest
from scipy.linalg import subspace_angles
from scipy.stats import multivariate_normal

from ipdf_core import GMM, Statistics
from ipdf_core.models.normal_equations import pack, solve, unpack
from ipdf_core.models.plda import train_plda
from ipdf_core.models.subspaces import nuisance_of_subsets, train_nuisance, train_speaker
from ipdf_core.models.vectors import Origin, Vectors


def world(speakers=300, takes=6):
    """Synthetic statistics from a known U and V, whose columns shrink."""
    rng = np.random.default_rng(0)
    ubm = GMM(np.full(8, 1 / 8), rng.normal(size=(8, 5)), rng.uniform(0.3, 3, (8, 5)))
    u, v = rng.normal(size=(40, 2)) * [0.3, 0.1], rng.normal(size=(40, 3)) * [1, 0.8, 0.6]
    own = np.repeat(rng.normal(size=(speakers, 3)), takes, axis=0) @ v.T
    offsets = (own + rng.normal(size=(speakers * takes, 2)) @ u.T).reshape(-1, 8, 5)
    counts = 500 * rng.dirichlet([4] * 8, speakers * takes)[:, :, None]
    noise = rng.normal(size=offsets.shape) * np.sqrt(counts * ubm.variances)
    statistics = Statistics(counts[:, :, 0], counts * (ubm.means + offsets) + noise)
    return ubm, statistics, list(np.arange(speakers * takes).reshape(speakers, takes)), u, v


def test_em_recovers_known_subspaces_in_order_of_importance():
    ubm, statistics, speakers, u, v = world()
    nuisance = train_nuisance(ubm, statistics, speakers, 2)
    assert subspace_angles(nuisance, u).max() < 0.1
    assert subspace_angles(nuisance[:, :1], u[:, :1]).max() < 0.15
    # One of a speaker's six takes goes on estimating their mean.
    assert np.square(nuisance).sum() == pytest.approx(np.square(u).sum() * 5 / 6, rel=0.15)
    assert subspace_angles(train_speaker(ubm, statistics, speakers, 3), v).max() < 0.1


@pytest.mark.parametrize("count", [90, 900])  # of which the second is sampled for its start
def test_the_nuisance_of_a_subset_owes_nothing_to_the_other_speakers(count):
    ubm, statistics, speakers, u, _ = world(count)
    groups, subsets = [speakers[at::3] for at in range(3)], ~np.eye(3, dtype=bool)
    before = list(nuisance_of_subsets(ubm, statistics, groups, subsets, 2))
    rows = np.concatenate(groups[1])
    statistics.sums[rows, 0, 0] += 1000 * np.random.default_rng(1).normal(size=len(rows))
    statistics.counts[rows] *= 2
    after = list(nuisance_of_subsets(ubm, statistics, groups, subsets, 2))
    assert all(subspace_angles(found, u).max() < 0.2 for found in before)
    assert after[1] == pytest.approx(before[1], abs=1e-6)
    assert min(subspace_angles(after[at], u).max() for at in (0, 2)) > 1


def test_the_rank_is_lowered_to_what_the_data_can_fill():
    ubm, statistics, speakers, *_ = world(speakers=4, takes=1)
    assert train_nuisance(ubm, statistics, speakers, 10).shape == (40, 0)
    assert train_speaker(ubm, statistics, speakers, 10).shape == (40, 4)


@pytest.mark.parametrize("rank", [1, 2, 7, 8])
def test_packed_systems_match_dense_ones(rank):
    rng = np.random.default_rng(rank)
    roots = rng.normal(size=(5, rank, 3 * rank)).astype(np.float32)
    matrices = roots @ roots.transpose(0, 2, 1)
    sides, ridge = rng.normal(size=(5, rank)).astype(np.float32), np.arange(5.0)
    assert unpack(pack(matrices), rank) == pytest.approx(matrices)
    dense = np.linalg.solve(matrices + ridge[:, None, None] * np.eye(rank), sides[:, :, None])
    assert solve(pack(matrices), sides, ridge) == pytest.approx(dense[:, :, 0], abs=1e-4)


def test_plda_gives_the_true_likelihood_ratio():
    rng = np.random.default_rng(1)
    between, within = np.array([[3, 1], [1, 1.0]]), np.array([[1, -0.4], [-0.4, 0.5]])
    speakers = np.repeat(np.arange(20_000), rng.integers(1, 6, 20_000))
    vectors = rng.multivariate_normal([0, 0], between, 20_000)[speakers]
    vectors += rng.multivariate_normal([0, 0], within, len(speakers))
    pair = np.array([[1, 0.5], [0.2, 1]])
    points, own = train_plda(vectors, speakers, shrinkage=0).halves(pair)
    total = between + within
    joint = multivariate_normal(cov=np.block([[total, between], [between, total]]))
    truth = joint.logpdf(pair.ravel()) - multivariate_normal(cov=total).logpdf(pair).sum()
    assert points[0] @ points[1] + own.sum() == pytest.approx(truth, abs=0.03)


def test_the_nuisance_of_many_vectors_is_their_whole_within_speaker_scatter():
    rng = np.random.default_rng(0)
    speakers = np.repeat(np.arange(600), 10)
    values = rng.normal(size=(600, 8))[speakers] + rng.normal(size=(6000, 8)) * np.arange(8, 0, -1)
    rows = list(np.arange(6000).reshape(600, 10))
    found = train_nuisance(Origin(8), Vectors.of(values), rows, 3)
    within = values - values.reshape(600, 10, 8).mean(axis=1)[speakers]
    expected = np.linalg.svd(within, full_matrices=False)[2][:3]
    cosines = np.diag(expected @ found) / np.linalg.norm(found, axis=0)
    np.testing.assert_allclose(np.abs(cosines), 1, atol=1e-5)
