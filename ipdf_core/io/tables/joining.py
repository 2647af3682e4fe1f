"""A score list set beside its key."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import agreeing, counted
from ipdf_core.evaluation.trials import LeftOut
from ipdf_core.io.tables import matching
from ipdf_core.io.tables.dialects import MATRIX
from ipdf_core.io.tables.listing import Listing
from ipdf_core.io.tables.roles import how_to_name
from ipdf_core.io.tables.vocabulary import NONTARGET, TARGET


def join(scores: Listing, key: Listing, warnings: list[str], several_keys: bool) -> pd.DataFrame:
    """The key's trials, in its order. Those that the list lacks have the score NaN."""
    if "test" not in scores.frame or not ("enroll" in scores.frame or key.frame["test"].is_unique):
        return _by_order(scores, key, warnings)
    match = matching.match(scores, key)
    wanted = key.frame["label"].to_numpy() >= 0
    found = match.rows >= 0
    if key.reading.targets_only:
        return _by_targets(scores, key, match, warnings)
    if 2 * len(match.unused) > len(scores.frame) and "enroll" in scores.frame:
        swapped = _swapped(scores, key)
        if swapped and (instead := np.sum(swapped.rows >= 0)) > 2 * found.sum():
            raise InputError(
                f"{scores.name}: {found.sum():,} of its trials are in the key, but {instead:,} "
                "would be with its two ids swapped.",
                how_to_name("scores"),
            )
    if several_keys and found.mean() < 0.5:
        raise matching.OtherTrials(
            f"{scores.name}: it has only {found.sum():,} of {key.name}'s {len(found):,} trials."
        )
    wanted[match.repeated] = False
    warnings += _lost(scores, key, ~found & wanted)
    if match.unused.size and not several_keys and scores.reading.dialect != MATRIX:
        warnings.append(
            f"{scores.name}: {len(match.unused):,} of its trials are not in the key and are left "
            f"out, {scores.example(match.unused[0])}."
        )
    if "label" in scores.frame:
        own = scores.frame["label"].to_numpy()[match.rows]
        if differ := np.count_nonzero(found & wanted & (own != key.frame["label"].to_numpy())):
            warnings.append(f"{scores.name}: {differ:,} of its labels differ; the key's are used.")
    extra = [column for column in scores.frame if column == "score" or column not in key.frame]
    taken = {name: scores.frame[name].array.take(match.rows, allow_fill=True) for name in extra}
    frame = key.frame.assign(**taken)
    for listing, rows in ((key, match.repeated), (scores, match.relisted)):
        if rows.size:
            verb = agreeing(len(rows), "repeats", "repeat")
            text = (
                f"{listing.name}: {counted(len(rows), 'row')} {verb} an earlier one, "
                f"{listing.example(rows.min())}. Each trial counts once."
            )
            warnings.append(LeftOut.of("repeated_trials", len(rows), text))
    return frame.drop(index=match.repeated).reset_index(drop=True) if match.repeated.size else frame


def _lost(scores: Listing, key: Listing, lost: Array) -> list[str]:
    if not lost.any():
        return []
    return [
        f"{scores.name}: {lost.sum():,} of the key's {len(lost):,} trials have no score and are "
        f"left out, {key.example(int(lost.argmax()))}."
    ]


def _swapped(scores: Listing, key: Listing) -> matching.Match | None:
    frame = scores.frame.rename(columns={"enroll": "test", "test": "enroll"})
    try:
        return matching.match(replace(scores, frame=frame), key) if "test" in frame else None
    except InputError:
        return None


def _by_targets(
    scores: Listing, key: Listing, match: matching.Match, warnings: list[str]
) -> pd.DataFrame:
    """The list's trials, of which those in the key are the targets; then targets with no score."""
    if (key.frame["label"] == NONTARGET).any():
        raise InputError(f"{key.name}: it has non-target trials, so it does not list only targets.")
    others, lost = match.unused, match.rows < 0
    # A pair is the same either way round, unless its ids are numbers: each side may count its own.
    numbered = key.frame["test"].cat.categories.str.isdigit().all()
    if not numbered and (swapped := _swapped(scores, key)):
        others, lost = np.intersect1d(others, swapped.unused), lost & (swapped.rows < 0)
    lost[match.repeated] = False
    labels = np.full(len(scores.frame), TARGET, np.int8)
    labels[others] = NONTARGET
    frame = scores.frame.assign(label=labels)
    warnings += _lost(scores, key, lost)
    if not lost.any():
        return frame
    absent = key.frame.loc[lost, key.frame.columns.intersection(frame.columns)]
    texts = frame.select_dtypes("category").columns
    frame = pd.concat([frame, absent], ignore_index=True)
    return frame.astype(dict.fromkeys(texts, "category"))


def _by_order(scores: Listing, key: Listing, warnings: list[str]) -> pd.DataFrame:
    if len(scores.frame) != len(key.frame) or key.lines is None:
        raise InputError(
            f"{scores.name}: it has no pair of ids, and its {len(scores.frame):,} scores cannot be "
            f"set beside the {len(key.frame):,} trials of {key.name} line by line. "
            "Write lines of: enroll test score"
        )
    warnings.append(f"{scores.name}: it has no ids, so it is matched to the key line by line.")
    return key.frame.assign(score=scores.frame["score"].to_numpy())
