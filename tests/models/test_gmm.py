import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from ipdf_core import GMM, InputError
from ipdf_core.common.progress import silent
from ipdf_core.models.ubm import VARIANCE_FLOOR, e_step, m_step
from ipdf_core.workspace.blocks import write_features
from ipdf_core.workspace.training.stages import TrainingFrames


def random_gmm(rng, shift=0):
    return GMM(rng.dirichlet([5] * 6), shift + rng.normal(size=(6, 4)), rng.uniform(0.5, 2, (6, 4)))


def reference(gmm):
    mixture = GaussianMixture(len(gmm.weights), covariance_type="diag", reg_covar=0)
    mixture.weights_, mixture.means_ = gmm.weights, gmm.means
    mixture.precisions_cholesky_ = gmm.variances**-0.5
    return mixture


@pytest.mark.parametrize("shift", [0, 1000])
def test_likelihoods_and_statistics_match_scikit_learn(shift):
    rng = np.random.default_rng(0)
    gmm, frames = random_gmm(rng, shift), shift + rng.normal(size=(9000, 4))
    posteriors = reference(gmm).predict_proba(frames)
    statistics = gmm.statistics([frames, frames[:0]])
    assert gmm.log_likelihood(frames) == pytest.approx(reference(gmm).score_samples(frames), 1e-5)
    assert statistics.counts[0] == pytest.approx(posteriors.sum(axis=0), rel=1e-5)
    assert statistics.sums[0] == pytest.approx(posteriors.T @ frames, rel=1e-5, abs=1e-2)
    assert not statistics.counts[1].any()


def test_densities_above_and_below_one_are_compared_alike():
    """Their logs, whose bits the compiled loop compares, then have both signs."""
    gmm = GMM([0.3, 0.3, 0.4], [[0], [0.02], [5]], [[1e-4], [1e-3], [1]])
    frames = np.linspace(-0.2, 0.2, 81)[:, None]
    found, theirs = e_step(gmm, frames), reference(gmm)
    assert found.counts == pytest.approx(theirs.predict_proba(frames).sum(axis=0), abs=0.05)
    assert found.log_likelihood == pytest.approx(theirs.score_samples(frames).sum(), abs=0.3)


def test_statistics_add():
    rng = np.random.default_rng(1)
    gmm, frames = random_gmm(rng), rng.normal(size=(700, 4))
    parts, whole = gmm.statistics([frames[:300], frames[300:]]), gmm.statistics([frames])
    for total in (parts.pooled(), parts[0] + parts[1]):
        assert total.sums == pytest.approx(whole.sums, abs=1e-3)
        assert total.counts == pytest.approx(whole.counts, abs=1e-3)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_an_em_iteration_matches_scikit_learn():
    rng = np.random.default_rng(2)
    gmm, frames = random_gmm(rng), 1.5 * rng.normal(size=(5000, 4))
    theirs = reference(gmm).set_params(
        max_iter=1,
        weights_init=gmm.weights,
        means_init=gmm.means,
        precisions_init=1 / gmm.variances,
    )
    theirs.fit(frames)
    ours = m_step(gmm, e_step(gmm, frames), rng)
    assert ours.weights == pytest.approx(theirs.weights_, abs=1e-5)
    assert ours.means == pytest.approx(theirs.means_, abs=1e-4)
    assert ours.variances == pytest.approx(theirs.covariances_, abs=1e-4)


def test_glds_moments_square_the_posteriors():
    rng = np.random.default_rng(3)
    gmm, frames = random_gmm(rng), rng.normal(size=(400, 4))
    expansion = reference(gmm).predict_proba(frames)[:, :, None] * (frames[:, None] - gmm.means)
    squares = e_step(gmm, frames, squared_posteriors=True).squares
    assert squares == pytest.approx((expansion**2).sum(axis=0), rel=1e-3)


def trained_on(frames, folder):
    write_features(folder, 0, [frames], {}, {})
    return TrainingFrames(folder, [1], np.array([len(frames)]), np.array([True])).train_ubm(
        3, 1, silent
    )


def test_training_finds_the_clusters_and_repeats(tmp_path):
    centres = np.array([[-9.0, 0], [0, 7], [8, -2]])
    frames = np.repeat(centres, 1000, axis=0) + np.random.default_rng(4).normal(size=(3000, 2))
    gmm = trained_on(frames, tmp_path / "first")
    assert gmm.means[gmm.means[:, 0].argsort()] == pytest.approx(centres, abs=0.15)
    assert (trained_on(frames, tmp_path / "second").means == gmm.means).all()


def test_an_empty_component_is_recovered_and_variances_are_floored():
    rng = np.random.default_rng(5)
    frames = np.vstack([rng.normal(size=(500, 1)), np.full((500, 1), 10.0)])
    lost = GMM([0.4, 0.4, 0.2], [[0], [10], [500]], [[1], [1], [1]])
    gmm = m_step(lost, e_step(lost, frames), rng)
    assert len(gmm.weights) == 3
    assert gmm.means.max() < 11
    assert gmm.variances.min() == pytest.approx(VARIANCE_FLOOR * frames.var(), rel=1e-3)


def test_a_few_wild_frames_do_not_raise_the_variance_floor():
    rng = np.random.default_rng(7)
    frames = np.vstack([rng.normal(size=(2000, 1)), rng.normal(9, 1, (2000, 1)), [[9999.0]] * 5])
    start = GMM([0.5, 0.499, 0.001], [[0], [9], [9999]], [[1], [1], [1e4]])
    gmm = m_step(start, e_step(start, frames), rng)
    assert gmm.variances[:2, 0] == pytest.approx([1, 1], rel=0.1)


def test_bad_input_is_explained():
    gmm = random_gmm(np.random.default_rng(6))
    with pytest.raises(InputError, match=r"5 dimensions.*has 4"):
        gmm.statistics([np.zeros((3, 5))])
    for wild in (np.nan, -np.nan, np.inf, -np.inf, 1e30):
        with pytest.raises(InputError, match="not finite"), np.errstate(all="ignore"):
            gmm.statistics([np.array([[0, 0, 0, 0], [0, wild, 0, 0]])])
    with pytest.raises(InputError, match="positive"):
        GMM([1], [[0]], [[0]])


def test_a_sample_of_frames_is_of_the_training_utterances_middles(tmp_path):
    """Onsets are unlike the rest of speech, and would bias the GLDS diagonal."""
    ramp = np.linspace(-1, 1, 1600, dtype=np.float32)[:, None]
    write_features(tmp_path, 0, [ramp + 50, ramp], {}, {})
    frames = TrainingFrames(tmp_path, [2], np.array([1600, 1600]), np.array([False, True]))
    origin = GMM([1.0], [[0.0]], [[1.0]])
    samples = [frames.moments(origin, 10, **given) for given in ({}, {"place": 0}, {"place": 1})]
    assert [sample.frames for sample in samples] == pytest.approx([160] * 3, abs=2)
    means = [sample.sums.item() / sample.frames for sample in samples]
    assert means == pytest.approx([0, -0.9, 0.9], abs=0.01)
