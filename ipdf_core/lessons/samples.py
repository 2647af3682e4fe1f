"""Few enough utterances to look at."""

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.scoring.trials.splits import SIMULATED_CHANNEL

_ENOUGH_CHANNELS = 3


def unseen_rows(utterances: pd.DataFrame) -> Array:
    """The utterances that training did not use, or all where it used every one."""
    rows = np.flatnonzero(utterances["split"] != "train")
    return rows if len(rows) else np.arange(len(utterances))


def sample_rows(
    utterances: pd.DataFrame, speakers: int, each: int, seed: int = 0, across_channels: bool = False
) -> Array:
    """Up to `each` unseen utterances, spread over the sessions, of randomly drawn speakers.

    The rows are ordered by speaker and session. Asking for more speakers only adds to them.
    `across_channels` first draws those who went through several simulated channels, since
    one channel cannot be told from the voice that it carries.
    """
    table = utterances.reset_index(drop=True).iloc[unseen_rows(utterances)]
    drawn = np.random.default_rng(seed).permutation(table["speaker"].unique().to_numpy(object))
    if across_channels:
        kinds = table.groupby("speaker")[SIMULATED_CHANNEL].nunique().clip(upper=_ENOUGH_CHANNELS)
        drawn = drawn[np.argsort(-kinds[drawn].to_numpy(), kind="stable")]
    places = pd.Index(drawn[:speakers]).get_indexer(table["speaker"])
    table = table[["session"]].assign(place=places)[places >= 0]
    table["turn"] = table.groupby(["place", "session"]).cumcount()
    chosen = table.sort_values("turn", kind="stable").groupby("place").head(each)
    return chosen.sort_values(["place", "session", "turn"]).index.to_numpy()


def first_pair(utterances: pd.DataFrame) -> tuple[int, int]:
    """Rows of one speaker in two sessions, where there are such; otherwise any two."""
    rows = unseen_rows(utterances)
    table = utterances.reset_index(drop=True).iloc[rows].drop_duplicates(["speaker", "session"])
    repeated = table[table["speaker"].duplicated(keep=False)]
    if repeated.empty:
        return int(rows[0]), int(rows[-1])
    first, second = repeated.index[repeated["speaker"] == repeated["speaker"].iloc[0]][:2]
    return int(first), int(second)
