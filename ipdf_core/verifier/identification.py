"""Which enrolled speaker is this, if any?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.common.progress import Progress, silent
from ipdf_core.scoring.trials.splits import grouped
from ipdf_core.verifier.ratios.analysis import Analysed
from ipdf_core.verifier.recordings import Recording, stacked
from ipdf_core.verifier.verifier import Verifier, Voices

_BLOCK = 256
_CLEAR = 0.9  # the probability below which a name has passed only narrowly
_CLEAR_STRANGER = 0.75
_FEWEST_RIVALS = 4


@dataclass(frozen=True, eq=False)
class Gallery:
    speakers: Array  # (N,) names
    voices: Voices

    def without(self, speaker: str | None) -> "Gallery":
        rest = self.speakers != speaker
        return Gallery(self.speakers[rest], self.voices[rest])


@dataclass(frozen=True, eq=False)
class Ranking:
    speakers: Array  # (N,), best first
    scores: Array
    llrs: Array | None
    warnings: tuple[str, ...] = ()  # why ratios are shrunk, withheld or optimistic
    withheld: bool = False

    @property
    def threshold(self) -> float:
        return threshold(len(self.speakers))

    @property
    def probability(self) -> float | None:
        """That the best candidate is the speaker, with the priors of `threshold`."""
        if self.llrs is None:
            return None
        return math.exp(self.llrs[0] - np.logaddexp.reduce([*self.llrs, self.threshold]))

    @property
    def stranger_probability(self) -> float | None:
        """It stays at a half where the recording says nothing either way."""
        if self.llrs is None:
            return None
        return math.exp(self.threshold - np.logaddexp.reduce([*self.llrs, self.threshold]))

    @property
    def outcome(self) -> Literal["named", "narrow", "unsure", "stranger", "closest", "withheld"]:
        """Without a calibration, nobody can be called a stranger."""
        if self.withheld:
            return "withheld"
        if self.llrs is None:
            return "closest"
        if self.llrs[0] < self.threshold:
            return "unsure" if (self.stranger_probability or 0) < _CLEAR_STRANGER else "stranger"
        return "narrow" if (self.probability or 0) < _CLEAR else "named"

    @property
    def speaker(self) -> str | None:
        """None is a stranger, or no verdict."""
        return str(self.speakers[0]) if self.outcome in ("named", "narrow", "closest") else None

    @property
    def sentence(self) -> str:
        count, best = f"{len(self.speakers):,} enrolled", self.speakers[0]
        chances = (
            f"If half of all comers are strangers, {best} has a probability of "
            f"{self.probability or 0:.0%}, and a stranger {self.stranger_probability or 0:.0%}."
        )
        return {
            "named": f"Speaker {best}, the best of {count}.",
            "narrow": f"Perhaps speaker {best}, who passes narrowly among {count}. {chances}",
            "unsure": f"Undecided: none of the {count} is likely enough to name. {chances}",
            "stranger": f"A stranger: none of the {count} is likely enough.",
            "closest": f"Speaker {best} is the closest of {count}, but it may be a stranger.",
            "withheld": " ".join(["There is no verdict.", *self.warnings]),
        }[self.outcome]


@dataclass(frozen=True, eq=False)
class Accuracy:
    tests: int
    cmc: Array  # (N,): the share of tests whose speaker is among the first 1, 2, ...
    named: float | None  # the share of tests that are accepted, under the right name
    strangers_rejected: float | None  # with each test's own speaker taken out of the gallery

    @property
    def summary(self) -> dict[str, float]:
        shares = {
            "Ranked first": self.cmc[0],
            "In the first five": self.cmc[:5][-1],
            "Named rightly": self.named,
            "Strangers rejected": self.strangers_rejected,
        }
        return {name: float(share) for name, share in shares.items() if share is not None}

    @property
    def sentence(self) -> str:
        return (
            f"{len(self.cmc):,} speakers, each enrolled on one session, and {self.tests:,} tests "
            "from their other sessions. A stranger is a test whose speaker has been taken out."
        )


def threshold(candidates: int) -> float:
    """The LLR at which the best candidate is as probable as a stranger.

    A stranger has half of the prior, and the candidates share the other half.
    """
    return math.log(max(candidates, 1))


def enrol(verifier: Verifier, recordings: Sequence[Recording], labels: Sequence[str]) -> Gallery:
    """A speaker's recordings are pooled into one model."""
    table = pd.DataFrame({"speaker": labels})
    groups = grouped(table, np.arange(len(table)))
    known = [recordings[rows[0]].speaker for rows in groups]
    analyses = [_pooled([recordings[row].analysis for row in rows]) for rows in groups]
    voices = verifier.voices(stacked(recordings).pooled(groups), known, analyses)
    return Gallery(table["speaker"].unique().to_numpy(object), voices)


