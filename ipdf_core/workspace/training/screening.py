"""Keep out of training what would ruin it: wild values, and utterances that teach nothing."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.scoring.trials.splits import evenly, has_single_sessions, with_splits
from ipdf_core.workspace.recordings import Row

_REACH = 20  # times the range of the middle 90% of values: 66 deviations of a Gaussian
_MOST = 0.02  # a larger share of rows is what the data are like, as with sparse features
_SAMPLE_UTTERANCES, _SAMPLE_FRAMES = 300, 200  # the frames are of each
_ENOUGH = "Error rates need at least three speakers with two recordings each."
_MODEL_ONLY = "For a model without error rates, give every row of a manifest the split train."


@dataclass(frozen=True, eq=False)
class Bounds:
    centre: Array  # (D,)
    reach: Array  # (D,)
    rare: bool  # whether so few rows lie outside that they are faults

    @classmethod
    def of(cls, sample: Array) -> "Bounds":
        """From finite rows (n, D). A dimension that hardly ever varies has no bounds."""
        low, centre, high = np.quantile(sample, [0.05, 0.5, 0.95], axis=0, method="nearest")
        reach = np.where(high > low, _REACH * (high - low), np.inf)
        return cls(centre, reach, bool(cls(centre, reach, True).outside(sample).mean() <= _MOST))

    def outside(self, rows: Array) -> Array:
        """(n, D) to (n,) booleans."""
        return (np.abs(rows - self.centre) > self.reach).any(axis=1)


class Screen:
    """Gives the (T, D) frames of a table's row."""

    def __init__(self, frames_of: Callable[[str], Array], ids: Array) -> None:
        self._frames_of, self._outlying = frames_of, dict[str, int]()
        some = map(frames_of, evenly(ids, _SAMPLE_UTTERANCES))
        self._bounds = Bounds.of(np.concatenate([evenly(each, _SAMPLE_FRAMES) for each in some]))

    def __call__(self, row: Row) -> Array:
        frames = self._frames_of(row["id"])
        outside = self._bounds.outside(frames)
        if outside.any():
            self._outlying[row["id"]] = int(outside.sum())
        if not (self._bounds.rare and outside.any()):
            return frames
        if outside.all():
            raise InputError(f"{row['id']} has only frames far outside the range of all others.")
        return frames[~outside]

    @property
    def notes(self) -> list[str]:
        """On the utterances that have been asked for."""
        if not self._outlying:
            return []
        count, example = sum(self._outlying.values()), min(self._outlying)
        found = "1 frame is an outlier" if count == 1 else f"{count:,} frames are outliers"
        done = "Outliers are left out." if self._bounds.rare else "They are too many to leave out."
        return [
            f"{found}, far outside the range of the others, as in {example!r}. {done} Check what "
            "wrote the features."
        ]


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
