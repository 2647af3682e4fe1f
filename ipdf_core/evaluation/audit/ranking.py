"""Checks of which system comes first, by EER."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ipdf_core.evaluation.audit import evidence
from ipdf_core.evaluation.audit.benchmark import Benchmark, Systems, eer_of, errors_of
from ipdf_core.evaluation.audit.findings import Finding, Lacking, listed
from ipdf_core.evaluation.costs import PRESETS
from ipdf_core.evaluation.intervals import FEWEST_UNITS, PairedTest, paired_test, ranked
from ipdf_core.evaluation.partitions import as_planned
from ipdf_core.evaluation.trials import ScoredTrials

_NEW_WINNER = math.log(2)  # as important as a rate that doubles
_Z, _Z_POWER = 1.96, 0.84  # of a 95% interval, and of an 80% chance to clear it
_HOPELESS = 100  # times the speakers at hand
_OTHER_COSTS = ("sre06", "sre10", "voxceleb", "voxsrc")


def ranking_by_cost(bench: Benchmark) -> Iterator[Finding]:
    """A cost, chosen or usual, at which another system is clearly better."""
    systems = _contest(bench).systems
    for cost in dict.fromkeys([*bench.costs, *(PRESETS[name] for name in _OTHER_COSTS)]):
        planned = [as_planned(system, cost) for system in systems]
        dcfs = [system.curve.min_dcf(cost) for system in planned]
        place = int(np.argmin(dcfs))
        best, rival = systems[0], systems[place]
        if place and paired_test(planned[place], planned[0], cost).winner == rival.name:
            yield _upset(
                best,
                f"The ranking changes with the cost. {best.name} has the lowest EER "
                f"({best.curve.eer:.2%} against {rival.curve.eer:.2%}), but {rival.name} has a "
                f"clearly lower minDCF ({dcfs[place]:.3f} against {dcfs[0]:.3f}) at {cost}.",
                ids=(rival.name,),
            )
            return


def ranking_by_group(bench: Benchmark) -> Iterator[Finding]:
    """For each condition, the groups in which another system is clearly better."""
    bench = _contest(bench)
    best, conditions = bench.result, bench.groups()
    bar = evidence.critical(len(bench.rivals) * sum(map(len, conditions.values())))
    for title, groups in conditions.items():
        upsets = {}
        for value, inside in groups.items():
            if len(np.unique(bench.target[inside & (bench.share > 0)])) == 2:
                parts = [system.where(inside) for system in bench.systems]
                rival = ranked(parts)[0]
                if rival is not parts[0] and _clear(paired_test(rival, parts[0]), bar):
                    upsets[value] = rival, parts[0]
        if upsets:
            value, *rest = upsets
            rival, part = upsets[value]
            more = f" It also loses where {title} is {listed(rest)}." if rest else ""
            yield _upset(
                best,
                f"The ranking changes with the group. {best.name} has the lowest EER overall, but "
                f"where {title} = {value}, {rival.name} is clearly better: {rival.curve.eer:.2%} "
                f"against {part.curve.eer:.2%}.{more}",
                without=eer_of(best, ~groups[value]),
                trials=len(part.table),
                ids=tuple(f"{title} = {name}" for name in upsets),
            )


def ranking_by_speaker(bench: Benchmark) -> Iterator[Finding]:
    """One speaker without whom the runner-up would come first."""
    bench = _contest(bench)
    best, rival = bench.systems[:2]
    lead = evidence.by_speaker((errors_of(rival) * 1.0 - bench.wrong) * bench.share, *bench.sides)
    for number in np.argsort(-lead)[:3]:  # errors at a fixed threshold only estimate the effect
        theirs = bench.involving([number])
        own, other = eer_of(best, ~theirs), eer_of(rival, ~theirs)
        if own is not None and other is not None and other < own:
            name = bench.speaker_name(number)
            yield _upset(
                best,
                f"The ranking rests on one {bench.speaker_noun}. {best.name} leads {rival.name} "
                f"by an EER of {best.curve.eer:.2%} to {rival.curve.eer:.2%}, but without {name} "
                f"it trails, by {own:.2%} to {other:.2%}.",
                without=own,
                trials=int(theirs.sum()),
                ids=(name,),
            )
            return


def undecided(bench: Benchmark) -> Iterator[Finding]:
    """The two best cannot be told apart. A lead's error shrinks as the root of the speakers."""
    bench = _contest(bench)
    best, rival = bench.systems[:2]
    speakers, test = len(bench.speakers.names), paired_test(best, rival)
    if test.winner is not None:
        return
    times = ((_Z + _Z_POWER) * _standard_error(test) / (abs(test.difference) or 1e-100)) ** 2
    noun = f"{bench.speaker_noun}s"
    if speakers < FEWEST_UNITS:
        need = f"A test needs at least {FEWEST_UNITS} {noun}."
    elif times > _HOPELESS or not test.difference:
        need = f"Even {_HOPELESS} times as many {noun} would hardly settle so small a lead."
    else:
        enough = float(f"{max(times * speakers, speakers + 1):.2g}")
        need = f"If the lead is real, about {enough:,.0f} {noun} would show it four times in five."
    yield _upset(
        best,
        f"These {speakers:,} {noun} cannot tell {best.name} from {rival.name}, whose EERs are "
        f"{best.curve.eer:.2%} and {rival.curve.eer:.2%}. {need}",
        ids=(rival.name,),
    )


def _contest(bench: Benchmark) -> Benchmark:
    """The systems on their common trials, with the lowest EER first."""
    bench = bench.shared
    if not bench.rivals:
        raise Lacking("a second system on the same trials")
    order = Systems(ranked([bench.result, *bench.rivals]))
    same = order == bench.systems and order[0] is bench.result
    return bench if same else replace(bench, result=order[0], systems=order)


def _upset(best: ScoredTrials, sentence: str, **details: Any) -> Finding:
    return Finding(sentence, best.name, best.curve.eer, importance=_NEW_WINNER, **details)


def _standard_error(test: PairedTest) -> float:
    return (test.interval[1] - test.interval[0]) / (2 * _Z)


def _clear(test: PairedTest, bar: float) -> bool:
    return test.winner is not None and abs(test.difference) > bar * _standard_error(test)