def _pooled(analyses: list[Analysed | None]) -> Analysed | None:
    known = [analysis for analysis in analyses if analysis]
    return Analysed.pooled(known) if len(known) == len(analyses) else None


def rank(verifier: Verifier, gallery: Gallery, recording: Recording) -> Ranking:
    """A speaker whose enrolment gets no ratios is left out, with a warning."""
    voice, names = verifier.of_recordings([recording]), gallery.speakers
    scores, llrs = (
        verifier.scores(gallery.voices, voice)[:, 0],
        verifier.llrs(gallery.voices, voice),
    )
    warnings = verifier.trust_warnings(voice, [recording.name])
    warnings += verifier.trust_warnings(
        gallery.voices, [f"The enrolment of {name}" for name in names]
    )
    warnings = list(dict.fromkeys(warnings))
    warnings += verifier.leakage([recording.speaker, *gallery.voices.speakers])
    usable = np.flatnonzero(verifier.trust(gallery.voices) * verifier.trust(voice))
    if llrs is None or not len(usable):
        order = np.argsort(-scores, kind="stable")
        return Ranking(names[order], scores[order], None, tuple(warnings), not len(usable))
    order = usable[np.argsort(-llrs[usable, 0], kind="stable")]
    ranked = llrs[order, 0]
    if (lift := shared_lift(ranked)) > 0:
        warnings.append(
            f"{recording.name} resembles most of the enrolled speakers, which suggests a channel "
            f"that they share. Every log ratio has been lowered by {lift:.1f}."
        )
    return Ranking(names[order], scores[order], ranked - lift, tuple(warnings))


def shared_lift(llrs: Array) -> float:
    """What a shared channel has added to a recording's LLRs (N,), which are in falling order.

    All but one of the candidates are other people, so the evidence should be against most of them.
    """
    return max(float(np.median(llrs[1:])), 0) if len(llrs) > _FEWEST_RIVALS else 0


def protocol(utterances: pd.DataFrame) -> tuple[Array, Array]:
    """Rows that enrol, from each speaker's first session, and rows that test, from the others."""
    enrolling = utterances["split"] == "enroll"
    first = utterances["speaker"].map(utterances[enrolling].groupby("speaker")["session"].first())
    in_first = utterances["session"] == first
    tests = (utterances["split"] == "test") & first.notna() & ~in_first
    return np.flatnonzero(enrolling & in_first), np.flatnonzero(tests)


@memoised()
def workspace_gallery(verifier: Verifier) -> Gallery:
    """The workspace's trial speakers, enrolled as `protocol` says."""
    table, statistics = verifier.representation.utterances, verifier.representation.data
    groups = grouped(table, protocol(table)[0])
    if not groups:
        raise InputError("This workspace has no enrolment utterances. Enrol speakers of your own.")
    speakers = table["speaker"].iloc[[rows[0] for rows in groups]].to_numpy(object)
    pooled = [Recording("", statistics[rows].pooled()) for rows in groups]
    return Gallery(speakers, verifier.voices(stacked(pooled), list(speakers)))


@memoised()
def workspace_accuracy(
    verifier: Verifier, gallery: Gallery, *, progress: Progress = silent
) -> Accuracy:
    table = verifier.representation.utterances
    rows = protocol(table)[1]
    if not len(rows) or len(gallery.speakers) < 2:
        raise InputError(
            "Measuring identification needs two enrolled speakers, and a test from another "
            "session than its speaker's enrolment. This workspace lacks them."
        )
    parts = []
    for block in blocks(len(rows), _BLOCK):
        parts.append(verifier.scores(gallery.voices, verifier.of_rows(rows[block])))
        progress("Identifying", block.stop, len(rows))
    scores = np.hstack(parts)
    truth = pd.Index(gallery.speakers).get_indexer(table["speaker"].iloc[rows])
    fitted = verifier.calibration
    return accuracy(fitted.llr(scores) if fitted else scores, truth, calibrated=bool(fitted))


def accuracy(scores: Array, truth: Array, calibrated: bool) -> Accuracy:
    """`scores` is (N, tests), and `truth` (tests,) has each test's row. A tie counts as a loss."""
    speakers, tests = scores.shape
    own = scores[truth, np.arange(tests)]
    places = (scores >= own).sum(axis=0) - 1
    cmc = np.bincount(places, minlength=speakers).cumsum() / tests
    if not calibrated:
        return Accuracy(tests, cmc, None, None)
    rivals = np.where(np.arange(speakers)[:, None] == truth, -np.inf, scores).max(axis=0)
    named = (places == 0) & (own >= threshold(speakers))
    return Accuracy(
        tests, cmc, float(named.mean()), float(np.mean(rivals < threshold(speakers - 1)))
    )
