"""Find the few frames or vectors that lie absurdly far from the rest, as a marker of 9999 does."""

from dataclasses import dataclass

import numpy as np

from ipdf_core.common.arrays import Array

_REACH = 20  # times the range of the middle 90% of values: 66 deviations of a Gaussian
_MOST = 0.02  # a larger share of rows is what the data are like, as with sparse features


@dataclass(frozen=True, eq=False)
class Bounds:
    centre: Array  # (D,)
    reach: Array  # (D,)
    rare: bool  # whether so few rows lie outside that they are faults

    @classmethod
    def of(cls, sample: Array) -> "Bounds":
        """From finite rows (n, D). A dimension that hardly ever varies has no bounds."""
        low, centre, high = np.quantile(sample, [0.05, 0.5, 0.95], axis=0, method="nearest")
        reach = np.where(high > low, _REACH * (high - low), np.inf)
        return cls(centre, reach, bool(cls(centre, reach, True).outside(sample).mean() <= _MOST))

    def outside(self, rows: Array) -> Array:
        """(n, D) to (n,) booleans."""
        return (np.abs(rows - self.centre) > self.reach).any(axis=1)
