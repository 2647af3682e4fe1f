"""Checks of the key, where every system contradicts it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri, pdtrc

from ipdf_core.common.arrays import Array
from ipdf_core.common.memo import memoised
from ipdf_core.common.wording import counted
from ipdf_core.evaluation.audit import evidence
from ipdf_core.evaluation.audit.benchmark import Benchmark, Systems, errors_of
from ipdf_core.evaluation.audit.evidence import ALPHA
from ipdf_core.evaluation.audit.findings import Finding, Lacking, listed

_FEWEST_TRIALS = 3
_MOST_PAIRS = 50
_TAIL = np.array([0.25, 0.05])  # the shares of a class through which its tail is drawn


def wrong_labels(bench: Benchmark) -> Iterator[Finding]:
    """More trials that score like the other class than the tail of their own explains."""
    bench = bench.shared
    _ = bench.recordings  # a trial that cannot be named cannot be listened to
    suspect = _suspects(bench.systems)
    if not suspect.any():
        return
    rows = np.flatnonzero(suspect)
    names = bench.trial_names(rows[np.argsort(-bench.hardness[rows], kind="stable")])
    counts = {"target": bench.target[rows].sum(), "non-target": (~bench.target[rows]).sum()}
    trials = listed([counted(count, noun) for noun, count in counts.items() if count])
    owner = _one_owner(bench, suspect)
    yield bench.finding(
        f"{trials} {'are probably' if bench.rivals and not owner else 'may be'} labelled wrongly, "
        f"such as {names[0]}: {_witnesses(bench)} them like typical trials of the other class.",
        suspect,
        names,
        owner or _caution(bench),
    )


def same_person(bench: Benchmark) -> Iterator[Finding]:
    """Two speakers whose trials with each other score like those of each with itself."""
    bench = bench.shared
    between, names = _same_people(bench.systems)
    if names:
        yield bench.finding(
            f"{'Probably' if bench.rivals else 'Perhaps'} one person has two ids, in "
            f"{counted(len(names), 'case')} ({listed(names)}): {_witnesses(bench)} the "
            "non-targets between them like targets.",
            between,
            names,
            _caution(bench),
        )


@memoised()
def _suspects(systems: Systems) -> Array:
    """The trials whose labels may be wrong, (n,)."""
    score, target = _consensus(systems), systems[0].table["target"].to_numpy()
    agreed = np.all([errors_of(system) for system in systems], axis=0)
    suspect = np.zeros(len(score), bool)
    for own, toward in ((target, -score), (~target, score)):
        typical = np.median(toward[~own])
        beyond = own & agreed & (toward >= typical)
        count = beyond.sum()
        expected = _expected_beyond(toward[own], typical)
        if count >= max(_FEWEST_TRIALS, 2 * expected) and pdtrc(count - 1, expected) < ALPHA:
            suspect |= beyond
    return suspect


@memoised()
def _same_people(systems: Systems) -> tuple[Array, list[str]]:
    """The trials between two ids of one person, (n,), and each such pair."""
    bench = Benchmark(systems[0], systems)
    first, second = bench.sides
    if bench.speakers.test is None:
        raise Lacking("the speakers of both sides")
    size = len(bench.speakers.names)
    pair = np.minimum(first, second) * size + np.maximum(first, second)
    rows = ~bench.target & (first != second)
    if not rows.any():
        return rows, []
    score = _consensus(systems)[rows]
    for side in (first, second):  # less what each of the two speakers scores against everyone
        score = score - pd.Series(score).groupby(side[rows]).transform("median").to_numpy()
    pairs, unusual = evidence.standardised_means(score, pair[rows])
    found = [
        code
        for code in pairs[evidence.high_outliers(unusual, _MOST_PAIRS)]
        if _like_targets(bench, pair == code, divmod(code, size))
    ]
    names = [" = ".join(map(bench.speaker_name, divmod(code, size))) for code in found]
    return np.isin(pair, found), names


def _consensus(systems: Systems) -> Array:
    """The systems' mean score, each in units of the gap between its classes' medians, (n,)."""
    total = np.zeros(len(systems[0].table))
    for system in systems:
        low, high = np.median(system.curve.nontargets), np.median(system.curve.targets)
        if high > low:
            total += np.clip((system.table["score"].to_numpy() - low) / (high - low), -3, 4)
    return total / len(systems)


def _expected_beyond(scores: Array, edge: float) -> float:
    """How many scores would reach `edge`, were their tail between a normal and an exponential."""
    near, far = np.quantile(scores, 1 - _TAIL)
    if not near < far < edge:
        return float(len(scores))
    steps = (edge - far) / (far - near)
    exponential = _TAIL[1] * (_TAIL[1] / _TAIL[0]) ** steps
    normal = ndtr(ndtri(_TAIL[1]) + steps * np.diff(ndtri(_TAIL))[0])
    return float(len(scores) * np.sqrt(exponential * normal))


def _one_owner(bench: Benchmark, suspect: Array) -> str:
    """Stray labels fall on anyone. Where one speaker has many, there are other causes."""
    counts = evidence.by_speaker(suspect, *bench.sides)
    if counts.max() < max(suspect.sum() / 3, _FEWEST_TRIALS):
        return ""
    return (
        f"{counts.max():,.0f} of them involve {bench.speaker_name(int(counts.argmax()))}, whose id "
        "may cover two people, or one whose voice or channel changed."
    )


def _like_targets(bench: Benchmark, between: Array, speakers: tuple[int, int]) -> bool:
    """Whether every system accepts most of these trials, and near the two speakers' own."""
    own = bench.target & bench.involving(speakers)
    own = own if own.any() else bench.target
    return between.sum() >= _FEWEST_TRIALS and all(
        errors_of(system)[between].mean() > 0.5
        and system.table["score"][between].median() >= system.table["score"][own].quantile(0.1)
        for system in bench.systems
    )


def _witnesses(bench: Benchmark) -> str:
    if not bench.rivals:
        return f"{bench.result.name} scores"
    return "both systems score" if len(bench.rivals) == 1 else "all the systems score"


def _caution(bench: Benchmark) -> str:
    if bench.rivals:
        return "Listen before you change the key, since systems can fail together."
    return "One system cannot tell a wrong key from its own failure, so listen or add another."
