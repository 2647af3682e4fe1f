"""The one place where a row of an utterance table becomes audio.

A row may stand for a recording put through a simulated channel. Its audio is never stored: the
row itself says how to make it again, so any thread or worker can.
"""

import json
import os
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ipdf_core.common.errors import Remedy
from ipdf_core.frontend.audio import Audio
from ipdf_core.io.audio.reading import read_audio
from ipdf_core.io.source import shown
from ipdf_core.scoring.trials.splits import COPY, SIMULATED_CHANNEL, SIMULATION

if TYPE_CHECKING:  # it loads for the first row that needs it
    from ipdf_core.frontend.channels.simulator import Simulator

Row = dict[Any, Any]

IF_MOVED = Remedy(
    "If the recordings have moved, say where to: ipdf relocate WORKSPACE FOLDER",
    "If the recordings have moved, say where to from a terminal: ipdf relocate WORKSPACE FOLDER",
)


def moved(table: pd.DataFrame, old: str, new: str) -> pd.DataFrame:
    """With the paths that it has now that what was in the folder `old` is in `new`."""
    start = old.rstrip(os.sep) + os.sep

    def of_path(path: str) -> str:
        within = (path + os.sep).startswith(start)
        return new.rstrip(os.sep) + path[len(start) - 1 :] if within else path

    def of_recipe(recipe: str) -> str:
        parts = json.loads(recipe)
        for talker in parts["talkers"].values():
            talker["path"] = of_path(talker["path"])
        folders = {name: of_path(parts[name]) for name in ("noises", "rooms") if parts[name]}
        return json.dumps(parts | folders)

    table = table.assign(path=table["path"].map(of_path))
    if SIMULATION in table:
        table[SIMULATION] = table[SIMULATION].astype("category").map(of_recipe)
    return table


def read_utterance(row: Row) -> Audio:
    """The audio that a row of a corpus's table describes, through its channel if it has one."""
    audio = read_source(row)
    if not isinstance(recipe := row.get(SIMULATION), str):
        return audio
    whole, training = simulator_of(recipe), row["split"] == "train"
    simulator = whole.for_training() if training else whole.for_trials()
    # A trial session shares one room or noise, as a real one does. Each copy gets its own.
    session = row["id"] if row[COPY] else f"{row['speaker']} {row['session']}"
    channel = row[SIMULATED_CHANNEL]
    return simulator.degrade(audio, channel, session, row["id"], speaker=row["speaker"]).audio


def read_source(row: Row) -> Audio:
    """The recording as it is on disk."""
    start, end, channel = (
        None if pd.isna(value := row.get(name)) else value for name in ("start", "end", "channel")
    )
    side = None if channel is None else int(channel)
    path = Path(row["path"])
    return read_audio(path, channel=side, start=start, end=end, name=shown(path))


def recipe_of(seed: int, talkers: dict[str, Row], noises: Path | None, rooms: Path | None) -> str:
    """The text from which `simulator_of` makes a simulator. `talkers` has a row a speaker."""
    folders = {
        name: path and str(path.resolve()) for name, path in (("noises", noises), ("rooms", rooms))
    }
    return json.dumps({"seed": seed, "talkers": talkers, "realistic": True, **folders})


@lru_cache(maxsize=2)
def simulator_of(recipe: str) -> "Simulator":
    """Kept, as it holds the talkers and noises that it has decoded."""
    from ipdf_core.frontend.channels.simulator import Simulator
    from ipdf_core.frontend.channels.sounds import Sounds
    from ipdf_core.io.audio.sounds import sounds_in

    parts = json.loads(recipe)
    talkers = Sounds({name: partial(read_source, row) for name, row in parts["talkers"].items()})
    noises, rooms = (
        sounds_in(Path(parts[name])) if parts[name] else Sounds() for name in ("noises", "rooms")
    )
    return Simulator(parts["seed"], talkers, noises, rooms, parts.get("realistic", False))
