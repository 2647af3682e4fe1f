"""Are two recordings of one speaker?"""

import math
from dataclasses import dataclass

import numpy as np

from ipdf_core.calibration.ratios import ENOUGH_PEOPLE, bound_with, pairs_of
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.verifier.model import Reference, VoiceModel
from ipdf_core.verifier.recordings import Recording, Recordings

NOT_EVIDENCE = "This is a demonstration, not forensic evidence."
NEEDS_REFERENCE = InputError(
    "Both recordings are narrow-band, and the calibration has seen no such speech.",
    Remedy("Give other people on such lines with --reference.", "Add a reference."),
)


@dataclass(frozen=True)
class Verdict:
    """What a pair of recordings shows.

    `score` is their cosine or, with a reference, its lead over the closer half of the reference,
    over the reference's spread. `llr` comes from it: the natural logarithm of how much likelier
    that score is from one speaker than from two. It is None where that cannot be known, and
    `sentence` then says why.
    """

    score: float
    llr: float | None = None
    people: int = 0  # in the reference
    unbounded: float = math.nan  # the log ratio, as the calibration's own trials have it
    warnings: tuple[str, ...] = ()
    withheld: tuple[InputError, ...] = ()  # why
    representation: str = ""  # the name of the one that gave the score

    @property
    def sentence(self) -> str:
        if self.withheld:
            return " ".join(["There is no ratio.", *map(str, self.withheld)])
        if self.llr is None:
            return "This score is not calibrated. A higher one means more alike."
        return f"{_in_words(self.llr)} {about_reference(self.people)}"


def about_reference(people: int) -> str:
    if people >= ENOUGH_PEOPLE:
        return f"The ratio is against a reference of {people} other people."
    return (
        f"The ratio is held within {bound_with(people)}:1. A reference of {ENOUGH_PEOPLE} or more "
        "other people, recorded in the same way, would allow more."
    )


def verify(
    model: VoiceModel, first: Recording, second: Recording, reference: Reference | None = None
) -> Verdict:
    both = Recordings.of([first, second])
    model, reference = model.suited_to(reference, both.speakers)
    ratios = model.ratios
    voices, people = both.voices(model).against(reference), reference.people if reference else 0
    pair = pairs_of(voices.points[0] @ voices.points[1], *voices.facts)
    llr = float(ratios.unbounded(pair)[0]) if ratios else math.nan
    withheld = [*both.why_withheld(model, 0), *both.why_withheld(model, 1)]
    withheld = withheld or [NEEDS_REFERENCE] * bool(ratios and math.isnan(llr))
    warnings = [*map(str, withheld), *model.leakage(voices.speakers)]
    if pair["cosine"][0] > 0.99:
        warnings.append("These seem to be one recording, so the score shows nothing.")
    bounded = float(ratios.bounded(np.array(llr), people)) if ratios and not withheld else None
    score, name = float(pair["score"][0]), model.representation.name
    return Verdict(score, bounded, people, llr, tuple(warnings), tuple(withheld), name)


def _in_words(llr: float) -> str:
    if abs(llr) < math.log(2):
        return "This score is about as likely from one speaker as from two."
    times = f"{float(f'{math.exp(abs(llr)):.2g}'):,.8g}"
    more, less = ("one speaker", "two") if llr > 0 else ("two speakers", "one")
    return f"This score is {times} times as likely from {more} as from {less}."
