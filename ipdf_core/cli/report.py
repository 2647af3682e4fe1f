"""`ipdf report`: every result in one HTML file."""

import hashlib
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ipdf_core.cli import costs, evaluate
from ipdf_core.cli.console import note, progress_bars, warn
from ipdf_core.cli.systems import SYSTEM_HELP, NormOption, chosen_systems
from ipdf_core.errors import InputError

if TYPE_CHECKING:
    from ipdf_core.evaluation.trials import ScoredTrials


def report(
    out: Annotated[Path, typer.Option(help="The HTML file to write.")],
    sources: Annotated[
        list[Path] | None,
        typer.Argument(help="A workspace, or score lists.", show_default="the demo"),
    ] = None,
    system: Annotated[
        list[str] | None,
        typer.Option(help=SYSTEM_HELP, show_default="Table 1's"),
    ] = None,
    norm: NormOption = None,
    key: evaluate.KeyOption = None,
    lower_is_better: evaluate.LowerFlag = False,
    columns: evaluate.ColumnsOption = None,
    key_columns: evaluate.KeyColumnsOption = None,
    name: evaluate.NameOption = None,
    common: evaluate.CommonFlag = False,
    cost: costs.CostOption = None,
    p_target: costs.PTargetOption = None,
    c_miss: costs.CMissOption = None,
    c_fa: costs.CFaOption = None,
) -> None:
    """A self-contained HTML report on a workspace or on score lists."""
    from ipdf_core.evaluation.cautions import cautions
    from ipdf_core.export.report import html_report
    from ipdf_core.export.settings import cost_flags
    from ipdf_core.workspace.files import replacing

    chosen, paths = costs.chosen_cost(cost, p_target, c_miss, c_fa), sources or []
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise InputError(f"{out} is not an HTML file's name. Give one such as --out report.html.")
    reading = {"--key": key, "--columns": columns, "--key-columns": key_columns}
    flags = [f"{flag}={value}" for flag, value in reading.items() if value]
    flags += ["--lower-is-better"] * lower_is_better

    if any(path.is_dir() for path in paths) or not paths:
        if len(paths) > 1 or flags:
            raise InputError("Give one workspace, or score lists with their options, not both.")
        results, settings, flags = _from_workspace(paths[0] if paths else None, system, norm)
    elif system or norm:
        raise InputError("--system and --norm are for a workspace. Leave them out with lists.")
    else:
        results = evaluate.load_lists(paths, key, lower_is_better, columns, key_columns)
        settings = _checksums([*paths, key] if key else paths)

    results = evaluate.arranged(results, name, common)
    flags += [*(f"--name={given}" for given in name or ()), *["--common"] * common]
    warn(cautions(results))
    words = ["ipdf", "report", *map(str, paths), *flags, *cost_flags(chosen), f"--out={out}"]
    page = html_report(results, chosen, settings, shlex.join(words))
    with replacing(out) as file:
        file.write(page.encode(errors="replace"))
    note(f"Wrote {out}")


def _from_workspace(
    folder: Path | None, names: list[str] | None, norm: str | None
) -> tuple[list["ScoredTrials"], dict[str, str], list[str]]:
    """The results, the settings behind them, and the flags that ask for the same again."""
    from ipdf_core.export.settings import workspace_settings
    from ipdf_core.workspace.store import Workspace

    workspace = Workspace.open(folder)
    systems = chosen_systems(workspace, names, norm)
    results = []
    with progress_bars() as progress:
        for done, (name, system) in enumerate(systems.items(), 1):
            results.append(replace(workspace.run(system), name=name))
            progress("Systems", done, len(systems))
    norm = norm or workspace.experiment.usual_norm
    flags = [f"--norm={norm}", *(f"--system={name}" for name in names or [])]
    return results, {**workspace_settings(workspace), "Score normalisation": norm}, flags


def _checksums(paths: Sequence[Path]) -> dict[str, str]:
    sums = {}
    for path in filter(Path.is_file, paths):  # a pipe cannot be read twice
        with path.open("rb") as file:
            sums[str(path)] = f"SHA-256 {hashlib.file_digest(file, 'sha256').hexdigest()}"
    return sums
