"""Every stress test that a workspace allows, from its audio or else from its stored trials."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.common.progress import Progress, silent
from ipdf_core.stress import simulated, stored
from ipdf_core.stress.rates import FEWEST_TRIALS, Systems
from ipdf_core.workspace.store import Workspace

_NO_AUDIO = "This workspace's recordings are not at hand"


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
    tests: dict[str, Callable[..., pd.DataFrame]]
    if simulated.has_audio(workspace):
        most = simulated.UTTERANCES if request.utterances is None else request.utterances
        run = partial(partial, utterances=most)
        tests = {
            "channel": run(simulated.by_channels, channels=request.channels or simulated.RECIPE),
            "snr": run(simulated.by_snr, snrs=request.snrs or simulated.SNRS),
            "duration": run(simulated.by_duration, seconds=request.seconds or simulated.SECONDS),
        }
        warnings = []
    else:
        tests = _stored_tests(workspace)
        if given or request.utterances is not None or not tests or set(wanted) - set(tests):
            offer = f" Its stored trials can show only {' and '.join(tests)}." if tests else ""
            raise InputError(
                f"{_NO_AUDIO}, so they cannot be degraded.{offer} Train a workspace on recordings, "
                "or say where they have moved to with ipdf relocate."
            )
        warnings = [
            f"{_NO_AUDIO}, so its stored trials are divided up instead. Each figure then has other "
            "speakers, which explains some of the differences."
        ]
    tables = {name: tests[name](workspace, systems, progress=progress) for name in wanted or tests}
    return Survey(tables, (*warnings, *workspace.session_warnings))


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


def _stored_tests(workspace: Workspace) -> dict[str, Callable[..., pd.DataFrame]]:
    tests: dict[str, Callable[..., pd.DataFrame]] = {}
    if stored.has_channels(workspace):
        tests["channel"] = stored.stored_by_channels
    if stored.has_durations(workspace):
        tests["duration"] = stored.stored_by_duration
    return tests
