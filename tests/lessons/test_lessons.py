import numpy as np
import pytest
from scipy.stats import multivariate_normal

from ipdf_core.lessons.geometry import SWAPPED, adaptation, projections, weightings
from ipdf_core.lessons.world import NUISANCE_RANK, SPEAKERS, TAKES, world

both = pytest.mark.parametrize("dimensions", [2, 3])


def close(value):
    return pytest.approx(value, abs=2e-3)


@both
@pytest.mark.parametrize(("frames", "relevance"), [(1, 4), (50, 16), (1000, 0)])
def test_adaptation_is_the_textbook_interpolation(dimensions, frames, relevance):
    example = adaptation(dimensions, frames, relevance)
    ubm = example.ubm
    densities = np.column_stack(
        [
            multivariate_normal(mean, np.diag(variance)).pdf(example.frames)
            for mean, variance in zip(ubm.means, ubm.variances, strict=True)
        ]
    )
    posteriors = densities / densities.sum(axis=1, keepdims=True)
    counts = posteriors.sum(axis=0)[:, None]
    share = counts / (counts + relevance)
    means = share * (posteriors.T @ example.frames) / counts + (1 - share) * ubm.means
    assert ubm.means + example.offsets == close(means)
    assert example.weights == close(counts.ravel() / frames)


@both
def test_no_speech_leaves_the_ubm_and_much_speech_finds_the_speaker(dimensions):
    assert not adaptation(dimensions, 0, 0).offsets.any()
    long = adaptation(dimensions, 1000, 1)
    assert long.ubm.means + long.offsets == pytest.approx(long.true_means, abs=0.25)
    assert np.array_equal(adaptation(dimensions, 20, 1).frames, long.frames[:20])


def test_projections_worked_by_hand():
    # d = (1, 2) and U = (1, 1). Weights (0.5, 0.5) fit a = 1.5, and (0.8, 0.2) fit a = 1.2.
    example = projections(2, 0.5, 0.8, 45)
    assert example.fits["nap"].result == close([-0.5, 0.5])
    assert example.fits["fa"].result == close([-0.2, 0.8])
    assert example.distance("fa") == close(0.4)
    # With V = (-1, 0.75), a - b = 1 and a + 0.75 b = 2.
    assert example.fits["jfa"].result == close(np.array([-1, 0.75]) / 1.75)
    assert example.fits["oblique"].result == close(example.fits["jfa"].result)


@both
@pytest.mark.parametrize("seed", range(8))
def test_projections_are_the_papers_dense_matrices(dimensions, seed):
    ubm_share, own_share, degrees = np.random.default_rng(seed).uniform(
        (0.1, 0.1, 0), (0.9, 0.9, 50)
    )
    example = projections(dimensions, ubm_share, own_share, degrees)
    d, u, v = example.vector, example.nuisance[:, None], example.speaker[:, None]

    def squared(share):
        return np.diag([share] + [(1 - share) / (dimensions - 1)] * (dimensions - 1))

    def complement(basis, metric):
        fit = basis @ np.linalg.inv(basis.T @ metric @ basis) @ basis.T @ metric
        return np.eye(dimensions) - fit

    def oblique(onto, along, metric):
        across = complement(along, metric) @ onto
        return onto @ np.linalg.inv(across.T @ metric @ onto) @ across.T @ metric

    own = squared(own_share)
    assert example.fits["nap"].result == close(complement(u, squared(ubm_share)) @ d)
    assert example.fits["fa"].result == close(complement(u, own) @ d)
    assert example.fits["jfa"].result == close(oblique(v, u, own) @ d)
    assert example.fits["oblique"].result == close(d - oblique(u, v, own) @ d)


@both
def test_nap_is_fa_at_the_ubms_weights(dimensions):
    fits = projections(dimensions, 0.3, 0.3, 20).fits
    assert fits["nap"].result == close(fits["fa"].result)


def test_scores_worked_by_hand():
    # The products of d_x = (2, 0.7) and d_y = (1.4, -1.3) are 2.8 and -0.91.
    example = weightings(2, 0.9, 0.1, 0.25)
    weights = {"q": (0.1, 0.9), SWAPPED: (0.9, 0.1), "kl": (0.5, 0.5), "gm": (0.3, 0.3)}
    for name, (first, second) in (weights | {"kl-kernel": (0.25, 0.75)}).items():
        assert example.weights[name] == close([first, second])
        assert example.scores[name] == close(2.8 * first - 0.91 * second)


@both
@pytest.mark.parametrize("seed", range(4))
def test_the_two_identities(dimensions, seed):
    x, y, w = np.random.default_rng(seed).uniform(0.1, 0.9, 3)
    scores = weightings(dimensions, x, y, w).scores
    assert (scores["q"] + scores[SWAPPED]) / 2 == close(scores["kl"])
    alike = weightings(dimensions, w, w, w).scores
    assert [alike["kl"], alike["gm"]] == close([scores["kl-kernel"]] * 2)


def eer(system="gm/nap/nap", strength=1, frames=400, rank=NUISANCE_RANK):
    return world(strength, frames, rank).trials(system).curve.eer


def test_the_true_rank_is_best_and_makes_the_nuisance_harmless():
    assert eer(rank=0) == eer("gm/none/none")
    assert eer() < 0.7 * min(eer(rank=NUISANCE_RANK // 2), eer(rank=16))
    assert eer(strength=3) == pytest.approx(eer(strength=0), abs=0.005)
    assert eer("gm/none/none", strength=3) > 5 * eer("gm/none/none", strength=0)
    assert eer(frames=50) > eer(frames=400) > eer(frames=1600)


def test_nap_flattens_the_drawn_speakers_along_u_alone():
    made = world(2, 400, NUISANCE_RANK)
    before, after = made.coordinates("none", 5), made.coordinates("nap", 5)
    assert before[..., 0].std() > 2 * before[..., 1].std()
    assert abs(after[..., 0]).max() < 1e-4
    assert after[..., 1].mean(axis=1).std() > 0.5 * before[..., 1].mean(axis=1).std()
    assert len(made.trials("gm/nap/nap").targets) == SPEAKERS * (TAKES - 1)
