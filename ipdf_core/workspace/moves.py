"""Recordings that have moved. The stored table keeps their old paths, and a note gives the new."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

import pandas as pd

from ipdf_core.scoring.trials.splits import SIMULATION
from ipdf_core.workspace.files import read_json, reading, write_json
from ipdf_core.workspace.locations import MOVED


@dataclass(frozen=True)
class Move:
    """What was in the folder `old` is now in `new`."""

    old: str
    new: str

    def of_path(self, path: str) -> str:
        start = self.old.rstrip(os.sep) + os.sep
        within = (path + os.sep).startswith(start)
        return self.new.rstrip(os.sep) + path[len(start) - 1 :] if within else path

    def of_table(self, table: pd.DataFrame) -> pd.DataFrame:
        table = table.assign(path=table["path"].map(self.of_path))
        if SIMULATION in table:
            table[SIMULATION] = table[SIMULATION].astype("category").map(self._of_recipe)
        return table

    def _of_recipe(self, recipe: str) -> str:
        parts = json.loads(recipe)
        for talker in parts["talkers"].values():
            talker["path"] = self.of_path(talker["path"])
        folders = {name: self.of_path(parts[name]) for name in ("noises", "rooms") if parts[name]}
        return json.dumps(parts | folders)


def write_move(workspace: Path, move: Move) -> None:
    write_json(workspace / MOVED, asdict(move))


def as_moved(workspace: Path, stored: pd.DataFrame) -> pd.DataFrame:
    """The stored table, with the paths that its recordings have now."""
    if not (workspace / MOVED).exists():
        return stored
    with reading(workspace / MOVED):
        return Move(**read_json(workspace / MOVED)).of_table(stored)
