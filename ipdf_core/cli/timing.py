"""ipdf timing"""

from dataclasses import asdict

from ipdf_core.cli.console import print_json, print_table, progress_bars
from ipdf_core.cli.options import JsonFlag, WorkspaceArgument
from ipdf_core.common.errors import InputError

_HEADER = (
    *("System", "Seconds", "Spread", "Relative", "The paper's"),
    *("GFLOP", "Relative GFLOP", "Precomputation, s"),
)


def timing(
    workspace: WorkspaceArgument = None,
    /,
    *,
    paper_size: bool = False,
    on: str = "own",
    as_json: JsonFlag = False,
) -> None:
    """The paper's Table 2: compute time relative to JFA.

    Args:
        paper_size: Use synthetic statistics of the paper's size.
        on: The representation, such as network.
    """
    from ipdf_core.paper.timing import REPEATS, time_paper_size, time_workspace
    from ipdf_core.workspace.workspace import Workspace

    if paper_size and workspace:
        raise InputError("Give either a workspace or --paper-size, not both.")
    with progress_bars() as progress:
        if paper_size:
            timings = time_paper_size(progress)
        else:
            timed = Workspace.open(workspace).representation(on)
            timings = time_workspace(timed, progress=progress)
    if as_json:
        print_json([asdict(row) for row in timings])
        return
    rows = [
        (
            *(row.name, f"{row.seconds:.3f}", f"{row.fastest:.3f} to {row.slowest:.3f}"),
            *(f"{row.relative:.2f}", f"{row.published:.2f}", f"{row.operations / 1e9:.1f}"),
            *(f"{row.relative_operations:.2f}", f"{row.precompute_seconds:.3f}"),
        )
        for row in timings
    ]
    source = "synthetic statistics of the paper's size" if paper_size else "the workspace's trials"
    print_table(_HEADER, rows, f"Compensation and inner product on {source}; median of {REPEATS}.")
