"""Score-spaces: a sequence of any length as one vector of a model's derivatives.

Each component has 2D + 1 free parameters: its D means, the logs of its D variances, and the logit
of its weight (a state's weights are the softmax of its logits). A state has Q = M (2D + 1) of
them, and the model P = S Q.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.models.hmm import HMM, Alignment
from ipdf_core.models.hmm_sequences import Sequences

PARAMETERS = ("means", "variances", "weights")
MOST_FOR_FULL = 300  # parameters of a model whose whole Hessian is taken
_BATCH_VALUES = 2_000_000  # in the largest array of one batch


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


@dataclass(frozen=True)
class ScoreSpace:
    """Which derivatives to take. Order 2 adds half the Hessian: its diagonal, or all if `full`."""

    parameters: tuple[str, ...] = PARAMETERS
    order: int = 1
    full: bool = False
    per_frame: bool = True  # divide by the sequence's length

    def __post_init__(self) -> None:
        if self.order not in (1, 2):
            raise InputError(f"The order is {self.order}. Choose 1 or 2.")
        if not self.parameters or set(self.parameters) - set(PARAMETERS):
            raise InputError(f"Choose parameters from {', '.join(PARAMETERS)}.")

    def size(self, components: int, dimensions: int) -> int:
        """The length of a vector, for a model with so many Gaussians in all."""
        first = len(self._columns(components, dimensions))
        if self.order == 1:
            return first
        return first + (first * (first + 1) // 2 if self.full else first)

    def fisher(self, model: HMM, sequences: Sequences) -> tuple[Array, Array]:
        """The log-likelihoods (n,) and the Fisher score-space (n, size)."""
        if sequences.lengths.min() < model.shortest:
            raise InputError(
                f"A sequence has {sequences.lengths.min()} frames, and the model needs "
                f"{model.shortest}. Use fewer states or longer sequences."
            )
        alignment = model.align(sequences)
        columns = self._columns(model.weights.size, model.means.shape[2])
        vectors = gradients(model, sequences, alignment)[:, columns]
        if self.order == 2:
            if self.full and _parameter_count(model) > MOST_FOR_FULL:
                raise InputError(
                    f"The model has {_parameter_count(model)} parameters, and the full second "
                    f"order takes at most {MOST_FOR_FULL}. Use the diagonal, or a smaller model."
                )
            second = hessians(model, sequences, alignment, full=self.full)
            if self.full:
                down, across = np.triu_indices(len(columns))
                second = second[:, columns[down], columns[across]]
            else:
                second = second[:, columns]
            vectors = np.hstack([vectors, second / 2])
        lengths = sequences.lengths if self.per_frame else np.ones(len(sequences))
        return alignment.log_likelihoods / lengths, vectors / lengths[:, None]

    def scores(self, models: Sequence[HMM], sequences: Sequence[Array]) -> "Scores":
        """Every (T, D) sequence under every model, in batches of like length."""
        lengths = np.array([len(each) for each in sequences])
        size = self.size(models[0].weights.size, models[0].means.shape[2])
        likelihoods = np.empty((len(models), len(sequences)))
        vectors = np.empty((*likelihoods.shape, size), dtype=np.float32)
        waiting = np.argsort(-lengths)
        while len(waiting):
            rows, waiting = np.split(waiting, [self.batch(models[0], lengths[waiting[0]])])
            batch = Sequences.of([sequences[row] for row in rows])
            for k, model in enumerate(models):
                likelihoods[k, rows], vectors[k, rows] = self.fisher(model, batch)
        return Scores(likelihoods, vectors, lengths)

    def batch(self, model: HMM, length: int) -> int:
        """How many sequences of this length to take at once."""
        count = _parameter_count(model)
        carried = 1 if self.order == 1 else count if self.full else 4 * len(model.start)
        frames = length * max(model.weights.size, 2 * model.means.shape[2])
        return max(_BATCH_VALUES // max(count * carried, frames), 1)

    def _columns(self, components: int, dimensions: int) -> Array:
        chosen = [name in self.parameters for name in PARAMETERS]
        return np.flatnonzero(np.tile(np.repeat(chosen, [dimensions, dimensions, 1]), components))


def _parameter_count(model: HMM) -> int:
    return 2 * model.means.size + model.weights.size


@dataclass(frozen=True, eq=False)
class Scores:
    """n sequences under the models of K classes."""

    log_likelihoods: Array  # (K, n)
    derivatives: Array  # (K, n, size)
    lengths: Array  # (n,)

    def generative(self, first: int, second: int, rows: Array | slice = slice(None)) -> Array:
        """[log-likelihood ratio, the first's derivatives, minus the second's], (n, 1 + 2 size)."""
        ratio = self.log_likelihoods[first, rows] - self.log_likelihoods[second, rows]
        parts = [ratio[:, None], self.derivatives[first, rows], -self.derivatives[second, rows]]
        return np.hstack(parts, dtype=self.derivatives.dtype)


def whitening(vectors: Array) -> tuple[Array, Array]:
    """The centre and the factor (size,) that give each column of (n, size) unit variance.

    This is the diagonal of the empirical Fisher information. A constant column gets a factor of 0.
    """
    centre = vectors.mean(axis=0, dtype=np.float64).astype(vectors.dtype)
    spread = np.sqrt(np.square(vectors - centre).mean(axis=0))
    varies = spread > 1e-6 * np.abs(centre) + 1e-9 * spread.max()
    return centre, np.divide(1, spread, out=np.zeros_like(spread), where=varies)
