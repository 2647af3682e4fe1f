"""Every check of a benchmark. A new one is a function and a line here."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from ipdf_core.evaluation.audit import design, labels, people, ranking
from ipdf_core.evaluation.audit.benchmark import Benchmark, Systems
from ipdf_core.evaluation.audit.findings import Audit, Finding, Lacking
from ipdf_core.evaluation.costs import DEFAULT_COST, Cost, as_cost
from ipdf_core.evaluation.intervals import ranked
from ipdf_core.evaluation.trials import LeftOut, ScoredTrials


@dataclass(frozen=True)
class Check:
    title: str
    find: Callable[[Benchmark], Iterable[Finding]]  # raises `Lacking` where it cannot tell
    for_countermeasures: bool = True  # whose trials are single recordings, not pairs of voices


_OF_A_SYSTEM = {
    "few_speakers": Check("errors from a few speakers", people.few_speakers),
    "worse_group": Check("groups that fare worse", people.worse_groups),
    "easy_targets": Check("targets from one session", design.easy_targets, False),
    "across_sex": Check("non-targets across sex", design.across_sex, False),
    "easy_nontargets": Check("non-targets across other conditions", design.easy_nontargets, False),
    "few_errors": Check("too few errors for the cost", design.few_errors),
    "missing_scores": Check("trials without a score", design.missing_scores),
    "leakage": Check("leakage from training", design.leakage),
    "wrong_labels": Check("wrong labels", labels.wrong_labels),
    "same_person": Check("one person under two ids", labels.same_person, False),
    "repeated_trials": Check("repeated trials", design.repeated_trials),
    "mirrored_trials": Check("mirrored trials", design.mirrored_trials, False),
    "self_trials": Check("self trials", design.self_trials, False),
}
_OF_THE_RANKING = {
    "undecided": Check("an undecided comparison", ranking.undecided),
    "ranking_by_cost": Check("ranking by cost", ranking.ranking_by_cost),
    "ranking_by_group": Check("ranking by group", ranking.ranking_by_group),
    "ranking_by_speaker": Check("ranking by one speaker", ranking.ranking_by_speaker),
}
CHECKS = _OF_A_SYSTEM | _OF_THE_RANKING


def audit(
    results: Sequence[ScoredTrials],
    costs: Sequence[Cost | str] = (DEFAULT_COST,),
    *,
    subject: ScoredTrials | None = None,
    trained_on: Collection[str] | None = None,
    with_ranking: bool = True,
) -> Audit:
    """Run every check on `subject`, by default the one of `results` with the lowest EER.

    The other systems are second opinions on the key, and rivals in the ranking.
    """
    subject = subject or ranked(results)[0]
    systems = results if isinstance(results, Systems) else Systems(results)
    bench = Benchmark(subject, systems, [as_cost(cost) for cost in costs], trained_on)
    findings, checked, unchecked = [], [], {}
    for kind, check in (CHECKS if with_ranking else _OF_A_SYSTEM).items():
        if subject.countermeasure and not check.for_countermeasures:
            continue
        found = _left_out(subject, kind)
        try:
            for finding in check.find(bench):  # what it finds before it lacks something stands
                found.append(finding)
            checked.append(check.title)
        except Lacking as lack:
            unchecked[check.title] = str(lack)
        findings += [replace(finding, kind=kind) for finding in found]
    findings.sort(key=lambda finding: -finding.importance)
    return Audit(subject.name, tuple(findings), tuple(checked), unchecked)


def _left_out(result: ScoredTrials, kind: str) -> list[Finding]:
    """Trials that never reached the audit. The EER is already that without them."""
    name, eer = result.name, result.curve.eer
    return [
        Finding(f"{w} The EER of {name}, {eer:.2%}, is without them.", name, eer, trials=w.trials)
        for w in result.warnings
        if isinstance(w, LeftOut) and w.kind == kind
    ]
