"""`ipdf report`: every result in one HTML file."""

from pathlib import Path
from typing import Annotated

import typer

from ipdf_core.cli import costs, studies
from ipdf_core.cli.console import note, warn
from ipdf_core.cli.systems import SYSTEM_HELP, EnrollByOption, NormOption, TrialsOption
from ipdf_core.common.errors import InputError


def _html_name(path: Path) -> Path:
    from ipdf_core.study.report import check_name

    check_name(path)
    return path


def report(
    out: Annotated[Path, typer.Option(help="The HTML file to write.", callback=_html_name)],
    sources: Annotated[
        list[Path] | None,
        typer.Argument(help="A workspace, a saved study, or score lists.", show_default="the demo"),
    ] = None,
    system: Annotated[
        list[str] | None,
        typer.Option(help=SYSTEM_HELP, show_default="Table 1's"),
    ] = None,
    norm: NormOption = None,
    enroll_by: EnrollByOption = "id",
    trials: TrialsOption = None,
    key: studies.KeyOption = None,
    given: studies.ListOptions = studies.AS_WRITTEN,
    strict: studies.StrictFlag = False,
    name: studies.NameOption = None,
    sets: studies.SetOption = None,
    common: studies.CommonFlag = False,
    metadata: studies.MetadataOption = None,
    where: studies.WhereOption = None,
    equalise: studies.EqualiseOption = None,
    pair: Annotated[
        list[str] | None,
        typer.Option(help="A system that the verdict is on; give two.", show_default="the best"),
    ] = None,
    cost: costs.CostOption = None,
    p_target: costs.PTargetOption = None,
    c_miss: costs.CMissOption = None,
    c_fa: costs.CFaOption = None,
    by: studies.ByOption = None,
    threshold: studies.ThresholdOption = None,
    false_alarm: studies.FalseAlarmOption = None,
    show: studies.ShowOption = None,
    trained_on: studies.TrainedOnOption = None,
) -> None:
    """A self-contained HTML report on a workspace, a study or score lists."""
    from ipdf_core.study.report import write_report
    from ipdf_core.study.saving import is_study
    from ipdf_core.workspace.locations import folder_named

    chosen, paths = costs.chosen_cost(cost, p_target, c_miss, c_fa), sources or []
    question = studies.question(False, by, threshold, false_alarm, show)
    if len(pair or ()) > 2:
        raise InputError("A verdict is on two systems. Give --pair at most twice.")
    if any(folder_named(path).is_dir() and not is_study(path) for path in paths) or not paths:
        if len(paths) > 1 or key or given != studies.AS_WRITTEN:
            raise InputError("Give one workspace, or score lists with their options, not both.")
        study = studies.of_workspace(paths[0] if paths else None, system, norm, enroll_by, trials)
    elif system or norm or trials or enroll_by != "id":
        raise InputError(
            "--system, --norm, --trials and --enroll-by are for a workspace. Leave them out."
        )
    else:
        study = studies.of_lists(paths, key, given)
    studies.arrange(
        study,
        chosen,
        where,
        common,
        name,
        sets=sets,
        metadata=metadata,
        equalise=equalise,
        strict=strict,
    )
    warn(study.warnings)
    first, second = [*(pair or []), None, None][:2]
    write_report(study.analysis, out, first, second, question, trained_on)
    note(f"Wrote {out}")
