"""A Gaussian mixture with diagonal covariances, and its statistics."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from ipdf_core.common.arrays import Array, blocks, numbers
from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import in_threads
from ipdf_core.models.statistics import Statistics

PARTS = ("weights", "means", "variances")
_BLOCK = 512  # frames whose posteriors stay in cache
_TASK = 8 * _BLOCK
_LANES = 32  # numbers that a compiled loop takes in one stride
_REACH = 16.0  # nats below a frame's best component; a posterior beyond is under float32's step
_LOG_FLOOR = np.float32(-40)  # below the frame's best; denormal posteriors are very slow


@dataclass(frozen=True, eq=False)
class GMM:
    """A mixture of C Gaussians in D dimensions, with diagonal covariances.

    `weights` (C,) sum to 1; `means` and `variances` are (C, D). The arrays are copied and are
    read-only: make another GMM to change one. Fitted to many speakers, a GMM is a universal
    background model (UBM), and `statistics` says how each utterance differs from it.

        ubm = GMM([0.5, 0.5], [[-1.0], [1.0]], [[1.0], [1.0]])
        statistics = ubm.statistics([frames_a, frames_b])  # each (T, D)
    """

    weights: Array  # (C,)
    means: Array  # (C, D)
    variances: Array  # (C, D)
    offsets_are_estimates: ClassVar[bool] = True

    def __post_init__(self) -> None:
        weights, means, variances = (
            np.array(numbers(getattr(self, name), f"A GMM's {name}"), np.float64) for name in PARTS
        )
        if means.ndim != 2 or variances.shape != means.shape or weights.shape != means.shape[:1]:
            raise InputError(
                "A GMM is weights (C,), means (C, D) and variances (C, D), "
                f"not {weights.shape}, {means.shape} and {variances.shape}."
            )
        if not all(np.isfinite(values).all() for values in (weights, means, variances)):
            raise InputError("The GMM has parameters that are not finite numbers.")
        if not means.size or (variances <= 0).any():
            raise InputError("A GMM's variances must be positive.")
        if (weights < 0).any() or abs(weights.sum() - 1) > 1e-2:
            raise InputError(
                f"A GMM's weights are non-negative and sum to 1; these sum to {weights.sum():g}."
            )
        for name, values in zip(PARTS, (weights, means, variances), strict=True):
            values.flags.writeable = False  # an edit would leave the cached coefficients stale
            object.__setattr__(self, name, values)

    def __reduce__(self) -> tuple[type, tuple[Array, ...]]:
        """A copy is built anew, so that its arrays are read-only too."""
        return GMM, (self.weights, self.means, self.variances)

    def __repr__(self) -> str:
        return "GMM({} components, {} dimensions)".format(*self.means.shape)

    def statistics(self, utterances: Iterable[Array]) -> Statistics:
        """Counts (n, C) and uncentred sums (n, C, D), from one (T, D) array an utterance."""
        if not isinstance(utterances, Iterable):
            raise InputError("Give the utterances as a list, with one (T, D) array for each.")
        checked = [self._checked(frames) for frames in utterances]
        tasks = [
            (row, part) for row, frames in enumerate(checked) for part in blocks(len(frames), _TASK)
        ]
        counts = np.zeros((len(checked), *self.weights.shape))
        sums = np.zeros((len(checked), *self.means.shape))
        parts = in_threads(lambda task: self._moments(checked[task[0]][task[1]], 1)[0], tasks)
        for (row, _), moments in zip(tasks, parts, strict=True):
            counts[row] += moments[:, 0]
            sums[row] += moments[:, 1:] + moments[:, :1] * self._centre
        return Statistics(counts, sums)

    def whitened(self, statistics: Statistics) -> tuple[Array, Array]:
        """Counts (n, C), and centred sums in units of the deviations (n, C, D)."""
        counts = np.where(statistics.counts > 1e-6, statistics.counts, 0).astype(np.float32)
        sums = statistics.centred(self.means, self.variances**-0.5)
        sums[counts == 0] = 0
        return counts, sums

    def log_likelihood(self, frames: Array) -> Array:
        """Of each frame: (T, D) to (T,)."""
        frames = self._checked(frames)
        result = np.empty(len(frames))
        for block in blocks(len(frames), _BLOCK):
            relative, best = self._relative_densities(self._powers(frames[block]))
            result[block] = best + np.log(relative.sum(axis=1))
        return result

    def posteriors(self, frames: Array) -> Array:
        """Of each component for each frame: (T, D) to (T, C), float32."""
        relative, _ = self._relative_densities(self._powers(self._checked(frames)))
        return relative / relative.sum(axis=1, keepdims=True)

    def _moments(
        self, frames: Array, order: int, reach: float = _REACH, squared_posteriors: bool = False
    ) -> tuple[Array, float]:
        """Posterior-weighted sums of [1, x, x^2] about `_centre`, (C, 1 + order D), and the
        total log-likelihood. They add up in float32, so give a few thousand frames at most."""
        from ipdf_core.models.accumulate import accumulate  # Numba is slow to load

        width = 1 + order * frames.shape[1]
        moments, log_likelihood = _padded_zeros(len(self.weights), width), 0.0
        every = self._powers(frames)
        for powers in (every[block] for block in blocks(len(frames), _BLOCK)):
            joint = self._log_densities(powers)
            log_likelihood += accumulate(joint, reach, powers, squared_posteriors, moments)
        return moments[:, :width].astype(np.float64), log_likelihood

    def _checked(self, frames: Array) -> Array:
        frames = numbers(frames, "An utterance's frames")
        if frames.ndim != 2:
            raise InputError(f"An utterance is one (T, D) array; this has shape {frames.shape}.")
        if frames.shape[1] != self.means.shape[1]:
            raise InputError(
                f"The frames have {frames.shape[1]} dimensions, "
                f"but the GMM has {self.means.shape[1]}."
            )
        return frames

    def _powers(self, frames: Array) -> Array:
        """[1, x, x^2] about `_centre`, which keeps float32 accurate: (T, 1 + 2 D), padded."""
        dimensions = frames.shape[1]
        centre = self._centre.astype(np.result_type(frames, np.float32))
        centred = (frames - centre).astype(np.float32, copy=False)
        powers = _padded_zeros(len(frames), 1 + 2 * dimensions)
        powers[:, 0] = 1
        powers[:, 1 : 1 + dimensions] = centred
        powers[:, 1 + dimensions : 1 + 2 * dimensions] = np.square(centred, out=centred)
        return powers

    def _log_densities(self, powers: Array) -> Array:
        """log(w N(x)), (T, C)."""
        return powers[:, : len(self._coefficients)] @ self._coefficients

    def _relative_densities(self, powers: Array) -> tuple[Array, Array]:
        """Weighted densities over each frame's best (T, C), and the log of that best (T,)."""
        joint = self._log_densities(powers)
        best = joint[np.arange(len(joint)), joint.argmax(axis=1)]  # thrice as quick as max
        joint -= best[:, None]
        joint.clip(_LOG_FLOOR, np.float32(0), out=joint)
        return np.exp(joint, out=joint), best

    @cached_property
    def _centre(self) -> Array:
        """The mixture's mean, (D,), exactly representable in float32."""
        return (self.weights @ self.means).astype(np.float32).astype(np.float64)

    @cached_property
    def _coefficients(self) -> Array:
        """log(w N(x)) is `_powers` times this, (1 + 2 D, C)."""
        means = self.means - self._centre
        spread = (np.log(2 * np.pi * self.variances) + means**2 / self.variances).sum(axis=1)
        constant = np.log(np.maximum(self.weights, 1e-300)) - spread / 2
        rows = [constant[None], (means / self.variances).T, (-0.5 / self.variances).T]
        return np.ascontiguousarray(np.vstack(rows), np.float32)


def _padded_zeros(rows: int, width: int) -> Array:
    """(rows, `width` or a few more) float32. Each row is whole strides and starts a cache line."""
    size = rows * (width := -(-width // _LANES) * _LANES)
    room = np.zeros(size + _LANES, np.float32)
    start = -(room.ctypes.data // room.itemsize) % _LANES
    return room[start : start + size].reshape(rows, width)
