"""The chance that a label is right, from its lead over the best rival."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import expit, log_expit, softmax

from ipdf_core.common.arrays import Array

_SLOPES = np.geomspace(1e-3, 1e3, 150)  # for a mean lead of 1; from guessing to certainty


@dataclass(frozen=True, eq=False)
class Confidence:
    """How each system did on the m training clips while they were held out."""

    held_leads: Array  # (systems, m)
    held_right: Array  # (systems, m), true or 1 where the label was right

    def of(self, system: int, leads: Array, classes: int) -> Array:
        """P(right) = sigmoid(slope x lead - log rivals), for `leads` (n,), as in Platt scaling.

        With few clips often no label is wrong, and the likeliest slope is infinite. So we average
        over the posterior, with Jeffreys' prior on the slope and from one rival to all of them,
        and claim no more than m successes can show (Laplace's rule).
        """
        held, right = self.held_leads[system], self.held_right[system]
        slopes = _SLOPES / (np.abs(held).mean() or 1)
        lines = list(product(slopes, np.linspace(0, np.log(classes - 1), 5)))
        posterior = softmax([_log_posterior(a * held, offset, right) for a, offset in lines])
        chances = posterior @ [expit(a * leads - offset) for a, offset in lines]
        return np.minimum(chances, (len(held) + 1) / (len(held) + 2))


def _log_posterior(scaled: Array, offset: float, right: Array) -> float:
    """Of the log of the slope that scaled the leads, up to a constant."""
    logits = scaled - offset
    information = np.sum(expit(logits) * expit(-logits) * scaled**2) + np.finfo(float).tiny
    return float(log_expit(np.where(right, logits, -logits)).sum() + np.log(information) / 2)
