"""Error rates at thresholds. A trial is accepted when score >= threshold."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import for_each
from ipdf_core.evaluation.points import OperatingPoints, points_of_sorted

# Stands for an infinite log-likelihood ratio: it ranks at the end, and can still be added up.
INFINITE = 1e30
_WORTH_A_THREAD = 1 << 20  # scores


@dataclass(frozen=True, eq=False)
class Curve(OperatingPoints):
    """Operating points, with the sorted scores that give them their thresholds.

    Weighted trials have `totals`: for each class, the weight of its lowest 0, 1, ..., n scores.
    """

    targets: Array
    nontargets: Array
    totals: tuple[Array, Array] | None = None

    @classmethod
    def of(
        cls,
        target_scores: ArrayLike,
        nontarget_scores: ArrayLike,
        target_weights: ArrayLike | None = None,
        nontarget_weights: ArrayLike | None = None,
    ) -> "Curve":
        targets, nontargets = checked_scores(target_scores, nontarget_scores)
        if target_weights is None and nontarget_weights is None:
            targets, nontargets, totals = _sorted(targets), _sorted(nontargets), None
        else:
            targets, missed = _sorted_with(targets, target_weights, "target")
            nontargets, rejected = _sorted_with(nontargets, nontarget_weights, "non-target")
            totals = missed, rejected
        return cls(*points_of_sorted(targets, nontargets), targets, nontargets, totals)

    def weigh(self, missed: Array, rejected: Array) -> tuple[Array, Array]:
        if self.totals is None:
            return missed, rejected
        return self.totals[0][missed], self.totals[1][rejected]

    @property
    def thresholds(self) -> Array:
        """The lowest score that each point accepts; infinity where it accepts none."""
        return np.minimum(
            _score_at(self.targets, self.missed), _score_at(self.nontargets, self.rejected)
        )

    @cached_property
    def cllr(self) -> float:
        """Infinite if an infinite ratio is on the wrong side."""
        if self.targets[0] == -INFINITE or self.nontargets[-1] == INFINITE:
            return np.inf
        if self.totals is None:
            return cllr(self.targets, self.nontargets)
        shares = [np.diff(total) / total[-1] for total in self.totals]
        nats = shares[0] @ softplus(-self.targets) + shares[1] @ softplus(self.nontargets)
        return float(nats / (2 * np.log(2)))

    def errors_at(self, thresholds: ArrayLike) -> tuple[Array, Array]:
        """The numbers of misses and of false alarms at any thresholds."""
        at = np.asarray(thresholds, dtype=np.float64)
        accepted = len(self.nontargets) - np.searchsorted(self.nontargets, at)
        return np.searchsorted(self.targets, at), accepted

    def rates_at(self, thresholds: ArrayLike) -> tuple[Array, Array]:
        """The miss and false-alarm rates at any thresholds."""
        misses, false_alarms = self.errors_at(thresholds)
        missed, rejected = self.weigh(misses, len(self.nontargets) - false_alarms)
        targets, nontargets = self.weigh(self.missed[-1], self.rejected[-1])
        return missed / targets, (nontargets - rejected) / nontargets

    def grid(self, size: int) -> Array:
        """Rising thresholds that follow the curve closely on probit axes, hull included."""
        picks = [_probit_sample(scores, size) for scores in (self.targets, self.nontargets)]
        return np.unique(np.concatenate([*picks, self.hull.thresholds]))


def checked_scores(target_scores: ArrayLike, nontarget_scores: ArrayLike) -> tuple[Array, Array]:
    """Each class as a flat array of finite float64 scores."""
    return _checked(target_scores, "target"), _checked(nontarget_scores, "non-target")


def cllr(targets: Array, nontargets: Array) -> float:
    """The cost in bits of reading the scores as natural-log likelihood ratios."""
    return float((_mean_softplus(-targets) + _mean_softplus(nontargets)) / (2 * np.log(2)))


def tamed(scores: Array) -> Array:
    """With each infinite ratio at the most extreme finite score, for means, fits and axes."""
    finite = np.abs(scores) < INFINITE
    if finite.all():
        return scores
    reach = np.abs(scores[finite]).max(initial=1.0)
    return np.where(finite, scores, np.copysign(reach, scores))


def softplus(x: Array) -> Array:
    """log(1 + exp(x)), without overflow and with vectorised loops, which np.logaddexp lacks."""
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def _checked(scores: ArrayLike, kind: str) -> Array:
    try:
        values = np.asarray(scores, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {kind} scores are not an array of numbers: {error}") from error
    if values.squeeze().ndim > 1:
        raise InputError(
            f"The {kind} scores have shape {values.shape}. Give the one column of scores or, if "
            "all of these are scores, flatten them."
        )
    values = values.ravel()
    if not len(values):
        raise InputError(f"There are no {kind} trials. Error rates need trials of both kinds.")
    if not np.isfinite(values).all():
        raise InputError(
            f"{np.count_nonzero(~np.isfinite(values)):,} of the {kind} scores are NaN or "
            "infinite. Remove those trials or score them again."
        )
    return values


def _sorted(scores: Array) -> Array:
    """Two halves side by side, if they are long. The stable sort then only has to merge them."""
    scores, half = scores.copy(), max(len(scores) // 2 + 1, _WORTH_A_THREAD)
    for_each(np.ndarray.sort, (scores[part] for part in blocks(len(scores), half)))
    scores.sort(kind="stable")
    return scores


def _sorted_with(scores: Array, weights: ArrayLike | None, kind: str) -> tuple[Array, Array]:
    """The scores that count, rising, and the running total of their weights from 0."""
    values = np.ones(len(scores)) if weights is None else np.asarray(weights, np.float64).ravel()
    if len(values) != len(scores) or not (values >= 0).all() or not 0 < values.sum() < np.inf:
        raise InputError(
            f"The {len(scores):,} {kind} trials need one finite weight each, of 0 or more, and "
            "not all 0."
        )
    order = np.argsort(scores)
    order = order[values[order] > 0]
    return scores[order], np.append(0, np.cumsum(values[order]))


def _score_at(scores: Array, ranks: Array) -> Array:
    return np.where(ranks < len(scores), scores.take(ranks, mode="clip"), np.inf)


def _probit_sample(scores: Array, size: int) -> Array:
    if len(scores) <= size:
        return scores
    reach = -scipy.special.ndtri(0.5 / len(scores))
    return scores[(scipy.special.ndtr(np.linspace(-reach, reach, size)) * len(scores)).astype(int)]


def _mean_softplus(values: Array) -> float:
    """Divides first: some toolkits mark a failed trial with the largest float."""
    parts = (values[block] for block in blocks(len(values), 1 << 15))
    return sum((softplus(x) / len(values)).sum() for x in parts)
