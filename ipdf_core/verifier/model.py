"""What compares voices: a representation, its cosine, and its ratios if it has any."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.calibration.logistic import few_speakers
from ipdf_core.calibration.ratios import FEWEST_PEOPLE, Ratios, closeness
from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.common.progress import Progress, silent
from ipdf_core.evaluation.curve import Curve
from ipdf_core.evaluation.trials import Leakage
from ipdf_core.io.networks.front_ends import FrontEndChoice
from ipdf_core.io.networks.network import Network
from ipdf_core.models.statistics import ChosenRows
from ipdf_core.models.vectors import Vectors
from ipdf_core.scoring.model import VectorModel
from ipdf_core.scoring.trials.cosine import Cosine
from ipdf_core.scoring.trials.splits import cohort_rows, evenly
from ipdf_core.verifier.known_ratios import fixed_signal, known_ratios
from ipdf_core.workspace.ratios import seconds_of, workspace_ratios
from ipdf_core.workspace.representation import StoredRepresentation
from ipdf_core.workspace.workspace import Workspace

MOST_REFERENCE = 200  # recordings
_ENOUGH_SPEAKERS = 100
_SAME_RECORDING = 0.99


@dataclass(frozen=True, eq=False)
class Voices:
    points: Array  # (n, C D) of unit length
    facts: Array  # (n, 5), as `calibration.ratios` describes them
    speakers: Array  # (n,): who it is, where that is known, and otherwise None

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, rows: Any) -> "Voices":
        return Voices(self.points[rows], self.facts[rows], self.speakers[rows])

    def against(self, reference: "Reference | None") -> "Voices":
        """With their closeness to a reference, less whatever in it is known to be themselves."""
        if reference is None or reference.people < FEWEST_PEOPLE:
            return self
        cosines, theirs = self.points @ reference.voices.points.T, reference.voices.speakers
        own = pd.notna(self.speakers)[:, None] & (self.speakers[:, None] == theirs)
        return self.among(cosines, ~own & (cosines < _SAME_RECORDING))

    def among(self, cosines: Array, allowed: Array) -> "Voices":
        """With their closeness to the `allowed` of those with whom they have `cosines`, (n, r)."""
        values = closeness(cosines, allowed, self.points.shape[1])
        return replace(self, facts=np.column_stack([self.facts[:, :3], values]))


@dataclass(frozen=True, eq=False)
class Reference:
    """Other people, recorded in the same way."""

    voices: Voices
    people: int

    @classmethod
    def of(cls, voices: Voices, names: Iterable[object]) -> "Reference":
        return cls(voices, len(set(names)))


class VoiceModel(Cosine):
    """`ratios` is None where nothing has calibrated it, and `why_no_ratios` then says so."""

    def __init__(
        self, workspace: Workspace, chosen: StoredRepresentation, progress: Progress = silent
    ) -> None:
        super().__init__(chosen)
        self.workspace, table = workspace, chosen.utterances
        self._training = table[table["split"] == "train"]
        self._training_speakers = set(self._training["speaker"])
        self.ratios, self.why_no_ratios = known_ratios(chosen), ""
        self._fitted_here = self.ratios is None
        try:
            self.ratios = self.ratios or self._own_ratios(chosen, progress)
        except InputError as error:
            self.why_no_ratios = f"There is no likelihood ratio. {error}"

    @property
    def sentence(self) -> str:
        """Which representation gives the scores."""
        chosen, count = self.representation, len(self.workspace.representations)
        best = f"{chosen.name!r}, the best calibrated of {count}: " * (count > 1)
        return f"Using {best}{chosen.label}."

    @property
    def identity(self) -> str:
        """It differs between models whose statistics or vectors cannot be compared."""
        extractor, is_gmm = self.representation.extractor, not self.representation.holds_vectors
        means = self.model.ubm.means.astype(np.float32).tobytes() if is_gmm else b""
        sha256, filterbank = (getattr(extractor, name, "") for name in ("sha256", "filterbank"))
        settings = f"{self.model.shape}{sha256}{filterbank}"
        return hashlib.sha256(settings.encode() + means).hexdigest()

    @property
    def population_rows(self) -> Array:
        return evenly(cohort_rows(self.workspace.utterances), MOST_REFERENCE)

    def suited_to(
        self, given: Reference | None, *speakers: Array
    ) -> tuple["VoiceModel", Reference | None]:
        """The workspace's own ratios and speakers serve for its own recordings, and for no others.

        Nothing in a new recording shows whether it was made as those were.
        """
        if self.ratios and all(pd.notna(each).all() for each in speakers):
            return self._with_own_ratios, given or self.population
        return self, given

    @cached_property
    def _with_own_ratios(self) -> "VoiceModel":
        own = copy(self)
        with suppress(InputError):  # too few speakers
            own.ratios = self._own_ratios(self.workspace.representation(self.representation.name))
        return own

    @cached_property
    def population(self) -> Reference:
        return Reference.of(voices := self.of_rows(self.population_rows), voices.speakers)

    @property
    def warnings(self) -> list[str]:
        """Why recordings that are not the workspace's own may be judged badly."""
        if self.ratios is None or not (self._fitted_here and self.workspace.front_end):
            return [self.why_no_ratios] * (self.ratios is None)
        sessions = self._training.groupby("speaker")["session"].nunique()
        small = (
            f"This workspace's model was trained on only {len(sessions)} speakers. It judges new "
            "recordings poorly, and those of its own training speakers worst. For English speech, "
            "the demo does better."
        )
        is_small = len(sessions) < _ENOUGH_SPEAKERS and not self.representation.holds_vectors
        return [small] * is_small + few_speakers(int((sessions > 1).sum()))

    def leakage(self, speakers: Iterable[str | None]) -> list[str]:
        """A warning, if the ratios were fitted on any of these speakers of the workspace's own.

        Never give a user's label: their speaker 19 need not be the workspace's.
        """
        if not (shared := self._training_speakers.intersection(speakers)):
            return []
        text = (
            f"Leakage: {len(shared):,} of these speakers, such as {min(shared)!r}, are among "
            "those who trained and calibrated the workspace, so their results do not show how it "
            "judges new people."
        )
        return [Leakage(text)]

    def voices(self, data: Any, seconds: Any, narrow: Any = 0, speakers: Any = None) -> Voices:
        """Of n rows of statistics or vectors. Each other argument is one value, or n of them."""
        points, lengths = self.points(data)
        facts = np.column_stack(np.broadcast_arrays(seconds, narrow, lengths, np.nan, np.nan))
        return Voices(points, facts, np.full(len(points), np.asarray(speakers, object)))

    def of_rows(self, rows: Array) -> Voices:
        speakers = self.workspace.utterances["speaker"].iloc[rows]
        data = ChosenRows(self.representation.data, rows)
        return self.voices(data, seconds_of(self.workspace.own, rows), speakers=speakers)

    def _own_ratios(self, chosen: StoredRepresentation, progress: Progress = silent) -> Ratios:
        if self.workspace.utterances.empty:
            raise InputError(
                "For ratios, name the network, and run: ipdf calibrate CORPUS --network MODEL"
            )
        return workspace_ratios(chosen, self.workspace.own, progress=progress)


