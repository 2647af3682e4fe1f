"""Hidden Markov models with diagonal GMM states, and forward-backward over a whole batch."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.models.hmm_sequences import Sequences

_IMPOSSIBLE = -1e100  # the log of 0, finite so that differences are never NaN
_NEGLIGIBLE = -80.0  # below this `exp` changes no sum, and only slows down


def _log(probabilities: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.maximum(np.log(probabilities), _IMPOSSIBLE)


def _exp(logs: Array) -> Array:
    """In place."""
    return np.exp(np.maximum(logs, _NEGLIGIBLE, out=logs), out=logs)


def _log_sum(logs: Array) -> Array:
    """log sum exp over the first axis."""
    if len(logs) == 1:
        return logs[0]
    best = logs.max(axis=0)
    return best + np.log(_exp(logs - best).sum(axis=0))


def normalised(logs: Array) -> Array:
    """Probabilities over the first axis, from their unnormalised logs."""
    shares = _exp(logs - logs.max(axis=0))
    shares /= shares.sum(axis=0)
    return shares


def _arcs(transitions: Array) -> tuple[Array, Array]:
    """The K ways into each state: sources (K, S) and log probabilities (K, S, 1).

    K is 2 in a left-to-right model, whose cost is therefore linear in the number of states.
    """
    most = max(int(np.count_nonzero(transitions, axis=0).max()), 1)
    sources = np.argsort(-transitions, axis=0, kind="stable")[:most]
    return sources, _log(np.take_along_axis(transitions, sources, axis=0))[:, :, None]


@dataclass(frozen=True, eq=False)
class Alignment:
    """What forward-backward finds. Columns follow the rows of `Sequences.frames`."""

    log_likelihoods: Array  # (n,)
    states: Array  # (S, N): P(state | the whole sequence)
    shares: Array  # (S, M, N): P(component | state, frame)
    forward: Array  # (S, N): log p(frames up to here, state)

    @property
    def components(self) -> Array:
        """P(state, component | the whole sequence), (S * M, N)."""
        return (self.states[:, None] * self.shares).reshape(-1, self.states.shape[1])


@dataclass(frozen=True, eq=False)
class HMM:
    """S states of M components in D dimensions. A GMM is the case S = 1.

    `end` weighs the state of the last frame. Where it is all ones, any state may end and the
    density is conditional on the length; otherwise it completes each row of `transitions` to 1.
    """

    start: Array  # (S,)
    transitions: Array  # (S, S), from row to column
    end: Array  # (S,)
    weights: Array  # (S, M)
    means: Array  # (S, M, D)
    variances: Array  # (S, M, D)

    @classmethod
    def mixture(cls, weights: Array, means: Array, variances: Array) -> "HMM":
        """A GMM's weights (M,), means and variances (M, D), as a model of independent frames."""
        parts = (np.asarray(part, dtype=np.float64)[None] for part in (weights, means, variances))
        return cls(np.ones(1), np.ones((1, 1)), np.ones(1), *parts)

    @property
    def shortest(self) -> int:
        """The fewest frames that lead from a start to an end."""
        reached = self.start > 0
        for length in range(1, len(self.start)):
            if self.end[reached].any():
                return length
            reached = self.transitions[reached].sum(axis=0) > 0
        return len(self.start)

    def log_likelihoods(self, sequences: Sequences) -> Array:
        """log p(sequence), (n,)."""
        emissions = _log_sum(self._components(sequences)).take(sequences.packed, axis=1)
        return self._total(self._forward(emissions, sequences), sequences)

    def align(self, sequences: Sequences) -> Alignment:
        """Forward-backward, in logs: rescaling would lose a path that only wins later."""
        components = self._components(sequences)
        emissions = _log_sum(components).take(sequences.packed, axis=1)
        forward = self._forward(emissions, sequences)
        states = normalised(forward + self._backward(emissions, sequences))
        return Alignment(
            self._total(forward, sequences),
            states.take(sequences.unpacked, axis=1),
            normalised(components).swapaxes(0, 1),
            forward.take(sequences.unpacked, axis=1),
        )

    def origins(self, forward: Array) -> Array:
        """P(previous state | state, earlier frames), (S previous, S, n).

        `forward` (S, n) belongs to the previous frames.
        """
        return normalised(forward[:, None] + _log(self.transitions)[:, :, None])

    def transition_counts(self, sequences: Sequences, alignment: Alignment) -> Array:
        """The expected number of moves from each state to each, (S, S)."""
        rows = np.delete(np.arange(len(sequences.frames)), sequences.lasts)
        sources, arcs = _arcs(self.transitions)
        origins = normalised(alignment.forward[:, rows][sources] + arcs)
        moves = np.einsum("ksn,sn->ks", origins, alignment.states[:, rows + 1])
        counts = np.zeros_like(self.transitions)
        np.put_along_axis(counts, sources, moves, axis=0)
        return counts * (self.transitions > 0)

    def sample(self, count: int, length: int, rng: np.random.Generator) -> Array:
        """(count, length, D), from a model in which any state may end."""

        def draw(chances: Array) -> Array:
            return (_log(chances) + rng.gumbel(size=chances.shape)).argmax(axis=-1)

        path = [draw(np.tile(self.start, (count, 1)))]
        while len(path) < length:
            path.append(draw(self.transitions[path[-1]]))
        states = np.column_stack(path)
        chosen = states, draw(self.weights[states])
        return rng.normal(self.means[chosen], np.sqrt(self.variances[chosen]))

    def _components(self, sequences: Sequences) -> Array:
        """log(weight x Gaussian), (M, S, N)."""
        means, precisions = self.means - sequences.centre, 1 / self.variances
        spread = (np.log(2 * np.pi * self.variances) + means**2 * precisions).sum(axis=2)
        constants = _log(self.weights) - spread / 2
        rows = np.concatenate([means * precisions, -precisions / 2, constants[..., None]], axis=2)
        rows = rows.swapaxes(0, 1)
        return (rows.reshape(-1, rows.shape[2]) @ sequences.powers.T).reshape(*rows.shape[:2], -1)

    def _forward(self, emissions: Array, sequences: Sequences) -> Array:
        sources, arcs = _arcs(self.transitions)
        forward, steps = emissions.copy(), sequences.steps
        forward[:, steps[0]] += _log(self.start)[:, None]
        for before, now in pairwise(steps):
            running = slice(before.start, before.start + now.stop - now.start)
            forward[:, now] += _log_sum(forward[sources, running] + arcs)
        return forward

    def _backward(self, emissions: Array, sequences: Sequences) -> Array:
        backward = np.repeat(_log(self.end)[:, None], emissions.shape[1], axis=1)
        targets, arcs = _arcs(self.transitions.T)
        for after, now in pairwise(reversed(sequences.steps)):
            running = slice(now.start, now.start + after.stop - after.start)
            ahead = backward[:, after] + emissions[:, after]
            backward[:, running] = _log_sum(ahead[targets] + arcs)
        return backward

    def _total(self, forward: Array, sequences: Sequences) -> Array:
        return _log_sum(forward[:, sequences.unpacked[sequences.lasts]] + _log(self.end)[:, None])
