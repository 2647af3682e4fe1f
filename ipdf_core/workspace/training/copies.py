"""Degraded copies of the training speech, and simulated channels for the trial sessions."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.frontend.channels.kinds import RECIPE, stages_of
from ipdf_core.frontend.channels.simulator import Simulator
from ipdf_core.scoring.trials.splits import COPY, SIMULATED_CHANNEL, SIMULATION, evenly
from ipdf_core.workspace.recordings import Row, recipe_of, simulator_of

MAX_COPIES = 20
_CLEAN = "clean"
_TALKERS = 48  # training speakers who babble: half for the copies, and half for the trials
_TALKER_SECONDS = 30


@dataclass(frozen=True)
class Degradation:
    """Each of `channels` is a kind of channel, or several joined by +."""

    copies: int = 0  # of each training utterance
    trials: bool = False  # each trial session gets one of the channels
    channels: tuple[str, ...] = RECIPE
    noises: Path | None = None  # folders of recordings, in place of synthetic ones
    rooms: Path | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.copies <= MAX_COPIES:
            raise InputError(f"There can be 0 to {MAX_COPIES} copies, not {self.copies}.")
        names = tuple("+".join(stages_of(channel)) for channel in self.channels)
        object.__setattr__(self, "channels", names)
        if self and set(names) <= {_CLEAN}:
            raise InputError("Name at least one channel that is not clean.")
        if not self and (self.noises or self.rooms or names != RECIPE):
            raise InputError("Channels, noises and rooms are for copies or for degraded trials.")

    def __bool__(self) -> bool:
        return bool(self.copies or self.trials)

    @property
    def notes(self) -> list[str]:
        degraded = ", ".join(channel for channel in self.channels if channel != _CLEAN)
        copies = f"Each training utterance also has simulated copies ({self.copies}): {degraded}."
        trials = f"Each trial session has a simulated channel: {', '.join(self.channels)}."
        return [copies] * bool(self.copies) + [trials] * self.trials


def degraded(table: pd.DataFrame, plan: Degradation, seed: int) -> pd.DataFrame:
    """`table` has sessions and splits. Each copy follows its source.

    A copy keeps its source's speaker and session, so no trial pairs the two.
    """
    training, rng = (table["split"] == "train").to_numpy(), np.random.default_rng(seed)
    recipe = recipe_of(seed, _talkers(table[training]), plan.noises, plan.rooms)
    _check_halves(plan, recipe)
    sessions = table.groupby(["speaker", "session"], sort=False).ngroup().to_numpy()
    drawn = rng.choice(plan.channels, sessions.max() + 1)[sessions]
    own = np.where(training | (not plan.trials), _CLEAN, drawn)

    sources = np.repeat(np.arange(len(table)), 1 + plan.copies * training)
    result = table.iloc[sources].reset_index(drop=True)
    number = result.groupby(sources).cumcount().to_numpy()
    # Each utterance's copies go round the channels from a random one, so they differ in kind.
    kinds = np.array([channel for channel in plan.channels if channel != _CLEAN])
    turn = rng.integers(len(kinds), size=len(table))[sources] + number
    result["id"] = result["id"].where(number == 0, result["id"] + "#copy" + number.astype(str))
    result[COPY] = number
    result[SIMULATED_CHANNEL] = np.where(number == 0, own[sources], kinds[turn % len(kinds)])
    result[SIMULATION] = pd.Categorical.from_codes(np.zeros(len(result), np.int8), [recipe])
    return result


def simulator_for(table: pd.DataFrame) -> Simulator:
    """The one that degraded a workspace's utterances, or else the one that would have."""
    if SIMULATION in table:
        return simulator_of(table[SIMULATION].iloc[0])
    return simulator_of(recipe_of(0, _talkers(table[table["split"] == "train"]), None, None))


def _talkers(training: pd.DataFrame) -> dict[str, Row]:
    firsts = training.drop_duplicates("speaker").set_index("speaker")
    chosen = firsts.iloc[evenly(np.arange(len(firsts)), _TALKERS)]
    talkers = {}
    for speaker, row in chosen.filter(["path", "start", "end", "channel"]).to_dict("index").items():
        known = {name: value for name, value in row.items() if not pd.isna(value)}
        latest = known.get("start", 0) + _TALKER_SECONDS
        talkers[str(speaker)] = known | {"end": min(known.get("end", latest), latest)}
    return talkers


def _check_halves(plan: Degradation, recipe: str) -> None:
    """Training and trials each take half of a folder, so that they never share a recording."""
    simulator = simulator_of(recipe)
    for folder, sounds in ((plan.noises, simulator.noises), (plan.rooms, simulator.rooms)):
        if plan.trials and len(sounds.names) == 1:
            raise InputError(
                f"{folder} has one recording, but training and trials must not share any. Add more."
            )
