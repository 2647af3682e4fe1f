"""Which enrolled speaker is this, if any?"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ipdf_core.calibration.ratios import FEWEST_PEOPLE, pairs_of
from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.errors import InputError
from ipdf_core.scoring.trials.splits import evenly
from ipdf_core.verifier.model import MOST_REFERENCE, Reference, VoiceModel, Voices
from ipdf_core.verifier.recordings import Recordings
from ipdf_core.verifier.verification import NEEDS_REFERENCE, about_reference

_LISTED, _BLOCK, _MANY = 10, 128, 10
_CLEAR = 0.9  # the probability below which a name has passed only narrowly
_CLEAR_STRANGER = 0.75


@dataclass(frozen=True)
class Rule:
    """When the best candidate is named. By default, once it is as probable as a stranger."""

    threshold: float | None = None  # on the log ratio, or on the score where there is none
    false_alarm: float | None = None  # the share of strangers who may be named

    def __post_init__(self) -> None:
        if self.threshold is not None and not math.isfinite(self.threshold):
            raise InputError(f"A threshold is a finite number, not {self.threshold}.")
        if self.false_alarm is not None and not (
            self.threshold is None and 0 < self.false_alarm < 1
        ):
            raise InputError("Give a threshold, or else a false-alarm rate between 0 and 1.")

    def level(self, model: VoiceModel, enrolled: int, people: int) -> float | None:
        if self.false_alarm is None:
            usual = math.log(enrolled) if model.ratios else None
            return usual if self.threshold is None else self.threshold
        if model.ratios is None:
            raise InputError(f"A false-alarm rate needs ratios. {model.why_no_ratios}")
        return model.ratios.threshold(self.false_alarm / enrolled, people)


@dataclass(frozen=True, eq=False)
class Ranking:
    """The best candidates for a recording, in the order of their cosines.

    `speaker` is the name that it is given, or None. `outcome` and `sentence` say how surely.
    """

    name: str
    speakers: Array  # up to ten, best first
    scores: Array
    llrs: Array | None
    enrolled: int
    threshold: float | None
    warnings: tuple[str, ...] = ()
    withheld: tuple[InputError, ...] = ()  # why
    people: int = 0  # in the reference

    @property
    def probability(self) -> float | None:
        """That the best candidate is the speaker, if half of all comers are strangers."""
        return None if self.llrs is None else self._chances[0]

    @property
    def outcome(self) -> Literal["named", "narrow", "unsure", "stranger", "closest", "withheld"]:
        """Without a calibration or a threshold, nobody can be called a stranger."""
        if self.withheld or self.threshold is None:
            return "withheld" if self.withheld else "closest"
        if self.llrs is None:
            return "named" if self.scores[0] >= self.threshold else "stranger"
        if self.llrs[0] < self.threshold:
            return "unsure" if self._chances[-1] < _CLEAR_STRANGER else "stranger"
        return "narrow" if self._chances[0] < _CLEAR else "named"

    @property
    def speaker(self) -> str | None:
        return str(self.speakers[0]) if self.outcome in ("named", "narrow", "closest") else None

    @property
    def sentence(self) -> str:
        count, best = f"{self.enrolled:,} enrolled", self.speakers[0]
        chances = (
            f"If half of all comers are strangers, {best} has a probability of "
            f"{self._chances[0]:.0%}, and a stranger {self._chances[-1]:.0%}. "
            + about_reference(self.people)
        )
        return {
            "named": f"Speaker {best}, the best of {count}.",
            "narrow": f"Perhaps speaker {best}, who passes narrowly among {count}. {chances}",
            "unsure": f"Undecided: none of the {count} is likely enough to name. {chances}",
            "stranger": f"A stranger: none of the {count} is likely enough.",
            "closest": f"Speaker {best} is the closest of {count}, but it may be a stranger.",
            "withheld": " ".join(["There is no verdict.", *map(str, self.withheld)]),
        }[self.outcome]

    @property
    def _chances(self) -> list[float]:
        """Of each candidate, and last of a stranger."""
        odds = np.append(np.exp([] if self.llrs is None else self.llrs), self.enrolled)
        return (odds / odds.sum()).tolist()


def rank(
    model: VoiceModel,
    enrolled: Recordings,
    asked: Recordings,
    reference: Reference | None = None,
    rule: Rule = Rule(),
) -> Iterator[Ranking]:
    if not len(enrolled):
        raise InputError("Nobody is enrolled. Enrol a speaker first.")
    model, reference = model.suited_to(reference, enrolled.speakers, asked.speakers)
    known = enrolled.voices(model)
    leakage = model.leakage(known.speakers[pd.notna(known.speakers)])
    for block in blocks(len(asked), _BLOCK):
        tests = (some := asked[block]).voices(model)
        cosines = tests.points @ known.points.T
        best, pairs, people = shortlist(model, known, tests, cosines, reference)
        scores = pairs["score"].to_numpy().reshape(best.shape)
        llrs = model.ratios(pairs, people).reshape(best.shape) if model.ratios else None
        level = rule.level(model, len(known), people)
        for row, name in enumerate(some.names):
            withheld = some.why_withheld(model, row) + enrolled.why_withheld(model, best[row, 0])
            if llrs is not None and np.isnan(llrs[row, 0]) and not withheld:
                withheld = [NEEDS_REFERENCE]
            ratios = None if llrs is None or withheld else llrs[row]
            leaks = model.leakage([some.speakers[row]]) or leakage
            warnings = (*some.warnings.get(name, ()), *map(str, withheld), *leaks)
            found = enrolled.names[best[row]], scores[row], ratios
            yield Ranking(name, *found, len(known), level, warnings, tuple(withheld), people)


def shortlist(
    model: VoiceModel, known: Voices, tests: Voices, cosines: Array, reference: Reference | None
) -> tuple[Array, pd.DataFrame, int]:
    """The best candidates (n, k) by `cosines` (n, N), their pairs, and the reference's size.

    Without another reference, ratios have the enrolled speakers other than the best. A cosine under
    -1 takes a speaker out. Every candidate is given the best one's facts, so that the ratios keep
    the order of the cosines.
    """
    best = _largest(cosines, min(_LISTED, len(known)))
    first, rivals = known[best[:, 0]], evenly(np.arange(len(known)), MOST_REFERENCE)
    people = reference.people if reference else len(rivals) - 1
    if reference:
        first, tests = first.against(reference), tests.against(reference)
    elif model.ratios and people >= FEWEST_PEOPLE:
        others = (rivals != best[:, :1]) & (cosines[:, rivals] >= -1)
        # Enrolments are longer than tests, and so more alike. Their cosines only fill up a few.
        theirs = cosines[:, rivals] if people >= _MANY else first.points @ known.points[rivals].T
        first, tests = first.among(theirs, others), tests.among(cosines[:, rivals], others)
    highest = np.take_along_axis(cosines, best, axis=1)
    return best, pairs_of(highest, first.facts[:, None], tests.facts[:, None]), people


def _largest(values: Array, count: int) -> Array:
    """The columns (n, count) of each row's largest values, in falling order."""
    places = np.array([np.argpartition(row, -count)[-count:] for row in values])
    order = np.argsort(-np.take_along_axis(values, places, axis=1), kind="stable")
    return np.take_along_axis(places, order, axis=1)
