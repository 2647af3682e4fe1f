"""Tests that tell a defect from the ordinary differences between speakers."""

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtr, stdtrit

from ipdf_core.common.arrays import Array

# The chance that one test fires on a sound benchmark. An audit makes about ten such tests.
ALPHA = 0.003


def critical(tests: int = 1, alpha: float = ALPHA) -> float:
    """The z that the largest of so many one-sided tests passes with a chance of `alpha`."""
    return float(-ndtri(alpha / max(tests, 1)))


def by_speaker(values: Array, first: Array, second: Array) -> Array:
    """Sums over each speaker's trials, (n,) -> (speakers,). A trial counts for both its sides."""
    size = max(first.max(initial=0), second.max(initial=0)) + 1
    return np.bincount(first, values, size) + np.bincount(second, values * (first != second), size)


def contrast(values: Array, inside: Array, first: Array, second: Array) -> float:
    """How many standard errors the mean of `values` inside a group lies above that outside.

    All are (n,). The variance adds up each speaker's trials before squaring, so a group counts for
    as much as it has speakers, however many trials they have. With few, the result is shrunk from
    Student's t to the z of the same chance.
    """
    speakers = min(np.count_nonzero(np.bincount(first[part])) for part in (inside, ~inside))
    if speakers < 2:
        return 0.0
    means = values[inside].mean(), values[~inside].mean()
    terms = (values - np.where(inside, *means)) / np.where(inside, inside.sum(), -(~inside).sum())
    pair = np.minimum(first, second) * (1 << 31) + np.maximum(first, second)
    counted_twice = np.bincount(pd.factorize(pair)[0], terms * (first != second))
    variance = np.sum(by_speaker(terms, first, second) ** 2)
    variance = max(variance - np.sum(counted_twice**2), variance / 2) * speakers / (speakers - 1)
    t = (means[0] - means[1]) / np.sqrt(variance) if variance else 0.0
    return float(-ndtri(stdtr(speakers - 1, -t)))


def standardised_means(values: Array, owner: Array) -> tuple[Array, Array]:
    """The owners that occur, and how unusual each one's mean is for its number of values."""
    owner, owners = pd.factorize(owner, sort=True)
    sizes = np.bincount(owner)
    means = np.bincount(owner, values) / sizes
    within = np.sum((values - means[owner]) ** 2) / max(len(values) - len(owners), 1)
    between = max(means.var() - np.mean(within / sizes), 0)
    return owners, (means - np.median(means)) / (np.sqrt(between + within / sizes) + 1e-300)


def high_outliers(values: Array, most: int) -> Array:
    """Positions of values too high for one normal distribution, the highest first.

    Rosner's generalised extreme Studentised deviate test: each of the `most` highest is tried
    with those above it set aside, so that several outliers cannot hide each other.
    """
    order, count = np.argsort(-values), 0
    for removed in range(min(most, len(values) - 4)):
        rest = values[order[removed:]]
        n = len(rest)
        t = -stdtrit(n - 2, ALPHA / n)
        if rest[0] - rest.mean() > rest.std(ddof=1) * (n - 1) * t / np.sqrt((n - 2 + t**2) * n):
            count = removed + 1
    return order[:count]
