"""ipdf table"""

from ipdf_core.cli import studies
from ipdf_core.cli.costs import CostOptions
from ipdf_core.cli.options import WorkspaceArgument
from ipdf_core.cli.systems import SystemOptions


def table(
    workspace: WorkspaceArgument = None,
    /,
    *,
    intervals: studies.IntervalsFlag = False,
    systems: SystemOptions = SystemOptions(),
    conditions: studies.ConditionOptions = studies.ConditionOptions(),
    costs: CostOptions = CostOptions(),
    layout: studies.TableOptions = studies.TableOptions(),
    output: studies.OutputOptions = studies.OutputOptions(),
) -> None:
    """Error rates of systems on a workspace's trials."""
    chosen, question = costs.chosen(), layout.question(intervals)
    study = studies.of_workspace(workspace, systems, output.save)
    studies.arrange(study, chosen, conditions)
    studies.show(study, question, output)
