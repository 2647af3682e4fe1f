"""ipdf table"""

from ipdf_core.cli import studies, study_tables
from ipdf_core.cli.costs import CostOptions
from ipdf_core.cli.options import WorkspaceArgument
from ipdf_core.cli.systems import SystemOptions


def table(
    workspace: WorkspaceArgument = None,
    /,
    *,
    intervals: study_tables.IntervalsFlag = False,
    systems: SystemOptions = SystemOptions(),
    conditions: studies.ConditionOptions = studies.ConditionOptions(),
    costs: CostOptions = CostOptions(),
    layout: study_tables.TableOptions = study_tables.TableOptions(),
    output: study_tables.OutputOptions = study_tables.OutputOptions(),
) -> None:
    """Error rates of systems on a workspace's trials."""
    chosen, question = costs.chosen(), layout.question(intervals)
    study = studies.of_workspace(workspace, systems, output.save, output.force)
    studies.arrange(study, chosen, conditions)
    study_tables.show(study, question, output)
