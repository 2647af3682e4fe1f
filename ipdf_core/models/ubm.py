"""Train a universal background model by EM, doubling the components as it goes.

There are 4 iterations at each size and 14 at the last. No variance may fall below 1% of the data's,
and a component with under 3 frames is replaced by half of a heavy one.
"""

from dataclasses import dataclass
from functools import partial
from operator import add

import numpy as np

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import in_threads
from ipdf_core.models.gmm import GMM

VARIANCE_FLOOR = 0.01  # of the data's own variance
_FEWEST_FRAMES = 3.0  # a component with fewer is empty
_REACH = 10.0  # nats below a frame's best component; those beyond hold 0.01% of its posterior
_WILD = 50  # times the squared distance from the centre within which nine tenths of the data lie


@dataclass(frozen=True, eq=False)
class Moments:
    """What an E step finds. Those of separate frames add."""

    counts: Array  # (C,)
    sums: Array  # (C, D), about the current means
    squares: Array  # (C, D), likewise
    log_likelihood: float
    frames: int

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(*map(add, vars(self).values(), vars(other).values()))


def e_step(gmm: GMM, frames: Array, squared_posteriors: bool = False) -> Moments:
    """The moments of frames (T, D). Squared posteriors give those of the GLDS expansion."""
    dimensions = gmm.means.shape[1]
    total, log_likelihood = np.zeros((len(gmm.weights), 1 + 2 * dimensions)), 0.0
    expect = partial(gmm._moments, order=2, reach=_REACH, squared_posteriors=squared_posteriors)
    for moments, part in in_threads(expect, (frames[block] for block in blocks(len(frames), 4096))):
        total += moments
        log_likelihood += part
    counts, sums, squares = np.split(total, [1, 1 + dimensions], axis=1)
    shift = gmm.means - gmm._centre
    return Moments(
        counts[:, 0],
        sums - counts * shift,
        squares - 2 * shift * sums + counts * shift**2,
        log_likelihood,
        len(frames),
    )


def m_step(gmm: GMM, moments: Moments, rng: np.random.Generator) -> GMM:
    """Re-estimate with floored variances. Empty components make way for halves of heavy ones."""
    alive = moments.counts >= min(_FEWEST_FRAMES, moments.counts.max())
    counts = moments.counts[alive, None]
    weights = counts[:, 0] / counts.sum()
    step = moments.sums[alive] / counts
    means = gmm.means[alive] + step
    variances = moments.squares[alive] / counts - step**2
    overall = _overall_variance(weights, means, variances)
    floor = VARIANCE_FLOOR * np.where(overall > 1e-20, overall, 1)
    return grown(GMM(weights, means, np.maximum(variances, floor)), len(gmm.weights), rng)


def _overall_variance(weights: Array, means: Array, variances: Array) -> Array:
    """The mixture's, (D,), without the components that a few wild frames have made or stretched."""

    def quantile(values: Array, level: float) -> Array:
        return np.quantile(values, level, axis=0, weights=weights, method="inverted_cdf")

    spread = variances + (means - quantile(means, 0.5)) ** 2
    usual = quantile(spread, 0.9)
    kept = weights[:, None] * ((spread <= _WILD * usual) | (usual <= 1e-20))
    centre = np.average(means, axis=0, weights=kept)
    return np.average(variances + (means - centre) ** 2, axis=0, weights=kept)


def grown(gmm: GMM, components: int, rng: np.random.Generator) -> GMM:
    """Split the heaviest components, in random directions, until there are enough."""
    while (missing := components - len(gmm.weights)) > 0:
        heavy = np.argsort(-gmm.weights, kind="stable")[:missing]
        deviations = np.sqrt(gmm.variances[heavy])
        direction = rng.standard_normal(deviations.shape)
        offset = 0.8 * deviations * direction / np.linalg.norm(direction, axis=1, keepdims=True)
        weights, means = gmm.weights.copy(), gmm.means.copy()
        weights[heavy] /= 2
        means[heavy] -= offset
        gmm = GMM(
            np.concatenate([weights, weights[heavy]]),
            np.vstack([means, gmm.means[heavy] + offset]),
            np.vstack([gmm.variances, gmm.variances[heavy]]),
        )
    return gmm


def schedule(components: int) -> list[int]:
    """The number of components at each EM iteration."""
    doublings = [2**power for power in range(1, (components - 1).bit_length())]
    return [size for size in doublings for _ in range(4)] + [components] * 14


def one_gaussian(frames: Array) -> GMM:
    """Where training starts, from frames (T, D)."""
    if not len(frames) or not np.isfinite(frames).all():
        raise InputError("A GMM needs frames to train on, all of them finite numbers.")
    variances = frames.var(axis=0, dtype=np.float64)
    mean = frames.mean(axis=0, dtype=np.float64)
    return GMM(np.ones(1), mean[None], np.where(variances > 1e-20, variances, 1)[None])
