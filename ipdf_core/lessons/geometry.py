"""The paper's geometry, on synthetic supervectors of two or three dimensions that can be drawn."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ipdf_core.common.arrays import Array
from ipdf_core.models.gmm import GMM
from ipdf_core.scoring.catalogue import build_ipdf
from ipdf_core.scoring.comparisons import COMPARISONS
from ipdf_core.scoring.compensations import Compensator
from ipdf_core.scoring.model import Model
from ipdf_core.scoring.supervectors import Supervectors, adapt

MAX_FRAMES = 1000
_MEANS = np.array([[-3.4, -1.0, -0.8], [0.0, 1.8, 1.2], [3.4, -1.0, -0.4]])
_VARIANCES = np.array([[0.5, 0.8, 0.5], [0.9, 0.4, 0.5], [0.6, 0.6, 0.7]])
_OFFSETS = np.array([[-0.9, 1.0, 0.8], [1.0, 0.9, -0.6], [0.8, -1.1, 0.9]])  # the true ones
_SPOKEN = (0.6, 0.33, 0.07)  # the last sound is rare, so its component adapts late
_VECTOR = (1.0, 2.0, 1.4)
_SPEAKER = (-1.0, 0.75, 0.1)
_TILT = 0.15  # of U, out of the first two axes
SWAPPED = "q, swapped"  # q with the enrolment and the test exchanged
_ENROLL, _TEST = (2.0, 0.7, 1.2), (1.4, -1.3, -0.9)


def shares(first: float, components: int) -> Array:
    """Mixture weights (C,) in which the other components divide equally what the first leaves."""
    return np.array([first, *[(1 - first) / (components - 1)] * (components - 1)])


def unit_ubm(weights: Array) -> GMM:
    """Its variances are 1, so that a metric is just the weights."""
    return GMM(weights, np.zeros((len(weights), 1)), np.ones((len(weights), 1)))


def utterance(offsets: ArrayLike, weights: Array) -> Supervectors:
    """One utterance, from its offsets (C,) and weights (C,)."""
    return Supervectors(
        np.asarray(offsets, np.float32).reshape(1, -1, 1),
        weights.astype(np.float32)[None],
        np.ones(1),
    )


@dataclass(frozen=True, eq=False)
class Adaptation:
    ubm: GMM
    true_means: Array  # (C, D)
    frames: Array  # (T, D)
    counts: Array  # (C,)
    weights: Array  # (C,)
    offsets: Array  # (C, D)


def adaptation(dimensions: int, frames: int, relevance: float) -> Adaptation:
    """A longer utterance starts with the frames of a shorter one."""
    ubm = GMM(np.full(3, 1 / 3), _MEANS[:, :dimensions], _VARIANCES[:, :dimensions])
    true_means = ubm.means + _OFFSETS[:, :dimensions]
    rng = np.random.default_rng(1)
    sounds = rng.choice(3, MAX_FRAMES, p=_SPOKEN)[:frames]
    noise = rng.standard_normal((MAX_FRAMES, 3))[:frames, :dimensions]
    spoken = true_means[sounds] + noise * np.sqrt(ubm.variances[sounds])
    statistics = ubm.statistics([spoken])
    vector = adapt(ubm, statistics, relevance)
    return Adaptation(
        ubm, true_means, spoken, statistics.counts[0], vector.weights[0], vector.offsets[0]
    )


@dataclass(frozen=True, eq=False)
class Fit:
    """Each is (C,)."""

    metric: Array  # the weight of each axis in the squared distance
    nuisance: Array  # U a
    fitted: Array  # U a, plus V b where V is fitted too: the nearest point under the metric
    result: Array  # what the compensation keeps


@dataclass(frozen=True, eq=False)
class Projections:
    vector: Array  # d, (C,)
    nuisance: Array  # U, (C,)
    speaker: Array  # V, (C,)
    fits: dict[str, Fit]  # by compensation

    def distance(self, name: str) -> float:
        """From the vector to its fit, under that fit's metric."""
        fit = self.fits[name]
        return float(np.sqrt(fit.metric @ (self.vector - fit.fitted) ** 2))


def projections(dimensions: int, ubm_share: float, own_share: float, degrees: float) -> Projections:
    """The shares are component 1's weight in the UBM and in the utterance; `degrees` turns U."""
    angle = np.radians(degrees)
    nuisance = np.array([np.cos(angle), np.sin(angle), _TILT][:dimensions])
    speaker, vector = np.array(_SPEAKER[:dimensions]), np.array(_VECTOR[:dimensions])
    model = Model(unit_ubm(shares(ubm_share, dimensions)), nuisance[:, None], speaker[:, None])
    spoken = utterance(vector, shares(own_share, dimensions))

    def fit(name: str) -> Fit:
        compensate = Compensator(name, model, COMPARISONS["gm"])
        metric = compensate.definition.metric
        assert metric is not None  # only "matched" borrows the comparison's
        a, b = (float(factor.sum()) for factor in compensate.factors(spoken))
        return Fit(
            spoken.weights[0] ** metric.power * metric.diagonal(model)[:, 0],
            a * nuisance,
            a * nuisance + b * speaker,
            compensate(spoken).flat[0],
        )

    fits = {name: fit(name) for name in ("nap", "fa", "jfa", "oblique")}
    return Projections(vector, nuisance, speaker, fits)


@dataclass(frozen=True, eq=False)
class Weightings:
    enroll: Array  # d_x, (C,)
    test: Array  # d_y, (C,)
    weights: dict[str, Array]  # by comparison, (C,)
    scores: dict[str, float]


def weightings(
    dimensions: int, enroll_share: float, test_share: float, ubm_share: float
) -> Weightings:
    """The shares are component 1's weight in the two utterances and in the UBM."""
    model = Model(unit_ubm(shares(ubm_share, dimensions)))
    x = utterance(_ENROLL[:dimensions], shares(enroll_share, dimensions))
    y = utterance(_TEST[:dimensions], shares(test_share, dimensions))
    ones = np.ones_like(x.flat)
    weights, scores = {}, {}
    for label in ("q", SWAPPED, "kl", "gm", "kl-kernel"):
        name, left, right = ("q", y, x) if label == SWAPPED else (label, x, y)
        ipdf = build_ipdf(f"{name}/none/none", model)
        weights[label] = ipdf.terms(left.with_offsets(ones), right.with_offsets(ones)).ravel()
        scores[label] = ipdf.product(ipdf.left(left), ipdf.right(right)).item()
    return Weightings(x.flat[0], y.flat[0], weights, scores)
