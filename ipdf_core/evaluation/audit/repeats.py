"""Checks for trials that are no new evidence."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.memo import memoised
from ipdf_core.common.wording import agreeing, counted
from ipdf_core.evaluation.audit.benchmark import Benchmark
from ipdf_core.evaluation.audit.findings import Finding, Lacking


def repeated_trials(bench: Benchmark) -> Iterator[Finding]:
    """The same enrolment and test, listed again."""
    first, second, names = _recordings(bench)
    trials = pd.DataFrame({"ids": first * len(names) + second})
    if "side" in bench.table:  # the two channels of one file are different tests
        trials["side"] = bench.table["side"]
    yield from _finding(bench, trials.duplicated().to_numpy(), "a second listing of an earlier one")


def mirrored_trials(bench: Benchmark) -> Iterator[Finding]:
    """B against A, where A against B is listed too."""
    first, second, names = _one_set_of_recordings(bench)
    forward, backward = first * len(names) + second, second * len(names) + first
    mirrored = (first > second) & pd.Index(backward).isin(forward)
    yield from _finding(bench, mirrored, "another trial with its two sides swapped")


def self_trials(bench: Benchmark) -> Iterator[Finding]:
    """A recording against itself."""
    first, second, _ = _one_set_of_recordings(bench)
    yield from _finding(bench, first == second, "a recording compared with itself")


@memoised()
def _recordings(bench: Benchmark) -> tuple[Array, Array, pd.Index]:
    """Some lists name only speakers, so that one pair of ids has many different scores."""
    first, second, names = bench.recordings
    trials = pd.DataFrame({"ids": first * len(names) + second, "score": bench.score})
    again = trials[trials["ids"].duplicated(keep=False)].drop_duplicates()
    if again["ids"].duplicated().sum() > len(trials) / 2 or (first == second)[bench.target].all():
        raise Lacking("ids that tell recordings apart")
    return first, second, names


def _one_set_of_recordings(bench: Benchmark) -> tuple[Array, Array, pd.Index]:
    """Model 7 is not test 7 if the key and the scores agree that most such pairs are two people."""
    first, second, names = _recordings(bench)
    strangers = (~bench.target & ~bench.wrong)[first == second]
    if strangers.sum() > max(len(strangers) / 2, 1):
        raise Lacking("ids that mean the same on both sides")
    return first, second, names


def _finding(bench: Benchmark, defect: Array, what: str) -> Iterator[Finding]:
    if defect.any():
        names = bench.trial_names(np.flatnonzero(defect)[:100])
        trials, verb = counted(defect.sum(), "trial"), agreeing(len(names), "is", "are each")
        yield bench.finding(f"{trials}, such as {names[0]}, {verb} {what}.", defect, names)
