"""From a pair's scores and conditions to a ratio, shrunk where no calibration trial was like it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ipdf_core.common.arrays import Array
from ipdf_core.verifier.ratios.calibration import Calibration, bounded

# A stand-in keeps about two thirds of what a channel adds to a score.
_CHANNEL_PER_STAND_IN = 1.5
_CHANCE = 1.0  # strangers on different channels seldom have a higher stand-in score
# In a few seconds of speech, the same words or the same microphone can pass for the same voice. No
# calibration pair shares its words, so evidence for one speaker is discounted by up to a factor.
_DISCOUNT, _DISCOUNT_FADES = np.log(7), np.log([2.5, 4])  # seconds of speech
# How far beyond the calibration's range each of the inputs may go before the ratio is withheld.
# More speech, a wider band, less noise and a shorter distance are no reason for doubt.
_TOO_LOW = np.array([np.log(2), 5, 8, np.inf])
_TOO_HIGH = np.array([np.inf, np.inf, np.inf, 4])
_DOUBTS = (
    "has less speech than",
    "has a narrower band than",
    "is noisier than",
    "is further from the model's training speech than",
)


@dataclass(frozen=True, eq=False)
class Conditional:
    """Logistic regression in which the conditions set both the slope and the offset."""

    directions: Array  # (rank, K), which the `Listener` removes
    low: Array  # (4,): the range of each input in the calibration's recordings
    high: Array
    typical: Array  # (4,): for a stored utterance, whose audio is not at hand
    most_shared: float  # the highest stand-in score in the calibration's trials
    weights: Array  # of `design`
    bias: float
    support: Array  # (2,): how many independent target and non-target trials there were

    @classmethod
    def assumed(cls, plain: Calibration, dimensions: int) -> "Conditional":
        """Without audio to simulate channels on, only clean, wide-band speech is trusted.

        The plain calibration is applied to the score less the stand-ins' score.
        """
        low, high = np.array([[np.log(2), -45, 22, 0], [np.log(30), 0, 45, 1.5]])
        weights = np.pad([plain.scale, -plain.scale], (0, 3 + 4 * len(low)))
        none = np.empty((0, dimensions))
        return cls(none, low, high, (low + high) / 2, 1.5, weights, plain.offset, plain.support)

    def llr(self, scores: Array, shared: Array, first: Array, second: Array) -> Array:
        """Of n pairs: their scores, their stand-ins' scores, and each side's inputs (n, 4)."""
        llrs = self.design(scores, shared, first, second) @ self.weights + self.bias
        shorter = np.fmin(first[:, 0], second[:, 0])
        llrs -= np.interp(shorter, _DISCOUNT_FADES, [_DISCOUNT, 0]) * expit(llrs)
        return bounded(llrs, self.support) * np.minimum(self.trust(first), self.trust(second))

    def design(self, scores: Array, shared: Array, first: Array, second: Array) -> Array:
        """(n, 21). Nothing is extrapolated: an input stops at the end of its range."""
        beyond = np.maximum(shared - self.most_shared, 0)
        scores = (scores - _CHANNEL_PER_STAND_IN * beyond)[:, None]
        first, second = (
            np.where(np.isnan(side), self.typical, side).clip(self.low, self.high)
            - (self.low + self.high) / 2
            for side in (first, second)
        )
        both = np.hstack([np.minimum(first, second), np.maximum(first, second)])
        channel = np.column_stack([shared - beyond, (shared - beyond - _CHANCE).clip(0)])
        return np.hstack([scores, channel, channel * both[:, :1], both, both * scores])

    def trust(self, inputs: Array) -> Array:
        """The share (n,) of the log ratio that is kept: 1 within the ranges, and 0 far outside."""
        return (1 - self._excess(inputs).max(axis=1)).clip(0)

    def doubt(self, inputs: Array) -> str:
        """Why a recording is trusted less, going on from its name; `inputs` is (4,)."""
        excess = self._excess(inputs[None])[0]
        return f"{_DOUBTS[excess.argmax()]} the calibration covers" if excess.any() else ""

    def _excess(self, inputs: Array) -> Array:
        beyond = np.maximum((self.low - inputs) / _TOO_LOW, (inputs - self.high) / _TOO_HIGH)
        return np.nan_to_num(beyond).clip(0)
