"""Checks of how the trials were chosen: too easy, too few, left out, or known from training."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.memo import memoised
from ipdf_core.common.wording import agreeing, counted
from ipdf_core.evaluation.audit import evidence
from ipdf_core.evaluation.audit.benchmark import Benchmark, eer_of
from ipdf_core.evaluation.audit.findings import Finding, Lacking, listed, log_factor
from ipdf_core.evaluation.cautions import missing_warning, worst_eer
from ipdf_core.evaluation.conditions import MIXED
from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.curve import Curve
from ipdf_core.evaluation.partitions import as_planned
from ipdf_core.evaluation.speakers import trials_naming
from ipdf_core.evaluation.thresholds import ENOUGH_ERRORS, at_least_cost

_SESSION_TITLES = ("session", "video", "chapter")
_SEX_TITLES = ("sex", "gender")
_FLATTERED = 1.1  # times the EER that matched trials must have, for a column to be named
_COLUMNS_ALPHA = 0.02  # more than other tests get, since the EER must also move that far
_UNKNOWN = ("", "unknown")
_STRAY = 0.01  # share of non-targets within a supposed session; past it, the ids mean another thing


def easy_targets(bench: Benchmark) -> Iterator[Finding]:
    """Targets within one session, where they score higher than the other targets."""
    same = _same_session(bench) & bench.target
    inside, (first, second) = same[bench.target], (side[bench.target] for side in bench.sides)
    ease = -bench.hardness[bench.target]
    if inside.all() or evidence.contrast(ease, inside, first, second) > evidence.critical():
        yield bench.finding(
            f"{inside.mean():.1%} of the targets ({same.sum():,}) have both sides from one session "
            "or video, so the channel gives the answer away.",
            same,
            bench.trial_names(np.flatnonzero(same)[:1]),
        )


def across_sex(bench: Benchmark) -> Iterator[Finding]:
    """Non-targets between a woman and a man."""
    sex = bench.condition(*_SEX_TITLES)
    if sex is None:
        raise Lacking("a sex or gender column")
    across = (sex == MIXED).to_numpy() & ~bench.target
    if across.any():
        yield bench.finding(
            f"{across[~bench.target].mean():.1%} of the non-targets ({across.sum():,}) pair "
            "speakers of different sexes, who are usually easy to tell apart.",
            across,
        )


def easy_nontargets(bench: Benchmark) -> Iterator[Finding]:
    """Any other condition in which the sides of non-targets differ, where that makes them easy."""
    titles = dict(zip(bench.columns, bench.groups(), strict=True))
    others = ~bench.target
    first, second = (side[others] for side in bench.sides)
    for name, column in bench.columns.items():
        across = (column == MIXED).to_numpy()
        if name.lower() in _SEX_TITLES or not 0 < (share := across[others].mean()) < 1:
            continue
        if (eer_of(bench.result, ~across) or 0) <= _FLATTERED * bench.result.curve.eer:
            continue
        ease = evidence.contrast(-bench.hardness[others], across[others], first, second)
        if ease > evidence.critical(len(titles), _COLUMNS_ALPHA):
            differ = name if name == titles[name] else f"their bins of {titles[name]}"
            yield bench.finding(
                f"{share:.1%} of the non-targets ({across[others].sum():,}) have sides that differ "
                f"in {differ}, which makes them easier than the rest.",
                across,
                [titles[name]],
                f"To leave them out, match the trials on {name}.",
            )


def few_errors(bench: Benchmark) -> Iterator[Finding]:
    """Costs whose best threshold leaves too few errors of one kind for a steady value."""
    for cost in bench.costs:
        curve, name = as_planned(bench.result, cost).curve, bench.result.name
        point = min(at_least_cost(curve, cost), key=lambda at: min(at.misses, at.false_alarms))
        fewest = min(point.misses, point.false_alarms)
        if fewest >= ENOUGH_ERRORS:
            continue
        value, steady = curve.min_dcf(cost), _steady_dcf(curve, cost)
        remedy = "Use more trials, or a cost with a less extreme prior."
        if steady is not None:
            remedy = f"At the best threshold that has so many of each, the cost is {steady:.3f}."
        yield Finding(
            f"The minDCF of {name}, {value:.3f} at {cost}, rests on "
            f"{counted(point.false_alarms, 'false alarm')} and {point.misses:,} "
            f"{'miss' if point.misses == 1 else 'misses'}. A rate needs {ENOUGH_ERRORS} errors to "
            f"be known within a third. {remedy}",
            name,
            value,
            steady,
            "min_dcf",
            importance=math.log1p(1 / math.sqrt(fewest + 1)),  # a count's relative error
        )


def missing_scores(bench: Benchmark) -> Iterator[Finding]:
    """Trials of the key that the system left out. Only the worst case is known without them."""
    result = bench.result
    if sentence := missing_warning(result):
        eer = result.curve.eer
        importance = log_factor(eer, worst_eer(result))
        yield Finding(sentence, result.name, eer, trials=result.missing, importance=importance)


def leakage(bench: Benchmark) -> Iterator[Finding]:
    """Trials with a speaker or a recording that the system was trained on."""
    result = bench.result
    if result.leaks:  # noticed as it was scored
        sentence = f"{result.name}: {' '.join(result.leaks)}"
        yield Finding(sentence, result.name, result.curve.eer, importance=math.log(2))
    if bench.trained_on is None:
        if result.leaks:
            return
        raise Lacking("the ids of the training speakers")
    leaked, names = trials_naming(bench.table, bench.trained_on)
    if names:
        yield bench.finding(
            f"{leaked.mean():.1%} of the trials ({leaked.sum():,}) have a speaker or recording "
            f"that was also used in training: {listed(names)}.",
            leaked,
            names,
        )
    elif "enroll_speaker" not in bench.table:  # other recordings may still be of those people
        raise Lacking("the speakers of the trials")


def _same_session(bench: Benchmark) -> Array:
    """From a session column, or else from ids such as speaker/session/take, (n,)."""
    column = bench.condition(*_SESSION_TITLES)
    if column is not None and (column == MIXED).any():
        return (column.notna() & ~column.isin([MIXED, *_UNKNOWN])).to_numpy()
    first, second, names = bench.recordings
    for mark in (mark for mark in "/-_" if (names.str.count(mark) >= 2).all()):
        stem = pd.factorize(names.str.replace(f"{mark}[^{mark}]*$", "", regex=True))[0]
        same = stem[first] == stem[second]  # the sides agree up to the last mark
        # A stem that every target shares is the speaker's name, and says nothing of sessions.
        if not same[bench.target].all() and same[~bench.target].mean() <= _STRAY:
            return same
    raise Lacking("a session column, or ids such as speaker/session/take")


def _steady_dcf(curve: Curve, cost: Cost) -> float | None:
    """The least cost among the thresholds that leave enough errors of each kind."""
    thresholds = np.union1d(curve.thresholds, curve.nontargets[-ENOUGH_ERRORS:][:1])
    thresholds = thresholds[np.minimum(*curve.errors_at(thresholds)) >= ENOUGH_ERRORS]
    return float(cost.least(*curve.rates_at(thresholds))) if len(thresholds) else None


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
