"""IPDF Lab beside its peers, on equal inputs, once their answers are seen to agree.

python -m benchmarks.peers PYTHON_WITH_BOB [WORKSPACE]

Each side has one thread, and times are CPU times. The inputs are synthetic, except that a workspace
lends its UBM and frames.
"""

import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import kaldi_native_fbank as knf
import numpy as np
from sklearn.mixture import GaussianMixture

from benchmarks.measure import on_one_core
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.cepstra import cepstra
from ipdf_core.models.statistics import Statistics
from ipdf_core.models.ubm import e_step, m_step
from ipdf_core.paper.timing import random_model, random_statistics
from ipdf_core.scoring.catalogue import build_ipdf
from ipdf_core.scoring.scorer import Side
from ipdf_core.scoring.supervectors import adapt
from ipdf_core.scoring.trials.splits import evenly
from ipdf_core.workspace.workspace import Workspace

rng = np.random.default_rng(0)
model = random_model(rng)


def report(work, peer, ours, theirs):
    print(f"{work}: {ours:.4g} s; {peer} {theirs:.4g} s; {theirs / ours:.2f}x as fast", flush=True)


def agree(ours, theirs, tolerance=1e-3):
    assert np.abs(ours - theirs).max() <= tolerance * np.abs(theirs).max()


def scikit_learn(ubm, precision):
    mixture = GaussianMixture(len(ubm.weights), covariance_type="diag", reg_covar=0)
    mixture.weights_, mixture.means_, mixture.precisions_cholesky_ = (
        values.astype(precision) for values in (ubm.weights, ubm.means, ubm.variances**-0.5)
    )
    return mixture


def ubm_and_frames(folder):
    """A workspace's own, or synthetic ones whose components overlap about as speech's do."""
    if folder:
        representation = Workspace.open(folder).own
        rows = evenly(np.arange(len(representation.utterances)), 500)
        return representation.model.ubm, np.concatenate(representation.frames(rows))[:100_000]
    ubm = replace(model.ubm, means=0.6 * model.ubm.means)
    owners = rng.choice(len(ubm.weights), 100_000, p=ubm.weights)
    return ubm, rng.normal(ubm.means[owners], np.sqrt(ubm.variances[owners])).astype(np.float32)


def gmm_work(ubm, frames):
    """scikit-learn runs in float32 and in float64, and its quicker time counts."""

    def their_statistics(frames):
        posteriors = scikit_learn(ubm, frames.dtype).predict_proba(frames)
        return posteriors.sum(axis=0), posteriors.T @ frames

    def their_iteration(frames):
        mixture = scikit_learn(ubm, frames.dtype)  # fit() would add a start and a second E step
        mixture._m_step(frames, mixture._e_step(frames)[1])
        return mixture

    def race(ours, theirs):
        peers = (partial(theirs, given) for given in (frames, frames.astype(float)))
        seconds, answers = on_one_core(3, ours, *peers)
        return (seconds[0], min(seconds[1:])), answers[0], answers[2]

    seconds, ours, theirs = race(lambda: ubm.statistics([frames]), their_statistics)
    agree(ours.counts[0], theirs[0])
    agree(ours.sums[0], theirs[1])
    report(f"Statistics of {len(frames):,} frames, {ubm}", "scikit-learn", *seconds)
    square = rng.standard_normal((2000, 2000), np.float32)
    rate = 2 * len(square) ** 3 / on_one_core(3, lambda: square @ square)[0][0]
    products = 2 * len(frames) * len(ubm.weights) * np.array([2, 3]) * frames.shape[1] / rate
    print(
        f"  At this machine's {rate / 1e9:.0f} GFLOP/s, the likelihoods' product alone takes "
        f"{products[0] / seconds[0]:.0%} of our time, and both dense products "
        f"{products[1] / seconds[0]:.0%}"
    )

    seconds, ours, theirs = race(lambda: m_step(ubm, e_step(ubm, frames), rng), their_iteration)
    agree(ours.means, theirs.means_)
    agree(ours.variances, theirs.covariances_)
    report("One EM iteration", "scikit-learn", *seconds)


def channel_factors(python):
    """bob's ISV score is q/none/fa at relevance 0 and ridge 1.

    Both sides get one float64 utterance a call. Ours computes in float32, and also takes batches.
    """
    isv = replace(model, relevance=0)
    enroll, tests = (random_statistics(rng, isv.ubm, count) for count in (1, 1000))
    few = Statistics(tests.counts[:30].astype(float), tests.sums[:30].astype(float))
    score = partial(isv.score, "q/none/fa", enroll, ridge=1)
    (single, batch), (ours, together) = on_one_core(
        3, lambda: np.hstack([score(few[row]) for row in range(len(few))]), lambda: score(tests)
    )
    with tempfile.TemporaryDirectory() as folder:
        given, answer = Path(folder, "given.npz"), Path(folder, "answer.npz")
        np.savez(
            given,
            **{name: getattr(isv.ubm, name) for name in ("weights", "means", "variances")},
            nuisance=isv.nuisance.astype(float),
            offsets=adapt(isv.ubm, enroll, 0).flat[0].astype(float),
            counts=few.counts,
            sums=few.sums,
        )
        script = Path(__file__).with_name("bob_peer.py")
        one_thread = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
        subprocess.run([python, "-W", "ignore", script, given, answer], check=True, env=one_thread)
        theirs = dict(np.load(answer))
    agree(ours[0], theirs["scores"])
    agree(together[0, : len(few)], theirs["scores"])
    report("Channel factors and score", "bob.learn.em", single / len(few), theirs["seconds"])
    print(f"  In a batch of {len(tests):,}, ours takes {batch / len(tests):.4g} s an utterance")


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

    seconds, answers = on_one_core(
        5, lambda: cepstra(Audio(samples, 16_000), 20, 30, (20, 7600)), kaldi
    )
    agree(*answers)
    report("MFCC of 10 minutes", "kaldi-native-fbank", *seconds)


def score_matrix(name):
    enroll, test = (random_statistics(rng, model.ubm, 2000) for _ in range(2))
    system = build_ipdf(name, model)
    left, right = (
        Side(2000, adapt(model.ubm, side, model.relevance).__getitem__).mapped(function)
        for side, function in ((enroll, system.left), (test, system.right))
    )
    seconds, (ours, bare) = on_one_core(
        3, lambda: model.score(name, enroll, test), lambda: left @ right.T
    )
    agree(ours, bare)
    print(
        f"2,000 x 2,000 scores of {name}, from statistics: {seconds[0]:.3g} s; a bare product "
        f"{seconds[1]:.3g} s; {seconds[0] / seconds[1]:.2f}x as long"
    )


if __name__ == "__main__":
    bob_python, workspace = [*sys.argv[1:], None][:2]
    gmm_work(*ubm_and_frames(workspace))
    channel_factors(bob_python)
    mfcc()
    score_matrix("gm/none/none")
    score_matrix("gm/nap/nap")
