"""The paper's Table 2: the time of compensation and inner product, with precomputation apart."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.linalg  # noqa: F401  or loading it would count as precomputation

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.common.progress import Progress, counting, silent
from ipdf_core.models.gmm import GMM
from ipdf_core.models.statistics import Statistics
from ipdf_core.paper.costs import UnitCost, unweighted
from ipdf_core.paper.findings import TABLE_2
from ipdf_core.scoring.fusions import Fusion
from ipdf_core.scoring.method import Context
from ipdf_core.scoring.model import AnyModel, Model
from ipdf_core.scoring.operations import Operations
from ipdf_core.scoring.parameters import adjusted
from ipdf_core.scoring.scorer import Scorer, Side, score_matrix
from ipdf_core.scoring.supervectors import Supervectors, adapt
from ipdf_core.scoring.system import OWN, System
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.scoring.trials.run import MAX_BACKGROUND, context_for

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
    # Floating-point additions and multiplications; None where they cannot be counted.
    operations: float | None
    relative_operations: float | None
    utterance_seconds: float  # the mean over the enrolments and tests
    trial_seconds: float
    utterance_operations: float | None
    trial_operations: float | None

    @property
    def published(self) -> float | None:
        """The paper's relative time, if the system is one of its four."""
        return TABLE_2.get(replace(System.parse(self.name), on=None).text())


@dataclass(frozen=True, eq=False)
class TimedTrials:
    """Trials of `enroll[rows]` against `test[columns]`, with the MAP adaptation already done."""

    model: AnyModel
    enroll: Supervectors
    test: Supervectors
    rows: Array
    columns: Array
    source: Representation | None = None  # None where the statistics are synthetic
    frames: Side | None = None  # of the tests

    @property
    def on(self) -> str:
        return self.source.name if self.source else OWN

    def context(self, system: System) -> Context:
        """With a copy of the model, which has no fits yet."""
        if isinstance(system.method, Fusion) or (system.on or OWN) != self.on:
            raise InputError(
                f"{system.text()} cannot be timed with systems on {self.on}. Time one "
                "representation at a time, and a fusion by its terms."
            )
        if self.source:
            context = context_for(self.source, system)
        else:
            model = adjusted(self.model, None, system.nuisance_rank, system.speaker_rank)
            context = Context(model, system.ridge or 0, self.test[:MAX_BACKGROUND])
        return unweighted(replace(context, model=replace(context.model)))

    def sides(self, scorer: Scorer) -> tuple[Side, Side]:
        enroll, test = (Side(len(side), side.__getitem__) for side in (self.enroll, self.test))
        return enroll, self.frames if scorer.needs_frames and self.frames else test

    def scores(self, scorer: Scorer) -> tuple[Array, Array]:
        """The scores, and the seconds (3,) that the enrolments, the tests and the trials took."""
        enroll, test = self.sides(scorer)
        times = [time.perf_counter()]
        left = scorer.all_left(enroll)
        times.append(time.perf_counter())
        right = scorer.all_right(test)
        times.append(time.perf_counter())
        scores = scorer.pairs(left, right, self.rows, self.columns)
        return scores, np.diff([*times, time.perf_counter()])


@dataclass(frozen=True, eq=False)
class _Ready:
    name: str
    scorer: Scorer
    precompute_seconds: float
    count: Operations | None


