"""Score normalisation. Each kind is a mean and a deviation for each side, from a cohort."""

from dataclasses import dataclass

import numpy as np

from ipdf_core.common.arrays import Array

ADAPTIVE_COHORT = 100


@dataclass(frozen=True)
class Norm:
    """Moments are (n, 2): mean and deviation. Cohort scores of NaN are left out of them."""

    label: str
    formula: str  # LaTeX
    sentence: str
    by_enroll: bool = False
    by_test: bool = False
    chained: bool = False  # T-norm after Z-norm, rather than the average of the two
    closest: int | None = None  # use only this many of the highest cohort scores
    ddof: int = 1  # the variance is the sum of squares over the cohort's size less this
    title: str = ""  # in plain words, to stand beside its code

    @property
    def symmetric(self) -> bool:
        """Both sides are normalised, and in the same way."""
        return self.by_enroll and self.by_test and not self.chained

    def moments(self, cohort_scores: Array) -> Array:
        """Of each row of (n, cohort) scores."""
        if self.closest is not None and self.closest < cohort_scores.shape[1]:
            negated = np.negative(cohort_scores, order="C")  # so that NaN sorts with the lowest
            negated.partition(self.closest, axis=1)
            cohort_scores = -negated[:, : self.closest]
        scores = np.array(cohort_scores, np.float64)
        unknown = np.isnan(scores)
        scores[unknown], count = 0, scores.shape[1] - np.count_nonzero(unknown, axis=1)
        mean = scores.sum(axis=1) / np.maximum(count, 1)
        scores -= mean[:, None]
        scores[unknown] = 0
        squares = np.einsum("nc,nc->n", scores, scores)
        deviation = np.sqrt(squares / np.maximum(count - self.ddof, 1))
        return np.column_stack([mean, np.where(deviation > 0, deviation, 1)])

    def test_moments(self, cohort_by_test: Array, cohort_moments: Array | None) -> Array:
        """From (cohort, n) scores. Chained, the cohort's models are Z-normed first."""
        if cohort_moments is not None:
            cohort_by_test = (cohort_by_test - cohort_moments[:, :1]) / cohort_moments[:, 1:]
        return self.moments(cohort_by_test.T)

    def apply(self, scores: Array, enroll: Array, test: Array) -> Array:
        """Scores (n,), with the moments of each trial's two sides."""
        z = (scores - enroll[:, 0]) / enroll[:, 1] if self.by_enroll else scores
        if not self.by_test:
            return z
        t = ((z if self.chained else scores) - test[:, 0]) / test[:, 1]
        return (z + t) / 2 if self.symmetric else t


_SYMMETRIC = r"\tfrac12 \left( \frac{s - \mu_x}{\sigma_x} + \frac{s - \mu_y}{\sigma_y} \right)"

NORMS = {
    "none": Norm("raw", "s", "Leaves the scores as they are.", title="raw scores"),
    "z": Norm(
        "Z-norm",
        r"(s - \mu_x) / \sigma_x",
        "Standardises each model by its scores against other speakers.",
        by_enroll=True,
        title="by model",
    ),
    "t": Norm(
        "T-norm",
        r"(s - \mu_y) / \sigma_y",
        "Standardises each test utterance by its scores against other speakers' models.",
        by_test=True,
        title="by test",
    ),
    "zt": Norm(
        "ZT-norm",
        r"(z - \mu_y^{z}) / \sigma_y^{z},\quad z = (s - \mu_x) / \sigma_x",
        "Z-norm, then T-norm against Z-normed cohort models, as in the paper.",
        by_enroll=True,
        by_test=True,
        chained=True,
        title="by model, then test",
    ),
    "s": Norm(
        "S-norm", _SYMMETRIC, "The average of Z-norm and T-norm.", True, True, title="by both sides"
    ),
    "as": Norm(
        "adaptive S-norm",
        _SYMMETRIC,
        f"S-norm against only the {ADAPTIVE_COHORT} cohort utterances closest to each side.",
        by_enroll=True,
        by_test=True,
        closest=ADAPTIVE_COHORT,
        title="by nearest others",
    ),
}
