"""Logistic regression from one or several systems' scores to log-likelihood ratios."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import expit, logit

from ipdf_core.arrays import Array
from ipdf_core.errors import InputError
from ipdf_core.evaluation.curve import softplus

# On standardised scores. It keeps the weights finite when the classes do not overlap.
_RIDGE = 1e-7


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
    scores: ArrayLike, target: ArrayLike, prior: float = 0.5, positive: bool = False
) -> Fusion:
    """Minimise the cross-entropy at `prior`; `scores` is (n, systems) or (n,), `target` (n,).

    `positive` allows no negative weight, so that a sum of kernels stays a kernel.
    """
    is_target = np.asarray(target, dtype=bool)
    if is_target.all() or not is_target.any():
        raise InputError("Calibration needs both target and non-target trials to fit on.")
    values = np.asarray(scores, dtype=np.float64).reshape(len(is_target), -1)
    if not np.isfinite(values).all():
        raise InputError("Some scores are NaN or infinite. Remove those trials before fitting.")
    if not 0 < prior < 1:
        raise InputError(f"The prior is {prior:g}. Give a fraction above 0 and below 1.")

    share = np.where(is_target, prior / is_target.sum(), (1 - prior) / (~is_target).sum())
    centre = share @ values
    spread = np.where(np.ptp(values, axis=0) > 0, np.sqrt(share @ (values - centre) ** 2), 1)
    design = np.vstack([((values - centre) / spread).T, np.ones(len(values))])
    solution = _logistic(
        design * np.where(is_target, -1, 1), share / min(prior, 1 - prior), positive
    )
    weights = solution[:-1] / spread
    return Fusion(weights, float(solution[-1] - weights @ centre - logit(prior)))


def _logistic(design: Array, share: Array, positive: bool) -> Array:
    """The w, bias last, that minimises `share @ softplus(w @ design)`."""
    ridge = np.append(np.full(len(design) - 1, _RIDGE), 0)

    def loss(w: Array) -> tuple[float, Array]:
        wrong = w @ design
        gradient = design @ (share * expit(wrong)) + 2 * ridge * w
        return share @ softplus(wrong) + ridge @ w**2, gradient

    bounds = [(0 if positive else None, None)] * (len(design) - 1) + [(None, None)]
    options = {"ftol": 1e-12, "gtol": 1e-7}
    start = np.zeros(len(design))
    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
