"""Refuse utterances that would train a workspace of no use."""

import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.scoring.trials.splits import has_single_sessions, with_splits

_ENOUGH = "Error rates need at least three speakers with two recordings each."
_MODEL_ONLY = "For a model without error rates, give every row of a manifest the split train."


def check_usable(table: pd.DataFrame, seed: int = 0, skipped: frozenset[str] = frozenset()) -> None:
    """Without those `skipped`, it must give trials of both classes, unless all is marked train."""
    model_only = "split" in table and (table["split"] == "train").all()
    usable = table[~table["id"].isin(skipped)]
    divided = with_splits(usable, seed)[0]
    if not (divided["split"] == "train").any():
        raise InputError(
            "No usable utterance has the split train. Mark some speakers' rows so, or remove "
            "the split column to have the speakers divided for you."
        )
    if usable["speaker"].nunique() == 1:
        raise InputError(
            f"Every usable utterance is of one speaker, {usable['speaker'].iloc[0]!r}, so there is "
            f"nobody to compare with. {_ENOUGH} Add speakers, or check how they are named."
        )
    model_only |= "split" not in table and has_single_sessions(divided)
    if model_only or not (lacking := _lacking(divided)):
        return
    if "split" in table:
        raise InputError(
            f"The splits give no {lacking}. Mark more rows enroll and test, or remove the split "
            "column to have the speakers divided for you."
        )
    sizes = usable["speaker"].value_counts()
    raise InputError(
        f"There are {len(sizes):,} speakers, {(sizes > 1).sum():,} of them with several "
        f"recordings, which gives no {lacking}. {_ENOUGH} Add some. {_MODEL_ONLY}"
    )


def _lacking(table: pd.DataFrame) -> str:
    """The class that no trial has. Pairs are counted and not listed, as there may be billions."""
    enroll, test = (table[table["split"] == split] for split in ("enroll", "test"))

    def sharing(*columns: str) -> int:
        sizes = [side.groupby(list(columns)).size() for side in (enroll, test)]
        return int(sizes[0].mul(sizes[1], fill_value=0).sum())

    targets = sharing("speaker") - sharing("speaker", "session")
    if not targets:
        return "target trial (one speaker, enrolled and tested in different sessions)"
    if len(enroll) * len(test) - sharing("session") == targets:
        return "non-target trial (one speaker enrolled, and another tested in a different session)"
    return ""
