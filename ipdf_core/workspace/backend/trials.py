"""A trial list, matched with the embeddings that it names."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.wording import agreeing, counted
from ipdf_core.io.models.embeddings import Embeddings, ModelsLike, read_models
from ipdf_core.io.tables.listing import Listing
from ipdf_core.io.tables.matching import find_ids
from ipdf_core.models.scatter import group_means
from ipdf_core.scoring.trials.enrolment import Enrolment, kept_apart


@dataclass(frozen=True, eq=False)
class MatchedTrials:
    table: pd.DataFrame  # as in Listing
    utterances: Embeddings  # only those that enrol or are tested
    model_names: list[str]  # of the models that an enrolment list names
    vectors: Array  # (n, D): the utterances, then the average of each such model
    counts: Array  # (n,) how many utterances each vector stands for
    enroll: Array  # (n_trials,) rows of `vectors`
    test: Array  # (n_trials,)
    warnings: list[str]


def match_trials(
    listing: Listing, embeddings: Embeddings, models: ModelsLike | None
) -> MatchedTrials:
    """Without `models`, each enrolment id is an utterance."""
    listing, left_out = _usable(listing, embeddings.skipped)
    table = listing.frame
    names, index = table["enroll"].cat.categories, table["enroll"].cat.codes.to_numpy()
    tests = _rows(listing, "test", embeddings)[table["test"].cat.codes.to_numpy()]
    if models is None:
        enrolment = Enrolment(np.arange(len(names)), _rows(listing, "enroll", embeddings))
    else:
        enrolment = _enrolment(listing, read_models(models), embeddings)
    enrolment, kept, warnings = kept_apart(enrolment, index, tests, names, embeddings.ids)

    used = np.bincount(np.append(enrolment.members, tests), minlength=len(embeddings)) > 0
    utterances, renumbered = embeddings[used], used.cumsum() - 1
    _refuse_zeros(utterances)
    members, tests, index = renumbered[enrolment.members], renumbered[tests[kept]], index[kept]
    vectors, counts = utterances.vectors, np.ones(len(utterances))
    if models is None:
        enroll = members[index]
    else:
        enroll = len(utterances) + index.astype(np.int64)
        vectors = np.vstack([vectors, group_means(vectors, enrolment.owners, members)])
        counts = np.append(counts, np.bincount(enrolment.owners))
    table = table[kept].reset_index(drop=True)
    warnings += _copies(utterances, Enrolment(enrolment.owners, members), index, tests, table)
    warnings = [*embeddings.warnings, *left_out, *warnings]
    named = [] if models is None else list(names)
    return MatchedTrials(table, utterances, named, vectors, counts, enroll, tests, warnings)


def _usable(listing: Listing, skipped: pd.Index) -> tuple[Listing, list[str]]:
    """Without the trials of utterances whose vectors were skipped; and a warning."""
    frame, sides = listing.frame, ("enroll", "test")
    if skipped.empty:
        return listing, []
    bad = [(find_ids(frame[s].cat.categories, skipped) >= 0)[frame[s].cat.codes] for s in sides]
    if (kept := ~np.any(bad, axis=0)).all():
        return listing, []
    if not kept.any():
        raise InputError(f"{listing.name}: every trial needs a bad vector, such as {skipped[0]!r}.")
    frame = frame[kept].reset_index(drop=True)
    frame = frame.assign(**{side: frame[side].cat.remove_unused_categories() for side in sides})
    lines = None if listing.lines is None else listing.lines[kept]
    warning = f"Left out the {counted(int((~kept).sum()), 'trial')} of the skipped vectors."
    return replace(listing, frame=frame, lines=lines), [warning]


def _rows(listing: Listing, side: str, embeddings: Embeddings) -> Array:
    """The embedding of each of a side's distinct ids."""
    rows = find_ids(listing.frame[side].cat.categories, embeddings.ids)
    if (rows < 0).any():
        models = " If they name models of several utterances, add " * (side == "enroll")
        raise InputError(
            f"{_absent(listing, side, rows)} no embedding in {embeddings.name}, whose ids look "
            f"like {embeddings.ids[0]!r}.",
            Remedy(
                f"Give every file with its own --embeddings.{models and models + '--enroll.'}",
                f"Add every file of embeddings.{models and models + 'an enrolment list.'}",
            ),
        )
    return rows


def _absent(listing: Listing, side: str, places: Array) -> str:
    column = listing.frame[side]
    row = int(np.argmax(places[column.cat.codes.to_numpy()] < 0))
    return (
        f"{listing.place(row)}: {(places < 0).sum():,} of the {len(places):,} {side} ids, such as "
        f"{column.iloc[row]!r}, have"
    )


def _enrolment(listing: Listing, models: dict[str, list[str]], embeddings: Embeddings) -> Enrolment:
    bad = set(embeddings.skipped)
    models = {name: [i for i in ids if i not in bad] or ids for name, ids in models.items() if ids}
    names = listing.frame["enroll"].cat.categories
    places = find_ids(names, pd.Index(list(models), dtype="str"))
    if (places < 0).any():
        raise InputError(
            f"{_absent(listing, 'enroll', places)} no model in the enrolment list. Start each of "
            "its lines with a model and follow it with its utterances, as in spk2utt, not utt2spk."
        )
    listed = list(models.values())
    owners = np.repeat(np.arange(len(names)), [len(listed[place]) for place in places])
    ids = pd.Index([name for place in places for name in listed[place]])
    rows = find_ids(ids, embeddings.ids)
    if (absent := np.flatnonzero(rows < 0)).size:
        raise InputError(
            f"{counted(len(absent), 'enrolment utterance')}, such as {ids[absent[0]]!r} of the "
            f"model {names[owners[absent[0]]]!r}, {agreeing(len(absent), 'has', 'have')} no "
            f"embedding in {embeddings.name}. Add their embeddings, or take them off the "
            "enrolment list."
        )
    return Enrolment(*np.unique([owners, rows], axis=1))


def _refuse_zeros(utterances: Embeddings) -> None:
    if (zero := utterances.ids[~utterances.vectors.any(axis=1)]).size:
        raise InputError(
            f"{utterances.name}: {counted(len(zero), 'embedding')}, such as {zero[0]!r}, "
            f"{agreeing(len(zero), 'is', 'are')} all zeros, with no direction to compare. Extract "
            "again, or remove those trials."
        )


def _copies(
    utterances: Embeddings, enrolment: Enrolment, models: Array, tests: Array, table: pd.DataFrame
) -> list[str]:
    """One recording under two ids gives one vector twice."""
    same = pd.factorize(utterances.fingerprints())[0]
    enrolled = enrolment.owners * len(same) + same[enrolment.members]
    tried = pd.Index(models.astype(np.int64) * len(same) + same[tests])
    copies = np.flatnonzero(tried.isin(enrolled))
    if not copies.size:
        return []
    enroll, test = table[["enroll", "test"]].iloc[copies[0]]
    return [
        f"In {counted(len(copies), 'trial')}, such as {enroll!r} against {test!r}, the test's "
        "vector also enrols the model, under another id. If it is one recording, remove those "
        "trials: they make error rates optimistic."
    ]
