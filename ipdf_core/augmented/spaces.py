"""Score-spaces: a sequence of any length as one vector of a model's derivatives."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ipdf_core.augmented.derivatives import gradients, hessians
from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.models.hmm import HMM
from ipdf_core.models.hmm_sequences import Sequences

PARAMETERS = ("means", "variances", "weights")
MOST_FOR_FULL = 300  # parameters of a model whose whole Hessian is taken
_BATCH_VALUES = 2_000_000  # in the largest array of one batch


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
