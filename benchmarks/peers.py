"""IPDF Lab beside its peers, on equal synthetic inputs, once their answers are seen to agree.

python -m benchmarks.peers PYTHON_WITH_BOB
"""

import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import kaldi_native_fbank as knf
import numpy as np
from sklearn.mixture import GaussianMixture

from benchmarks.measure import best_of
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.cepstra import cepstra_and_levels
from ipdf_core.models.ubm import e_step, m_step
from ipdf_core.scoring.catalogue import build_ipdf
from ipdf_core.scoring.scorer import Side
from ipdf_core.scoring.supervectors import adapt
from ipdf_core.scoring.synthetic_statistics import random_model, random_statistics

rng = np.random.default_rng(0)
model = random_model(rng)
ubm = replace(model.ubm, means=0.5 * model.ubm.means)  # overlapping, as speech's components are


def report(work, peer, ours, theirs):
    print(f"{work}: {ours:.4g} s; {peer} {theirs:.4g} s; {theirs / ours:.2f}x as fast", flush=True)


def agree(ours, theirs, tolerance=1e-3):
    assert np.abs(ours - theirs).max() <= tolerance * np.abs(theirs).max()


def scikit_learn():
    """In float32, like ours, which is its quickest setting."""
    mixture = GaussianMixture(len(ubm.weights), covariance_type="diag", reg_covar=0)
    mixture.weights_, mixture.means_, mixture.precisions_cholesky_ = (
        values.astype(np.float32) for values in (ubm.weights, ubm.means, ubm.variances**-0.5)
    )
    return mixture


def gmm_work():
    owners = rng.choice(len(ubm.weights), 100_000, p=ubm.weights)
    frames = rng.normal(ubm.means[owners], np.sqrt(ubm.variances[owners])).astype(np.float32)

    def their_statistics():
        posteriors = scikit_learn().predict_proba(frames)
        return posteriors.sum(axis=0), posteriors.T @ frames

    def their_iteration():
        mixture = scikit_learn()  # fit() would add an initialisation and a second E step
        mixture._m_step(frames, mixture._e_step(frames)[1])
        return mixture

    square = rng.standard_normal((3000, 3000), np.float32)
    seconds, (ours, theirs, _) = best_of(
        5, lambda: ubm.statistics([frames]), their_statistics, lambda: square @ square
    )
    agree(ours.counts[0], theirs[0])
    agree(ours.sums[0], theirs[1])
    report("Statistics", "scikit-learn", *seconds[:2])
    operations = 2 * len(frames) * len(ubm.weights) * (3 * frames.shape[1] + 2)
    share = operations / seconds[0] / (2 * len(square) ** 3 / seconds[2])
    print(f"  {share:.0%} of the rate of a large float32 matrix product")

    seconds, (ours, theirs) = best_of(
        5, lambda: m_step(ubm, e_step(ubm, frames), rng), their_iteration
    )
    agree(ours.means, theirs.means_)
    agree(ours.variances, theirs.covariances_)
    report("One EM iteration", "scikit-learn", *seconds)


def channel_factors(python):
    """bob's ISV score is q/none/fa at relevance 0 and ridge 1. Our time includes precomputation."""
    isv = replace(model, relevance=0)
    enroll, tests = (random_statistics(rng, isv.ubm, count) for count in (1, 1000))
    (seconds,), (ours,) = best_of(
        3, lambda: replace(isv).score("q/none/fa", enroll, tests, ridge=1)
    )
    with tempfile.TemporaryDirectory() as folder:
        given, answer = Path(folder, "given.npz"), Path(folder, "answer.npz")
        np.savez(
            given,
            **{name: getattr(isv.ubm, name) for name in ("weights", "means", "variances")},
            nuisance=isv.nuisance.astype(float),
            offsets=adapt(isv.ubm, enroll, 0).flat[0].astype(float),
            counts=tests.counts[:30].astype(float),
            sums=tests.sums[:30].astype(float),
        )
        script = Path(__file__).with_name("bob_peer.py")
        subprocess.run([python, "-W", "ignore", script, given, answer], check=True)
        theirs = dict(np.load(answer))
    agree(ours[0, :30], theirs["scores"])
    report("Channel factors and score", "bob.learn.em", seconds / len(tests), theirs["seconds"])


def mfcc():
    samples = 0.1 * rng.standard_normal(600 * 16_000, np.float32)
    options = knf.MfccOptions()
    options.frame_opts.dither, options.use_energy, options.num_ceps = 0, False, 20
    options.mel_opts.num_bins, options.mel_opts.high_freq = 30, 7600
    scaled = (samples * 32768).tolist()  # the form that it takes quickest

    def kaldi():
        computer = knf.OnlineMfcc(options)
        computer.accept_waveform(16_000, scaled)
        computer.input_finished()
        return np.array([computer.get_frame(t) for t in range(computer.num_frames_ready)])

    seconds, answers = best_of(
        5, lambda: cepstra_and_levels(Audio(samples, 16_000), 20, 30, (20, 7600))[0], kaldi
    )
    agree(*answers)
    report("MFCC of 10 minutes", "kaldi-native-fbank", *seconds)


def score_matrix():
    enroll, test = (random_statistics(rng, model.ubm, 2000) for _ in range(2))
    system = build_ipdf("gm/nap/nap", model)
    left, right = (
        Side(2000, adapt(model.ubm, side, model.relevance).__getitem__).mapped(function)
        for side, function in ((enroll, system.left), (test, system.right))
    )
    seconds, (ours, bare) = best_of(
        5, lambda: model.score("gm/nap/nap", enroll, test), lambda: left @ right.T
    )
    agree(ours, bare)
    print(
        f"2,000 x 2,000 scores from statistics: {seconds[0]:.3g} s; a bare product "
        f"{seconds[1]:.3g} s; {seconds[0] / seconds[1]:.2f}x as long"
    )


if __name__ == "__main__":
    gmm_work()
    channel_factors(sys.argv[1])
    mfcc()
    score_matrix()
