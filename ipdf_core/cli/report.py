"""`ipdf report`: every result in one HTML file."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ipdf_core.cli import studies, tables
from ipdf_core.cli.console import note, warn
from ipdf_core.cli.costs import CostOptions
from ipdf_core.cli.options import ForceFlag
from ipdf_core.cli.systems import SystemOptions
from ipdf_core.common.errors import InputError


def _html_name(_: type, path: Path) -> None:
    from ipdf_core.study.report import check_name

    check_name(path)


def report(
    *sources: Path,
    out: Annotated[Path, Parameter(validator=_html_name)],
    pair: tuple[str, ...] = (),
    trained_on: studies.TrainedOnOption = None,
    systems: SystemOptions = SystemOptions(),
    lists: studies.ListOptions = studies.ListOptions(),
    entries: studies.EntryOptions = studies.EntryOptions(),
    conditions: studies.ConditionOptions = studies.ConditionOptions(),
    costs: CostOptions = CostOptions(),
    layout: tables.TableOptions = tables.TableOptions(),
    force: ForceFlag = False,
) -> None:
    """A self-contained HTML report on a workspace, a study or score lists.

    Args:
        sources: A workspace, a saved study, or score lists. [default: the demo]
        out: The HTML file to write.
        pair: A system that the verdict is on; give two. [default: the best]
    """
    from ipdf_core.study.report import write_report
    from ipdf_core.study.saving import is_study
    from ipdf_core.workspace.locations import folder_named

    chosen, question = costs.chosen(), layout.question()
    if len(pair) > 2:
        raise InputError("A verdict is on two systems. Give --pair at most twice.")
    if any(folder_named(path).is_dir() and not is_study(path) for path in sources) or not sources:
        if len(sources) > 1 or lists != studies.ListOptions():
            raise InputError("Give one workspace, or score lists with their options, not both.")
        study = studies.of_workspace(sources[0] if sources else None, systems)
    elif systems != SystemOptions():
        raise InputError(
            "--system, --norm, --trials and --enroll-by are for a workspace. Leave them out."
        )
    else:
        study = studies.of_lists(sources, lists, checksums=True)
    studies.arrange(study, chosen, conditions, entries)
    warn(study.warnings)
    first, second = [*pair, None, None][:2]
    write_report(study.analysis, out, first, second, question, trained_on)
    note(f"Wrote {out}")
