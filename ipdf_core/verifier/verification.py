"""Are two recordings of one speaker, and which parts of them say so?"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.frontend.cepstra import HOP_SECONDS
from ipdf_core.scoring.model import Model
from ipdf_core.scoring.supervectors import Supervectors
from ipdf_core.verifier.ratios.cosine import unit
from ipdf_core.verifier.recordings import Recording, Sound, stacked
from ipdf_core.verifier.verifier import Verifier

_STRETCH_FRAMES = 25
_MAX_STRETCHES = 80
_AT_BOUND = 0.5  # of the natural log


@dataclass(frozen=True)
class Verdict:
    """What a pair of recordings shows.

    `score` is the system's own, and strangers who share a channel score high. `llr` allows for
    that: it is the natural logarithm of how much likelier the pair is from one speaker than from
    two. It is None where that cannot be known, and `sentence` or `warnings` then says why.
    """

    score: float
    llr: float | None = None
    # The shares of the calibration's trials that have a lower ratio.
    targets_below: float = math.nan
    nontargets_below: float = math.nan
    equivalent: float | None = None  # the score with this ratio on the workspace's own speech
    warnings: tuple[str, ...] = ()  # why the ratio is shrunk, bounded, withheld or optimistic
    withheld: bool = False
    representation: str = ""  # the name of the one that gave the score

    @property
    def place(self) -> str:
        if self.llr is None:
            return "" if self.withheld else "A higher score means more alike."
        return (
            f"That is above {min(self.targets_below, 0.999):.1%} of same-speaker pairs of the "
            f"workspace's speech, and {min(self.nontargets_below, 0.999):.1%} of the others."
        )

    @property
    def sentence(self) -> str:
        if self.withheld:
            return " ".join(["There is no ratio.", *self.warnings])
        if self.llr is None:
            return "This score is not calibrated."
        if abs(self.llr) < math.log(2):
            return "This score is about as likely from one speaker as from two."
        times = f"{float(f'{math.exp(abs(self.llr)):.2g}'):,.8g}"
        more, less = ("one speaker", "two") if self.llr > 0 else ("two speakers", "one")
        return f"This score is {times} times as likely from {more} as from {less}."


@dataclass(frozen=True, eq=False)
class Stretches:
    edges: Array  # (K + 1,) seconds
    shares: Array  # (K,), which sum to the raw score


@dataclass(frozen=True, eq=False)
class Explanation:
    part: str  # what the shares are of: each "component", or each "dimension" of an embedding
    shares: Array  # (parts,) of the raw score
    uncompensated: Array  # (parts,) of the score that there would be without compensation
    weights: Array  # (2, C): each recording's lambda
    removed: Array  # (2,): what compensation took, as a share of each one's squared length
    removed_cosine: float  # between the two parts that were taken
    stretches: tuple[Stretches | None, ...]  # of each recording that has its sound

    @property
    def raw(self) -> float:
        return float(self.shares.sum())


def verify(verifier: Verifier, first: Recording, second: Recording) -> Verdict:
    verdict, leakage = (
        _verdict(verifier, first, second),
        verifier.leakage([first.speaker, second.speaker]),
    )
    name = verifier.representation.name
    return replace(verdict, warnings=(*verdict.warnings, *leakage), representation=name)


def _verdict(verifier: Verifier, first: Recording, second: Recording) -> Verdict:
    both = verifier.of_recordings([first, second])
    score, llrs = float(verifier.scores(both, both)[0, 1]), verifier.llrs(both, both)
    if llrs is None or (fitted := verifier.calibration) is None:
        return Verdict(score)
    warnings = verifier.trust_warnings(both, [first.name, second.name])
    if not verifier.trust(both).all():
        return Verdict(score, warnings=tuple(warnings), withheld=True)
    llr, known = float(llrs[0, 1]), np.sort(np.append(*fitted.fitted_scores))
    if llr > verifier.highest_llr(both) - _AT_BOUND:
        warnings.append("The ratio is near the most that the calibration's trials can support.")
    if score > fitted.fitted_scores[0][-1]:
        warnings.append(
            "The score is above 99.9% of same-speaker scores, so distrust it. Are these one "
            "recording, one session or one channel?"
        )
    targets, others = (np.mean(fitted.llr(s) < llr) for s in fitted.fitted_scores)
    equivalent = np.interp(llr, fitted.llr(known), known)
    return Verdict(score, llr, float(targets), float(others), float(equivalent), tuple(warnings))


def explain(verifier: Verifier, first: Recording, second: Recording) -> Explanation:
    vectors = verifier.supervectors(stacked([first, second]))
    before = verifier.ipdf.points(vectors).astype(np.float64)
    after = verifier.compensated(vectors).astype(np.float64)
    components, dimensions = verifier.model.shape
    part, parts = ("component", components) if components > 1 else ("dimension", dimensions)

    def shares(points: Array) -> Array:
        return unit(points).prod(axis=0).reshape(parts, -1).sum(axis=1)

    def stretches(side: int, sound: Sound | None) -> Stretches | None:
        if sound is None or not isinstance(verifier.model, Model):
            return None
        edges, pieces = _pieces(verifier, sound, vectors[np.array([side])])
        length = max(np.linalg.norm(after[side]), 1e-15)
        return Stretches(edges, verifier.compensated(pieces) @ unit(after)[1 - side] / length)

    return Explanation(
        part,
        shares(after),
        shares(before),
        vectors.weights,
        np.square(before - after).sum(axis=1) / np.square(before).sum(axis=1).clip(1e-30),
        float(shares(before - after).sum()),
        (stretches(0, first.sound), stretches(1, second.sound)),
    )


def _pieces(verifier: Verifier, sound: Sound, whole: Supervectors) -> tuple[Array, Supervectors]:
    """Edges in seconds, and each stretch's part of the offsets.

    With the whole recording's counts held fixed, adaptation and compensation are both linear in
    the frames, so the parts' scores add up to the whole's.
    """
    total, ubm = len(sound.speech), verifier.model.ubm
    step = max(_STRETCH_FRAMES, math.ceil(total / _MAX_STRETCHES))
    edges = np.append(np.arange(0, total, step), total)
    cuts = np.searchsorted(np.flatnonzero(sound.speech), edges[1:-1])
    statistics = ubm.statistics(np.split(sound.frames, cuts))
    counts = whole.weights[0] * whole.frames[0]
    scale = (counts > 0) / np.maximum(counts + np.float32(verifier.model.relevance), 1e-7)
    repeated = whole[np.zeros(len(statistics), int)]
    offsets = statistics.centred(ubm.means) * scale[:, None]
    return edges * HOP_SECONDS, replace(repeated, offsets=offsets)
