"""One pair of vectors under several comparisons, which differ only in each axis's weight."""

from dataclasses import dataclass

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.lessons.axes import shares, unit_ubm, utterance
from ipdf_core.scoring.catalogue import build_ipdf
from ipdf_core.scoring.model import Model

SWAPPED = "q, swapped"  # q with the enrolment and the test exchanged
_ENROLL, _TEST = (2.0, 0.7, 1.2), (1.4, -1.3, -0.9)


@dataclass(frozen=True, eq=False)
class Weightings:
    enroll: Array  # d_x, (C,)
    test: Array  # d_y, (C,)
    weights: dict[str, Array]  # by comparison, (C,)
    scores: dict[str, float]


def weightings(
    dimensions: int, enroll_share: float, test_share: float, ubm_share: float
) -> Weightings:
    """The shares are component 1's weight in the two utterances and in the UBM."""
    model = Model(unit_ubm(shares(ubm_share, dimensions)))
    x = utterance(_ENROLL[:dimensions], shares(enroll_share, dimensions))
    y = utterance(_TEST[:dimensions], shares(test_share, dimensions))
    ones = np.ones_like(x.flat)
    weights, scores = {}, {}
    for label in ("q", SWAPPED, "kl", "gm", "kl-kernel"):
        name, left, right = ("q", y, x) if label == SWAPPED else (label, x, y)
        ipdf = build_ipdf(f"{name}/none/none", model)
        weights[label] = ipdf.terms(left.with_offsets(ones), right.with_offsets(ones)).ravel()
        scores[label] = ipdf.product(ipdf.left(left), ipdf.right(right)).item()
    return Weightings(x.flat[0], y.flat[0], weights, scores)
