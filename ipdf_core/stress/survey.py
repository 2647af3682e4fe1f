"""Every stress test that a workspace allows, from its audio or else from its stored trials."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.common.progress import Progress, silent
from ipdf_core.stress import simulated, stored
from ipdf_core.stress.stored import FEWEST_TRIALS, Systems
from ipdf_core.workspace.workspace import Workspace

_NO_AUDIO = "This workspace's recordings are not at hand"
_DIVIDED = (
    f"{_NO_AUDIO}, so its stored trials are divided up instead. Each figure then has other "
    "speakers, which explains some of the differences."
)
_CELLS: dict[str, Callable[[Any], list[simulated.Cell]]] = {
    "channel": simulated.channel_cells,
    "snr": simulated.snr_cells,
    "duration": simulated.duration_cells,
}
_DIVISIONS = {"channel": stored.by_channels, "duration": stored.by_duration}


@dataclass(frozen=True)
class Request:
    """What is left empty takes its default."""

    against: Sequence[str] = ()  # of channel, snr and duration
    channels: Sequence[str] = ()
    snrs: Sequence[float] = ()
    seconds: Sequence[float] = ()
    utterances: int | None = None


@dataclass(frozen=True, eq=False)
class Survey:
    tables: dict[str, pd.DataFrame]  # by what was varied
    warnings: tuple[str, ...] = ()

    def records(self) -> list[dict[str, Any]]:
        """The rows of every table, as JSON can hold them."""
        return [
            {
                "against": against,
                **row,
                "warnings": [*self.warnings, *warnings_of(rates[n : n + 1])],
            }
            for against, rates in self.tables.items()
            for n, row in enumerate(
                rates.astype(object).where(rates.notna(), None).to_dict("records")
            )
        ]


def contrast(workspace: Workspace) -> list[str]:
    """The usual comparison, with and without compensation."""
    comparison = "cosine" if workspace.representation().holds_vectors else "gm"
    return [f"{comparison}/nap/nap", f"{comparison}/none/none"]


def survey(
    workspace: Workspace, systems: Systems, request: Request, progress: Progress = silent
) -> Survey:
    """Unless `request.against` says what to vary, it is what has values, or else everything."""
    values = {"channel": request.channels, "snr": request.snrs, "duration": request.seconds}
    given = [name for name, own in values.items() if own]
    wanted = list(dict.fromkeys([*map(str, request.against), *given]))
    if simulated.has_audio(workspace):
        most = simulated.UTTERANCES if request.utterances is None else request.utterances
        cells = {name: _CELLS[name](values[name]) for name in wanted or values}
        tables = {
            name: simulated.simulated_rates(workspace, systems, own, most, progress)
            for name, own in cells.items()
        }
        return Survey(tables, workspace.session_warnings)
    # Only a front end of ours shows that the counts are of 10 ms frames.
    possible = {"channel": stored.has_channels(workspace), "duration": workspace.front_end}
    offered = [name for name, can in possible.items() if can]
    if given or request.utterances is not None or not offered or set(wanted) - set(offered):
        offer = f" Its stored trials can show only {' and '.join(offered)}." if offered else ""
        raise InputError(
            f"{_NO_AUDIO}, so they cannot be degraded.{offer} Train a workspace on recordings, "
            "or say where they have moved to with ipdf relocate."
        )
    tables = {
        name: stored.stored_rates(workspace, systems, _DIVISIONS[name](workspace), progress)
        for name in wanted or offered
    }
    return Survey(tables, (_DIVIDED, *workspace.session_warnings))


def warnings_of(rates: pd.DataFrame) -> list[str]:
    """What a reader of any stress test's table should know."""
    warnings = []
    if rates["eer"].isna().any():
        warnings.append(
            f"No EER is given for fewer than {FEWEST_TRIALS} target or non-target trials."
        )
    if "unheard" in rates and rates["unheard"].any():
        share = (rates["unheard"] / (rates["targets"] + rates["nontargets"])).max()
        warnings.append(
            f"No speech was found in up to {share:.1%} of a condition's trials. They count as "
            "rejected."
        )
    return warnings
