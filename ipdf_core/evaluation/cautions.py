"""What a reader should know before trusting a table of error rates."""

from collections.abc import Sequence

import numpy as np

from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.wording import agreeing, counted
from ipdf_core.evaluation.curve import INFINITE, Curve
from ipdf_core.evaluation.trials import ScoredTrials, weights_in

_FEWEST = 10  # trials of a class; among fewer, a tie or a clean sweep needs no explaining
_SATURATED = 0.2  # the share of a class that has the one most extreme score


def cautions_on(result: ScoredTrials) -> list[str]:
    """Whatever is odd about one system's scores."""
    checks = (missing_warning, _errorless, _saturated, _wrongly_certain)
    return [*reversal_warnings([result]), *filter(None, (check(result) for check in checks))]


def reversal_warnings(results: Sequence[ScoredTrials]) -> list[str]:
    return [
        f"{result.name} has an EER of {result.curve.eer:.1%}, worse than chance, so its scores "
        "look reversed. If they are distances, declare that lower is better, on the Data page or "
        "with --lower-is-better; if you did, they are not."
        for result in results
        if looks_reversed(result.curve)
    ]


def looks_reversed(curve: Curve) -> bool:
    """Whether the EER is further above 50% than a useless system's would be by chance."""
    chance = 0.5 / np.sqrt(min(len(curve.targets), len(curve.nontargets)))
    return curve.eer > 0.5 + np.clip(2 * chance, 0.02, 0.15)


def missing_note(results: Sequence[ScoredTrials]) -> str:
    """The counts that must stand beside any measure of these systems; empty if there are none."""
    counts = [f"{result.missing:,} of {result.name}" for result in results if result.missing]
    return f"Trials left out for want of a score: {'; '.join(counts)}." if counts else ""


def refuse_missing(result: ScoredTrials) -> None:
    if result.unscored is not None:
        first = result.unscored.filter(["enroll", "test"]).iloc[0]
        example = f", such as {' '.join(map(repr, first))}" if len(first) else ""
        raise InputError(
            f"{result.name}: {counted(result.missing, 'trial')} "
            f"{agreeing(result.missing, 'has', 'have')} no score{example}.",
            Remedy("Score them, or leave out --strict to go on without them.", "Score them."),
        )


def worst_eer(result: ScoredTrials) -> float:
    """With every trial that has no score counted as an error."""
    if result.unscored is None:
        return result.curve.eer
    tables = (result.table, result.unscored)
    target = np.concatenate([table["target"] for table in tables])
    lost = result.unscored["target"].to_numpy()
    scores = np.append(result.table["score"], np.where(lost, -INFINITE, INFINITE))
    weights = np.concatenate([weights_in(table) for table in tables])
    by_class = () if result.weights is None else (weights[target], weights[~target])
    return Curve.of(scores[target], scores[~target], *by_class).eer


def missing_warning(result: ScoredTrials) -> str | None:
    """Trials that a system fails to score are seldom its easiest, so give the worst case too."""
    if result.unscored is None:
        return None
    return (
        f"{result.name} has no score for {counted(result.missing, 'trial')}, of which "
        f"{result.unscored['target'].sum():,} are targets. Its EER is {result.curve.eer:.2%} "
        f"without them, and {worst_eer(result):.2%} if all of them are errors."
    )


def _errorless(result: ScoredTrials) -> str | None:
    curve = result.curve
    fewest = min(len(curve.targets), len(curve.nontargets))
    if fewest < _FEWEST or curve.targets[0] <= curve.nontargets[-1]:
        return None
    return (
        f"{result.name} makes no errors: any threshold between {curve.nontargets[-1]:.4g} and "
        f"{curve.targets[0]:.4g} separates these trials, and the middle one is given. They are too "
        f"few or too easy to measure it: {fewest:,} independent trials without an error still "
        f"allow a rate of {1 - 0.05 ** (1 / fewest):.2%}, at 95% confidence."
    )


def _saturated(result: ScoredTrials) -> str | None:
    """Both classes share the highest or the lowest score, as after a sigmoid or a clip."""
    targets, nontargets = result.curve.targets, result.curve.nontargets
    for end, own, other in ((-1, targets, nontargets), (0, nontargets, targets)):
        if own[end] != other[end]:
            continue
        tied, wrongly = np.count_nonzero(own == own[end]), np.count_nonzero(other == own[end])
        if tied >= max(_FEWEST, _SATURATED * len(own)):
            counts = (tied, wrongly) if end else (wrongly, tied)
            errors, extreme = ("false alarms", "rejects") if end else ("misses", "accepts")
            return (
                f"The scores of {result.name} saturate: {counts[0]:,} targets and {counts[1]:,} "
                f"non-targets all score {own[end]:g}. No threshold parts them, so one with fewer "
                f"than {wrongly:,} {errors} {extreme} every trial. Save the scores before any "
                "sigmoid, clipping or rounding."
            )
    return None


def _wrongly_certain(result: ScoredTrials) -> str | None:
    curve = result.curve
    if curve.targets[0] != -INFINITE and curve.nontargets[-1] != INFINITE:
        return None
    count = np.sum(curve.targets == -INFINITE) + np.sum(curve.nontargets == INFINITE)
    return (
        f"{result.name} gives {counted(count, 'trial')} an infinite ratio for the wrong answer, "
        "so its Cllr is infinite and is left empty."
    )
