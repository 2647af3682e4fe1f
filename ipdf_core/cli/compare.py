"""ipdf compare"""

from typing import Annotated

import typer

from ipdf_core.cli.console import JsonFlag, print_json, warn
from ipdf_core.cli.voices import WorkspaceOption, ready_judge

_Recording = Annotated[str, typer.Argument(help="An audio file, or an utterance's id.")]


def compare(
    a: _Recording, b: _Recording, workspace: WorkspaceOption = None, as_json: JsonFlag = False
) -> None:
    """Are two recordings of one speaker?"""
    from ipdf_core.tasks.judge import NOT_EVIDENCE
    from ipdf_core.tasks.recordings import named
    from ipdf_core.tasks.verification import verify
    from ipdf_core.workspace.store import Workspace

    opened = Workspace.open(workspace)
    first, second = named(opened, a), named(opened, b)
    warn([*first.warnings, *second.warnings])
    judge = ready_judge(opened)
    verdict = verify(judge, first, second)
    if as_json:
        print_json({"score": verdict.score, "llr": verdict.llr})
        return
    print(f"Score  {verdict.score:6.2f}  ({judge.system.text()})")
    if verdict.llr is not None:
        print(f"LLR    {verdict.llr:+6.2f}  (natural log)")
    print(verdict.sentence, verdict.place, NOT_EVIDENCE, sep="\n")
