"""Put the same trials through one condition after another, so that only the condition differs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import cores
from ipdf_core.common.progress import Progress
from ipdf_core.common.wording import counted
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.channels.kinds import RECIPE, stages_of
from ipdf_core.scoring.trials.lists import all_trials
from ipdf_core.stress.probes import Probes
from ipdf_core.stress.stored import FEWEST_TRIALS, Systems, named, rates_of
from ipdf_core.workspace.recordings import read_source
from ipdf_core.workspace.training.copies import simulator_for
from ipdf_core.workspace.training.originals import check_recordings
from ipdf_core.workspace.workspace import Workspace

SNRS = (30.0, 20.0, 15.0, 10.0, 5.0, 0.0)
SECONDS = (1.0, 2.0, 4.0, 8.0, 16.0)
UTTERANCES, MAX_UTTERANCES = 400, 2000
MAX_CONDITIONS = 10


@dataclass(frozen=True)
class _Condition:
    channel: str = "clean"
    snr: float | None = None
    seconds: float | None = None


@dataclass(frozen=True)
class Cell:
    labels: dict[str, str | float]
    enroll: _Condition
    test: _Condition


def has_audio(workspace: Workspace) -> bool:
    """Whether it was trained on recordings, and those of its trials are still there."""
    trials = workspace.utterances.query("split != 'train'")
    paths = trials["path"].head(1) if workspace.extractor and "path" in trials else []
    return any(Path(path).is_file() for path in paths)


def channel_cells(channels: Sequence[str]) -> list[Cell]:
    """Each `enroll_channel` against each `test_channel`.

    Each session draws its own room or noise, so the diagonal shares only the kind of channel.
    """
    names = _distinct(["+".join(stages_of(channel)) for channel in channels or RECIPE], "channels")
    return [
        Cell({"enroll_channel": a, "test_channel": b}, _Condition(a), _Condition(b))
        for a, b in product(names, names)
    ]


def snr_cells(snrs: Sequence[float]) -> list[Cell]:
    """Clean enrolments against tests with steady noise at each `snr`, in dB."""
    if not all(-30 <= snr <= 100 for snr in snrs):
        raise InputError("A signal-to-noise ratio must be from -30 to 100 dB.")
    levels = _distinct(snrs or SNRS, "levels of noise")
    return [Cell({"snr": snr}, _Condition(), _Condition("noise", snr)) for snr in levels]


def duration_cells(seconds: Sequence[float]) -> list[Cell]:
    """Whole enrolments against the middle `seconds` of each test, or all that it has."""
    if not all(0.1 <= length < math.inf for length in seconds):
        raise InputError("A duration must be at least 0.1 seconds.")
    lengths = _distinct(seconds or SECONDS, "durations")
    return [Cell({"seconds": each}, _Condition(), _Condition(seconds=each)) for each in lengths]


def _distinct(values: Sequence, what: str) -> list:
    distinct = list(dict.fromkeys(values))
    if not 1 <= len(distinct) <= MAX_CONDITIONS:
        raise InputError(f"Choose from 1 to {MAX_CONDITIONS} {what}, not {len(distinct)}.")
    return distinct


def simulated_rates(
    workspace: Workspace, systems: Systems, cells: list[Cell], utterances: int, progress: Progress
) -> pd.DataFrame:
    """The EER in each cell. A trial without speech is rejected, and counted as `unheard`.

    Leaving such trials out would make the worst conditions look better than they are.
    """
    chosen = named(workspace, systems)
    enroll, test, target = _sampled_trials(workspace.utterances, utterances)
    if min(target.sum(), (~target).sum()) < FEWEST_TRIALS:
        raise InputError(
            f"An error rate needs {FEWEST_TRIALS} trials of each kind, and these utterances give "
            f"{counted(target.sum(), 'target')} and {counted((~target).sum(), 'non-target')}. Use "
            "more utterances, from several sessions of each speaker."
        )
    conditions = list(dict.fromkeys(side for cell in cells for side in (cell.enroll, cell.test)))
    # A probe is a row under a condition. In this order, a recording's probes are neighbours.
    sides = [
        [enroll * len(conditions) + conditions.index(cell.enroll) for cell in cells],
        [test * len(conditions) + conditions.index(cell.test) for cell in cells],
    ]
    keys, places = np.unique(sides, return_inverse=True)
    rows, kinds = np.divmod(keys, len(conditions))
    probes = _probes(workspace, rows, [conditions[kind] for kind in kinds], progress)

    table = []
    for name, every in probes.scores(chosen, *places.reshape(2, -1)).items():
        lowest = np.nanmin(every, initial=0) - 1
        for cell, scores in zip(cells, every.reshape(len(cells), -1), strict=True):
            rates = rates_of(np.nan_to_num(scores, nan=lowest), target)
            table.append(
                {"system": name, **cell.labels, **rates, "unheard": np.isnan(scores).sum()}
            )
    return pd.DataFrame(table)


def _sampled_trials(table: pd.DataFrame, most: int) -> tuple[Array, Array, Array]:
    """Enrolment rows, test rows and which pairs are targets, among at most `most` utterances.

    Every session gives one before any gives two, as a second from one session tells less.
    """
    if not 2 <= most <= MAX_UTTERANCES:
        raise InputError(f"Use from 2 to {MAX_UTTERANCES:,} utterances, not {most:,}.")
    evaluated = table.reset_index(drop=True).query("split != 'train'")
    turn = evaluated.groupby(["speaker", "session", "split"]).cumcount()
    rows = evaluated.index.to_numpy()[
        np.lexsort([evaluated["speaker"].factorize()[0], turn])[:most]
    ]
    trials = all_trials(evaluated.loc[rows].reset_index(drop=True))
    enroll = trials.first_rows[trials.model_index]
    return rows[enroll], rows[trials.test_rows], trials.table["target"].to_numpy()


def _probes(
    workspace: Workspace, rows: Array, conditions: list[_Condition], progress: Progress
) -> Probes:
    table = workspace.utterances
    check_recordings(workspace, progress, rows=rows)
    simulator = simulator_for(table).for_trials()

    @lru_cache(maxsize=2 * cores())
    def source(row: int) -> Audio:
        return read_source(table.iloc[row].to_dict())

    def audio(probe: int) -> Audio:
        whole, condition, row = source(rows[probe]), conditions[probe], table.iloc[rows[probe]]
        spare = max(round((whole.seconds - (condition.seconds or whole.seconds)) * whole.rate), 0)
        middle = Audio(whole.samples[spare // 2 : len(whole.samples) - spare // 2], whole.rate)
        return simulator.degrade(
            middle,
            condition.channel,
            f"{row['speaker']} {row['session']}",
            row["id"],
            speaker=row["speaker"],
            snr=condition.snr,
        ).audio

    return Probes(workspace, rows, audio, progress)
