"""ipdf table"""

from dataclasses import replace
from typing import Annotated

import typer

from ipdf_core.cli.console import JsonFlag, WorkspaceArgument, progress_bars, warn
from ipdf_core.cli.costs import (
    CFaOption,
    CMissOption,
    CostOption,
    PTargetOption,
    chosen_cost,
    print_results,
)
from ipdf_core.cli.systems import SYSTEM_HELP, EnrollByOption, NormOption, chosen_systems


def table(
    workspace: WorkspaceArgument = None,
    system: Annotated[
        list[str] | None, typer.Option(help=SYSTEM_HELP, show_default="the paper's Table 1")
    ] = None,
    norm: NormOption = None,
    enroll_by: EnrollByOption = "id",
    cost: CostOption = None,
    p_target: PTargetOption = None,
    c_miss: CMissOption = None,
    c_fa: CFaOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Error rates of systems on a workspace's trials."""
    from ipdf_core.workspace.store import Workspace

    costs = chosen_cost(cost, p_target, c_miss, c_fa)
    opened = Workspace.open(workspace)
    systems = chosen_systems(opened, system, norm)
    trials = opened.experiment.trials_by(enroll_by)
    results = []
    with progress_bars() as progress:
        for done, (name, chosen) in enumerate(systems.items()):
            progress("Systems", done, len(systems))
            results.append(replace(opened.run(chosen, trials), name=name))
        progress("Systems", len(systems), len(systems))
    warn(message for result in results for message in result.warnings)
    print_results(results, costs, as_json)
