"""Baum-Welch, from a flat start, growing each state's mixture by splitting."""

from dataclasses import dataclass, replace

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.models.hmm import HMM
from ipdf_core.models.hmm_sequences import Sequences

_RARE = 1e-4  # a pseudo-count, so that no allowed move or component becomes impossible
_CONVERGED = 2e-3  # gain in log-likelihood a frame
_MOST_ITERATIONS = 30


@dataclass(frozen=True)
class Topology:
    """One state is a GMM. Otherwise states run left to right, or in any order if `ergodic`."""

    states: int = 8
    mixtures: int = 2
    ergodic: bool = False

    @property
    def shortest(self) -> int:
        """The fewest frames that such a model can emit."""
        return 1 if self.ergodic else self.states


def train_hmm(sequences: Sequences, topology: Topology, floor: Array) -> HMM:
    """A maximum-likelihood model whose variances stay at or above `floor` (D,)."""
    free = topology.ergodic or topology.states == 1
    begin = _ergodic if free else _left_to_right
    model = _converge(begin(sequences, topology.states, floor), sequences, floor)
    while (have := model.weights.shape[1]) < topology.mixtures:
        model = _converge(_split(model, min(have, topology.mixtures - have)), sequences, floor)
    return model


def reestimate(model: HMM, sequences: Sequences, floor: Array) -> tuple[HMM, float]:
    """One Baum-Welch step, and the log-likelihood a frame before it."""
    alignment = model.align(sequences)
    start = alignment.states[:, sequences.starts].sum(axis=1) + _RARE * (model.start > 0)
    moves = model.transition_counts(sequences, alignment) + _RARE * (model.transitions > 0)
    leaving, end = moves.sum(axis=1), model.end
    if not (end == 1).all():
        ends = alignment.states[:, sequences.lasts].sum(axis=1) * (end > 0)
        leaving = leaving + ends
        end = ends / leaving
    outputs = _outputs(alignment.components, sequences, len(start), floor)
    updated = HMM(start / start.sum(), moves / leaving[:, None], end, *outputs)
    return updated, float(alignment.log_likelihoods.sum() / len(sequences.frames))


def _converge(model: HMM, sequences: Sequences, floor: Array) -> HMM:
    previous = -np.inf
    for iteration in range(_MOST_ITERATIONS):
        model, fit = reestimate(model, sequences, floor)
        # The halves of a split part slowly at first, which is not convergence.
        if iteration >= 5 and fit - previous < _CONVERGED:
            break
        previous = fit
    return model


def _outputs(
    posteriors: Array, sequences: Sequences, states: int, floor: Array
) -> tuple[Array, Array, Array]:
    """Weights, means and variances from the components' posteriors, (S * M, N)."""
    sums = (posteriors @ sequences.powers).reshape(states, len(posteriors) // states, -1)
    counts = sums[..., -1] + _RARE
    means, squares = np.split(sums[..., :-1] / counts[..., None], 2, axis=2)
    weights = counts / counts.sum(axis=1, keepdims=True)
    return weights, means + sequences.centre, np.maximum(squares - means**2, floor)


def _left_to_right(sequences: Sequences, states: int, floor: Array) -> HMM:
    """Each state starts from an equal part of every sequence."""
    time = np.arange(len(sequences.frames)) - np.repeat(sequences.starts, sequences.lengths)
    parts = time * states // np.repeat(sequences.lengths, sequences.lengths)
    leave = min(states / sequences.lengths.mean(), 0.9)
    one = np.eye(states)
    transitions = (1 - leave) * one + leave * np.eye(states, k=1)
    outputs = _outputs(one[:, parts], sequences, states, floor)
    return HMM(one[0], transitions, leave * one[-1], *outputs)


def _ergodic(sequences: Sequences, states: int, floor: Array) -> HMM:
    """The states start as the components of a GMM of all frames."""
    uniform = np.full(states, 1 / states)
    posteriors = np.ones((1, len(sequences.frames)))
    if states > 1:
        gmm = train_hmm(sequences, Topology(1, states), floor)
        posteriors = gmm.align(sequences).components
    outputs = _outputs(posteriors, sequences, states, floor)
    return HMM(uniform, np.tile(uniform, (states, 1)), np.ones(states), *outputs)


def _split(model: HMM, count: int) -> HMM:
    """Halve each state's `count` heaviest components."""
    heaviest = np.arange(len(model.start))[:, None], np.argsort(-model.weights)[:, :count]
    weights, means = model.weights.copy(), model.means.copy()
    # About a standard deviation from each other however many dimensions share the distance.
    step = np.sqrt(model.variances[heaviest] * max(0.04, 0.5 / means.shape[2]))
    weights[heaviest] /= 2
    means[heaviest] -= step
    return replace(
        model,
        weights=np.hstack([weights, weights[heaviest]]),
        means=np.hstack([means, means[heaviest] + 2 * step]),
        variances=np.hstack([model.variances, model.variances[heaviest]]),
    )
