"""A user's own trial list, matched with a workspace's utterances."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.wording import counted
from ipdf_core.io.tables.listing import Listing
from ipdf_core.io.tables.vocabulary import NONTARGET, SPOOF, TARGET
from ipdf_core.io.trial_lists import Names, match_trials, only
from ipdf_core.scoring.trials.lists import TrialList, described, models_of
from ipdf_core.scoring.trials.splits import COPY

_UNITS = ("id", "speaker", "session")  # what a list's enrolment ids may name, unless it is said
_OWN_COLUMNS = ("enroll", "test", "label", "score", "side", "enroll_speaker", "test_speaker")
_CHECK = Remedy("Check the ids, and the workspace.", "Check the ids, and the open workspace.")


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
    if "label" in listing.frame:
        labels = listing.frame["label"]
        spoofs = f"{listing.name}: left out {counted((labels == SPOOF).sum(), 'spoof trial')}."
        kept = labels.isin((NONTARGET, TARGET)).to_numpy()
        if not kept.any():
            raise InputError(f"{listing.name}: no trial is a target or a non-target.")
        listing = only(listing, kept, *[spoofs] * bool((labels == SPOOF).any()))
    if enroll_by == "id":
        names = listing.frame["enroll"].cat.categories
        enroll_by = max(_UNITS, key=lambda u: (_names(utterances[u]).places(names) >= 0).sum())
    enrol = None if enroll_by == "id" else partial(_models, utterances, enroll_by)
    found = match_trials(listing, _names(utterances["id"]), skipped, enrol)
    trials = described(utterances, found.models, enroll_by, found.model_index, found.test_rows)
    table, disagreements = _as_listed(trials.table, found.table, listing.name)
    warnings = tuple(dict.fromkeys([*found.warnings, *disagreements]))
    return ListedTrials(listing.name, enroll_by, replace(trials, table=table, warnings=warnings))


def _names(values: pd.Series) -> Names:
    return Names(pd.Index(values.astype("str").unique()), "the workspace", _CHECK)


def _models(
    utterances: pd.DataFrame, unit: str, listing: Listing, tests: Array
) -> tuple[list[Array], list[str]]:
    """Models pool the enrolment split, if the list keeps to the splits.

    Otherwise the list itself says what is a test, and they pool whatever else there is.
    """
    originals = np.flatnonzero(utterances.get(COPY, np.zeros(len(utterances))) == 0)
    groups = models_of(utterances, originals, unit)  # a degraded copy may be that of a test
    known = _names(utterances[unit].iloc[[rows[0] for rows in groups]])
    groups = [groups[place] for place in known.found(listing, "enroll")]
    split = utterances["split"].to_numpy()
    models = [rows[split[rows] == "enroll"] for rows in groups]
    if all(map(len, models)) and (split[tests] == "test").all():
        return models, []
    untested = np.bincount(tests, minlength=len(utterances)) == 0
    return [rows[untested[rows]] if untested[rows].any() else rows for rows in groups], [
        f"{listing.name} does not keep to the workspace's splits, so the model of each {unit} "
        "pools the utterances that the list does not test."
    ]


def _as_listed(
    table: pd.DataFrame, frame: pd.DataFrame, name: str
) -> tuple[pd.DataFrame, list[str]]:
    """The workspace's table of the trials, with what the list says of them in its place."""
    own = ["enroll", "test", *frame.columns.difference(_OWN_COLUMNS, sort=False)]
    table = table.assign(**{column: frame[column] for column in own})
    if "label" not in frame or not (differ := (frame["label"] == 1) != table["target"]).any():
        return table, []
    enroll, test = table.loc[differ.idxmax(), ["enroll", "test"]]
    return table.assign(target=frame["label"] == 1), [
        f"{name}: the labels of {counted(differ.sum(), 'trial')}, such as {enroll!r} against "
        f"{test!r}, contradict the workspace's speakers. The list's labels are used."
    ]
