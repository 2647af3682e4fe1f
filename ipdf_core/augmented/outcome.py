"""Train on some clips and test on the rest: the errors, and whether they differ by chance."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtr, betaincinv, stdtr, stdtrit

from ipdf_core.augmented.classifier import (
    TRAINERS,
    Classifier,
    Decisions,
    Settings,
    train_classifier,
)
from ipdf_core.augmented.clips import Clips, check_labels, check_sequences
from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.progress import Progress, silent
from ipdf_core.common.wording import counted
from ipdf_core.evaluation.trials import ScoredTrials

_LEVEL = 0.05 / len(TRAINERS)  # either trainer may win by chance


@dataclass(frozen=True, eq=False)
class Outcome:
    """What each system decided for the test clips."""

    classes: tuple[str, ...]
    truth: Array  # (n,), positions in `classes`
    decisions: dict[str, Decisions]
    speakers: Array | None = None  # (n,), where each was left out in turn

    def wrong(self, system: str) -> Array:
        return self.decisions[system].choices != self.truth

    def error(self, system: str) -> float:
        return float(self.wrong(system).mean())

    def table(self) -> pd.DataFrame:
        """One row of text a system, with a column for each speaker left out."""
        wrong = pd.DataFrame({system: self.wrong(system) for system in self.decisions})
        table = {
            "System": list(wrong),
            "Error": [f"{error:.2%}" for error in wrong.mean()],
            "95% interval": ["{:.1%} to {:.1%}".format(*self.interval(name)) for name in wrong],
            "Wrong": [f"{errors:,} of {len(wrong):,}" for errors in wrong.sum()],
        }
        if self.speakers is not None:
            for speaker, errors in wrong.groupby(self.speakers).mean().iterrows():
                table[f"[{speaker}]"] = [f"{error:.1%}" for error in errors]
        return pd.DataFrame(table)

    def interval(self, system: str) -> tuple[float, float]:
        """95%: Clopper and Pearson's over clips, or Student's over speakers left out."""
        wrong = self.wrong(system)
        errors, count = int(wrong.sum()), len(wrong)
        low = betaincinv(errors, count - errors + 1, 0.025) if errors else 0.0
        high = betaincinv(errors + 1, count - errors, 0.975) if errors < count else 1.0
        if self.speakers is not None:  # never narrower than the clips alone allow
            excess = pd.Series(wrong - wrong.mean()).groupby(self.speakers).sum()
            people = len(excess)
            half = stdtrit(people - 1, 0.975) * excess.std() * np.sqrt(people) / count
            low, high = min(low, wrong.mean() - half), max(high, wrong.mean() + half)
        return float(max(low, 0)), float(min(high, 1))

    def confusion(self, system: str) -> Array:
        """Clips of each true class (rows) given each class (columns), (K, K)."""
        counts = np.zeros((len(self.classes), len(self.classes)), int)
        np.add.at(counts, (self.truth, self.decisions[system].choices), 1)
        return counts

    def trials(self, system: str) -> ScoredTrials:
        """Every clip against every class, as detection trials."""
        target = self.truth[:, None] == np.arange(len(self.classes))
        table = {"score": self.decisions[system].margins.ravel(), "target": target.ravel()}
        return ScoredTrials(system, pd.DataFrame(table))


def hold_out(
    clips: Clips, test: Array, settings: Settings, progress: Progress = silent
) -> tuple[Classifier, Outcome]:
    """Train on the clips outside the mask `test` (n,), and test on those in it."""
    check_division(clips.labels, test)
    check_sequences(clips.sequences, clips.names, settings.topology.shortest)
    training, tested = clips[~test], clips[test]
    new_speakers = not set(training.speakers) & set(tested.speakers)
    classifier = train_classifier(training, settings, progress, new_speakers=new_speakers)
    truth = np.searchsorted(classifier.classes, tested.labels)
    return classifier, Outcome(classifier.classes, truth, classifier.decide(tested.sequences))


def check_division(labels: Array, test: Array) -> None:
    check_labels(labels[~test], labels[test])
    if not test.any():
        raise InputError(
            "No clips are left to test on. Mark some as test in the split column, or, without "
            "that column, give a class at least 4 clips."
        )


def check_speakers(labels: Array, speakers: Array) -> None:
    """Whether each speaker can be left out."""
    if len(set(speakers)) < 2 or (labels == speakers).all():
        raise InputError(
            "Leaving a speaker out needs both a label and a speaker for each clip, from a "
            "manifest or from the files' names, and at least two speakers."
        )
    for speaker in np.unique(speakers):
        try:
            check_division(labels, speakers == speaker)
        except InputError as error:
            raise InputError(f"With speaker {str(speaker)!r} left out: {error}") from error


def leave_speakers_out(clips: Clips, settings: Settings, progress: Progress = silent) -> Outcome:
    """Test each speaker on a classifier, and penalties, that only the others have shaped."""
    check_speakers(clips.labels, clips.speakers)
    people, parts = np.unique(clips.speakers), []
    for turn, speaker in enumerate(people):

        def overall(stage: str, done: int, total: int, turn: int = turn) -> None:
            progress(stage, turn * total + done, len(people) * total)

        parts.append(hold_out(clips, clips.speakers == speaker, settings, overall)[1])
    decisions = {}
    for name in parts[0].decisions:
        choices, margins = zip(*(part.decisions[name] for part in parts), strict=True)
        decisions[name] = Decisions(np.concatenate(choices), np.concatenate(margins))
    truth = np.concatenate([part.truth for part in parts])
    return Outcome(parts[0].classes, truth, decisions, np.sort(clips.speakers))


def p_value(outcome: Outcome, system: str) -> float:
    """The two-sided p-value of the difference between `system` and the base models.

    It is McNemar's exact test over clips. Where speakers were left out in turn, it is the larger
    of that and a paired t-test over speakers, since one speaker's clips go wrong together.
    """
    gains = outcome.wrong("base").astype(int) - outcome.wrong(system)
    mended, spoilt = np.sum(gains > 0), np.sum(gains < 0)
    over_clips = min(2 * bdtr(min(mended, spoilt), mended + spoilt, 0.5), 1.0)
    if outcome.speakers is None:
        return float(over_clips)
    each = np.bincount(np.unique(outcome.speakers, return_inverse=True)[1], gains)
    error = max(each.std(ddof=1) / np.sqrt(len(each)), 1e-12)
    return float(max(over_clips, 2 * stdtr(len(each) - 1, -abs(each.mean()) / error)))


def verdict(outcome: Outcome) -> str:
    """In words: a gain or a loss that chance does not explain; or that it is a tie, and why."""
    clear = [name for name in TRAINERS if p_value(outcome, name) < _LEVEL]
    if not clear:
        return f"This is a tie: neither trainer differs clearly from the base HMMs. {_why(outcome)}"
    return " ".join(
        _difference(outcome, name) if name in clear else f"With {name}, it is a tie."
        for name in TRAINERS
    )


def _difference(outcome: Outcome, system: str) -> str:
    base, own, p = outcome.wrong("base"), outcome.wrong(system), p_value(outcome, system)
    return (
        f"With {system}, the errors {'fall' if own.sum() < base.sum() else 'rise'} from "
        f"{base.sum():,} to {own.sum():,} ({'p < 0.001' if p < 0.001 else f'p = {p:.3f}'})."
    )


def _why(outcome: Outcome) -> str:
    errors = int(outcome.wrong("base").sum())
    if 2 * 0.5**errors >= _LEVEL:  # even mending them all could be chance
        return (
            f"The HMMs make {counted(errors, 'error')}, which leaves too little to mend for a "
            "gain to show. Test on more clips, or on harder ones."
        )
    if outcome.speakers is not None:
        return (
            "The trainers learn to mend mistakes on the training speakers. A new speaker often "
            "brings other mistakes, and only a gain that most speakers share can show."
        )
    return (
        "The trainers mend only mistakes that follow a pattern in the training clips. Either the "
        "HMMs leave few of those, or there are too few clips to learn the pattern or to show it."
    )
