"""Batched forward-backward against hmmlearn, on the same clips and models.

python -m benchmarks.forward_backward "$IPDF_REFERENCE_DATA/fsdd/manifest.csv"

Both sides go from frames to log-likelihoods and state posteriors, in float64, on one thread.
"""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from hmmlearn.hmm import GMMHMM, GaussianHMM
from threadpoolctl import threadpool_limits

from benchmarks.measure import best_of
from ipdf_core.augmented.runs import read_frames
from ipdf_core.frontend.features import WordFrontEnd
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.models.hmm_sequences import Sequences
from ipdf_core.models.hmm_training import Topology, train_hmm

TOPOLOGIES = {
    "left-to-right 8 x 2": Topology(8, 2),
    "left-to-right 8 x 1": Topology(8, 1),
    "ergodic 5 x 1": Topology(5, 1, ergodic=True),
}


def counterpart(model, implementation):
    """hmmlearn's quickest class for this model."""
    states, mixtures, dimensions = model.means.shape
    if mixtures == 1:
        other = GaussianHMM(states, "diag", implementation=implementation)
        other.means_, other.covars_ = model.means[:, 0], model.variances[:, 0]
    else:
        other = GMMHMM(states, mixtures, covariance_type="diag", implementation=implementation)
        other.weights_, other.means_, other.covars_ = model.weights, model.means, model.variances
    other.startprob_, other.transmat_, other.n_features = model.start, model.transitions, dimensions
    return other


def ours(model, frames, lengths):
    """Laying out the batch is part of the time."""
    alignment = model.align(Sequences(frames, lengths))
    return alignment.log_likelihoods.sum(), alignment.states.T


def main(manifest):
    clips = read_frames(read_corpus(manifest).table, WordFrontEnd(8000), 8)
    batch = Sequences.of([clip.astype(np.float64) for clip in clips])
    print(f"{len(batch):,} clips, {len(batch.frames):,} frames of {batch.frames.shape[1]}")
    for name, topology in TOPOLOGIES.items():
        model = train_hmm(Sequences.of(clips[::10]), topology, 0.2 * batch.frames.var(axis=0))
        # hmmlearn lets any state end.
        moves = model.transitions / model.transitions.sum(axis=1, keepdims=True)
        model = replace(model, transitions=moves, end=np.ones(topology.states))
        given = batch.frames, batch.lengths
        for implementation in ("log", "scaling"):
            score = counterpart(model, implementation).score_samples
            (seconds, theirs), ((total, posteriors), expected) = best_of(
                3, partial(ours, model, *given), partial(score, *given)
            )
            np.testing.assert_allclose(total, expected[0], rtol=1e-10)
            np.testing.assert_allclose(posteriors, expected[1], atol=1e-7)
            print(
                f"{name:20} ours {seconds:.3f} s   hmmlearn ({implementation:7}) {theirs:.3f} s"
                f"   {theirs / seconds:.1f}x"
            )


if __name__ == "__main__":
    with threadpool_limits(1):
        main(Path(sys.argv[1]))
