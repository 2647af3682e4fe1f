"""A workspace's calibrated system, ready to score any recordings against any others."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ipdf_core.calibration.calibration import Calibration
from ipdf_core.calibration.logistic import few_speakers
from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.common.progress import Progress, silent
from ipdf_core.evaluation.trials import Leakage
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.verifier.ratios.analysis import Analysed, ChannelCosine, Sides
from ipdf_core.verifier.ratios.cosine import Cosine
from ipdf_core.verifier.ratios.fitting import assumed_calibration, channel_calibration
from ipdf_core.verifier.ratios.plain import best_representation, plain_calibration
from ipdf_core.verifier.recordings import Recording, stacked
from ipdf_core.workspace.representation import StoredRepresentation
from ipdf_core.workspace.workspace import Workspace

NOT_EVIDENCE = "This is a demonstration, not forensic evidence."
_UNCALIBRATED, _BARE = "gm-cosine/fa/fa", "cosine/none/none"
_BARE_WHY_NOT = (
    "A network alone gives the cosine of its vectors and no likelihood ratio, so no stranger is "
    "rejected. For ratios, train a workspace with it."
)
_NO_CHANNELS = (
    "This workspace could not be calibrated on other channels, for which it needs its training "
    "recordings. It gives ratios only for clean speech."
)
_ENOUGH_SPEAKERS = 100
_NOTICEABLE = 0.9  # a ratio that keeps less of its logarithm than this is said to be shrunk


@dataclass(frozen=True, eq=False)
class Voices:
    points: Array  # (n, C D): compensated and of unit length, so that a raw score is a product
    moments: Array  # (n, 2): of the raw scores against the cohort
    speakers: Array  # (n,): those who are the workspace's own, and otherwise None
    sides: Sides | None = None  # where the audio of any was analysed

    def __getitem__(self, rows: Array) -> "Voices":
        sides = self.sides and self.sides[rows]
        return Voices(self.points[rows], self.moments[rows], self.speakers[rows], sides)


class Verifier(Cosine):
    """Gives scores, and the likelihood ratios that they support.

    `fitted` serves two of the workspace's stored utterances. Where either side's audio is at hand,
    `on_channels` serves, or a cautious substitute if there was no audio to fit it on.
    """

    def __init__(
        self,
        representation: Representation,
        fitted: Calibration | None,
        why_not: str = "",
        on_channels: Calibration | None = None,
    ) -> None:
        self._training = representation.utterances.query("split == 'train'")
        name = _UNCALIBRATED if len(representation.utterances) else _BARE
        fallback = System(name, "s" if representation.has_cohort else "none")
        super().__init__(representation, System.parse(*fitted.systems) if fitted else fallback)
        self.calibration, self.why_uncalibrated = fitted, why_not
        self._knows_channels = on_channels is not None
        self._on_channels = on_channels or (
            fitted and assumed_calibration(fitted, self.cohort.shape[1])
        )
        self._terms = self._on_channels and self._on_channels.channels
        self._cleared = self._terms and ChannelCosine(self, self._terms.directions)

    @property
    def warnings(self) -> list[str]:
        """Why recordings that are not the workspace's own may be judged badly."""
        found = []
        sessions = self._training.groupby("speaker")["session"].nunique()
        # A network has learnt from other speakers than the workspace's.
        if (training := len(sessions)) < _ENOUGH_SPEAKERS and not self.representation.holds_vectors:
            found.append(
                f"This workspace's model was trained on only {training} speakers. It judges new "
                "recordings poorly, and those of its own training speakers worst. For English "
                "speech, the demo does better."
            )
        return found + (few_speakers(int((sessions > 1).sum())) if self.calibration else [])

    def leakage(self, speakers: Iterable[str | None]) -> list[str]:
        """A warning, if the ratios were fitted on any of these speakers of the workspace's own.

        Never give a user's label: their speaker 19 need not be the workspace's.
        """
        if not (shared := set(self._training["speaker"]).intersection(speakers)):
            return []
        return [
            Leakage(
                f"Leakage: {len(shared):,} of these speakers, such as {min(shared)!r}, are "
                "among those who trained and calibrated the workspace, so their results do not "
                "show how it judges new people."
            )
        ]

    def voices(
        self,
        data: Any,
        speakers: Sequence[str | None] = (),
        analyses: Sequence[Analysed | None] = (),
    ) -> Voices:
        """A speaker who is named is left out of their own cohort."""
        return self._voices(self.points(data), speakers, analyses)

    def of_recordings(self, recordings: Sequence[Recording]) -> Voices:
        speakers, analyses = zip(*((r.speaker, r.analysis) for r in recordings), strict=True)
        return self.voices(stacked(recordings), speakers, analyses)

    def of_rows(self, rows: Array) -> Voices:
        return self._voices(self.points_of_rows(rows), list(self.speakers_of(rows)))

    def scores(self, enroll: Voices, test: Voices) -> Array:
        """Normalised, (n_enroll, n_test)."""
        return self.normalised(enroll.points @ test.points.T, enroll.moments, test.moments)

    def llrs(self, enroll: Voices, test: Voices) -> Array | None:
        """Natural logs, (n_enroll, n_test). Where either side's `trust` is 0, they are 0."""
        if not (self.calibration and self._on_channels and self._cleared):
            return None
        llrs = self.calibration.llr(self.scores(enroll, test))
        if enroll.sides or test.sides:
            first, second = (
                each.sides or self._cleared.sides(each.points, (), list(each.speakers))
                for each in (enroll, test)
            )
            scores, shared = self._cleared.scores(first, second)
            for row, new in enumerate(first.has_audio[:, None] | second.has_audio):
                inputs = first.inputs[[row]], second.inputs[new]
                llrs[row, new] = self._on_channels.llr_on_channels(
                    scores[row, new], shared[row, new], *inputs
                )
        return llrs

    def highest_llr(self, voices: Voices) -> float:
        """The bound on the ratios among these."""
        fitted = self._on_channels if voices.sides else self.calibration
        return float(np.log1p(fitted.support[1])) if fitted and fitted.support is not None else 0

    def trust(self, voices: Voices) -> Array:
        """The share (n,) of its log ratios that each keeps. At 0, they are withheld."""
        if self._terms and voices.sides:
            return self._terms.trust(voices.sides.inputs)
        return np.ones(len(voices.points))

    def trust_warnings(self, voices: Voices, names: Sequence[str]) -> list[str]:
        """A sentence for each one whose ratios are shrunk or withheld."""
        if not (self._terms and voices.sides):
            return []
        return [_NO_CHANNELS] * (not self._knows_channels) + [
            f"{name} {self._terms.reason(inputs)}, so its ratios are "
            + ("shrunk towards 1:1." if trust else "withheld.")
            for name, inputs, trust in zip(
                names, voices.sides.inputs, self.trust(voices), strict=True
            )
            if trust < _NOTICEABLE
        ]

    def _voices(
        self,
        points: Array,
        speakers: Sequence[str | None],
        analyses: Sequence[Analysed | None] = (),
    ) -> Voices:
        named = np.array(speakers or [None] * len(points), object)
        sides = None
        if self._cleared and any(analyses):
            sides = self._cleared.sides(points, analyses, speakers)
        return Voices(points, self.moments(points @ self.cohort.T, speakers), named, sides)


