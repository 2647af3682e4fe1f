"""Recordings that have moved. The stored table keeps their old paths, and a note gives the new."""

import json
import os

import pandas as pd

from ipdf_core.scoring.trials.splits import SIMULATION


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
