"""First and second derivatives of an HMM's log-likelihood, for a batch of sequences.

Each component has 2D + 1 free parameters: its D means, the logs of its D variances, and the logit
of its weight (a state's weights are the softmax of its logits). A state has Q = M (2D + 1) of
them, and the model P = S Q.
"""

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.models.hmm import HMM, Alignment
from ipdf_core.models.hmm_sequences import Sequences


def gradients(model: HMM, sequences: Sequences, alignment: Alignment) -> Array:
    """(n, P), from each sequence's counts, sums and sums of squares."""
    posteriors, powers = alignment.components, sequences.powers
    spans = map(slice, sequences.starts.tolist(), (sequences.lasts + 1).tolist())
    moments = np.stack([posteriors[:, span] @ powers[span] for span in spans])
    moments = moments.reshape(len(sequences), *model.weights.shape, -1)
    counts = moments[..., -1:]
    sums, squares = np.split(moments[..., :-1], 2, axis=3)
    means = model.means - sequences.centre
    offsets = sums - counts * means
    spreads = squares - means * (sums + offsets)
    parts = [
        offsets / model.variances,
        (spreads / model.variances - counts) / 2,
        counts - model.weights[..., None] * counts.sum(axis=2, keepdims=True),
    ]
    return np.concatenate(parts, axis=3).reshape(len(sequences), -1)


def hessians(model: HMM, sequences: Sequences, alignment: Alignment, *, full: bool) -> Array:
    """The Hessians (n, P, P), or their diagonals (n, P).

    With b a frame's density in its state, H = E[b'' / b] + E[products of the gradients of log b at
    two different frames] - gradient gradient', expectations being over state paths. The middle
    term ties distant frames together. It takes one pass, which carries `history`: the expected
    gradient of the frames so far, given the present state.
    """
    count, states = len(sequences), len(model.start)
    size = model.weights.shape[1] * (2 * model.means.shape[2] + 1)
    own = np.arange(states)
    history = np.zeros((count, states, states * size))
    total = np.zeros((count, states, size, states * size) if full else (count, states, size))
    for time, step in enumerate(sequences.steps):
        rows = sequences.packed[step]
        running = len(rows)
        if time:
            origins = model.origins(alignment.forward[:, rows - 1])
            history = np.ascontiguousarray(origins.T) @ history[:running]
        by_state = history.reshape(running, states, states, size)
        posteriors = alignment.states[:, rows].T[..., None]
        frames = _Frames(model, sequences.frames[rows], alignment.shares[..., rows])
        slopes = frames.slopes()
        if full:  # half of H, less the last term; the transpose is added below
            total[:running] += (posteriors * slopes)[..., None] * history[:, :, None]
            same = posteriors[..., None] * frames.curvatures() / 2
            for j in own:
                total[:running, j, :, j * size : (j + 1) * size] += same[:, j]
        else:
            across = 2 * slopes * by_state[:, own, own]
            total[:running] += posteriors * (frames.diagonal_curvatures() + across)
        by_state[:, own, own] += slopes
    total = total[np.argsort(sequences.longest_first)]
    first = gradients(model, sequences, alignment)
    if not full:
        return total.reshape(count, -1) - first**2
    half = total.reshape(count, states * size, -1)
    return half + half.swapaxes(1, 2) - first[:, :, None] * first[:, None]


class _Frames:
    """Derivatives of each state's density b at n frames, given the `shares` (S, M, n)."""

    def __init__(self, model: HMM, frames: Array, shares: Array) -> None:
        offsets = frames[:, None, None] - model.means
        self.weights, self.precisions = model.weights[..., None], 1 / model.variances
        self.shares = np.moveaxis(shares, 2, 0)[..., None]  # (n, S, M, 1)
        self.pulls = offsets * self.precisions  # (n, S, M, D): d log N / d mean
        self.stretches = (offsets * self.pulls - 1) / 2  # d log N / d log variance

    def _by_state(self, means: Array, variances: Array, logits: Array) -> Array:
        parts = [self.shares * means, self.shares * variances, logits]
        return np.concatenate(parts, axis=3).reshape(*self.shares.shape[:2], -1)

    def slopes(self) -> Array:
        """b' / b, (n, S, Q)."""
        return self._by_state(self.pulls, self.stretches, self.shares - self.weights)

    def diagonal_curvatures(self) -> Array:
        """The diagonal of b'' / b, (n, S, Q)."""
        return self._by_state(
            self.pulls**2 - self.precisions,
            self.stretches * (self.stretches - 1) - 0.5,
            (self.shares - self.weights) * (1 - 2 * self.weights),
        )

    def curvatures(self) -> Array:
        """b'' / b, (n, S, Q, Q): the mean over components of u u' + u', u = (log weight N)'."""
        count, states, mixtures, dimensions = self.pulls.shape
        width, own, weights = 2 * dimensions + 1, np.arange(mixtures), self.weights[..., 0]
        u = np.zeros((count, states, mixtures, mixtures, width))
        u[:, :, own, own, :-1] = np.concatenate([self.pulls, self.stretches], axis=3)
        u[..., -1] = np.eye(mixtures) - weights[:, None]
        u = u.reshape(count, states, mixtures, -1)
        result = (self.shares * u).swapaxes(2, 3) @ u

        mean = own[:, None] * width + np.arange(dimensions)
        variance, logit = mean + dimensions, own * width + width - 1
        result[:, :, mean, mean] -= self.shares * self.precisions
        result[:, :, mean, variance] -= self.shares * self.pulls
        result[:, :, variance, mean] -= self.shares * self.pulls
        result[:, :, variance, variance] -= self.shares * (self.stretches + 0.5)
        result[:, :, logit[:, None], logit] -= self.weights * (np.eye(mixtures) - weights[:, None])
        return result
