"""Logistic regression from one or several systems' scores to log-likelihood ratios."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import agreeing, counted
from ipdf_core.evaluation.curve import softplus

ENOUGH_SPEAKERS = 20  # with fewer, what is fitted depends much on who they are
_RIDGE = 1e-7  # on standardised scores; it shares the weight between systems that are the same
_FEW_SPEAKERS = 6  # at this number the ridge is 1, and it falls with the cube


@dataclass(frozen=True, eq=False)
class Fusion:
    """`scores @ weights + bias`. With one system it is a calibration."""

    weights: Array  # (systems,)
    bias: float

    def __call__(self, scores: ArrayLike) -> Array:
        """(..., systems) -> (...). A calibration also takes a number or a vector of scores."""
        values = np.asarray(scores, dtype=np.float64)
        if len(self.weights) == 1 and values.ndim < 2:
            values = values[..., None]
        return values @ self.weights + self.bias


def fit_fusion(
    scores: ArrayLike,
    target: ArrayLike,
    prior: float = 0.5,
    positive: bool = False,
    speakers: int | None = None,
    weights: Array | None = None,
) -> Fusion:
    """Minimise the cross-entropy at `prior`; `scores` is (n, systems) or (n,), `target` (n,).

    `positive` allows no negative weight, so that a sum of kernels stays a kernel. With `weights`,
    (n,), each trial counts as if it were listed that many times.

    No error in n trials does not show an error rate of 0, so each class is given one more trial,
    which looks like the other class (Laplace's rule of succession). That keeps the ratios near
    n : 1 or below, and fades as n grows. Many trials among a few speakers still say little
    about other people: give the number of `speakers`, and a ridge shrinks the weights to suit.
    """
    is_target = np.asarray(target, dtype=bool)
    if is_target.all() or not is_target.any():
        raise InputError("Calibration needs both target and non-target trials to fit on.")
    values = np.asarray(scores, dtype=np.float64).reshape(len(is_target), -1)
    if not np.isfinite(values).all():
        raise InputError("Some scores are NaN or infinite. Remove those trials before fitting.")
    if not 0 < prior < 1:
        raise InputError(f"The prior is {prior:g}. Give a fraction above 0 and below 1.")

    counts = np.ones(len(values)) if weights is None else weights
    classes = counts[is_target], counts[~is_target]
    share = counts * np.where(is_target, prior / classes[0].sum(), (1 - prior) / classes[1].sum())
    centre = share @ values
    spread = np.where(np.ptp(values, axis=0) > 0, np.sqrt(share @ (values - centre) ** 2), 1)
    design = np.vstack([((values - centre) / spread).T, np.ones(len(values))])
    least, ridge = min(prior, 1 - prior), (_FEW_SPEAKERS / speakers) ** 3 if speakers else _RIDGE
    signed = design * np.where(is_target, -1, 1)
    # The weight with which each trial also stands for the other class.
    odds, (targets, nontargets) = prior / (1 - prior), map(_trials_worth, classes)
    misleading = share * np.where(is_target, 1 / odds / (nontargets + 1), odds / (targets + 1))
    solution = _logistic(signed, share / least, misleading / least, ridge, positive)
    slopes = solution[:-1] / spread
    return Fusion(slopes, float(solution[-1] - slopes @ centre - scipy.special.logit(prior)))


def few_speakers(count: int) -> list[str]:
    """A warning, if a calibration or fusion rests on too few people."""
    if count >= ENOUGH_SPEAKERS:
        return []
    return [
        f"At most {counted(count, 'speaker')} {agreeing(count, 'has', 'have')} target trials to "
        f"fit on, which is too few: it takes about {ENOUGH_SPEAKERS}. The ratios are held nearer "
        "to 1:1, and may still be wrong."
    ]


def _trials_worth(weights: Array) -> float:
    """Their sum; but small weights are only shares, and are worth Kish's effective number."""
    return float(max(weights.sum(), weights.sum() ** 2 / (weights @ weights)))


def _logistic(
    design: Array, share: Array, misleading: Array, penalty: float, positive: bool
) -> Array:
    """The w, bias last, that minimises `share @ softplus(w @ design)` and the reverse's loss."""
    ridge = np.append(np.full(len(design) - 1, penalty), 0)
    both = share + misleading  # softplus(-x) is softplus(x) - x

    def loss(w: Array) -> tuple[float, Array]:
        wrong = w @ design
        gradient = design @ (both * scipy.special.expit(wrong) - misleading) + 2 * ridge * w
        return both @ softplus(wrong) - misleading @ wrong + ridge @ w**2, gradient

    bounds = [(0 if positive else None, None)] * (len(design) - 1) + [(None, None)]
    limits = {"bounds": bounds, "options": {"ftol": 1e-12, "gtol": 1e-7}}
    start = np.zeros(len(design))
    return scipy.optimize.minimize(loss, start, jac=True, method="L-BFGS-B", **limits).x
