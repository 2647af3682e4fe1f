"""ipdf compare"""

import re

from ipdf_core.cli.options import JsonFlag
from ipdf_core.cli.voices import ModelOptions, VoiceTask
from ipdf_core.common.errors import InputError


def compare(
    a: str,
    b: str,
    /,
    *,
    channel: str | None = None,
    model: ModelOptions = ModelOptions(),
    as_json: JsonFlag = False,
) -> None:
    """Are two recordings of one speaker?

    Args:
        a: An audio file, or an utterance's id.
        b: Another.
        channel: The side to use, from 1, of a recording that has several. 1,2 takes the first
            side of A and the second of B. [default: mix them, unless they have different voices]
    """
    from ipdf_core.io.audio.calls import from_zero
    from ipdf_core.verifier.recordings import named
    from ipdf_core.verifier.verification import verify
    from ipdf_core.verifier.verifier import NOT_EVIDENCE

    if channel is not None and not re.fullmatch(r"[1-9]\d?(,[1-9]\d?)?", channel):
        raise InputError(f"--channel is a number from 1, or two such as 1,2, not {channel!r}.")
    sides = [from_zero(int(number)) for number in channel.split(",")] if channel else [None]
    task = VoiceTask(model)
    first, second = named(task.workspace, a, sides[0]), named(task.workspace, b, sides[-1])
    task.warn([*first.warnings, *second.warnings])
    verifier = task.verifier([first, second])
    verdict = verify(verifier, first, second)
    task.warn(verdict.warnings)
    if as_json:
        task.print_json(score=verdict.score, llr=verdict.llr)
        return
    print(f"Score  {verdict.score:6.2f}  ({verifier.system.text()})")
    if verdict.llr is not None:
        print(f"LLR    {verdict.llr:+6.2f}  (natural log)")
    print(*filter(None, [verdict.sentence, verdict.place, NOT_EVIDENCE]), sep="\n")
