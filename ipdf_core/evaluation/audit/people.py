"""Checks of who makes the errors: a few speakers, or a group."""

from collections.abc import Iterator

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.wording import counted
from ipdf_core.evaluation.audit import evidence
from ipdf_core.evaluation.audit.benchmark import MATERIAL, Benchmark
from ipdf_core.evaluation.audit.findings import Finding, listed, log_factor
from ipdf_core.evaluation.gaps import RATES, gap_interval, rate_of
from ipdf_core.evaluation.thresholds import at_equal_error

_FEW = 10  # speakers, and no more than one in ten
_FEWEST_ERRORS = 10
_DOMINANT = 0.6  # of the EER: a speaker who brings this much is told of, outlier or not
_FAR_WORSE = 1.5  # times the error rate of the others
_GROUPS_ALPHA = 0.02  # more than other tests get, since the rates must also be far apart


def few_speakers(bench: Benchmark) -> Iterator[Finding]:
    """Speakers whose scores lie outside the spread of the rest, or one who brings most errors."""
    shares = evidence.by_speaker(bench.wrong * bench.share, *bench.sides)
    outliers = sorted(_outlying_speakers(bench), key=lambda number: -shares[number])
    for numbers, least in ((outliers, MATERIAL), ([int(shares.argmax())], _DOMINANT)):
        theirs = bench.involving(numbers)
        if np.sum(bench.wrong & theirs) < _FEWEST_ERRORS:
            continue
        names = [bench.speaker_name(number) for number in numbers]
        misses, false_alarms = (
            f"{np.sum(bench.wrong & rows & theirs):,} of the {np.sum(bench.wrong & rows):,}"
            for rows in (bench.target, ~bench.target)
        )
        finding = bench.finding(
            f"The errors rest on {counted(len(names), bench.speaker_noun)} of "
            f"{len(bench.speakers.names):,} ({listed(names)}), whose trials hold {misses} misses "
            f"and {false_alarms} false alarms.",
            theirs,
            names,
        )
        if finding.without is not None and finding.without <= (1 - least) * finding.value:
            yield finding
            return


def worse_groups(bench: Benchmark) -> Iterator[Finding]:
    """For each condition and kind of error, the groups that fare far worse at one threshold."""
    conditions, _ = bench.groups(), bench.speakers  # only speakers are independent evidence
    for title, groups in conditions.items():
        # Each group has a test for each kind of error, and only one end of an interval counts.
        alpha = _GROUPS_ALPHA / len(conditions) / max(len(groups), 1)
        known = np.any(list(groups.values()), axis=0)
        worse = [
            (*rates, value, errors)
            for errors, key in (("miss", "p_miss"), ("false-alarm", "p_fa"))
            for value, inside in groups.items()
            if (rates := _worse_rates(bench, inside, known & ~inside, key, alpha))
        ]
        if worse:
            worse.sort(key=lambda entry: -log_factor(entry[0], entry[1]))
            own, others, value, errors = worse[0]
            values = list(dict.fromkeys(entry[2] for entry in worse))
            yield bench.finding(
                f"Trials with {title} = {value} fare far worse: at the whole list's EER threshold, "
                f"their {errors} rate is {own:.2%}, against {others:.2%} for the rest.",
                groups[value],
                [f"{title} = {name}" for name in values],
                f"The same holds for {listed(values[1:])}." if values[1:] else "",
            )


def _outlying_speakers(bench: Benchmark) -> set[int]:
    """Those with outlying low target scores, or outlying high non-target scores."""
    first, second = bench.sides
    other = ~bench.target & (first != second)
    # Scores, signed so that higher is worse, and whose they are. A non-target is both speakers'.
    targets = -bench.score[bench.target], first[bench.target]
    both = np.append(bench.score[~bench.target], bench.score[other])
    nontargets = both, np.append(first[~bench.target], second[other])
    found: set[int] = set()
    for scores, owner in (targets, nontargets):
        owners, means = evidence.standardised_means(scores, owner)
        found.update(owners[evidence.high_outliers(means, np.clip(len(owners) // 10, 1, _FEW))])
    return found


def _worse_rates(
    bench: Benchmark, inside: Array, outside: Array, key: str, alpha: float
) -> tuple[float, float] | None:
    """The error rates inside a group and outside it, if the first is far and clearly worse."""
    counted = (bench.target == RATES[key][0]) & (bench.share > 0)
    parts = [inside & counted, outside & counted]
    if not parts[1].any() or bench.wrong[parts[0]].sum() < _FEWEST_ERRORS:
        return None
    own, others = (np.average(bench.wrong[part], weights=bench.share[part]) for part in parts)
    if own < _FAR_WORSE * others:
        return None
    threshold = at_equal_error(bench.result.curve).threshold
    first, second = (rate_of(bench.result, part, key, threshold) for part in parts)
    ends = first and second and gap_interval(first, second, alpha)
    return (own, others) if ends and ends[0] > 0 else None
