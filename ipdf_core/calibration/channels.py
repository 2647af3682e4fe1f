"""Side information on how a pair was recorded, and on where no calibration trial was like it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ipdf_core.common.arrays import Array

# A stand-in keeps about two thirds of what a channel adds to a score.
_CHANNEL_PER_STAND_IN = 1.5
_CHANCE = 1.0  # strangers on different channels seldom have a higher stand-in score
# In a few seconds of speech, the same words or the same microphone can pass for the same voice. No
# calibration pair shares its words, so evidence for one speaker is discounted by up to a factor.
_DISCOUNT, _DISCOUNT_FADES = np.log(7), np.log([2.5, 4])  # seconds of speech
# How far beyond the calibration's range each of the inputs may go before the ratio is withheld.
# More speech, a wider band, less noise and a shorter distance are no reason to withhold it.
_TOO_LOW = np.array([np.log(2), 5, 8, np.inf])
_TOO_HIGH = np.array([np.inf, np.inf, np.inf, 4])
_REASONS = (
    "has less speech than",
    "has a narrower band than",
    "is noisier than",
    "is further from the model's training speech than",
)


@dataclass(frozen=True, eq=False)
class ChannelTerms:
    """Terms with which the conditions set both the slope and the offset of a calibration.

    A side has four inputs: its log duration, bandwidth, signal-to-noise ratio and distance from the
    training speech. `shared` is the score of the stand-ins, which only the channel explains.
    """

    directions: Array  # (rank, K), removed before scoring
    low: Array  # (4,): the range of each input in the calibration's recordings
    high: Array
    typical: Array  # (4,): for a stored utterance, whose audio is not at hand
    most_shared: float  # the highest stand-in score in the calibration's trials

    def discounted(self, llrs: Array, first: Array, second: Array) -> Array:
        """Of n pairs, with each side's inputs (n, 4)."""
        shorter = np.fmin(first[:, 0], second[:, 0])
        return llrs - np.interp(shorter, _DISCOUNT_FADES, [_DISCOUNT, 0]) * expit(llrs)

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

    def reason(self, inputs: Array) -> str:
        """Why a recording is trusted less, going on from its name; `inputs` is (4,)."""
        excess = self._excess(inputs[None])[0]
        return f"{_REASONS[excess.argmax()]} the calibration covers" if excess.any() else ""

    def _excess(self, inputs: Array) -> Array:
        beyond = np.maximum((self.low - inputs) / _TOO_LOW, (inputs - self.high) / _TOO_HIGH)
        return np.nan_to_num(beyond).clip(0)