def time_systems(
    job: TimedTrials,
    systems: Sequence[System] = (),
    strict: bool = False,
    progress: Progress = silent,
) -> list[Timing]:
    """Table 2's systems, and then `systems`, whose normalisation is left out.

    One that cannot be timed on this job is left out too, unless `strict` has it refused.
    They take turns, so that a busy moment falls on all. The first round warms up.
    """
    papers = [System(name, on=job.on) for name in TABLE_2]
    ready = []
    for system in dict.fromkeys([*papers, *(replace(s, norm=None, top=None) for s in systems)]):
        try:
            ready.append(_ready(job, system))
        except InputError:
            if strict or system in papers:
                raise
    seconds = np.empty((REPEATS + 1, len(ready), 3))
    for turn, column in counting([*np.ndindex(seconds.shape[:2])], "Timing", progress):
        seconds[turn, column] = job.scores(ready[column].scorer)[1]

    sides = len(job.enroll), len(job.test)
    sizes = np.array([*sides, len(job.rows)])
    low, middle, high = np.percentile(seconds[1:].sum(axis=2), [0, 50, 100], axis=0).tolist()
    units = (np.median(seconds[1:], axis=0) / sizes).tolist()
    totals = [None if each.count is None else float(sizes @ each.count) for each in ready]
    timings = []
    for i, (each, total) in enumerate(zip(ready, totals, strict=True)):
        count = each.count and UnitCost.of(each.count, *sides)
        taken = UnitCost.of(Operations(*units[i]), *sides)
        timings.append(
            Timing(
                *(each.name, middle[i], low[i], high[i], middle[i] / middle[0]),
                each.precompute_seconds,
                total,
                total and total / (totals[0] or 1),
                taken.utterance,
                taken.trial,
                count.utterance if count else None,
                count.trial if count else None,
            )
        )
    return timings


def _ready(job: TimedTrials, system: System) -> _Ready:
    context = job.context(system)
    started = time.perf_counter()
    scorer = system.method.build(context)
    seconds = time.perf_counter() - started
    enroll, test = job.sides(scorer)
    score_matrix(scorer, enroll[:1], test[:1])  # one that cannot run says so now
    return _Ready(system.text(), scorer, seconds, system.method.operations(context.model))


def time_workspace(
    representation: Representation,
    systems: Sequence[System] = (),
    *,
    strict: bool = False,
    progress: Progress = silent,
) -> list[Timing]:
    """`time_systems` on its trials."""
    return _time_workspace(representation, tuple(systems), strict, progress=progress)


@memoised(8)
def _time_workspace(
    source: Representation, systems: tuple[System, ...], strict: bool, *, progress: Progress
) -> list[Timing]:
    model, trials = source.model_for(System("q/jfa/fa")), source.trials_by()
    tests, columns = np.unique(trials.test_rows, return_inverse=True)
    kept = (trials.model_index < _MOST_UTTERANCES) & (columns < _MOST_UTTERANCES)
    enrolments, tests = np.concatenate(trials.models)[:_MOST_UTTERANCES], tests[:_MOST_UTTERANCES]
    enroll, test = (source.supervectors(model, rows) for rows in (enrolments, tests))
    frames = Side(len(tests), lambda part: source.kept_frames(tests[part]))
    job = TimedTrials(model, enroll, test, trials.model_index[kept], columns[kept], source, frames)
    return time_systems(job, systems, strict, progress)


def time_paper_size(
    systems: Sequence[System] = (), *, strict: bool = False, progress: Progress = silent
) -> list[Timing]:
    """`time_systems` on synthetic statistics of the paper's size."""
    progress("Making synthetic statistics", 0, 1)
    job = paper_size_job()
    progress("Making synthetic statistics", 1, 1)
    return time_systems(job, systems, strict, progress)


def paper_size_job() -> TimedTrials:
    """The trials are drawn at random, so that no system can gain from blocks of them."""
    rng = np.random.default_rng(0)
    model = random_model(rng)
    ones = np.ones(model.shape)  # a learnt diagonal costs the same whatever its values
    model = replace(model, gaussian_diagonal=ones, fisher_diagonal=ones)
    enroll, test = (
        adapt(model.ubm, random_statistics(rng, model.ubm, PAPER_UTTERANCES), model.relevance)
        for _ in range(2)
    )
    pairs = np.sort(rng.choice(PAPER_UTTERANCES**2, PAPER_TRIALS, replace=False))
    rows, columns = np.divmod(pairs, PAPER_UTTERANCES)
    return TimedTrials(model, enroll, test, rows, columns)