def model_of(workspace: Workspace, progress: Progress = silent) -> VoiceModel:
    """Of the representations that analyse audio, the one whose calibration has the least Cllr."""
    own, *added = map(workspace.representation, workspace.representations)
    able = (each for each in added if each.extractor and each.extractor.at_hand)
    rivals = [own, *(each for each in able if not each.for_tuning)]
    return min((_model(workspace, each, progress=progress) for each in rivals), key=_cllr)


@memoised(4)
def _model(workspace: Workspace, chosen: StoredRepresentation, *, progress: Progress) -> VoiceModel:
    return VoiceModel(workspace, chosen, progress)


@memoised()
def _cllr(model: VoiceModel) -> float:
    return Curve.of(*model.ratios.fitted(FEWEST_PEOPLE)).cllr if model.ratios else np.inf


def bare_workspace(network: Network | None, dimensions: int = 0) -> Workspace:
    """One without utterances: for a network alone, or for embeddings of so many dimensions."""
    dimensions = len(network(fixed_signal())) if network else dimensions
    nobody = pd.DataFrame(columns=["id", "speaker", "session", "split"], dtype=str)
    model, none = VectorModel(dimensions), Vectors.of(np.empty((0, dimensions)))
    folder = Path(network.path if network else __file__)  # a file, which holds no representations
    own = StoredRepresentation(model, nobody, none, extractor=network, folder=folder)
    return Workspace(folder, "embeddings", own, (), {}, "", repr(network))


def workspace_or_network(
    workspace: Workspace | Path | str | None, network: Path | str | None, choice: FrontEndChoice
) -> Workspace:
    """The one that is given, the network alone, or else the demo."""
    if network is None:
        if choice != FrontEndChoice():
            raise InputError("A network's front end or rate was given, but no network. Name one.")
        return workspace if isinstance(workspace, Workspace) else Workspace.open(workspace)
    if workspace is not None:
        raise InputError("Give a workspace or a network, not both.")
    return bare_workspace(Network.open(network, choice))
