"""The paper's Table 2: the time of compensation and inner product, with precomputation apart."""

import time
from dataclasses import dataclass, replace

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.progress import Progress, counting, silent
from ipdf_core.paper.published import TABLE_2
from ipdf_core.scoring.catalogue import build_ipdf, parse_product
from ipdf_core.scoring.compensations import COMPENSATIONS
from ipdf_core.scoring.ipdf import Ipdf
from ipdf_core.scoring.model import AnyModel, rank
from ipdf_core.scoring.scorer import Side
from ipdf_core.scoring.supervectors import Supervectors
from ipdf_core.scoring.system import OWN, System

REPEATS = 5


@dataclass(frozen=True)
class Timing:
    name: str
    seconds: float  # the median of the repeats
    fastest: float
    slowest: float
    relative: float  # to the JFA baseline
    precompute_seconds: float
    operations: float  # floating-point additions and multiplications
    relative_operations: float

    @property
    def published(self) -> float:
        """The paper's relative time."""
        return TABLE_2[System.parse(self.name).name]


@dataclass(frozen=True, eq=False)
class TimedTrials:
    """Trials of `enroll[rows]` against `test[columns]`, with the MAP adaptation already done."""

    model: AnyModel
    enroll: Supervectors
    test: Supervectors
    rows: Array
    columns: Array
    on: str = OWN  # the representation

    def scores(self, system: Ipdf) -> Array:
        left = Side(len(self.enroll), self.enroll.__getitem__).mapped(system.left)
        right = Side(len(self.test), self.test.__getitem__).mapped(system.right)
        return system.pairs(left, right, self.rows, self.columns)


def time_systems(job: TimedTrials, progress: Progress = silent) -> list[Timing]:
    """The systems take turns, so that a busy moment falls on all. The first round warms up."""
    systems, precompute = {}, {}
    for name in TABLE_2:
        started = time.perf_counter()
        systems[name] = build_ipdf(name, replace(job.model))  # a copy has no fits yet
        precompute[name] = time.perf_counter() - started
    seconds = np.empty((REPEATS + 1, len(systems)))
    for turn, column in counting([*np.ndindex(seconds.shape)], "Timing", progress):
        started = time.perf_counter()
        job.scores(list(systems.values())[column])
        seconds[turn, column] = time.perf_counter() - started

    low, middle, high = np.percentile(seconds[1:], [0, 50, 100], axis=0).tolist()
    counts = [operations(name, job) for name in systems]
    return [
        Timing(
            System(name, on=job.on).text(),
            middle[i],
            low[i],
            high[i],
            middle[i] / middle[0],
            precompute[name],
            counts[i],
            counts[i] / max(counts[0], 1),
        )
        for i, name in enumerate(systems)
    ]


def operations(name: str, job: TimedTrials) -> float:
    """The matrix work that one of Table 2's systems does here."""
    components, size = job.model.shape[0], job.model.size
    product = parse_product(name)
    enroll, test = product.enroll, product.test

    def compensation(kind: str) -> float:
        definition = COMPENSATIONS[kind]
        fitted = sum(rank(getattr(job.model, subspace)) for subspace in definition.subspaces)
        count = 2.0 * size * fitted + 2 * fitted**2  # the right-hand side, and the solution
        if definition.metric and definition.metric.power:  # half a normal matrix, and Cholesky
            count += components * fitted * (fitted + 1) + fitted**3 / 3
        if fitted and not definition.keeps_speaker:
            count += 2 * size * rank(job.model.nuisance)
        return count

    total = len(job.enroll) * compensation(enroll) + len(job.test) * compensation(test)
    if COMPENSATIONS[enroll].keeps_speaker:  # the two sides meet within V
        return total + 2 * rank(job.model.speaker) * (size * len(job.test) + len(job.rows))
    return total + 2 * size * len(job.rows)
