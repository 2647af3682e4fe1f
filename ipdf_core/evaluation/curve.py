"""Error rates at thresholds. A trial is accepted when score >= threshold."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from ipdf_core.arrays import Array, blocks
from ipdf_core.errors import InputError
from ipdf_core.evaluation.points import OperatingPoints, points_of_sorted


@dataclass(frozen=True, eq=False)
class Curve(OperatingPoints):
    """Operating points, with the sorted scores that give them their thresholds."""

    targets: Array
    nontargets: Array

    @classmethod
    def of(cls, target_scores: ArrayLike, nontarget_scores: ArrayLike) -> "Curve":
        targets, nontargets = map(np.sort, checked_scores(target_scores, nontarget_scores))
        return cls(*points_of_sorted(targets, nontargets), targets, nontargets)

    @property
    def thresholds(self) -> Array:
        """The lowest score that each point accepts; infinity where it accepts none."""
        return np.minimum(
            _score_at(self.targets, self.missed), _score_at(self.nontargets, self.rejected)
        )

    @cached_property
    def cllr(self) -> float:
        return cllr(self.targets, self.nontargets)

    def errors_at(self, thresholds: ArrayLike) -> tuple[Array, Array]:
        """The numbers of misses and of false alarms at any thresholds."""
        at = np.asarray(thresholds, dtype=np.float64)
        accepted = len(self.nontargets) - np.searchsorted(self.nontargets, at)
        return np.searchsorted(self.targets, at), accepted

    def rates_at(self, thresholds: ArrayLike) -> tuple[Array, Array]:
        """The miss and false-alarm rates at any thresholds."""
        misses, false_alarms = self.errors_at(thresholds)
        return misses / len(self.targets), false_alarms / len(self.nontargets)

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


def _score_at(scores: Array, ranks: Array) -> Array:
    return np.where(ranks < len(scores), scores.take(ranks, mode="clip"), np.inf)


def _probit_sample(scores: Array, size: int) -> Array:
    if len(scores) <= size:
        return scores
    reach = -ndtri(0.5 / len(scores))
    return scores[(ndtr(np.linspace(-reach, reach, size)) * len(scores)).astype(int)]


def _mean_softplus(values: Array) -> float:
    """Divides first: some toolkits mark a failed trial with the largest float."""
    parts = (values[block] for block in blocks(len(values), 1 << 15))
    return sum((softplus(x) / len(values)).sum() for x in parts)
