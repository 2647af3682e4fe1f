"""The paper's Table 2: the time of compensation and inner product, with precomputation apart."""

import time
from dataclasses import dataclass, replace

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.memo import memoised
from ipdf_core.common.progress import Progress, counting, silent
from ipdf_core.models.gmm import GMM
from ipdf_core.models.statistics import Statistics
from ipdf_core.paper.findings import TABLE_2
from ipdf_core.scoring.catalogue import build_ipdf, parse_product
from ipdf_core.scoring.compensations import COMPENSATIONS
from ipdf_core.scoring.ipdf import Ipdf
from ipdf_core.scoring.model import AnyModel, Model, rank
from ipdf_core.scoring.scorer import Side
from ipdf_core.scoring.supervectors import Supervectors, adapt
from ipdf_core.scoring.system import OWN, System
from ipdf_core.scoring.trials.representation import Representation

_FRAMES = 12_000  # the speech in one side of a five-minute call
REPEATS = 5
PAPER_UTTERANCES, PAPER_TRIALS = 1000, 25_000  # on each side, and in all
_MOST_UTTERANCES = 2000  # on each side of a workspace's trials


def random_model(
    rng: np.random.Generator,
    components: int = 512,
    dimensions: int = 60,
    nuisance_rank: int = 100,
    speaker_rank: int = 300,
) -> Model:
    """By default, of the paper's size."""
    shape = (components, dimensions)
    ubm = GMM(
        rng.dirichlet(np.full(components, 10)),
        rng.standard_normal(shape),
        rng.uniform(0.5, 1.5, shape),
    )
    nuisance, speaker = (
        0.02 * rng.standard_normal((ubm.means.size, rank), np.float32)
        for rank in (nuisance_rank, speaker_rank)
    )
    return Model(ubm, nuisance, speaker)


def random_statistics(rng: np.random.Generator, ubm: GMM, utterances: int) -> Statistics:
    weights = rng.dirichlet(2 * len(ubm.weights) * ubm.weights, utterances)
    counts = (_FRAMES * weights).astype(np.float32)
    sums = rng.standard_normal((utterances, *ubm.means.shape), np.float32)
    sums *= 0.3
    sums += ubm.means.astype(np.float32)
    sums *= counts[:, :, None]
    return Statistics(counts, sums)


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


@memoised()
def time_workspace(representation: Representation, *, progress: Progress = silent) -> list[Timing]:
    model, trials = representation.model_for(System("q/jfa/fa")), representation.trials_by()
    tests, columns = np.unique(trials.test_rows, return_inverse=True)
    kept = (trials.model_index < _MOST_UTTERANCES) & (columns < _MOST_UTTERANCES)
    enroll, test = (
        representation.supervectors(model, rows[:_MOST_UTTERANCES])
        for rows in (np.concatenate(trials.models), tests)
    )
    pairs = trials.model_index[kept], columns[kept]
    return time_systems(TimedTrials(model, enroll, test, *pairs, representation.name), progress)


def time_paper_size(progress: Progress = silent) -> list[Timing]:
    progress("Making synthetic statistics", 0, 1)
    job = paper_size_job()
    progress("Making synthetic statistics", 1, 1)
    return time_systems(job, progress)


def paper_size_job() -> TimedTrials:
    """The trials are drawn at random, so that no system can gain from blocks of them."""
    rng = np.random.default_rng(0)
    model = random_model(rng)
    enroll, test = (
        adapt(model.ubm, random_statistics(rng, model.ubm, PAPER_UTTERANCES), model.relevance)
        for _ in range(2)
    )
    pairs = np.sort(rng.choice(PAPER_UTTERANCES**2, PAPER_TRIALS, replace=False))
    return TimedTrials(model, enroll, test, *np.divmod(pairs, PAPER_UTTERANCES))
