"""ipdf stress"""

from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from ipdf_core.cli.console import print_json, print_table, progress_bars, warn
from ipdf_core.cli.options import JsonFlag, Whole, WorkspaceArgument
from ipdf_core.cli.systems import SYSTEM_HELP, NormOption, chosen_systems

if TYPE_CHECKING:
    import pandas as pd

_CAPTIONS = {
    "snr": "EER % of clean enrolments, by the test's signal-to-noise ratio in dB.",
    "seconds": "EER %, with each test cut to at most this many seconds.",
    "speech_seconds": "EER % in bands of tests, by their median seconds of speech.",
}


def stress(
    workspace: WorkspaceArgument = None,
    /,
    *,
    system: Annotated[
        tuple[str, ...], Parameter(help=f"{SYSTEM_HELP} [default: with and without NAP]")
    ] = (),
    norm: NormOption = None,
    against: tuple[Literal["channel", "snr", "duration"], ...] = (),
    channel: tuple[str, ...] = (),
    snr: tuple[float, ...] = (),
    seconds: tuple[float, ...] = (),
    utterances: Whole | None = None,
    as_json: JsonFlag = False,
) -> None:
    """What breaks it? Error rates by channel, level of noise and duration.

    Args:
        against: What to vary. [default: all that it can]
        channel: Such as voip or room+noise. [default: five common ones]
        snr: In dB. [default: 30 to 0]
        seconds: A test's length. [default: 1 to 16]
        utterances: How many trial recordings to use. [default: 400]
    """
    from ipdf_core.scoring.catalogue import plugged_in
    from ipdf_core.stress.survey import Request, contrast, survey, warnings_of
    from ipdf_core.workspace.workspace import Workspace

    opened = Workspace.open(workspace)
    systems = chosen_systems(opened, system or [*contrast(opened), *plugged_in()], norm)
    request = Request(against, channel, snr, seconds, utterances)
    with progress_bars() as progress:
        found = survey(opened, systems, request, progress)
    if as_json:
        print_json(found.records())
        return
    warn(found.warnings)
    for rates in found.tables.values():
        warn(warnings_of(rates))
        if "test_channel" in rates:
            for name, own in rates.groupby("system", sort=False):
                caption = f"EER % of {name}: enrolment channels down, test channels across."
                _print(own, "enroll_channel", "test_channel", str(name), caption)
        else:
            column = next(name for name in _CAPTIONS if name in rates)
            _print(rates, "system", column, "System", _CAPTIONS[column])


def _print(rates: "pd.DataFrame", down: str, across: str, corner: str, caption: str) -> None:
    cells = rates.assign(text=(100 * rates["eer"]).map("{:.1f}".format).replace("nan", "-"))
    lines = {name: own for name, own in cells.groupby(down, sort=False)}  # noqa: C416
    values = next(iter(lines.values()))[across]
    header = [corner, *(v if isinstance(v, str) else f"{v:g}" for v in values)]
    least, most = rates["targets"].min(), rates["targets"].max()
    count = f"{least:,}" if least == most else f"{least:,} to {most:,}"
    rows = [[str(name), *own["text"]] for name, own in lines.items()]
    print_table(header, rows, f"{caption} Each has {count} target trials.\n")
