"""Likelihood ratios as people write them, turned into natural logarithms."""

import re

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.evaluation.curve import INFINITE
from ipdf_core.io.tables.vocabulary import word

_TITLES = {
    "ratio": r"lrs?|likelihoodratios?",
    "log10": r"(log10|lg)(l?lr|likelihoodratio)?|(l?lr|loglr)(log|base)?10",
}


def scale_of(title: str) -> str | None:
    """The scale that a column's title states, as "log10_LR" and "LR (log10)" do."""
    whole = word(re.sub(r"[()\[\]]", "", title))
    return next((scale for scale, form in _TITLES.items() if re.fullmatch(form, whole)), None)


def natural_logs(scores: Array, scale: str | None) -> Array:
    """(n,) -> (n,). NaN stays, and infinities become the finite ones that rank at the ends."""
    if scale == "ratio" and (scores < 0).any():
        raise InputError(
            f"{scores[scores < 0][0]:g} cannot be a plain likelihood ratio, which is 0 or more.",
            Remedy("If these are logs, add --scale ln or --scale log10.", "Choose another scale."),
        )
    with np.errstate(divide="ignore", over="ignore"):
        if scale in ("ratio", "log10"):
            scores = np.log(scores) if scale == "ratio" else scores * np.log(10)
    infinite = np.isinf(scores)
    return np.where(infinite, np.copysign(INFINITE, scores), scores) if infinite.any() else scores
