"""What compare, enroll, identify and cluster share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ipdf_core.cli.console import note, print_json, progress_bars, warn
from ipdf_core.cli.options import NETWORK, FrontEndOption, RateOption, option_group

if TYPE_CHECKING:
    from ipdf_core.verifier.verifier import Verifier

RecordingArgument = Annotated[
    str, Parameter(help="Audio files, folders, manifests, embeddings or utterance ids.")
]
LabelsOption = Annotated[
    Path | None, Parameter(help="The speakers of embeddings: an utt2spk file, or a manifest.")
]


@option_group("The model")
class ModelOptions:
    """Which model compares the voices.

    Attributes:
        workspace: The workspace whose model is used. [default: the demo]
        reference: A corpus of about ten other people, recorded in the same way, or a workspace of
            such people. It allows ratios beyond 10:1.
    """

    workspace: Path | None = None
    network: Annotated[str | None, NETWORK] = None
    reference: Path | None = None
    network_front_end: FrontEndOption = None
    network_rate: RateOption = None


class VoiceTask:
    """A command's verifier, with the warnings that it has given so far."""

    verifier: "Verifier"

    def __init__(self) -> None:
        self.warnings: dict[str, None] = {}  # each once, in order

    def warn(self, *messages: str) -> None:
        self.warnings |= dict.fromkeys(messages)

    def described(self, result: Mapping[str, object], *own: str) -> dict[str, object]:
        name = self.verifier.model.representation.name
        return {**result, "representation": name, "warnings": [*own, *self.warnings]}

    def print_json(self, **result: object) -> None:
        print_json(self.described(result))


@contextmanager
def voice_task(options: ModelOptions) -> Iterator[VoiceTask]:
    """Shows progress, and afterwards the model's name and the warnings."""
    from ipdf_core.verifier.verifier import Verifier

    task = VoiceTask()
    try:
        with progress_bars() as progress:
            task.verifier = Verifier(**vars(options), progress=progress, warn=task.warn)
            yield task
        note(task.verifier.model.sentence)
    finally:
        warn(task.warnings)
