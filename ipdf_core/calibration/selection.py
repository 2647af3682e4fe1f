"""Pick a few systems out of many to fuse."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np
from scipy.special import logit

from ipdf_core.calibration.logistic import Fusion, fit_fusion
from ipdf_core.common.arrays import Array
from ipdf_core.common.parallel import in_threads
from ipdf_core.common.progress import Progress, silent

Key = TypeVar("Key")

MAX_TERMS = 5
_PRIOR = 0.1  # about the paper's costs, as one number
_LEAST_GAIN = 0.005  # of the loss; a smaller one is more likely chance
_MOST_TRIALS = 30_000  # of a class, while searching


def loss_after_fusion(scores: Array, target: Array) -> float:
    """The cross-entropy of the best positive fusion of (n, systems) or (n,) scores."""
    classes = [np.flatnonzero(target), np.flatnonzero(~target)]
    rng = np.random.default_rng(0)
    kept = np.concatenate([rng.permutation(rows)[:_MOST_TRIALS] for rows in classes])
    scores, target = scores[kept], target[kept]
    odds = fit_fusion(scores, target, _PRIOR, positive=True)(scores) + logit(_PRIOR)
    missed, accepted = np.logaddexp(0, -odds[target]), np.logaddexp(0, odds[~target])
    return float(_PRIOR * missed.mean() + (1 - _PRIOR) * accepted.mean())


def greedy_fusion(
    scores: Mapping[Key, Array],
    target: Array,
    progress: Progress = silent,
    speakers: int | None = None,
) -> tuple[list[Key], Fusion]:
    """Keep adding the system that helps most, while one does. Each has scores (n,)."""

    def stacked(keys: list[Key]) -> Array:
        return np.column_stack([scores[key] for key in keys])

    def loss_with(key: Key) -> float:
        return loss_after_fusion(stacked([*chosen, key]), target)

    chosen: list[Key] = []
    loss = np.inf
    while len(chosen) < min(MAX_TERMS, len(scores)):
        progress("Choosing a fusion", len(chosen), MAX_TERMS)
        others = [key for key in scores if key not in chosen]
        losses = list(in_threads(loss_with, others))
        if min(losses) > (1 - _LEAST_GAIN) * loss - 1e-4:
            break
        loss = min(losses)
        chosen.append(others[losses.index(loss)])
    progress("Choosing a fusion", MAX_TERMS, MAX_TERMS)
    return chosen, fit_fusion(stacked(chosen), target, _PRIOR, True, speakers)
