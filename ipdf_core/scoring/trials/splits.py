"""Which utterances train, enrol and test, and which form the cohort."""

from itertools import pairwise

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.wording import agreeing, counted
from ipdf_core.scoring.trials.sessions import with_sessions

# The columns of a table with simulated channels: a row's kind of channel, which copy of its
# recording it is (0 is the original), and the simulator's settings.
SIMULATED_CHANNEL, COPY, SIMULATION = "simulated_channel", "simulated_copy", "simulation"

MAX_COHORT = 1000
_MAX_EVALUATED = 5000  # utterances; more would add trials by the million and little certainty
_SINGLE_SESSIONS = (
    "Hardly any speaker has two sessions, and clips of one session are no target trial. So all "
    "speakers train the model, and there will be no error rates. If the clips are from several "
    "occasions, say which in a manifest's column session."
)


def with_splits(utterances: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, list[str]]:
    """The table with `session` and `split` filled in, and sentences that say how."""
    table, notes = with_sessions(utterances.reset_index(drop=True))
    table["session"] = table.get("session", table["id"])
    if "split" not in table and has_single_sessions(table):
        return table.assign(split="train"), [*notes, _SINGLE_SESSIONS]
    if "split" not in table:
        held_out = _evaluation_speakers(table, np.random.default_rng(seed))
        table["split"] = np.where(table["speaker"].isin(held_out), "test", "train")
        notes.append(
            f"No split was given, so seed {seed} set {len(held_out)} of the "
            f"{table['speaker'].nunique()} speakers aside for trials; the others train the model."
        )

    evaluated = table["split"] != "train"
    if not evaluated.any():
        notes.append(
            "No speaker is left for trials, so there will be no error rates. They need at least "
            "three speakers with two recordings each."
        )
    if table.loc[evaluated, "split"].nunique() == 1:
        table.loc[evaluated, "split"] = np.where(_enrolling(table[evaluated]), "enroll", "test")
        notes.append("Of each trial speaker's sessions, a third enrol and the rest are tests.")
    shared = set(table.loc[evaluated, "speaker"]) & set(table.loc[~evaluated, "speaker"])
    if shared:
        notes.append(
            f"{counted(len(shared), 'speaker')} {agreeing(len(shared), 'is', 'are')} in both "
            "training and trials, so error rates will be optimistic."
        )
    return table, notes


def has_single_sessions(table: pd.DataFrame) -> bool:
    """Whether there would be target trials, but for clips of one session being none."""
    several = (table.groupby("speaker")[["session", "id"]].nunique() > 1).sum()
    return bool(several["session"] < 2 <= several["id"])


def rows_of(utterances: pd.DataFrame, split: str) -> Array:
    return np.flatnonzero(utterances["split"] == split)


def grouped(utterances: pd.DataFrame, rows: Array, column: str = "speaker") -> list[Array]:
    """`rows`, divided by a column, in order of first appearance."""
    codes = pd.factorize(utterances[column].iloc[rows])[0]
    ordered, ends = rows[np.argsort(codes, kind="stable")], np.bincount(codes).cumsum().tolist()
    return [ordered[start:end] for start, end in pairwise([0, *ends])]


def cohort_rows(utterances: pd.DataFrame) -> Array:
    """Two utterances of each training session, spread evenly if there are too many."""
    training = utterances.reset_index(drop=True).query("split == 'train'")
    rows = training.groupby(["speaker", "session"]).head(2).index.to_numpy()
    return evenly(rows, MAX_COHORT)


def evenly(rows: Array, most: int) -> Array:
    return rows[np.linspace(0, len(rows) - 1, most).astype(int)] if len(rows) > most else rows


def _evaluation_speakers(table: pd.DataFrame, rng: np.random.Generator) -> list[str]:
    """A third of the speakers who can give a target trial, leaving someone to train on."""
    speakers = table.groupby("speaker").agg(sessions=("session", "nunique"), size=("id", "size"))
    speakers = speakers.iloc[rng.permutation(len(speakers))]
    able = int((speakers["sessions"] > 1).sum())
    if not able or len(speakers) < 3:
        return []
    ordered = speakers.sort_values("sessions", key=lambda count: count < 2, kind="stable")
    affordable = int((ordered["size"].cumsum() <= _MAX_EVALUATED).sum())
    return list(ordered.index[: max(min(able // 3, affordable), 2)])


def _enrolling(table: pd.DataFrame) -> pd.Series:
    """Every third session of a speaker, or every third file where there is only one session."""
    sessions = table.groupby("speaker")["session"]
    number = sessions.transform(lambda names: pd.factorize(names)[0]).astype(int)
    number = number.where(sessions.transform("nunique") > 1, sessions.cumcount() + 1)
    return number % 3 == 0
