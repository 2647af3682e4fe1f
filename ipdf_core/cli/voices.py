"""What compare, identify and cluster share."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ipdf_core.cli.console import note, print_json, progress_bars, warn
from ipdf_core.cli.options import FrontEndOption, RateOption, option_group

if TYPE_CHECKING:
    from ipdf_core.verifier.collection import Collection
    from ipdf_core.verifier.recordings import Recording
    from ipdf_core.verifier.verifier import Verifier

RecordingArgument = Annotated[
    str,
    Parameter(
        help="Audio files, folders, manifests or utterance ids. [default: measure on the "
        "workspace's trial speakers]"
    ),
]


@option_group("The model")
class ModelOptions:
    """Which model compares the voices.

    Attributes:
        workspace: The workspace whose model is used. [default: the demo]
        network: In place of a workspace, a speaker network, which gives cosines and no ratios: an
            ONNX file, a folder with one, or a Hugging Face name to download.
    """

    workspace: Path | None = None
    network: str | None = None
    network_front_end: FrontEndOption = None
    network_rate: RateOption = None


class VoiceTask:
    """A command's workspace and verifier, with the warnings that it has shown so far."""

    def __init__(self, model: ModelOptions) -> None:
        from ipdf_core.io.networks.front_ends import FrontEndChoice
        from ipdf_core.verifier.bare_network import workspace_or_network
        from ipdf_core.verifier.ratios.plain import best_representation
        from ipdf_core.verifier.verifier import model_in_use

        choice = FrontEndChoice(model.network_front_end, model.network_rate)
        self.workspace = workspace_or_network(model.workspace, model.network, choice)
        self.warnings: list[str] = []
        with progress_bars() as progress:
            chosen = best_representation(self.workspace, progress)
        self.representation = chosen.name
        note(model_in_use(self.workspace))

    def warn(self, messages: Iterable[str]) -> None:
        """Each is shown once."""
        new = [message for message in dict.fromkeys(messages) if message not in self.warnings]
        warn(new)
        self.warnings += new

    def print_json(self, **result: object) -> None:
        print_json({**result, "representation": self.representation, "warnings": self.warnings})

    def verifier(self, recordings: Iterable["Recording"] = ()) -> "Verifier":
        from ipdf_core.verifier.verifier import verifier_of

        has_audio = any(each.analysis for each in recordings)
        with progress_bars() as progress:
            verifier = verifier_of(self.workspace, progress, has_audio)
        if verifier.calibration is None:
            self.warn([verifier.why_uncalibrated])
        self.warn(verifier.warnings if self.workspace.front_end else [])
        return verifier

    def collect(self, names: Sequence[str], channel: int | None) -> "Collection":
        from ipdf_core.io.audio.calls import from_zero
        from ipdf_core.verifier.collection import collect

        with progress_bars() as progress:
            collection = collect(self.workspace, names, from_zero(channel), progress)
        self.warn(collection.warnings)
        return collection
