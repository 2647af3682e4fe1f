"""The augmented density p(O) exp(alpha' derivatives) / tau, over sequences of one length."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logsumexp, softmax

from ipdf_core.augmented.spaces import ScoreSpace
from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.errors import InputError
from ipdf_core.models.hmm import HMM
from ipdf_core.models.hmm_sequences import Sequences
from ipdf_core.models.hmm_training import reestimate

_FAR = 1000.0  # in widths of the base model
_BISECTIONS = 32  # narrow a pair of directions to far less than 1 / _FAR^2
_MOST_GRID_POINTS = 1_100_000


@dataclass(frozen=True)
class Normaliser:
    """`error` is that of log tau: a standard error, or the change at the last refinement."""

    log_tau: float
    error: float
    effective_samples: float | None = None  # None after quadrature


@dataclass(frozen=True, eq=False)
class Augmented:
    """`alpha` (size,) weighs the derivatives of `space`. Points are sequences, (n, length, D)."""

    base: HMM
    alpha: Array
    space: ScoreSpace
    length: int = 1

    def __post_init__(self) -> None:
        size = self.space.size(self.base.weights.size, self.base.means.shape[2])
        if np.shape(self.alpha) != (size,) or not np.isfinite(self.alpha).all():
            raise InputError(f"This model and score-space need an alpha of {size} finite numbers.")

    def log_unnormalised(self, points: Array) -> Array:
        """log p(O) + alpha' derivatives, (n,)."""
        # Dividing both terms by the length changes a decision's scale, but is no density.
        space, result = replace(self.space, per_frame=False), np.empty(len(points))
        for block in blocks(len(points), space.batch(self.base, self.length)):
            likelihoods, derivatives = space.fisher(self.base, Sequences.of(points[block]))
            result[block] = likelihoods + derivatives @ self.alpha
        return result

    def log_density(self, points: Array, normaliser: Normaliser | None = None) -> Array:
        return self.log_unnormalised(points) - (normaliser or self.normaliser()).log_tau

    def normaliser(self, samples: int = 20_000, seed: int = 0) -> Normaliser:
        """By quadrature where a sequence is one or two numbers, else by importance sampling."""
        if not self.is_valid():
            raise InputError(
                "This alpha gives no valid density: the exponential factor cancels the base "
                "model's tails, so tau is infinite. Reduce the alphas on variances, and any "
                "of the second order."
            )
        return self._integrated() if self._numbers <= 2 else self.sampled(samples, seed)

    def is_valid(self) -> bool:
        """Whether the density still falls far away, along axes, random rays and ridges.

        Exact in one dimension. Above that it is a search, which may miss a narrow cone.
        """
        rng = np.random.default_rng(0)
        axes = np.eye(self._numbers)
        frames = np.tile(np.eye(self.base.means.shape[2]), self.length)  # one axis in every frame
        scattered = rng.standard_t(2, size=(128, self._numbers))
        rays = _unit(np.vstack([axes, -axes, frames, -frames, scattered]))
        near, far = (self._highest(rays, radius) for radius in (_FAR, 2 * _FAR))
        return far < near - 1

    def sampled(self, samples: int, seed: int) -> Normaliser:
        """Importance sampling. The proposal starts as the base model and is refitted to weighted
        draws; the estimate uses fresh ones."""
        rng = np.random.default_rng(seed)
        moves = self.base.transitions / self.base.transitions.sum(axis=1, keepdims=True)
        fitted = replace(self.base, transitions=moves, end=np.ones(len(moves)))
        floor = 0.05 * self.base.variances.min(axis=(0, 1))
        for count in [samples // 4] * 5 + [samples]:
            # Somewhat wider than the target, which keeps the weights' variance finite.
            proposal = replace(fitted, variances=fitted.variances * (1 + self._numbers**-0.5))
            points = proposal.sample(count, self.length, rng)
            logs = self.log_unnormalised(points) - proposal.log_likelihoods(Sequences.of(points))
            if count < samples:
                kept = rng.choice(count, count, p=_tempered(logs))
                fitted, _ = reestimate(proposal, Sequences.of(points[kept]), floor)
        shares = softmax(logs)
        error = float(shares.std(ddof=1) * np.sqrt(samples))
        log_tau = float(logsumexp(logs) - np.log(samples))
        return Normaliser(log_tau, error, float(1 / np.sum(shares**2)))

    @property
    def _numbers(self) -> int:
        return self.length * self.base.means.shape[2]

    def _placed(self, offsets: Array) -> Array:
        """Points from (n, length * D) offsets in the base model's widths."""
        centre, width = self._extent()
        return centre + width * offsets.reshape(len(offsets), self.length, -1)

    def _extent(self) -> tuple[Array, Array]:
        spread = np.sqrt(self.base.variances.max(axis=(0, 1))) + self.base.means.std(axis=(0, 1))
        return self.base.means.mean(axis=(0, 1)), spread

    def _highest(self, rays: Array, radius: float) -> float:
        """The greatest log density found at this distance."""
        best = self.log_unnormalised(self._placed(radius * rays)).max()
        if self.space.order == 1 or self._numbers == 1:
            return float(best)
        # Second derivatives peak where two components tie, on ridges too thin for rays to hit.
        left, right = rays[-128:-64], rays[-64:]
        owners = self._owners(radius * left)
        for _ in range(_BISECTIONS):
            middle = _unit(left + right)
            best = max(best, self.log_unnormalised(self._placed(radius * middle)).max())
            same = (self._owners(radius * middle) == owners).all(axis=1, keepdims=True)
            left, right = np.where(same, middle, left), np.where(same, right, middle)
        return float(best)

    def _owners(self, offsets: Array) -> Array:
        """The likeliest component of each frame, (n, length)."""
        alignment = self.base.align(Sequences.of(self._placed(offsets)))
        return alignment.components.argmax(axis=0).reshape(len(offsets), -1)

    def _integrated(self) -> Normaliser:
        """The trapezoid rule, which converges geometrically on a smooth, vanishing integrand."""
        low, high = self._window()
        volume = np.log(high - low).sum() + self.length * np.log(self._extent()[1]).sum()
        finest = np.sqrt(self.base.variances.min(axis=(0, 1))) / self._extent()[1]
        most = int(_MOST_GRID_POINTS ** (1 / self._numbers))
        # A grid that steps over a narrow component would agree with the next and stop.
        count = int(np.clip((high - low).max() / finest.min(), 64, most // 2))
        log_tau, error = np.inf, np.inf
        while error > 1e-8 and count <= most:
            logs = self.log_unnormalised(self._placed(_grid(np.linspace(low, high, count).T)))
            estimate = logsumexp(logs) + volume - self._numbers * np.log(count - 1)
            log_tau, error, count = estimate, abs(estimate - log_tau), 2 * count
        return Normaliser(float(log_tau), float(error))

    def _window(self) -> tuple[Array, Array]:
        """The corners of a box outside which the density is negligible."""
        axis = np.sinh(np.linspace(-1, 1, 201) * np.arcsinh(_FAR))
        offsets = _grid(np.tile(axis, (self._numbers, 1)))
        logs = self.log_unnormalised(self._placed(offsets))
        inside = offsets[logs > logs.max() - 40]
        margin = 0.1 * np.abs(inside).max(axis=0)
        low, high = inside.min(axis=0) - margin, inside.max(axis=0) + margin
        return np.minimum(low, -4), np.maximum(high, 4)


def _unit(rays: Array) -> Array:
    return rays / np.linalg.norm(rays, axis=1, keepdims=True)


def _grid(axes: Array) -> Array:
    """Every combination of the rows' values, (values^rows, rows)."""
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, len(axes))


def _tempered(logs: Array) -> Array:
    """Weights flattened until a twentieth of the draws count, so that a refit cannot collapse."""
    while 1 / np.sum((shares := softmax(logs)) ** 2) < len(logs) / 20:
        logs = logs * 0.7
    return shares
