"""ipdf timing"""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from ipdf_core.cli.console import print_json, print_table, print_text, progress_bars
from ipdf_core.cli.options import JsonFlag, WorkspaceArgument
from ipdf_core.common.errors import InputError

if TYPE_CHECKING:
    from ipdf_core.paper.timing import Timing

_TOTALS = (
    *("System", "Seconds", "Spread", "Relative", "The paper's"),
    *("GFLOP", "Relative GFLOP", "Precomputation, s"),
)
_UNITS = ("System", "An utterance, µs", "A trial, µs", "An utterance, FLOP", "A trial, FLOP")


def timing(
    workspace: WorkspaceArgument = None,
    /,
    *,
    system: tuple[str, ...] = (),
    paper_size: bool = False,
    on: str | None = None,
    as_json: JsonFlag = False,
) -> None:
    """The paper's Table 2: compute time relative to JFA.

    Args:
        system: Also time this one, such as kl/fa/fa or gm/nap/nap,u=20.
        paper_size: Use synthetic statistics of the paper's size.
        on: The representation, such as network. [default: the systems', or own]
    """
    from ipdf_core.paper.costs import extraction_seconds
    from ipdf_core.paper.timing import REPEATS, time_paper_size, time_workspace
    from ipdf_core.scoring.catalogue import plugged_in
    from ipdf_core.scoring.system import System
    from ipdf_core.workspace.workspace import Workspace

    if paper_size and workspace:
        raise InputError("Give either a workspace or --paper-size, not both.")
    systems, extraction = [*map(System.parse, system or plugged_in())], None
    with progress_bars() as progress:
        if paper_size:
            timings = time_paper_size(systems, strict=True, progress=progress)
        else:
            named = on or next((each.on for each in systems if each.on), None)
            timed = Workspace.open(workspace).representation(named)
            systems = [replace(each, on=each.on or on) for each in systems]
            timings = time_workspace(timed, systems, strict=True, progress=progress)
            extraction = extraction_seconds(timed)
    if as_json:
        print_json([asdict(row) | {"extraction_seconds": extraction} for row in timings])
        return
    source = "synthetic statistics of the paper's size" if paper_size else "the workspace's trials"
    caption = f"Compensation and inner product on {source}; median of {REPEATS}.\n"
    print_table(_TOTALS, map(_totals, timings), caption)
    print_table(_UNITS, map(_units, timings))
    if extraction is not None:
        print_text(
            f"Extraction comes before all of these, and takes {1e6 * extraction:,.0f} µs of "
            f"processor time for each second of a synthetic voice, with {timed.label}."
        )
    elif not paper_size:
        print_text(
            "The cost of extraction is unknown: the data was imported, or its extractor cannot "
            "be run here on a synthetic voice."
        )


def _totals(row: "Timing") -> tuple[str, ...]:
    return (
        *(row.name, f"{row.seconds:.3f}", f"{row.fastest:.3f} to {row.slowest:.3f}"),
        *(f"{row.relative:.2f}", _cell(row.published, ".2f")),
        _cell(row.operations and row.operations / 1e9, ".1f"),
        *(_cell(row.relative_operations, ".2f"), f"{row.precompute_seconds:.3f}"),
    )


def _units(row: "Timing") -> tuple[str, ...]:
    return (
        *(row.name, f"{1e6 * row.utterance_seconds:,.1f}", f"{1e6 * row.trial_seconds:,.3f}"),
        *(_cell(row.utterance_operations, ",.0f"), _cell(row.trial_operations, ",.0f")),
    )


def _cell(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)
