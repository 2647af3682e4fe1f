"""ipdf enroll"""

from pathlib import Path

from ipdf_core.cli.console import print_text
from ipdf_core.cli.options import ChannelOption, JsonFlag
from ipdf_core.cli.voices import LabelsOption, ModelOptions, RecordingArgument, voice_task
from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import counted

_LISTED = 20


def enroll(
    *recordings: RecordingArgument,
    out: Path,
    name: str | None = None,
    remove: tuple[str, ...] = (),
    labels: LabelsOption = None,
    channel: ChannelOption = None,
    model: ModelOptions = ModelOptions(),
    as_json: JsonFlag = False,
) -> None:
    """Add speakers to a folder of voiceprints, which identify --enroll takes.

    Args:
        out: The folder. It keeps no audio.
        name: The one speaker of all the recordings. [default: as their folders or names show]
        remove: A speaker to forget.
    """
    if out.is_file() or not (recordings or remove or out.is_dir()):
        raise InputError("Give recordings and a folder: ipdf enroll CORPUS --out VOICES")
    with voice_task(model) as task:
        verifier = task.verifier
        if not verifier.load(out) and remove:
            raise InputError(f"{out} holds no voiceprints, so nobody can be removed from it.")
        for speaker in remove:
            verifier.remove(speaker)
        if recordings:
            verifier.enroll(name, recordings, channel=channel, labels=labels)
        verifier.save(out)
    if as_json:
        task.print_json(out=str(out), speakers=verifier.speakers)
    else:
        names = verifier.speakers
        listed = ", ".join(names[:_LISTED] + ["..."] * (len(names) > _LISTED))
        print_text(f"{out} has {counted(len(names), 'speaker')}: {listed}")
