"""What the ratio needs to know of a recording, and of a pair.

Two strangers who share a channel score high. To learn how much of a score the channel explains,
each recording is also given two other voices, its stand-ins. Whatever they share with the other
recording is not the speaker. That needs no knowledge of the channel, so it serves new ones too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.errors import InputError
from ipdf_core.frontend import conditions
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.features import Cepstra
from ipdf_core.frontend.speech import seconds_of_speech
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.scoring.trials.splits import evenly
from ipdf_core.verifier.ratios.cosine import Cosine, unit

INPUTS = ("duration", "bandwidth", "signal-to-noise ratio", "distance")
# On a shared channel, strangers' scores grow with the length of the recordings. So the ratio rests
# on no more speech than the calibration's longest clips have.
_MOST_SECONDS, _PIECE_SECONDS = 25, 2


@dataclass(frozen=True, eq=False)
class Analysed:
    versions: Any  # three rows of statistics or vectors: the recording and its two stand-ins
    seconds: float  # of speech
    bandwidth: float
    snr: float
    plain: Any = None  # one row: the recording as it is, which gives the system's own score

    @classmethod
    def pooled(cls, parts: Sequence["Analysed"]) -> "Analysed":
        """Of one speaker's recordings, enrolled together."""
        rows = parts[0].versions.joined([part.versions for part in parts])
        seconds = [part.seconds for part in parts]
        bandwidth, snr = np.average([(part.bandwidth, part.snr) for part in parts], 0, seconds)
        return cls(rows.pooled(np.arange(len(rows)).reshape(-1, 3).T), sum(seconds), bandwidth, snr)


def rate_of(representation: Representation) -> int:
    extractor = representation.extractor
    return extractor.front_end.rate if isinstance(extractor, Cepstra) else 16_000


def analyse(representation: Representation, audio: Audio, name: str) -> Analysed:
    """What is not speech is refused, whichever speech detector the representation has."""
    audio = audio.at_rate(rate_of(representation))
    seconds, bandwidth = seconds_of_speech(audio, name), conditions.bandwidth(audio)
    versions: list[Any] = [plain := representation.extract(audio, name)]
    used = _excerpt(audio, _MOST_SECONDS / seconds) if seconds > _MOST_SECONDS else audio
    if bandwidth <= conditions.NARROW_DB:
        used = conditions.through_standard_line(used)
    if used is not audio:
        versions = [_row(representation, used, plain)]
    # Where a stand-in fails, the recording takes its place: none of the score is shown to be voice.
    versions += [_row(representation, other, versions[0]) for other in conditions.stand_ins(used)]
    snr = conditions.signal_to_noise(used)
    return Analysed(versions[0].joined(versions), seconds, bandwidth, snr, plain)


def _excerpt(audio: Audio, share: float) -> Audio:
    """About that share of the recording, in pieces from all over it."""
    pieces = blocks(len(audio.samples), _PIECE_SECONDS * audio.rate)
    kept = evenly(np.arange(len(pieces)), round(share * len(pieces)))
    return Audio(np.concatenate([audio.samples[pieces[place]] for place in kept]), audio.rate)


def _row(representation: Representation, audio: Audio, otherwise: Any) -> Any:
    try:
        return representation.extract(audio)
    except InputError:
        return otherwise


@dataclass(frozen=True, eq=False)
class Sides:
    points: Array  # (n, K), of unit length
    stand_ins: Array  # (n, K): the mean of the two; 0 for a row whose audio is not at hand
    moments: Array  # (n, 2), against the cohort
    inputs: Array  # (n, 4), as in INPUTS, with the duration as a log; NaN for such a row

    def __getitem__(self, rows: Any) -> "Sides":
        return Sides(*(values[rows] for values in vars(self).values()))

    @property
    def has_audio(self) -> Array:
        return ~np.isnan(self.inputs[:, 0])


class ChannelCosine:
    """A cosine with some directions removed: those along which simulated channels move a point."""

    def __init__(self, cosine: Cosine, directions: Array) -> None:
        self._cosine, self._directions = cosine, directions.astype(np.float32)
        self._cohort = self._cleared(cosine.cohort)

    def sides(
        self, stored: Array, analyses: Sequence[Analysed | None], speakers: Sequence[str | None]
    ) -> Sides:
        """`stored` (n, K) has the points that serve where there is no analysis."""
        points, stand_ins = self._cleared(stored), np.zeros(stored.shape, np.float32)
        inputs = np.full((len(points), len(INPUTS)), np.nan)
        for row, analysis in enumerate(analyses):
            if analysis is not None:
                points[row], lower, higher = self._cleared(self._cosine.points(analysis.versions))
                stand_ins[row] = (lower + higher) / 2
                inputs[row] = (
                    np.log(analysis.seconds),
                    analysis.bandwidth,
                    analysis.snr,
                    lower @ higher,
                )
        moments = self._cosine.moments(points @ self._cohort.T, speakers)
        # The stand-ins are two voices. They are alike only if the channel is new to the model.
        inputs[:, -1] = (inputs[:, -1] - moments[:, 0]) / moments[:, 1]
        return Sides(points, stand_ins, moments, inputs)

    def scores(self, enroll: Sides, test: Sides) -> tuple[Array, Array]:
        """The normalised score, and that of the stand-ins; (n_enroll, n_test) each."""
        shared = enroll.stand_ins @ test.points.T + enroll.points @ test.stand_ins.T
        shared /= np.maximum(enroll.has_audio[:, None] * 1 + test.has_audio, 1)
        return (
            self._cosine.normalised(enroll.points @ test.points.T, enroll.moments, test.moments),
            self._cosine.normalised(shared, enroll.moments, test.moments),
        )

    def _cleared(self, points: Array) -> Array:
        return unit(points - points @ self._directions.T @ self._directions)
