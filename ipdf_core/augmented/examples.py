"""Small synthetic problems that show what a score-space adds. All are seeded.

The last shows where the two papers meet. The gradient for a mean, over the length, is
lambda (F / N - m) / S. The `fisher` comparison uses lambda d / S, and the MAP offset d becomes
F / N - m as the relevance factor goes to zero.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from scipy.optimize import brentq

from ipdf_core.augmented.classifier import Settings
from ipdf_core.augmented.clips import Clips
from ipdf_core.augmented.density import Augmented
from ipdf_core.augmented.margin import MaxMargin, train_max_margin
from ipdf_core.augmented.outcome import Outcome, hold_out
from ipdf_core.augmented.spaces import ScoreSpace, whitening
from ipdf_core.common.arrays import Array
from ipdf_core.common.memo import memoised
from ipdf_core.models.gmm import GMM
from ipdf_core.models.hmm import HMM
from ipdf_core.models.hmm_sequences import Sequences
from ipdf_core.models.hmm_training import Topology, train_hmm
from ipdf_core.scoring.model import Model
from ipdf_core.scoring.parameters import utterance_diagonals

# The slides give these alphas, but not their base model; this one is ours.
SLIDES_ALPHAS = ((0.0, 0.0), (-1.0, -1.0), (1.0, -1.0))
TWO_COMPONENTS = HMM.mixture(np.array([0.5, 0.5]), np.array([[-2.0], [2.0]]), np.ones((2, 1)))
MEANS = ScoreSpace(("means",))
DEPENDENCE_SPACES = {
    "first order": ScoreSpace(),
    "second order": ScoreSpace(order=2),
    "full second order": ScoreSpace(order=2, full=True),
}


def augmented_mixture(means: tuple[float, float], variances: tuple[float, float]) -> Augmented:
    """The two-component example, with each component's alpha for its mean and its log variance."""
    alpha = np.column_stack([means, variances]).ravel()
    return Augmented(TWO_COMPONENTS, alpha, ScoreSpace(("means", "variances")))


def on_the_line(inputs: Array) -> Array:
    """Numbers (n,) as sequences of one frame, (n, 1, 1)."""
    return np.reshape(inputs, (-1, 1, 1)).astype(np.float64)


@dataclass(frozen=True, eq=False)
class TwoClasses:
    """Inputs on a line, each class modelled by one Gaussian, which is too simple on purpose."""

    inputs: Array  # (n,), not those that were trained on
    labels: Array  # (n,), 0 or 1
    models: Sequence[HMM]
    boundary: MaxMargin

    def coordinates(self, inputs: Array) -> Array:
        """The log-likelihood ratio, and alpha' derivatives + bias, (2, n).

        The base models choose class 0 where the first is positive; the SVM, where their sum is.
        """
        vectors = MEANS.scores(self.models, list(on_the_line(inputs))).generative(0, 1)
        first, second, bias = self.boundary.alphas()
        return np.array([vectors[:, 0], vectors[:, 1:] @ np.r_[first, second] + bias])

    def errors(self) -> tuple[float, float]:
        """Of the base models and of the SVM."""
        ratio, rest = self.coordinates(self.inputs)
        base, svm = (np.mean((score < 0) != self.labels) for score in (ratio, ratio + rest))
        return float(base), float(svm)


@cache
def two_classes(count: int = 600) -> TwoClasses:
    """Class 1 lies about +2. Class 0 lies about -2, with a quarter of it about +6."""
    rng = np.random.default_rng(0)
    labels = np.resize([0, 1], count)
    training, test = rng.normal(np.resize([-2, 2, -2, 2, -2, 2, 6, 2], count), 1, (2, count))
    own = (Sequences.of(on_the_line(training[labels == k])) for k in (0, 1))
    models = [train_hmm(each, Topology(1, 1), np.full(1, 1e-3)) for each in own]
    [boundary] = train_max_margin(MEANS.scores(models, list(on_the_line(training))), labels, [1.0])
    return TwoClasses(test, labels, models, boundary)


def fisher_points(inputs: Array) -> Array:
    """Numbers (n,) in the Fisher score-space of the two components' means, (n, 2)."""
    return MEANS.fisher(TWO_COMPONENTS, Sequences.of(on_the_line(inputs)))[1]


def wrapped_inputs() -> Array:
    """Two inputs with one Fisher score, (2,). They are the modes, where the coordinates cancel."""
    mode = brentq(lambda x: fisher_points(np.array([x])).sum(), 1, 3, xtol=1e-14)
    return np.array([-mode, mode])


@lru_cache(10)
def dependent_clips(noise: float, count: int = 600) -> Clips:
    """Four frames: steady (++++ or ----) or switching (++-- or --++), plus Gaussian noise.

    Any one frame has the same distribution in both classes, so only their dependence differs.
    """
    rng = np.random.default_rng(0)
    steady = np.resize([True, False], count)
    shapes = np.where(steady[:, None], [1, 1, 1, 1], [1, 1, -1, -1])
    frames = rng.normal(shapes * rng.choice([-1, 1], (count, 1)), noise)
    return Clips.of(list(frames[..., None]), np.where(steady, "steady", "switching"))


@memoised()
def dependence_outcomes(clips: Clips) -> dict[str, Outcome]:
    """Two-state left-to-right HMMs in each score-space; the second half is the test set."""
    test = np.arange(len(clips)) >= len(clips) // 2
    return {
        name: hold_out(clips, test, Settings(Topology(2, 1), space))[1]
        for name, space in DEPENDENCE_SPACES.items()
    }


def synthetic_speakers(count: int = 12, length: int = 80) -> tuple[GMM, list[Array]]:
    """A UBM of 8 components in 4 dimensions, and utterances that each shift its means."""
    rng = np.random.default_rng(0)
    ubm = GMM(np.full(8, 1 / 8), rng.normal(0, 1.5, (8, 4)), rng.uniform(0.5, 1.5, (8, 4)))
    utterances = []
    for _ in range(count):
        means, chosen = rng.normal(ubm.means, 0.4), rng.integers(8, size=length)
        utterances.append(rng.normal(means[chosen], np.sqrt(ubm.variances[chosen])))
    return ubm, utterances


def fisher_kernel(ubm: GMM, utterances: Sequence[Array]) -> Array:
    """Inner products of the whitened, length-normalised gradients for the means, (n, n)."""
    model = HMM.mixture(ubm.weights, ubm.means, ubm.variances)
    _, vectors = ScoreSpace(("means",)).fisher(model, Sequences.of(utterances))
    white = vectors * whitening(vectors)[1]
    return white @ white.T


def fisher_comparison(ubm: GMM, utterances: Sequence[Array], relevance: float) -> Array:
    """The scores of fisher/none/none, with Phi learnt from the same utterances, (n, n)."""
    statistics = ubm.statistics(utterances)
    rows = np.arange(len(utterances))
    _, phi = utterance_diagonals(Model(ubm, relevance=relevance), statistics, rows)
    model = Model(ubm, relevance=relevance, fisher_diagonal=phi)
    return model.score("fisher/none/none", statistics, statistics)
