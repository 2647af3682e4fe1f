"""ipdf compare"""

import re
from typing import Annotated

import typer

from ipdf_core.cli.console import JsonFlag, print_json
from ipdf_core.cli.voices import DEMO, Listener, Sitting
from ipdf_core.common.errors import InputError

_Recording = Annotated[str, typer.Argument(help="An audio file, or an utterance's id.")]


def compare(
    a: _Recording,
    b: _Recording,
    channel: Annotated[
        str | None,
        typer.Option(
            help="The side to use, from 1, of a recording that has several. 1,2 takes the first "
            "side of A and the second of B.",
            show_default="mix them, unless they have different voices",
        ),
    ] = None,
    listener: Listener = DEMO,
    as_json: JsonFlag = False,
) -> None:
    """Are two recordings of one speaker?"""
    from ipdf_core.verifier.recordings import named
    from ipdf_core.verifier.verification import verify
    from ipdf_core.verifier.verifier import NOT_EVIDENCE

    sides, sitting = _sides(channel), Sitting(listener)
    first, second = named(sitting.workspace, a, sides[0]), named(sitting.workspace, b, sides[-1])
    sitting.warn([*first.warnings, *second.warnings])
    judge = sitting.judge([first, second])
    verdict = verify(judge, first, second)
    sitting.warn(verdict.warnings)
    if as_json:
        result = {"score": verdict.score, "llr": verdict.llr}
        print_json(
            {**result, "representation": sitting.representation, "warnings": sitting.warnings}
        )
        return
    print(f"Score  {verdict.score:6.2f}  ({judge.system.text()})")
    if verdict.llr is not None:
        print(f"LLR    {verdict.llr:+6.2f}  (natural log)")
    print(*filter(None, [verdict.sentence, verdict.place, NOT_EVIDENCE]), sep="\n")


def _sides(channel: str | None) -> list[int | None]:
    if channel is None:
        return [None]
    if not re.fullmatch(r"[1-9]\d?(,[1-9]\d?)?", channel):
        raise InputError(f"--channel is a number from 1, or two such as 1,2, not {channel!r}.")
    return [int(number) - 1 for number in channel.split(",")]
