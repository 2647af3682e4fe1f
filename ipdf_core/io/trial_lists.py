"""The trials that a user wants scored, matched with the utterances that they name."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from os import PathLike
from typing import TypeAlias

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.wording import EXTENSION, counted
from ipdf_core.evaluation.alignment import has_ids
from ipdf_core.evaluation.trials import LeftOut, ScoredTrials
from ipdf_core.io.source import Source, SourceLike
from ipdf_core.io.tables.listing import Listing
from ipdf_core.io.tables.matching import find_ids
from ipdf_core.io.tables.trials import read_listings
from ipdf_core.scoring.trials.leakage import Enrolment, kept_apart
from ipdf_core.scoring.trials.lists import TrialList

TrialsLike: TypeAlias = SourceLike | PathLike[str] | pd.DataFrame | Listing
_SIDES = ("enroll", "test")

# From the list and the row of each trial's test: a model for each enrolment id, and any warnings.
Enrol = Callable[[Listing, Array], tuple[list[Array], list[str]]]


def read_trials(trials: TrialsLike) -> Listing:
    """With `enroll` and `test`, and perhaps `label` and conditions."""
    if isinstance(trials, Listing):
        return trials
    if isinstance(trials, pd.DataFrame):
        trials = Source("the trials", trials.to_csv(index=False).encode())
    if not isinstance(trials, Source | str | PathLike):
        raise InputError("Give the trials as a file, or a DataFrame with columns enroll and test.")
    source = trials if isinstance(trials, Source) else Source.of(str(trials))
    (listing,) = read_listings(source, "trials")
    frame = listing.frame
    if "side" in frame and (frame.groupby("test")["side"].nunique() > 1).any():
        raise InputError(
            f"{listing.name}: it tests both sides of a call under one id, and an id stands for one "
            "utterance. Give each side an id of its own."
        )
    return listing


def trials_of(result: ScoredTrials, name: str, warnings: tuple[str, ...] = ()) -> Listing:
    """The list that a system was scored on."""
    if not has_ids(result):
        raise InputError(f"{result.name} does not name its utterances, so it is no trial list.")
    frame = result.table[["enroll", "test", *result.conditions]].reset_index(drop=True)
    for side in ("enroll", "test"):
        frame[side] = frame[side].cat.remove_unused_categories()
    labels = result.table["target"].to_numpy("int8")
    return Listing(name, frame.assign(label=labels), None, "", warnings)


@dataclass(frozen=True, eq=False)
class Names:
    """What the ids of a list may name, and what to say of one that names nothing."""

    known: pd.Index
    source: str
    remedy: Remedy

    def places(self, names: pd.Index) -> Array:
        """Of each in `known`, or -1. A list may name a file, such as a.npy for the utterance a."""
        names = names.astype("str")
        places = find_ids(names, self.known)
        bare = names[places < 0].str.replace(EXTENSION, "", regex=True)
        places[places < 0] = find_ids(bare, self.known)
        return places

    def found(self, listing: Listing, side: str) -> Array:
        """The place of each of a side's distinct ids."""
        column = listing.frame[side]
        places = self.places(column.cat.categories)
        if (absent := places < 0).any():
            row = int(np.argmax(absent[column.cat.codes]))
            raise InputError(
                f"{listing.place(row)}: {absent.sum():,} of the {len(places):,} {side} ids, such "
                f"as {column.iloc[row]!r}, cannot be found in {self.source}, whose ids look like "
                f"{', '.join(map(repr, self.known[:2]))}.",
                self.remedy,
            )
        return places.astype(np.int32)


def match_trials(
    listing: Listing, ids: Names, skipped: Collection[str], enrol: Enrol | None = None
) -> TrialList:
    """The list's trials in its order, with its own table. No test is within its model.

    Trials of `skipped` utterances are left out. Without `enrol`, an enrolment id is an utterance.
    """
    listing = _without_skipped(listing, ids, skipped)
    enrolls, tests = (listing.frame[side].cat for side in _SIDES)
    index, rows = enrolls.codes.to_numpy(), ids.found(listing, "test")[tests.codes]
    if enrol is None:
        members, notes = ids.found(listing, "enroll"), list[str]()
        enrolment = Enrolment(np.arange(len(members)), members)
    else:
        models, notes = enrol(listing, rows)
        enrolment = Enrolment.of(models)
    enrolment, kept, leaks = kept_apart(enrolment, index, rows, enrolls.categories, ids.known)
    warnings = (*listing.warnings, *notes, *leaks)
    return TrialList(enrolment.models, index[kept], rows[kept], only(listing, kept).frame, warnings)


def only(listing: Listing, kept: Array, *warnings: str) -> Listing:
    """The trials of a mask, (n,). If any are lost, it gains the `warnings`."""
    if kept.all():
        return listing
    frame = listing.frame[kept].reset_index(drop=True)
    frame = frame.assign(**{side: frame[side].cat.remove_unused_categories() for side in _SIDES})
    lines = None if listing.lines is None else listing.lines[kept]
    return replace(listing, frame=frame, lines=lines, warnings=(*listing.warnings, *warnings))


def _without_skipped(listing: Listing, ids: Names, skipped: Collection[str]) -> Listing:
    if not len(skipped):
        return listing
    unusable, lost = replace(ids, known=pd.Index([*skipped])), np.zeros(len(listing.frame), bool)
    for side in (listing.frame[side].cat for side in _SIDES):
        absent = (unusable.places(side.categories) >= 0) & (ids.places(side.categories) < 0)
        lost |= absent[side.codes]
    if lost.all():
        raise InputError(
            f"{listing.name}: every trial needs an utterance that was skipped, such as "
            f"{unusable.known[0]!r}."
        )
    text = f"{listing.name}: left out {counted(lost.sum(), 'trial')} of skipped utterances."
    return only(listing, ~lost, LeftOut.of("missing_scores", lost.sum(), text))
