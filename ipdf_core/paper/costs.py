"""What a system costs as the paper counts it: compensation and inner product, and nothing else.

Normalisation and precomputation are left out. Each utterance is mapped once, and each trial is one
product, so a list costs `utterances * cost.utterance + trials * cost.trial`.
"""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.common.parallel import alone
from ipdf_core.frontend.synthetic import synthetic_voice
from ipdf_core.scoring.method import Context, Method
from ipdf_core.scoring.operations import total
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.lists import TrialList
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.scoring.trials.run import context_for
from ipdf_core.scoring.trials.splits import evenly
from ipdf_core.workspace.workspace import Workspace

_UTTERANCES = 32  # in a sample
_SQUARE = 128  # rows on each side of a timed product; a smaller one is slower for each trial
_LEAST_SECONDS = 0.02  # of each measurement


@dataclass(frozen=True)
class UnitCost:
    utterance: float  # the mean over a list's enrolments and tests, which may differ in cost
    trial: float

    @classmethod
    def of(cls, each: Iterable[float], enrolments: int, tests: int) -> "UnitCost":
        """From the costs of an enrolment, a test and a trial."""
        enroll, test, trial = each
        return cls((enrolments * enroll + tests * test) / (enrolments + tests), trial)


def operations(
    workspace: Workspace, system: System | str, enroll_by: str = "id"
) -> UnitCost | None:
    """Floating-point operations, from shapes alone. None where they cannot be counted."""
    count = total(
        part.method.operations(workspace.representation(part.on).model_for(part))
        for part in workspace.parts(workspace.system(system))
    )
    return count and UnitCost.of(count, *_sides(workspace.trials(enroll_by)))


def seconds(workspace: Workspace, system: System | str, enroll_by: str = "id") -> UnitCost:
    """On one core, by the processor's time, so that other work hardly disturbs it.

    Trials are timed as one matrix product. A sparse list costs more for each.
    """
    times = (
        _measured(workspace.representation(part.on), replace(part, norm=None, top=None))
        for part in workspace.parts(workspace.system(system))
    )
    return UnitCost.of(map(sum, zip(*times, strict=True)), *_sides(workspace.trials(enroll_by)))


def size_of(trials: TrialList) -> tuple[int, int]:
    """How many utterances are mapped, and how many products are taken."""
    return sum(_sides(trials)), len(trials.test_rows)


def extraction_seconds(representation: Representation) -> float | None:
    """The processor's time to turn a second of a synthetic voice into statistics or a vector.

    None where the data was imported, or the extractor is absent or cannot use that signal.
    """
    work = partial(representation.extract, voice := synthetic_voice())
    try:  # a network has threads of its own, which only the process's clock sees
        return _cpu_seconds(work, time.process_time) / voice.seconds
    except InputError:
        return None


def unweighted(context: Context) -> Context:
    """A sum costs the same whatever its weights, and learning them is slow."""

    def equal(terms: Iterable[Method]) -> Array:
        return np.array([1.0 for _ in terms])

    return replace(context, weights=equal)


def _sides(trials: TrialList) -> tuple[int, int]:
    return len(trials.models), int(np.count_nonzero(np.bincount(trials.test_rows)))


@memoised()
def _measured(representation: Representation, system: System) -> tuple[float, float, float]:
    """The seconds of an enrolment, a test and a trial."""
    context = unweighted(context_for(representation, system))
    scorer = system.method.build(context)
    rows = evenly(np.arange(len(representation.data)), _UTTERANCES)
    enroll = context.model.supervectors(representation.data[rows])
    test = representation.kept_frames(rows) if scorer.needs_frames else enroll
    sides = partial(scorer.left, enroll), partial(scorer.right, test)
    left, right = (side()[np.arange(_SQUARE) % len(rows)] for side in sides)
    right = right[:2] if scorer.needs_frames else right  # each of these is many rows already
    return (
        _cpu_seconds(sides[0]) / len(rows),
        _cpu_seconds(sides[1]) / len(rows),
        _cpu_seconds(partial(scorer.product, left, right)) / (len(left) * len(right)),
    )


def _cpu_seconds(
    work: Callable[[], object], clock: Callable[[], float] = time.thread_time
) -> float:
    """The mean of a few calls on one core, after one that warms up."""

    def repeated(_: None) -> float:
        work()
        started, calls = clock(), 0
        while not calls or clock() - started < _LEAST_SECONDS:
            work()
            calls += 1
        return (clock() - started) / calls

    with ThreadPoolExecutor(1) as pool:  # `alone` confines its thread to one core for good
        return pool.submit(alone, repeated, None).result()
