"""ipdf tune"""

from dataclasses import asdict, replace
from pathlib import Path

from ipdf_core.cli.console import print_json, print_table, progress_bars, warn
from ipdf_core.cli.options import JsonFlag


def tune(workspace: Path, /, *, as_json: JsonFlag = False) -> None:
    """Choose the system "tuned" on training speakers. Run it again to resume.

    Args:
        workspace: A workspace of your own.
    """
    from ipdf_core.calibration.logistic import few_speakers
    from ipdf_core.workspace.training import tuning
    from ipdf_core.workspace.workspace import Workspace

    opened = Workspace.open(workspace)
    warn(omissions := tuning.omissions(opened))
    with progress_bars() as progress:
        tuned = tuning.tune(opened, progress)
    warn(warnings := [*few_speakers(tuning.target_speakers(opened)), *opened.session_warnings])
    terms = [replace(term, system=opened.system(term.parsed).text()) for term in tuned.terms]
    if as_json:
        print_json([{**asdict(term), "warnings": [*omissions, *warnings]} for term in terms])
        return
    print_table(
        ("System", "Front end", "Weight"),
        [(term.system, term.view, f"{term.weight:.3g}") for term in terms],
        f"EER on the held-out training speakers that chose it: {tuned.held_out_eer:.2%}, against "
        f"{tuned.baseline_eer:.2%} for {opened.system(tuning.BASELINE).text()}.\n"
        "For an independent figure, run ipdf table with --system tuned.",
    )
