"""What compare, identify and cluster share."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ipdf_core.cli.console import note, progress_bars, warn
from ipdf_core.cli.embed import FrontEndOption, RateOption

if TYPE_CHECKING:
    from ipdf_core.verifier.collection import Collection
    from ipdf_core.verifier.recordings import Recording
    from ipdf_core.verifier.verifier import Verifier

RecordingsArgument = Annotated[
    list[str] | None,
    typer.Argument(
        help="Audio files, folders, manifests or utterance ids.",
        show_default="measure on the workspace's trial speakers",
    ),
]


@dataclass(frozen=True)
class Listener:
    """The options that say who listens."""

    workspace: Annotated[
        Path | None,
        typer.Option(help="The workspace whose model listens.", show_default="the demo"),
    ] = None
    network: Annotated[
        str | None,
        typer.Option(
            help="In place of a workspace, a speaker network, which gives cosines and no ratios: "
            "an ONNX file, a folder with one, or a Hugging Face name to download.",
        ),
    ] = None
    network_front_end: FrontEndOption = None
    network_rate: RateOption = None


DEMO = Listener()


class Sitting:
    """A command's workspace and judge, with the warnings that it has shown so far."""

    def __init__(self, listener: Listener) -> None:
        from ipdf_core.io.networks.front_ends import Told
        from ipdf_core.verifier.bare_network import listening_workspace
        from ipdf_core.verifier.ratios.calibration import best_representation
        from ipdf_core.verifier.verifier import who_listens

        told = Told(listener.network_front_end, listener.network_rate)
        self.workspace = listening_workspace(listener.workspace, listener.network, told)
        self.warnings: list[str] = []
        with progress_bars() as progress:
            chosen = best_representation(self.workspace, progress)
        self.representation = chosen.name
        note(who_listens(self.workspace))

    def warn(self, messages: Iterable[str]) -> None:
        """Each is shown once."""
        new = [message for message in dict.fromkeys(messages) if message not in self.warnings]
        warn(new)
        self.warnings += new

    def judge(self, recordings: Iterable["Recording"] = ()) -> "Verifier":
        from ipdf_core.verifier.verifier import verifier_of

        with progress_bars() as progress:
            judge = verifier_of(self.workspace, progress, any(each.hearing for each in recordings))
        if judge.calibration is None:
            self.warn([judge.why_uncalibrated])
        self.warn(judge.warnings if self.workspace.front_end else [])
        return judge

    def collect(self, names: list[str], channel: int | None) -> "Collection":
        from ipdf_core.io.audio.calls import from_zero
        from ipdf_core.verifier.collection import collect

        with progress_bars() as progress:
            collection = collect(self.workspace, names, from_zero(channel), progress)
        self.warn(collection.warnings)
        return collection