def model_in_use(workspace: Workspace) -> str:
    """A sentence that names the representation which gives the scores."""
    chosen, count = best_representation(workspace), len(workspace.representations)
    if count == 1:
        return f"Using {chosen.label}."
    return f"Using {chosen.name!r}, the best calibrated of {count}: {chosen.label}."


def verifier_of(
    workspace: Workspace, progress: Progress = silent, for_audio: bool = True
) -> Verifier:
    """Made once. A workspace that is too small to calibrate still gives scores.

    Calibrating on channels takes a while the first time, and only a verifier `for_audio` needs it.
    """
    return _verifier(
        workspace, best_representation(workspace, progress), for_audio, progress=progress
    )


@memoised(2)
def _verifier(
    workspace: Workspace, chosen: StoredRepresentation, for_audio: bool, *, progress: Progress
) -> Verifier:
    if workspace.utterances.empty:
        return Verifier(chosen, None, _BARE_WHY_NOT)
    try:
        fitted = plain_calibration(chosen, progress=progress)
    except InputError as error:
        why_not = f"There is no likelihood ratio, so no stranger is rejected. {error}"
        return Verifier(chosen, None, why_not)
    on_channels = channel_calibration(workspace, chosen, progress) if for_audio else None
    return Verifier(chosen, fitted, "", on_channels)
