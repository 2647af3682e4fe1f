"""ipdf compare"""

import re

from ipdf_core.cli.console import print_text
from ipdf_core.cli.options import JsonFlag
from ipdf_core.cli.voices import ModelOptions, voice_task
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
    from ipdf_core.verifier.verification import NOT_EVIDENCE

    if channel is not None and not re.fullmatch(r"[1-9]\d?(,[1-9]\d?)?", channel):
        raise InputError(f"--channel is a number from 1, or two such as 1,2, not {channel!r}.")
    sides = [int(number) for number in channel.split(",")] if channel else []
    with voice_task(model) as task:
        verdict = task.verifier.compare(a, b, (sides[0], sides[-1]) if sides else None)
    if as_json:
        task.print_json(score=verdict.score, llr=verdict.llr, sentence=verdict.sentence)
        return
    print(f"Score  {verdict.score:6.3f}  ({task.verifier.model.system.name})")
    if verdict.llr is not None:
        print(f"LLR    {verdict.llr:+6.2f}  (natural log)")
    print_text(f"{verdict.sentence}\n{NOT_EVIDENCE}")
