"""A user's own trial list, matched with a workspace's utterances."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.wording import counted
from ipdf_core.io.tables.listing import Listing
from ipdf_core.io.tables.matching import find_ids
from ipdf_core.io.tables.vocabulary import NONTARGET, SPOOF, TARGET
from ipdf_core.scoring.trials.enrolment import Enrolment, kept_apart
from ipdf_core.scoring.trials.lists import TrialList, described, models_of
from ipdf_core.scoring.trials.splits import COPY

_UNITS = ("id", "speaker", "session")  # what a list's enrolment ids may name, unless it is said
_OWN_COLUMNS = ("enroll", "test", "label", "score", "side", "enroll_speaker", "test_speaker")


@dataclass(frozen=True, eq=False)
class ListedTrials:
    name: str  # of the file
    enroll_by: str  # the column of the utterances that its enrolment ids name
    trials: TrialList

    @cached_property
    def digest(self) -> str:
        return f"{pd.util.hash_pandas_object(self.trials.table).to_numpy().sum():016x}"


def listed_trials(
    utterances: pd.DataFrame, listing: Listing, enroll_by: str = "id", skipped: Collection[str] = ()
) -> ListedTrials:
    """The list's trials in its order, under its own ids, labels and conditions.

    `skipped` are the ids that training could not use.
    """
    frame, warnings = _usable(listing, utterances, skipped)
    names, index = frame["enroll"].cat.categories, frame["enroll"].cat.codes.to_numpy()
    if enroll_by == "id":
        enroll_by = max(_UNITS, key=lambda unit: (_places(names, utterances[unit]) >= 0).sum())
    tests = _found(listing.name, frame["test"], utterances["id"])[frame["test"].cat.codes]
    enrolment, notes = _enrolment(listing.name, utterances, frame["enroll"], enroll_by, tests)
    enrolment, kept, leaks = kept_apart(enrolment, index, tests, names, pd.Index(utterances["id"]))
    models = np.split(enrolment.members, np.bincount(enrolment.owners).cumsum()[:-1])
    trials = described(utterances, models, enroll_by, index[kept], tests[kept])
    table, disagreements = _as_listed(trials.table, frame[kept], listing.name)
    warnings = [*listing.warnings, *warnings, *notes, *leaks, *disagreements]
    trials = replace(trials, table=table, warnings=tuple(dict.fromkeys(warnings)))
    return ListedTrials(listing.name, enroll_by, trials)


def _usable(
    listing: Listing, utterances: pd.DataFrame, skipped: Collection[str]
) -> tuple[pd.DataFrame, list[str]]:
    """Without the trials that are neither target nor non-target, or need a skipped utterance."""
    frame, warnings = listing.frame, []
    if "label" in frame:
        if spoofs := int((frame["label"] == SPOOF).sum()):
            warnings.append(f"{listing.name}: left out {counted(spoofs, 'spoof trial')}.")
        frame = frame[frame["label"].isin((NONTARGET, TARGET))]
    lost = np.zeros(len(frame), bool)
    for side in ("enroll", "test"):
        ids = frame[side].cat.categories
        absent = (_places(ids, pd.Series([*skipped])) >= 0) & (_places(ids, utterances["id"]) < 0)
        lost |= absent[frame[side].cat.codes]
    if lost.all():
        raise InputError(f"{listing.name}: every trial is a spoof or has a skipped utterance.")
    if lost.any():
        warnings.append(
            f"{listing.name}: left out {counted(lost.sum(), 'trial')} of skipped utterances."
        )
    return _tidied(frame[~lost]), warnings


def _enrolment(
    name: str, utterances: pd.DataFrame, enrolls: pd.Series, unit: str, tests: Array
) -> tuple[Enrolment, list[str]]:
    """A model for each enrolment id, in order.

    Models pool the enrolment split, if the list keeps to the splits. Otherwise the list itself
    says what is a test, and they pool whatever else there is.
    """
    if unit == "id":
        rows = _found(name, enrolls, utterances["id"])
        return Enrolment(np.arange(len(rows)), rows), []
    originals = np.flatnonzero(utterances.get(COPY, np.zeros(len(utterances))) == 0)
    groups = models_of(utterances, originals, unit)  # a degraded copy may be that of a test
    known = utterances[unit].iloc[[rows[0] for rows in groups]].rename(unit)
    groups = [groups[place] for place in _found(name, enrolls, known)]
    split, notes = utterances["split"].to_numpy(), []
    models = [rows[split[rows] == "enroll"] for rows in groups]
    if not all(map(len, models)) or (split[tests] != "test").any():
        untested = np.bincount(tests, minlength=len(utterances)) == 0
        models = [rows[untested[rows]] if untested[rows].any() else rows for rows in groups]
        notes.append(
            f"{name} does not keep to the workspace's splits, so the model of each {unit} pools "
            "the utterances that the list does not test."
        )
    owners = np.repeat(np.arange(len(models)), [len(rows) for rows in models])
    return Enrolment(owners, np.concatenate(models)), notes


def _as_listed(
    table: pd.DataFrame, frame: pd.DataFrame, name: str
) -> tuple[pd.DataFrame, list[str]]:
    """The workspace's table of the trials, with what the list says of them in its place."""
    frame = _tidied(frame)
    own = ["enroll", "test", *frame.columns.difference(_OWN_COLUMNS, sort=False)]
    table = table.assign(**{column: frame[column] for column in own})
    if "label" not in frame or not (differ := (frame["label"] == 1) != table["target"]).any():
        return table, []
    enroll, test = table.loc[differ.idxmax(), ["enroll", "test"]]
    return table.assign(target=frame["label"] == 1), [
        f"{name}: the labels of {counted(differ.sum(), 'trial')}, such as {enroll!r} against "
        f"{test!r}, contradict the workspace's speakers. The list's labels are used."
    ]


def _tidied(frame: pd.DataFrame) -> pd.DataFrame:
    ids = {side: frame[side].cat.remove_unused_categories() for side in ("enroll", "test")}
    return frame.assign(**ids).reset_index(drop=True)


def _places(names: pd.Index, known: pd.Series) -> Array:
    """Each name's place among the distinct values of `known`, or -1."""
    names, values = names.astype("str"), pd.Index(known.astype("str").unique())
    places = find_ids(names, values)
    # A list may also name files of features or vectors, such as a.npy for the utterance a.
    bare = names[places < 0].str.replace(r"\.[A-Za-z]\w{1,3}$", "", regex=True)
    places[places < 0] = find_ids(bare, values)
    return places


def _found(name: str, wanted: pd.Series, known: pd.Series) -> Array:
    names = wanted.cat.categories
    places = _places(names, known)
    if len(missing := names[places < 0]):
        raise InputError(
            f"{name}: the workspace lacks {counted(len(missing), f'{wanted.name} id')}, such as "
            f"{missing[0]!r}; its own look like {', '.join(map(repr, known[:2]))}.",
            Remedy("Check the ids, and the workspace.", "Check the ids, and the open workspace."),
        )
    return places.astype(np.int32)
